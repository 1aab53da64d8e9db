// Ciphertext that a patch brings, or that stands inside another object, is bound to a name, scope and key like any other.
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { renameValue } from '../../server/src/commands';
import { planRekey } from '../../server/src/commands/rekey';
import { setEverywhere } from '../../server/src/commands/rotate/everywhere';
import { Plaintext } from '../../server/src/keys';
import { manifest, toText } from '../support/flux';
import { administrator, cipher, paas, secrets, URL_B } from '../support/paas';
import { controller, sealedSecret, sealedWorkspace } from '../support/sealed';
import { encrypted, secret } from '../support/workspace';

const SEALED = sealedSecret({ password: controller.seal('tulip') });
const PAAS = paas(secrets(cipher('one')));
const adding = (path, value) => `- { op: add, path: ${path}, value: ${value} }\n`;

const overlay = (base, kind, patch, isInline = false) => ({
  'base/a.yaml': base,
  'base/kustomization.yaml': 'resources: [a.yaml]\n',
  'prod/kustomization.yaml': toText({
    resources: ['../base'],
    patches: [{ target: { kind }, ...(isInline ? { patch } : { path: 'patch.yaml' }) }],
  }),
  ...(!isInline && { 'prod/patch.yaml': patch }),
});

async function rekeyed({ workspace }, options, folder = '/repo') {
  const { jobs, leftovers } = await planRekey(workspace, [folder], options);
  return [jobs, leftovers].map((all) => all.map(({ path }) => path.slice('/repo/'.length)));
}

test.each([
  ['an inline patch', true, 'prod/kustomization.yaml'],
  ['a JSON patch', false, 'prod/patch.yaml'],
])('a rekey does not pass over the ciphertext in %s', async (_, isInline, file) => {
  const sealedPatch = adding('/spec/encryptedData/token', controller.seal('rose'));
  const sealed = sealedWorkspace(overlay(SEALED, 'SealedSecret', sealedPatch, isInline));
  const cert = '/repo/certs/prod.pem';
  expect(await rekeyed(sealed, { cert })).toEqual([['base/a.yaml'], [file]]);
  expect(await rekeyed(sealed, { cert }, '/repo/base')).toEqual([['base/a.yaml'], []]);

  const paases = administrator(overlay(PAAS, 'Paas', adding('/spec/secrets/b', cipher('two')), isInline));
  expect(await rekeyed(paases, { paasKey: '/repo/keys/paas.pub' })).toEqual([['base/a.yaml'], [file]]);
});

const RAW = controller.seal('rose', '');
const inSet = (text) =>
  manifest('fluxcd.controlplane.io/v1', 'ResourceSet', 'a', { spec: { resources: [parse(text)] } });
const helm = (settings) =>
  manifest('argoproj.io/v1alpha1', 'Application', 'a', { spec: { source: { helm: settings } } });

test.each([
  ['a ResourceSet', () => inSet(SEALED)],
  [
    "a ConfigMap's text",
    () => manifest('v1', 'ConfigMap', 'a', { data: { 'values.yaml': `db:\n  password: ${RAW}\n` } }),
  ],
  ["a chart's parameters", () => helm({ parameters: [{ name: 'db.password', value: RAW }] })],
  ['a setting of a script', () => manifest('v1', 'ConfigMap', 'a', { data: { run: `helm install --set a=${RAW}` } })],
  ['the clear part of a SOPS file', () => encrypted(secret(`  annotations: { a: ${RAW} }\nstringData:\n  a: b\n`))],
  ["a chart's template", () => SEALED.replace('metadata:', 'metadata:\n  {{- include "labels" . }}')],
])('a rekey and a rotation name a sealed value in %s', async (_, content) => {
  const files = { 'a.yaml': SEALED, 'b.yaml': toText(await content()) };
  const repo = sealedWorkspace(files, { keys: [controller] });
  expect(await rekeyed(repo, { cert: '/repo/certs/prod.pem' })).toEqual([['a.yaml'], ['b.yaml']]);
  const read = async () => new Plaintext('daisy');
  const { isComplete, notes } = await setEverywhere(repo.workspace, '/repo/a.yaml', { key: 'password' }, read, {
    yes: true,
  });
  expect([isComplete, notes.at(-1)]).toEqual([false, expect.stringContaining('Could not open b.yaml,')]);
});

test('a rekey names a Paas in a ResourceSet', async () => {
  const repo = administrator({ 'a.yaml': PAAS, 'b.yaml': toText(inSet(PAAS)) });
  expect(await rekeyed(repo, { paasKey: '/repo/keys/paas.pub' })).toEqual([['a.yaml'], ['b.yaml']]);
});

test("a rekey is not held up by kubectl's copy, a comment, a README or other base64", async () => {
  const copy = `annotations: { kubectl.kubernetes.io/last-applied-configuration: '{"password":"${RAW}"}' }`;
  const repo = sealedWorkspace({
    'a.yaml': sealedSecret({ password: controller.seal('tulip') }, { metadata: `name: db\nnamespace: shop\n${copy}` }),
    'b.yaml': `# password: ${RAW}\nkms: AQICAH${'x'.repeat(402)}\n`,
    'README.md': `password: ${RAW}\n`,
  });
  expect(await rekeyed(repo, { cert: '/repo/certs/prod.pem' })).toEqual([['a.yaml'], []]);
});

test('a rekey takes a patch of the same kind as any other file', async () => {
  const repo = sealedWorkspace(overlay(SEALED, 'SealedSecret', sealedSecret({ token: controller.seal('rose') })));
  expect(await rekeyed(repo, { cert: '/repo/certs/prod.pem' })).toEqual([['base/a.yaml', 'prod/patch.yaml'], []]);
});

test('a new scope names the patch, and resealing that mends it', async () => {
  const files = overlay(SEALED, 'SealedSecret', sealedSecret({ token: controller.seal('rose') }));
  const repo = sealedWorkspace(files, { keys: [controller], answers: ['cluster-wide'] });
  const { notes } = await repo.run('changeScope', 'base/a.yaml');
  expect(notes).toContain('Warning: reseal prod/patch.yaml too, whose values are for the old scope.');
  expect((await repo.check('prod/patch.yaml')).findings).toHaveLength(1);
  await repo.run('reseal', 'prod/patch.yaml');
  expect((await repo.check('prod/patch.yaml')).findings).toEqual([]);
});

test('a Paas is not renamed away from the values of its patch', async () => {
  const { workspace } = administrator(overlay(PAAS, 'Paas', paas(secrets(cipher('two'), URL_B))));
  const renaming = renameValue(workspace, '/repo/base/a.yaml', { key: 'metadata.name' }, 'shop', {});
  await expect(renaming).rejects.toThrow('prod/patch.yaml patches in a value that is encrypted for the old name.');
});
