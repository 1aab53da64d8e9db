import { describe, expect, test } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { checkBuilt } from '../../server/src/commands/flux';
import { previewSecrets } from '../../server/src/commands/preview';
import { NO_KEYS } from '../../server/src/keys';
import { check, mark } from '../support/check';
import {
  bootstrap,
  controller,
  encryptedSecret,
  fleet,
  flux,
  manifest,
  NO_KEY,
  notChecked,
  texts,
  toText,
  WITH_KEY,
} from '../support/flux';
import { myKey, otherKey } from '../support/keys';
import { encrypted, secret, testWorkspace } from '../support/workspace';

const APPS = 'clusters/prod/apps.yaml';
const KUSTOMIZATION = 'apps/kustomization.yaml';
const SOPS_KEY = /^sops(?=:)/m;

/** Marks `[file, needle]` pairs with one rule. */
function marked(files, rule, ...places) {
  const result = { ...files };
  for (const [name, needle] of places) result[name] = mark(result[name], needle, rule);
  return result;
}

const withKms = (text) =>
  text.replace(
    /^( +)age:/m,
    '$1gcp_kms:\n$1  - resource_id: projects/p/keys/k\n$1    created_at: "2031-01-01T00:00:00Z"\n$1    enc: AAAA\n$&',
  );

describe('flux-decryption-missing', () => {
  const missing = (files) => marked(files, 'flux-decryption-missing', [APPS, './apps'], ['apps/db.yaml', SOPS_KEY]);

  test('is on the Kustomization and on the file, each pointing to the other', async () => {
    const [onFile, onKustomization] = await check(missing(fleet({})));
    expect(onFile.related.map(({ path }) => path)).toEqual([`/repo/${APPS}`]);
    expect(onKustomization.related.map(({ path }) => path)).toEqual(['/repo/apps/db.yaml']);
    expect(onFile.fixed['Decrypt in apps with the Secret sops-age'].read(APPS)).toBe(fleet(WITH_KEY)[APPS]);
  });

  test('the fix for a missing key sees a provider that is merged in', async () => {
    const files = fleet(NO_KEY);
    const repo = testWorkspace({ ...files, [APPS]: files[APPS].replace('provider: sops', '<<: { provider: sops }') });
    const [{ rule, fixes }] = (await repo.check(APPS)).findings;
    expect(rule).toBe('flux-decryption-no-key');
    await repo.apply(fixes[0]);
    expect((await repo.check(APPS)).findings).toEqual([]);
  });

  test('covers an encrypted ConfigMap, and never offers to delete the sops block', async () => {
    const configMap = await encrypted(secret('data:\n  a: b\n').replace('Secret', 'ConfigMap'));
    const findings = await check(missing(fleet({}, { 'apps/db.yaml': configMap })));
    for (const repo of findings.flatMap(({ fixed }) => Object.values(fixed)))
      expect(repo.read('apps/db.yaml')).toBe(configMap);
  });

  test("the fix takes a neighbour's Secret, or else the controller's key", async () => {
    const other = flux('other', './other', { decryption: { provider: 'sops', secretRef: { name: 'keys' } } });
    const fixOf = async (extra) => (await check(missing({ ...fleet({}), ...texts(extra) })))[0].fixes[0].title;
    expect(await fixOf({ 'clusters/prod/other.yaml': other })).toBe('Decrypt in apps with the Secret keys');
    const global = controller({ args: ['--sops-age-secret=age'] });
    expect(await fixOf({ 'clusters/prod/c.yaml': global })).toBe("Decrypt in apps with the controller's key");
  });

  test("the fix for a bootstrap's root is a patch, which the next bootstrap keeps", async () => {
    const sync = 'clusters/prod/flux-system/gotk-sync.yaml';
    const files = texts({ ...bootstrap(), 'clusters/prod/db.yaml': encryptedSecret });
    const [{ fixed }] = await check(
      marked(files, 'flux-decryption-missing', [sync, './clusters/prod'], ['clusters/prod/db.yaml', SOPS_KEY]),
    );
    const [repo] = Object.values(fixed);
    expect(repo.read(sync)).toBe(files[sync]);
    expect(repo.read('clusters/prod/flux-system/kustomization.yaml')).toContain('path: /spec/decryption');
  });

  test('is quiet for an object that opts out, and for one that its own operator decrypts', async () => {
    const annotation =
      '  annotations:\n    kustomize.toolkit.fluxcd.io/decrypt: disabled\nstringData:\n  password: tulip\n';
    const operator =
      'apiVersion: isindir.github.com/v1alpha3\nkind: SopsSecret\nmetadata:\n  name: a\nspec:\n  data:\n    a: b\n';
    await check(
      fleet({}, { 'apps/a.yaml': await encrypted(secret(annotation)), 'apps/b.yaml': await encrypted(operator) }),
    );
  });

  test('says why when a remote component hides the answer', async () => {
    const files = {
      ...fleet({}),
      'clusters/prod/kustomization.yaml': 'resources: [apps.yaml]\ncomponents: [https://example.org/defaults]\n',
    };
    await check(files);
    expect(await notChecked(files, 'clusters/prod/kustomization.yaml')).toContain(
      'Line 2 was not followed. This is remote',
    );
    expect(await notChecked(files, 'apps/db.yaml')).toContain('no visible Flux Kustomization applies this file');
  });
});

describe('flux-decryption-no-key', () => {
  const withController = (...args) => ({
    ...fleet(NO_KEY),
    'clusters/prod/controller.yaml': toText(controller(...args)),
  });

  test('warns when the controller is not in the repository', async () => {
    const [{ fixed }] = await check(marked(fleet(NO_KEY), 'flux-decryption-no-key', [APPS, 'sops']));
    expect(Object.values(fixed)[0].read(APPS)).toBe(fleet(WITH_KEY)[APPS]);
  });

  test('is an error when it is, and has no key', async () => {
    const [{ related }] = await check(marked(withController(), 'flux-decryption-no-key error', [APPS, 'sops']));
    expect(related.map(({ path }) => path)).toEqual(['/repo/clusters/prod/controller.yaml', '/repo/apps/db.yaml']);
  });

  test.each([
    { args: ['--sops-age-secret=sops-age'] },
    { args: ['--sops-age-secret', 'sops-age'] },
    { env: [{ name: 'SOPS_AGE_KEY', valueFrom: { secretKeyRef: { name: 'a', key: 'b' } } }] },
    { env: [{ name: 'SOPS_AGE_KEY_FILE', value: '/keys/age' }] },
  ])('accepts a controller with %j', (container) => check(withController(container)));

  test('accepts the flag from a patch, and in the settings of the Flux Operator', async () => {
    const patch = '- op: add\n  path: /spec/template/spec/containers/0/args/-\n  value: --sops-age-secret=age\n';
    const patches = [{ target: { name: 'kustomize-controller' }, patch }];
    const resources = ['apps.yaml', 'controller.yaml'];
    await check({ ...withController(), 'clusters/prod/kustomization.yaml': toText({ resources, patches }) });
    const instance = manifest('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux', {
      spec: { kustomize: { patches } },
    });
    await check({ ...fleet(NO_KEY), 'clusters/prod/flux.yaml': toText(instance) });
  });

  test('cannot tell when the controller takes its environment from elsewhere', async () => {
    const files = withController({ envFrom: [{ secretRef: { name: 'settings' } }] });
    await check(files);
    expect(await notChecked(files, APPS)).toContain('Whether apps has a key is not known');
  });

  test('needs no key for a cloud key, for no files, or for a cluster whose keys are declared', async () => {
    await check({ ...withController(), 'apps/db.yaml': withKms(encryptedSecret) });
    await check({ ...withController(), 'apps/db.yaml': secret('') });
    await check({
      ...fleet(NO_KEY),
      '.keyloupe.yaml': `clusters: [{path: clusters/prod, recipients: [${myKey.recipient}]}]`,
    });
  });

  test("the controller's age key opens no PGP file", async () => {
    const pgp = encryptedSecret.replace('age:', 'pgp:').replace(/recipient: .*/, `fp: ${'AB'.repeat(20)}`);
    const files = { ...withController({ args: ['--sops-age-secret=age'] }), 'apps/db.yaml': pgp };
    await check(marked(files, 'flux-decryption-no-key error', [APPS, 'sops']));
  });
});

describe('flux-key-entry-name', () => {
  const keySecret = (entry, namespace = 'flux-system') =>
    encrypted(secret(`  namespace: ${namespace}\nstringData:\n  ${entry}: ${myKey.identity}\n`, 'sops-age'));

  test('flags age.key, and renames it inside the encrypted file', async () => {
    const files = fleet(WITH_KEY, { 'apps/key.yaml': await keySecret('age.key') });
    const [{ fixed, related }] = await check(marked(files, 'flux-key-entry-name', ['apps/key.yaml', 'age.key']));
    expect(related[0].path).toBe(`/repo/${APPS}`);
    expect(await Object.values(fixed)[0].get('apps/key.yaml', 'stringData.identity.agekey')).toBe(myKey.identity);
  });

  test.each([['a.agekey'], ['a.asc'], ['sops.vault-token'], ['keys.txt', 'elsewhere']])(
    'accepts %s %s',
    async (...args) => {
      await check(fleet(WITH_KEY, { 'apps/key.yaml': await keySecret(...args) }));
    },
  );

  test('the Secret of --sops-age-secret needs .agekey', async () => {
    const files = fleet(NO_KEY, {
      'apps/key.yaml': await keySecret('sops.vault-token'),
      'clusters/prod/controller.yaml': controller({ args: ['--sops-age-secret=sops-age'] }),
    });
    await check(marked(files, 'flux-key-entry-name', ['apps/key.yaml', 'sops.vault-token']));
  });

  test('sees a generated Secret', async () => {
    const generator = {
      name: 'sops-age',
      namespace: 'flux-system',
      files: ['keys.txt'],
      options: { disableNameSuffixHash: true },
    };
    const files = fleet(WITH_KEY, { [KUSTOMIZATION]: { secretGenerator: [generator] }, 'apps/keys.txt': 'x' });
    const [{ fixed }] = await check(marked(files, 'flux-key-entry-name', [KUSTOMIZATION, 'keys.txt']));
    expect(Object.values(fixed)[0].read(KUSTOMIZATION)).toContain('- identity.agekey=keys.txt');
  });
});

describe('flux-cluster-not-recipient', () => {
  const holding = (names, text = encryptedSecret) => ({
    ...fleet(WITH_KEY, { 'apps/db.yaml': text }),
    '.keyloupe.yaml': toText({
      recipients: { staging: myKey.recipient, prod: otherKey.recipient },
      clusters: [{ path: 'clusters/prod', recipients: names }],
    }),
  });

  test("flags another cluster's file, without a key", async () => {
    const [{ message }] = await check(
      marked(holding(['prod']), 'flux-cluster-not-recipient', ['apps/db.yaml', SOPS_KEY]),
      { keys: false },
    );
    expect(message).toContain('clusters/prod cannot decrypt this file: it is encrypted only for staging.');
    await check(holding(['prod', 'staging']));
  });

  test('takes a PGP key id for its fingerprint, on either side', async () => {
    const fingerprint = '85D77543B3D624B63CEA9E6DBC17301B491B3F21';
    const forKey = (id) => encryptedSecret.replace('age:', 'pgp:').replace(/recipient: .*/, `fp: ${id}`);
    await check(holding([fingerprint], forKey(fingerprint.slice(-16))));
    await check(holding([fingerprint.slice(-16)], forKey(`${fingerprint}!`)));
    const other = holding([fingerprint], forKey('AB'.repeat(8)));
    await check(marked(other, 'flux-cluster-not-recipient', ['apps/db.yaml', SOPS_KEY]));
  });

  test('counts key groups', async () => {
    const rule = `creation_rules:\n  - encrypted_regex: ^stringData$\n    key_groups:\n      - age: [${myKey.recipient}]\n      - age: [${otherKey.recipient}]\n`;
    const repo = testWorkspace({ '.sops.yaml': rule, 'a.yaml': secret('stringData:\n  password: tulip\n') });
    await repo.encrypt('a.yaml');
    await check(
      marked(holding(['prod'], repo.read('a.yaml')), 'flux-cluster-not-recipient', ['apps/db.yaml', SOPS_KEY]),
    );
    await check(holding(['prod', 'staging'], repo.read('a.yaml')));
  });

  test.each([
    [holding(['porod']), 'is not defined under recipients'],
    [holding(['prod'], withKms(encryptedSecret)), 'depends on a key service'],
    [fleet(WITH_KEY), 'does not list them'],
  ])('does not guess: %#', async (files, reason) => {
    await check(files);
    expect(await notChecked(files, 'apps/db.yaml')).toContain(reason);
  });
});

describe('flux-global-key-env', () => {
  const env = [{ name: 'FLUX_SOPS_AGE_KEY', valueFrom: { secretKeyRef: { name: 'a', key: 'b' } } }];

  test('flags the variable on the controller and in a patch for it, but not elsewhere', async () => {
    const patches = [{ patch: toText(controller({ env })) }];
    const files = texts({ 'a.yaml': controller({ env }), 'b/kustomization.yaml': { patches } });
    files['c.yaml'] = files['a.yaml'].replace('kustomize-controller', 'other');
    await check(
      marked(
        files,
        'flux-global-key-env',
        ['a.yaml', 'FLUX_SOPS_AGE_KEY'],
        ['b/kustomization.yaml', 'FLUX_SOPS_AGE_KEY'],
      ),
    );
  });
});

describe('flux-generator-input', async () => {
  const json = await encrypted('{"a": "b"}', { name: 'a.json', rule: '' });
  const inputs = {
    'apps/v.yaml': await encrypted('a: b\n', { rule: '' }),
    'apps/v.json': json,
    'apps/minified.json': JSON.stringify(JSON.parse(json)),
    'apps/v.env': await encrypted('A=b\n', { name: 'a.env', rule: '' }),
    'apps/v.bin': await encrypted('{"auths": {}}', { name: 'a.bin', rule: '' }),
  };
  const generating = (field, entry, generator = 'secretGenerator') =>
    fleet(WITH_KEY, { ...inputs, [KUSTOMIZATION]: { [generator]: [{ name: 'a', [field]: [entry] }] } });

  test.each([
    ['files', 'values.yaml=v.yaml'],
    ['files', '.dockerconfigjson=v.json'],
    ['files', 'token=v.bin'],
    ['files', 'v.env'],
    ['envs', 'v.env'],
  ])('accepts %s: %s', (field, entry) => check(generating(field, entry)));

  test.each([
    ['files', 'values=v.yaml', 'error', 'which fails'],
    ['files', '.dockerconfigjson=v.bin', 'error', 'wrapped in a "data" field'],
    ['files', 'minified.json', 'error', 'does not recognise'],
    ['files', 'a.json=v.yaml', 'warning', 'convert it to JSON'],
    ['envs', 'v.bin', 'error', 'as dotenv'],
    ['files', 'v.yaml', 'error', 'Use secretGenerator', 'configMapGenerator'],
  ])('flags %s: %s', async (field, entry, level, words, generator = undefined) => {
    const [{ message }] = await check(
      marked(generating(field, entry, generator), `flux-generator-input ${level}`, [KUSTOMIZATION, entry]),
    );
    expect(message).toContain(words);
  });

  test('flags an env file below bases', async () => {
    const files = fleet(WITH_KEY, {
      [KUSTOMIZATION]: { bases: ['../base'] },
      'base/kustomization.yaml': { secretGenerator: [{ name: 'a', envs: ['v.env'] }] },
      'base/v.env': inputs['apps/v.env'],
    });
    await check(marked(files, 'flux-generator-input', ['base/kustomization.yaml', 'v.env']));
  });
});

describe('flux-breaks-ciphertext', async () => {
  const other = await encrypted(secret('stringData:\n  token: rose\n'));
  const inData = await encrypted(secret('data:\n  password: dHVsaXA=\n'));
  const overlay = (fields, files = {}) =>
    fleet(WITH_KEY, {
      'apps/db.yaml': encryptedSecret,
      'apps/other.yaml': other,
      ...files,
      [KUSTOMIZATION]: { resources: ['db.yaml'], ...fields },
    });
  const operation = (one) => ({ patches: [{ target: { kind: 'Secret' }, patch: JSON.stringify([one]) }] });

  test.each([
    [operation({ op: 'add', path: '/stringData/user', value: 'shop' }), /'\[.*/, 'puts clear text at stringData.user'],
    [operation({ op: 'move', from: '/stringData/password', path: '/stringData/pass' }), /'\[.*/, 'moves a ciphertext'],
    [operation({ op: 'remove', path: '/sops' }), /'\[.*/, 'drops the sops block'],
    [{ patches: [{ path: 'other.yaml' }] }, 'other.yaml', 'decrypted before the build'],
    [{ patchesStrategicMerge: ['other.yaml'] }, 'other.yaml', 'merges two encrypted objects'],
    [
      { secretGenerator: [{ name: 'db', behavior: 'merge', literals: ['a=b'] }] },
      'merge',
      'drops the sops block',
      inData,
    ],
    [{ secretGenerator: [{ name: 'db', behavior: 'merge', literals: ['a=b'] }] }, 'merge', 'has no password'],
  ])('flags %j', async (fields, needle, words, base = encryptedSecret) => {
    const files = overlay(fields, { 'apps/db.yaml': base });
    const [{ message, related }] = await check(marked(files, 'flux-breaks-ciphertext', [KUSTOMIZATION, needle]));
    expect(message).toContain(words);
    expect(related[0].path).toBe('/repo/apps/db.yaml');
  });

  describe.each([
    [{ patchesStrategicMerge: ['other.yaml'] }, 'other.yaml'],
    [{ patches: [{ patch: JSON.stringify(parseYaml(other)) }] }, /'\{.*/],
  ])('an encrypted patch that is not decrypted first: %#', (fields, needle) => {
    const over = (body) => overlay(fields, { 'apps/db.yaml': secret(body) });

    test("fails on its target's clear values", async () => {
      const files = over('stringData:\n  user: shop\n');
      const [{ message }] = await check(marked(files, 'flux-breaks-ciphertext', [KUSTOMIZATION, needle]));
      expect(message).toContain('fails on the clear text at stringData.user');
    });

    test('shows as a failure in the preview', async () => {
      const { workspace } = testWorkspace(over('stringData:\n  user: shop\n'));
      const [{ failures }] = await previewSecrets(workspace, '/repo/apps/db.yaml', workspace.keyring.ready);
      expect(failures).toEqual(['stringData.user is in clear, where Flux expects ciphertext.']);
    });

    test('is fine where it replaces them all', () => check(over('stringData:\n  token: changeme\n')));

    test('needs a Kustomization that decrypts', async () => {
      const repo = testWorkspace({ ...over(''), [APPS]: fleet({})[APPS] });
      expect((await repo.check(APPS)).findings).toMatchObject([{ rule: 'flux-decryption-missing' }]);
    });
  });

  test.each([
    [{ patches: [{ path: 'other.yaml' }] }, []],
    [{ patchesStrategicMerge: ['other.yaml'] }, ['sops-plaintext-value']],
  ])("judges kustomize's output for %j as Flux would build it", async (fields, rules) => {
    const { workspace } = testWorkspace(overlay(fields, { 'apps/db.yaml': secret('stringData:\n  user: shop\n') }));
    const built = Buffer.from(other.replace(/^( +)token:/m, '$1user: shop\n$&'));
    const { findings } = await checkBuilt(workspace, '/repo/<stdin>', built, NO_KEYS);
    expect(findings.map(({ rule }) => rule)).toEqual(rules);
  });

  test("still reports a password in clear in kustomize's output for an encrypted patch", async () => {
    const { workspace } = testWorkspace(overlay({ patches: [{ path: 'other.yaml' }] }, { 'apps/db.yaml': secret('') }));
    const built = Buffer.from(other.replace(/^( +)token:/m, '$1user: shop\n$1password: Zinnia-5512-fen\n$&'));
    const { findings } = await checkBuilt(workspace, '/repo/<stdin>', built, NO_KEYS);
    expect(findings).toMatchObject([{ rule: 'sops-plaintext-value', message: expect.stringContaining('.password') }]);
  });

  test('accepts what leaves the ciphertext alone', async () => {
    await check(
      overlay({ namespace: 'shop', namePrefix: 'a-', commonLabels: { a: 'b' }, commonAnnotations: { a: 'b' } }),
    );
    await check(overlay(operation({ op: 'add', path: '/type', value: 'Opaque' })));
    await check(overlay(operation({ op: 'add', path: '/stringData/note', value: '' })));
    await check(overlay({ patches: [{ path: 'other.yaml' }] }, { 'apps/db.yaml': secret('') }));
    await check(overlay({ secretGenerator: [{ name: 'db', behavior: 'merge', literals: ['password=${PW}'] }] }));
    const replacement = await encrypted(secret('stringData:\n  password: rose\n'));
    await check(overlay({ patchesStrategicMerge: ['other.yaml'] }, { 'apps/other.yaml': replacement }));
  });

  test('flags a comment selector on a resource, but not where Flux is not involved', async () => {
    const text = await encrypted(secret('stringData:\n  # hide\n  password: tulip\n'), {
      rule: 'encrypted_comment_regex: hide',
    });
    await check(
      fleet(WITH_KEY, { 'apps/db.yaml': mark(text, /(?<=regex: )hide/, 'flux-breaks-ciphertext'), 'b.yaml': text }),
    );
  });
});

describe('flux-substitution-in-secret', () => {
  const substituting = async (body, postBuild = { substitute: { DOMAIN: 'example.org' } }) =>
    fleet({ ...WITH_KEY, postBuild }, { 'apps/db.yaml': await encrypted(secret(body)) });
  const RISKY = 'stringData:\n  password: tu${lipstick}x\n';

  test('warns without quoting the value, and can turn substitution off', async () => {
    const files = await substituting(RISKY);
    const [finding] = await check(marked(files, 'flux-substitution-in-secret', ['apps/db.yaml', /ENC\[.*/]));
    expect(finding.message).not.toContain('lipstick');
    expect(await Object.values(finding.fixed)[0].decrypt('apps/db.yaml')).toContain('substitute: disabled');
    await check(files, { keys: false });
  });

  test.each(['a$${b}', '$b', 'x${DOMAIN}', '${PORT:=http}'])('accepts %s', async (value) => {
    await check(await substituting(`stringData:\n  password: ${value}\n`));
  });

  test('is quiet with no variables, and cannot tell with hidden ones', async () => {
    await check(await substituting(RISKY, {}));
    const files = await substituting(RISKY, { substituteFrom: [{ kind: 'Secret', name: 'elsewhere' }] });
    await check(files);
    expect(await notChecked(files, 'apps/db.yaml')).toContain(
      'Whether apps defines the variables in stringData.password',
    );
  });
});

describe('flux-non-manifest', () => {
  const files = fleet({}, { 'apps/values.yaml': 'replicas: 2\n', 'apps/.sops.yaml': 'creation_rules: []\n' });

  test("the fix keeps Flux's default patterns, which hide .sops.yaml", async () => {
    const [{ fixed, related }] = await check(marked(files, 'flux-non-manifest', [APPS, './apps']));
    expect(related[0].path).toBe('/repo/apps/values.yaml');
    expect(Object.values(fixed)[0].read('.sourceignore')).toMatch(/\*\*\/\.sops\.yaml\n.*\/apps\/values\.yaml\n$/s);
  });

  test('a pattern of your own exposes .sops.yaml', async () => {
    const [{ fixed }] = await check(
      marked({ ...files, '.sourceignore': 'values.yaml' }, 'flux-non-manifest', [APPS, './apps']),
    );
    expect(Object.values(fixed)[0].read('.sourceignore')).toBe('values.yaml\n/apps/.sops.yaml\n');
  });

  test('a kustomization file ends the scan', () => check({ ...files, [KUSTOMIZATION]: 'resources: []\n' }));
});
