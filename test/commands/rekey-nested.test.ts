import { expect, test } from 'vitest';
import { planRekey } from '../../server/src/commands/rekey';
import { myKey, otherKey, sopsConfig } from '../support/keys';
import { listOfObjects } from '../support/sealed';
import { encrypted, secret, testWorkspace } from '../support/workspace';

const PLAIN = secret('stringData:\n  password: tulip\n');
const FOR_LEAVER = await encrypted(PLAIN, { recipients: [myKey.recipient, otherKey.recipient] });
const FOR_TEAM = await encrypted(PLAIN);

test.each([
  ["a Secret's data", (file) => secret(`data:\n  db.yaml: ${Buffer.from(file).toString('base64')}\n`)],
  ['a string', (file) => `patches:\n  - patch: |\n${file.replace(/^(?=.)/gm, '      ')}`],
  ['a List', listOfObjects],
])('a rekey lists a SOPS file in %s that the leaver can still open', async (_, holding) => {
  const { workspace } = testWorkspace({
    '.sops.yaml': sopsConfig(),
    'a.yaml': FOR_LEAVER,
    'left.yaml': holding(FOR_LEAVER),
    'fine.yaml': holding(FOR_TEAM),
    'names.yaml': secret(`stringData:\n  recipient: ${otherKey.recipient}\n`),
  });
  const { jobs, leftovers } = await planRekey(workspace, ['/repo'], {});
  expect(jobs.map(({ path }) => path)).toEqual(['/repo/a.yaml']);
  expect(leftovers).toEqual([
    { path: '/repo/left.yaml', reason: expect.stringContaining(`${otherKey.recipient} can still open a SOPS file`) },
  ]);
});
