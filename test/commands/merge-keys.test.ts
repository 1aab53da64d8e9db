// What comes through YAML's `<<` counts as if it were written out, and no edit hides it.
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { renameValue, unsetValue } from '../../server/src/commands';
import { previewSecrets } from '../../server/src/commands/preview';
import { sopsConfig } from '../support/keys';
import { administrator, cipher, paas, URL_A, URL_B } from '../support/paas';
import { controller, sealedSecret, sealedWorkspace } from '../support/sealed';
import { secret, testWorkspace } from '../support/workspace';

const WIDE = 'sealedsecrets.bitnami.com/cluster-wide';
const rulesOf = async (repo) => (await repo.check('a.yaml')).findings.map(({ rule }) => rule);
const withKey = (text, options) => sealedWorkspace({ 'a.yaml': text }, { keys: [controller], ...options });

async function expectRefusal(repo, action) {
  const before = repo.read('a.yaml');
  await expect(action).rejects.toThrow(/comes through a merge key/);
  expect(repo.read('a.yaml')).toBe(before);
}

test("sealing keeps the name, namespace and labels that are merged in, and drops kubectl's copy", async () => {
  const copy = 'annotations: { kubectl.kubernetes.io/last-applied-configuration: tulip }';
  const metadata = `metadata:\n  <<: { name: db, namespace: shop, labels: { app: web }, ${copy} }`;
  const repo = withKey(`apiVersion: v1\nkind: Secret\n${metadata}\nstringData:\n  password: tulip\n`);
  await repo.encrypt('a.yaml');
  expect(parse(repo.read('a.yaml'))).toMatchObject({
    metadata: { name: 'db', namespace: 'shop' },
    spec: { template: { metadata: { labels: { app: 'web' } } } },
  });
  expect(repo.read('a.yaml')).not.toContain('tulip');
  expect(await repo.get('a.yaml', 'password')).toBe('tulip');
});

describe('a SealedSecret', () => {
  const password = controller.seal('tulip');
  const inSpec = sealedSecret({}).replace('encryptedData: {}', `<<: { encryptedData: { password: ${password} } }`);
  const templated = (key) => sealedSecret({ password }, { template: `<<: { data: { url: "x:{{ .${key} }}" } }` });

  test('has the values that its spec merges in', async () => {
    const repo = withKey(inSpec);
    expect(await rulesOf(repo)).toEqual([]);
    expect(await repo.get('a.yaml', 'password')).toBe('tulip');
  });

  const typed = (entries, metadata?) =>
    withKey(sealedSecret({}, { metadata }).replace('encryptedData: {}', `encryptedData: { ${entries} }`));

  test.each([
    ['<<: { password: Tulip-77 }', undefined, 'Tulip-77'],
    ['password: *a', 'name: db\nnamespace: shop\nannotations: { note: &a Tulip-77 }', '*a'],
  ])('is not sealed while the clear text would stay: %s', async (entries, metadata, needle) => {
    const repo = typed(entries, metadata);
    await expectRefusal(repo, repo.encrypt('a.yaml'));
    await expectRefusal(repo, repo.run('encryptSelection', 'a.yaml', [needle]));
    await expectRefusal(repo, repo.set('a.yaml', 'password', 'Tulip-77'));
    await expectRefusal(repo, repo.set('a.yaml', 'password', 'Rose-78'));
  });

  test.each([
    ['ciphertext', `<<: { password: ${password} }`, undefined],
    ['an example', '<<: { password: changeme }', undefined],
    ['a name', 'password: *a', 'name: db\nnamespace: &a shop'],
  ])('takes a new value in place of %s that is written elsewhere', async (_, entries, metadata) => {
    const repo = typed(entries, metadata);
    await repo.set('a.yaml', 'password', 'Rose-78');
    expect(await repo.get('a.yaml', 'password')).toBe('Rose-78');
  });

  test('has a value sealed together with its alias', async () => {
    const repo = typed('password: &a Tulip-77, again: *a');
    await repo.encrypt('a.yaml');
    expect(repo.read('a.yaml')).not.toContain('Tulip-77');
    expect(await repo.get('a.yaml', 'again')).toBe('Tulip-77');
  });

  test('gets no map of its own that would hide them', async () => {
    const repo = withKey(inSpec);
    await expectRefusal(repo, repo.set('a.yaml', 'token', 'rose'));
    await expectRefusal(repo, unsetValue(repo.workspace, '/repo/a.yaml', { key: 'password' }, {}));
  });

  test('has a merged template checked, previewed and followed by a rename', async () => {
    expect(await rulesOf(withKey(templated('pasword')))).toEqual(['sealed-template-unknown-key']);
    const repo = withKey(templated('password'));
    const [preview] = await previewSecrets(repo.workspace, '/repo/a.yaml', repo.workspace.keyring.ready);
    expect(preview.values.get('url').text()).toBe('x:tulip');
    await repo.apply(renameValue(repo.workspace, '/repo/a.yaml', { key: 'password' }, 'pass', {}));
    expect(await repo.get('a.yaml', 'url')).toBe('x:tulip');
  });

  test('is not sealed for a narrow scope while a merged annotation keeps the wide one', async () => {
    const metadata = `name: db\nnamespace: shop\n<<: { annotations: { ${WIDE}: "true" } }`;
    const repo = withKey(sealedSecret({ password: controller.seal('tulip', '') }, { metadata }), {
      answers: [/strict/i],
    });
    await expectRefusal(repo, repo.run('changeScope', 'a.yaml'));
  });
});

test('a new secret of a Paas does not hide those that its spec merges in', async () => {
  const repo = administrator({ 'a.yaml': paas(`  <<: { secrets: { "${URL_A}": ${cipher('one')} } }\n`) });
  expect(await repo.get('a.yaml', URL_A)).toBe('one');
  await expectRefusal(repo, repo.set('a.yaml', URL_B, 'two'));
});

test('encrypting a secret of a Paas does not overwrite the field that its alias names', async () => {
  const repo = administrator({ 'a.yaml': paas(`  requestor: &a Tulip-77421-fen\n  secrets: { "${URL_A}": *a }\n`) });
  await expectRefusal(repo, repo.encrypt('a.yaml'));
});

test.each(['Tulip-77421-fen', 'Rose-78'])(
  'no scheme sets %s while the old password would stay in clear',
  async (value) => {
    const merged = administrator({ 'a.yaml': paas(`  secrets:\n    <<: { "${URL_A}": Tulip-77421-fen }\n`) });
    await expectRefusal(merged, merged.set('a.yaml', URL_A, value));
    const sops = (body) => testWorkspace({ '.sops.yaml': sopsConfig(), 'a.yaml': secret(body) });
    const aliased = sops('  annotations: { note: &a Tulip-77421-fen }\nstringData:\n  password: *a\n');
    await expectRefusal(aliased, aliased.set('a.yaml', 'password', value));
    const covered = sops('stringData:\n  <<: { password: Tulip-77421-fen }\n');
    await covered.set('a.yaml', 'password', value);
    expect(covered.read('a.yaml')).not.toContain('Tulip-77');
  },
);

test('a plain word is a secret once it is set as one, and must not stay in clear', async () => {
  const body = '  annotations: { note: &a tulip }\nstringData:\n  password: *a\n';
  const repo = testWorkspace({ '.sops.yaml': sopsConfig(), 'a.yaml': secret(body) });
  await expectRefusal(repo, repo.set('a.yaml', 'password', 'tulip'));
});

test('a merged password of a plain Secret is reported once', async () => {
  const repo = testWorkspace({ 'a.yaml': secret('stringData:\n  <<: { password: Marigold-7421 }\n') });
  expect(await rulesOf(repo)).toEqual(['secret-plaintext']);
});
