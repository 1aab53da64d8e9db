import { describe, expect, test } from 'vitest';
import { previewSecrets } from '../../server/src/commands/preview';
import { NO_KEYS } from '../../server/src/keys';
import { check, mark } from '../support/check';
import { encryptedSecret, fleet, flux, manifest, texts, toText, WITH_KEY } from '../support/flux';
import { encrypted, testWorkspace } from '../support/workspace';

const USER = 'apps/user.yaml';
const FROM_SECRET = { substituteFrom: [{ kind: 'Secret', name: 'settings' }] };
const secretOf = (name, stringData, fields) => toText(manifest('v1', 'Secret', name, { stringData, ...fields }));
const release = manifest('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'web', { spec: { values: { word: '${WORD}' } } });
const pod = manifest('v1', 'Pod', 'web', { spec: { containers: [{ env: [{ name: 'WORD', value: '${WORD}' }] }] } });

/** `WORD` comes from an encrypted Secret. */
async function withWord(word, user) {
  const settings = await encrypted(secretOf('settings', { WORD: word }, { namespace: 'flux-system' }));
  return {
    ...fleet({ ...WITH_KEY, postBuild: FROM_SECRET }, { [USER]: user, 'settings/settings.yaml': settings }),
    ...texts({ 'clusters/prod/settings.yaml': flux('settings', './settings', WITH_KEY) }),
  };
}

test('a base that two Kustomizations take is judged with the variables of each', async () => {
  const applier = (name, substitute) => flux(name, `./${name}`, { postBuild: { substitute } });
  const user = { ...release, spec: { values: { word: '${WORD}', existingSecret: 'db' } } };
  const files = fleet(undefined, {
    'clusters/prod/apps.yaml': [applier('first', { OTHER: 'a' }), applier('second', { WORD: '*tulip' })],
    'first/kustomization.yaml': { resources: ['../base'] },
    'second/kustomization.yaml': { resources: ['../base'] },
    'base/kustomization.yaml': { resources: ['user.yaml'] },
    'base/user.yaml': user,
  });
  const { findings } = await testWorkspace(files).check('base/user.yaml');
  expect(findings.map(({ rule }) => rule)).toContain('flux-substitution-fails');
});

describe('a variable from an encrypted Secret', () => {
  test.each([
    ['tulip: 7', release, 'flux-substitution-fails'],
    ['*tulip', release, 'flux-substitution-fails'],
    ['tulip #7', release, 'flux-substitution-fails warning'],
    ['&tulip', release, 'flux-substitution-fails warning'],
    ['482913', pod, 'flux-substitution-fails'],
    ['{"tulip": 7}', secretOf('db', { word: '${WORD}' }), 'flux-substitution-fails'],
    ['482913', secretOf('db', { word: '${WORD}' }), 'secret-value-type warning'],
    ['off', secretOf('db', { word: '${WORD}' }), 'secret-value-type warning'],
  ])('%s is reported where it is used, with a key, and never shown', async (word, user, rule) => {
    const files = await withWord(word, user);
    const [{ message, related }] = await check({ ...files, [USER]: mark(files[USER], '${WORD}', rule) });
    expect(JSON.stringify([message, related])).not.toMatch(/tulip|482913|\boff\b/);
    expect(related[0].path).toBe('/repo/settings/settings.yaml');
    await check(files, { keys: false });
  });

  test.each(['tulip#7', 'tulip:7', '"tulip: 7"', "'482913'", 'tu$$lip', '482913'])('%s is fine', async (word) => {
    await check(await withWord(word, release));
  });

  test('a block takes any value', async () => {
    await check(await withWord('*tulip: #7', secretOf('db', { word: '${WORD}\n' })));
  });

  test('is in the preview of an encrypted Secret, and stays a variable without a key', async () => {
    const previewed = async (user, hasKey) => {
      const { workspace } = testWorkspace(await withWord('tulip', user));
      const [{ values }] = await previewSecrets(workspace, `/repo/${USER}`, hasKey ? workspace.keyring.ready : NO_KEYS);
      return values.get('url').text();
    };
    const user = secretOf('db', { url: 'db://${WORD^}@${HOST:=local}/$$' });
    expect(await previewed(await encrypted(user), true)).toBe('db://Tulip@local/$');
    expect(await previewed(user, false)).toBe('db://${WORD^}@local/$');
  });
});

describe('what Flux makes of a value itself', () => {
  const ON = { ...WITH_KEY, postBuild: { substitute: { WORD: 'lily' } } };

  test.each([
    ['tu$$lip', 'flux-substitution-in-secret'],
    ['${WORD-rose}', 'flux-substitution-fails'],
    ['tu${lip', 'flux-substitution-fails'],
    ['tu$lip $${HOME} $$', undefined],
  ])('%s, decrypted', async (word, rule) => {
    const text = await encrypted(secretOf('db', { word }));
    await check(fleet(ON, { [USER]: rule ? mark(text, /ENC\[.*\]/, rule) : text }));
  });

  test('a script fails the build that holds a secret, unless it opts out', async () => {
    const script = (fields) =>
      toText(manifest('v1', 'ConfigMap', 'run', { data: { run: 'echo ${all[0]}' }, ...fields }));
    const beside = { 'apps/db.yaml': encryptedSecret };
    await check(fleet(ON, { ...beside, [USER]: mark(script(), 'echo ${all[0]}', 'flux-substitution-fails') }));
    await check(
      fleet(ON, { ...beside, [USER]: script({ labels: { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' } }) }),
    );
    await check(fleet(ON, { [USER]: script() }));
  });

  test('a variable with a dash fails the build', async () => {
    const files = fleet({ ...WITH_KEY, postBuild: { substitute: { 'api-host': 'a' } } });
    const name = 'clusters/prod/apps.yaml';
    await check({ ...files, [name]: mark(files[name], 'api-host', 'flux-substitution-fails') });
  });

  test('a secretGenerator is not filled in', async () => {
    const generator = (field) => toText({ [field]: [{ name: 'site', literals: ['host=${WORD}'] }] });
    const marked = mark(generator('secretGenerator'), 'host=${WORD}', 'flux-substitution-skipped');
    await check(fleet(ON, { 'apps/kustomization.yaml': marked }));
    await check(fleet(ON, { 'apps/kustomization.yaml': generator('configMapGenerator') }));
  });
});
