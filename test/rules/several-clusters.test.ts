// Clusters that share a base, each with a Kustomization of the same name.
import { expect, test } from 'vitest';
import { bootstrap, encryptedSecret, flux, texts } from '../support/flux';
import { testWorkspace } from '../support/workspace';

const fleetOf = (files) =>
  testWorkspace(
    texts({
      ...Object.assign({}, ...['prod', 'staging'].map((name) => bootstrap(name))),
      'clusters/prod/apps.yaml': flux('apps', './apps'),
      'clusters/staging/apps.yaml': flux('apps', './apps'),
      'apps/db.yaml': encryptedSecret,
      ...files,
    }),
  );

test('each that does not decrypt is named, and has its own fix', async () => {
  const { findings } = await fleetOf().check('apps/db.yaml');
  expect(findings.map(({ message, fixes }) => [/in \S+/.exec(message)[0], fixes[0].changes[0].path])).toEqual([
    ['in clusters/prod', '/repo/clusters/prod/apps.yaml'],
    ['in clusters/staging', '/repo/clusters/staging/apps.yaml'],
  ]);
});

test('a broken manifest is reported once, with its first mistake and each build', async () => {
  const broken = 'apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n   port: 80\n';
  const repo = fleetOf({ 'apps/kustomization.yaml': { resources: ['db.yaml', 'web.yaml'] }, 'apps/web.yaml': broken });
  const [{ related }, ...others] = (await repo.check('apps/kustomization.yaml')).findings;
  expect(others).toEqual([]);
  expect(related[0].span.start).toBeGreaterThan(broken.indexOf('name'));
  expect(related.map(({ message }) => message)).toEqual([
    'The first mistake',
    'Built by apps in clusters/prod',
    'Built by apps in clusters/staging',
  ]);
});
