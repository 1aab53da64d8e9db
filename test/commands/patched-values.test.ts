// Ciphertext that an overlay's patch brings is bound to the same name, scope and key as the object's own.
import { expect, test } from 'vitest';
import { renameValue } from '../../server/src/commands';
import { planRekey } from '../../server/src/commands/rekey';
import { toText } from '../support/flux';
import { administrator, cipher, paas, secrets, URL_B } from '../support/paas';
import { controller, sealedSecret, sealedWorkspace } from '../support/sealed';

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
