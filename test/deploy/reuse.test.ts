import fc from 'fast-check';
import { expect, test } from 'vitest';
import { graphOf } from '../../server/src/deploy';
import { encryptedSecret, fleet, flux, manifest, toText } from '../support/flux';
import { asking, release } from '../support/references';
import { runs } from '../support/runs';
import { testWorkspace } from '../support/workspace';

const FROM_SETTINGS = { postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'settings' }] } };
const settings = (data) => manifest('v1', 'ConfigMap', 'settings', { namespace: 'flux-system', data });

const CHOICES = Object.entries({
  'clusters/prod/apps.yaml': [FROM_SETTINGS, {}, { targetNamespace: 'a' }].map((spec) => flux('apps', './apps', spec)),
  'clusters/prod/other.yaml': [FROM_SETTINGS, { path: './base' }].map((spec) => flux('other', './other', spec)),
  'clusters/prod/settings.yaml': [settings({ NAME: 'db' }), settings({ NAME: 'cache' }), settings({})],
  'apps/kustomization.yaml': [
    { resources: ['../base', 'web.yaml'], patches: [{ path: 'patch.yaml' }] },
    { resources: ['web.yaml'], configMapGenerator: [{ name: 'web', envs: ['web.env'] }] },
  ],
  'apps/web.yaml': [asking('${NAME}', 'password'), asking('db', 'token'), 'kind: [', '{}'],
  'apps/web.env': ['A=1\n', 'B=2\n'],
  'apps/patch.yaml': [release({ timeout: '1m' }), release({ values: { existingSecret: 'cache' } })],
  'base/kustomization.yaml': [{ resources: ['db.yaml', 'release.yaml'] }, { resources: ['../apps'] }],
  'base/db.yaml': [encryptedSecret, `# Moved.\n${encryptedSecret}`],
  'base/release.yaml': ['a', 'bb'].map((tag) => release({ values: { image: { tag }, existingSecret: '${NAME}' } })),
  'other/web.yaml': [asking('db', 'password'), asking('${NAME}', 'user')],
  '.sourceignore': ['*.md\n', 'web.yaml\n'],
}).map(([name, all]) => [name, all.map(toText)]);

const start = () => testWorkspace(fleet({}, Object.fromEntries(CHOICES.map(([name, [first]]) => [name, first]))));
const appliersOf = ({ workspace }) => graphOf(workspace.repositoryAt('/repo')).appliers;

test('an edit builds again only the Kustomizations that read the file', () => {
  const repo = start();
  const objectsOf = (name) => appliersOf(repo).find((applier) => applier.name === name).objects;
  const [apps, other] = [objectsOf('apps'), objectsOf('other')];
  repo.type('other/web.yaml', toText(asking('db', 'user')));
  expect(objectsOf('apps')).toBe(apps);
  expect(objectsOf('other')).not.toEqual(other);
});

test('after any typing, every build is as after a fresh start', () => {
  const edit = fc.constantFrom(...CHOICES.flatMap(([name, all]) => all.map((text) => [name, text])));
  const property = fc.property(fc.array(edit, { minLength: 10 }), (edits) => {
    const repo = start();
    appliersOf(repo);
    for (const [done, [name, text]] of edits.entries()) {
      repo.type(name, text);
      const fresh = start();
      for (const earlier of edits.slice(0, done + 1)) fresh.type(...earlier);
      expect(appliersOf(repo)).toEqual(appliersOf(fresh));
    }
  });
  fc.assert(property, runs(20));
});
