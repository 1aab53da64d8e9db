// Findings that rest on a file which no build ties them to. `check` tries the same on each rule's marked files.
import { expect, test } from 'vitest';
import { PASSWORD } from '../rules/leaks/support';
import { encryptedSecret, fleet, toText, WITH_KEY } from '../support/flux';
import { otherKey, sopsConfig } from '../support/keys';
import { expectToStayFresh, problemsPanel } from '../support/problems-panel';
import { encrypted, secret, testWorkspace } from '../support/workspace';

const password = await encrypted(secret(`stringData:\n  password: ${PASSWORD}\n`));
const release = {
  apiVersion: 'helm.toolkit.fluxcd.io/v2',
  kind: 'HelmRelease',
  metadata: { name: 'web', namespace: 'shop' },
  spec: { interval: '1h', chart: { spec: { chart: './chart', sourceRef: { kind: 'GitRepository', name: 'a' } } } },
};

test.each([
  ['secret-also-in-clear', { 'a.sops.yaml': password, 'b.sops.yaml': password, 'notes.md': PASSWORD }],
  ['decrypted-copy', { 'safe.txt.enc': await encrypted('open\n', { name: 'a', rule: '' }), 'safe.txt': 'open\n' }],
  [
    'private-key-committed',
    {
      '.gitattributes': 'a.key filter=git-crypt\n',
      'a.key': `Key: ${otherKey.identity}`,
      'b.md': `Key: ${otherKey.identity}`,
    },
  ],
  [
    'secret-plaintext',
    {
      'chart/Chart.yaml': 'name: web\n',
      'chart/templates/a.yaml': secret(`stringData:\n  password: ${PASSWORD}\n  user: "{{ .Values.user }}"\n`),
      'a.yaml': secret(`stringData:\n  password: ${PASSWORD}\n`),
    },
  ],
  [
    'sops-never-decrypted',
    {
      ...fleet(WITH_KEY),
      'apps/web.yaml': toText(release),
      'chart/Chart.yaml': 'name: web\n',
      'chart/templates/db.yaml': encryptedSecret,
    },
  ],
  [
    'secret-not-found',
    {
      '.sops.yaml': sopsConfig(),
      'kustomization.yaml': 'resources: [db.yaml]\nhelmCharts: [{ name: web, valuesFile: values.yaml }]\n',
      'values.yaml': 'existingSecret: ordres\n',
      'db.yaml': await encrypted(secret('stringData:\n  a: b\n', 'orders')),
    },
  ],
])('%s follows a change of any file', async (rule, files) => {
  const shown = await problemsPanel(testWorkspace(files)).after();
  expect(Object.values(shown).flatMap((all) => all.map(({ code }) => code))).toContain(rule);
  await expectToStayFresh(files);
});

test('a finding that needed a key goes with it, also in a file that is checked before the encrypted one', async () => {
  const repo = testWorkspace({ 'a.md': PASSWORD, 'z.sops.yaml': password });
  const panel = problemsPanel(repo);
  expect((await panel.after())['/repo/a.md']).toHaveLength(1);
  repo.workspace.keyring.lock();
  panel.rescan();
  expect((await panel.after())['/repo/a.md']).toBeUndefined();
});

test('a closed file whose findings stay the same is not sent again', async () => {
  const repo = testWorkspace({ 'a.md': `Key: ${otherKey.identity}`, 'b.md': '' });
  const panel = problemsPanel(repo);
  const before = (await panel.after())['/repo/a.md'];
  repo.write('b.md', 'Notes');
  expect(before).toHaveLength(1);
  expect((await panel.after('/repo/b.md'))['/repo/a.md']).toBe(before);
});
