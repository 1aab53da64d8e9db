import fc from 'fast-check';
import { expect, test } from 'vitest';
import { affectedBy } from '../../server/src/commands/affected';
import { paasNames } from '../../server/src/analysis/paas/catalog';
import { secretIndexOf } from '../../server/src/analysis/references';
import { filesToCheck } from '../../server/src/commands';
import { graphOf } from '../../server/src/deploy';
import { factsOfFiles } from '../../server/src/repository';
import { widget, widgetCrd } from '../kubernetes/schemas/cases';
import { encryptedSecret, fleet, flux, toText, WITH_KEY } from '../support/flux';
import { cipher, paas, paasNs, secrets } from '../support/paas';
import { externalSecret, fetching, release } from '../support/references';
import { runs } from '../support/runs';
import { encrypted, secret, testWorkspace } from '../support/workspace';

const pod = (spec) => ({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'web' }, spec });
const asking = (name, key) => pod({ containers: [{ env: [{ valueFrom: { secretKeyRef: { name, key } } }] }] });

const FROM_DB = { postBuild: { substituteFrom: [{ kind: 'Secret', name: 'db' }] } };
const SPECS = [{}, WITH_KEY, { path: './other' }, FROM_DB, { targetNamespace: 'flux-system', ...FROM_DB }];

const VERSIONS = Object.entries({
  'clusters/prod/apps.yaml': SPECS.map((spec) => flux('apps', './apps', spec)),
  'apps/fetched.yaml': [
    ['db', 'token'],
    ['dbs', 'a.b'],
  ].map(([name, key]) => externalSecret({ data: fetching(key) }, name)),
  'apps/release.yaml': [
    release({ values: { host: '${pasword}', existingSecret: 'db' } }),
    release({ valuesFrom: [{ kind: 'Secret', name: 'db', valuesKey: 'password' }] }),
    release({ valuesFrom: [{ kind: 'Secret', name: 'db', valuesKey: 'password', targetPath: 'a' }] }),
  ],
  'apps/db.yaml': [encryptedSecret, `# Moved.\n${encryptedSecret}`, secret('stringData:\n  token: Marigold-7421\n')],
  'apps/web.yaml': [pod({}), asking('db', 'password'), asking('db', 'token'), asking('dbs', 'password')],
  'apps/widget.yaml': [await encrypted(widget('data: x'))],
  'apps/kustomization.yaml': [{ resources: ['db.yaml', 'web.yaml'] }, { resources: ['web.yaml'], namespace: 'shop' }],
  'other/db.yaml': [encryptedSecret],
  'crds/widget.yaml': [widgetCrd],
  'teams/paas.yaml': [paas(secrets(cipher('y'))), paas(secrets(cipher('y'))).replace('my-paas', 'shop')],
  'teams/ns.yaml': [paasNs(secrets(cipher('x')))],
  '.gitignore': ['db.yaml\n', 'teams/\ncrds/\n'],
  '.keyloupe.yaml': ['ignore: [clusters/**]\n', 'ignore: [teams/paas.yaml, crds]\n', 'external: ["*/db*"]\n'],
}).flatMap(([name, all]) => all.map((content) => [`/repo/${name}`, toText(content)]));

const version = fc.constantFrom(...VERSIONS);
const place = fc.constantFrom(...VERSIONS.map(([path]) => path), '/repo/apps', '/repo/teams', '/repo/crds');
const step = fc.record({
  reported: fc.boolean(),
  change: fc.oneof(
    fc.record({ write: version }),
    fc.record({ type: version }),
    fc.record({ remove: place }),
    fc.record({ rename: place }),
    fc.record({ checkout: fc.array(version, { minLength: 6, maxLength: 14 }) }),
  ),
});

/** Changes the disk, and gives the paths that an editor would report. */
function perform(disk, { write, remove, rename, checkout }) {
  const moved = remove ?? rename;
  const target = rename?.replace(/(\.yaml)?$/, '-old$1');
  const gone = [...disk].filter(([path]) => checkout || path === moved || path.startsWith(`${moved}/`));
  const come =
    checkout ?? (write ? [write] : rename ? gone.map(([path, text]) => [path.replace(rename, target), text]) : []);
  for (const [path] of gone) if (!path.includes('flux-system')) disk.delete(path);
  for (const [path, text] of come) disk.set(path, text);
  return moved ? [moved, target ?? moved] : [...gone, ...come].map(([path]) => path);
}

/** As the language server would: only what is listed shows findings. */
async function show(repo, paths, shown = {}) {
  const listed = filesToCheck(repo.workspace, '/repo');
  for (const path of paths) {
    const findings = (listed.includes(path) && (await repo.check(path))?.findings) || [];
    shown[path] =
      findings.length > 0
        ? findings.map(({ rule, span, message, related }) => [rule, span.start, message, related])
        : undefined;
  }
  return shown;
}

function knowledgeOf(repository) {
  const built = graphOf(repository).appliers.map(({ name, objects }) => [name, objects.map(({ value }) => value)]);
  const { makers, uses } = secretIndexOf(repository);
  const made = ({ name, namespace, nameAt, values, site }) => [name, namespace, nameAt, values, site.cluster?.name];
  const references = uses.map(({ name, key, at, isCertain, secrets }) => [name, key, at, isCertain, secrets.map(made)]);
  return {
    built,
    references,
    secrets: makers.all.map(made),
    paases: paasNames(repository),
    files: [...repository.files.paths()],
  };
}

test('after edits, renames, deletions and checkouts, reported or not, all is as after a fresh start', async () => {
  const property = fc.asyncProperty(fc.array(version), fc.array(step, { minLength: 5 }), async (start, steps) => {
    const repo = testWorkspace({ ...fleet({}), 'README.md': 'Fleet', ...Object.fromEntries(start) });
    const { workspace, host } = repo;
    const repository = workspace.repositoryAt('/repo');
    const shown = await show(repo, filesToCheck(workspace, '/repo'));
    const buffers = new Map();
    for (const { change, reported } of steps) {
      const changed = change.type ? [change.type[0]] : [];
      workspace.onUnreportedChange = (path) => changed.push(path);
      if (change.type) repo.type(...change.type);
      else {
        // The editor closes what was typed, unsaved.
        for (const path of buffers.keys()) repo.type(path, void changed.push(path));
        buffers.clear();
        const paths = perform(host.disk, change);
        host.disk.set('/repo/README.md', 'Fleet');
        if (reported) for (const path of paths) workspace.changedOnDisk((changed.push(path), path));
        else workspace.refresh();
      }
      if (change.type) buffers.set(...change.type);
      for (const path of changed) await show(repo, affectedBy(repository, path), shown);

      const fresh = testWorkspace(Object.fromEntries(host.disk));
      for (const [path, text] of buffers) fresh.type(path, text);
      expect(shown).toEqual(await show(fresh, filesToCheck(fresh.workspace, '/repo')));
      expect(knowledgeOf(repository)).toEqual(knowledgeOf(fresh.workspace.repositoryAt('/repo')));
    }
  });
  await fc.assert(property, runs(25));
});

test('facts are read again only for the file that changed, and stay one object until one differs', () => {
  const repo = testWorkspace({ 'a.txt': 'one', 'b.txt': '', 'c.txt': 'three' });
  const { store } = repo.workspace.repositoryAt('/repo');
  const read = [];
  const query = factsOfFiles(({ files }, path) => (read.push(path), files.text(path) || undefined));
  const first = store.get(query);
  repo.write('c.txt', 'three');
  expect(store.get(query)).toBe(first);
  repo.write('b.txt', 'two');
  expect([...store.get(query).values()]).toEqual(['one', 'two', 'three']);
  expect(read.slice(3)).toEqual(['/repo/c.txt', '/repo/b.txt']);
});
