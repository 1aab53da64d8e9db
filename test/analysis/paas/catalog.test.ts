import { expect, it, vi } from 'vitest';
import { prepareFor } from '../../../server/src/analysis/freshness';
import { affectedBy } from '../../../server/src/commands/affected';
import { paasesUnder } from '../../../server/src/analysis/paas/catalog';
import { author, cipher, paas, paasNs, secrets } from '../../support/paas';

const member = paasNs(secrets(cipher('x')));
const owner = paas(secrets(cipher('y')));
const rules = async (repo, name = 'ns.yaml') => (await repo.check(name)).findings.map(({ rule }) => rule);

it('follows typing, saving, new files, deletions and `ignore`', async () => {
  const repo = author({ 'ns.yaml': member });
  const remove = (file, reported) => {
    repo.host.disk.delete(repo.path(file));
    repo.workspace.changedOnDisk(repo.path(reported));
  };
  const steps = [
    [() => undefined, false],
    [() => repo.write('teams/paas.yaml', owner), true],
    [() => repo.type('teams/paas.yaml', owner.replace('my-paas', 'shop')), false],
    [() => repo.type('teams/paas.yaml', undefined), true],
    [() => repo.write('.keyloupe.yaml', 'ignore: [teams]\n'), false],
    [() => repo.write('.keyloupe.yaml', ''), true],
    [() => remove('teams/paas.yaml', 'teams'), false],
  ];
  for (const [step, hasOwner] of steps) {
    step();
    expect(await rules(repo), String(step)).toEqual(hasOwner ? ['paas-secret-overridden'] : []);
  }
});

it('names the PaasNS files to check again, under the old name too', async () => {
  const repo = author({ 'ns.yaml': member, 'paas.yaml': owner, 'other.yaml': paasNs('  groups: []\n', 'team-b-dev') });
  await rules(repo);
  repo.type('paas.yaml', owner.replace('my-paas', 'shop'));
  const affected = affectedBy(repo.workspace.repositoryAt('/repo'), '/repo/paas.yaml');
  expect(affected.sort()).toEqual(['/repo/ns.yaml', '/repo/paas.yaml']);
});

it('reads the rest of the repository once, however many files are checked or edited', async () => {
  const names = Array.from({ length: 20 }, (_, at) => `ns${at}.yaml`);
  const repo = author({
    ...Object.fromEntries(names.map((name) => [name, member])),
    'paas.yaml': owner,
    'map.yaml': 'a: b\n',
  });
  await rules(repo, names[0]);
  const read = vi.spyOn(repo.host, 'readFile');
  for (const name of names) {
    repo.type(name, `${member}# edited\n`);
    expect(await rules(repo, name)).toEqual(['paas-secret-overridden']);
  }
  expect(read.mock.calls.flat().filter((path) => /(map|paas)\.yaml/.test(path))).toEqual([]);
});

it('is read ahead in steps for a Paas, so that its check parses no other file', async () => {
  const repo = author({ 'ns.yaml': member, 'paas.yaml': owner });
  const repository = repo.workspace.repositoryAt('/repo');
  await prepareFor(repository, '/repo/ns.yaml');
  const parse = vi.spyOn(repository.files, 'document');
  expect(paasesUnder(repository, 'my-paas', 'Paas')).toHaveLength(1);
  expect(parse).not.toHaveBeenCalled();
});
