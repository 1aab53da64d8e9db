import { describe, expect, test, vi } from 'vitest';
import { parse as parseYaml } from 'yaml';
import * as service from '../../server/src/commands';
import * as ide from '../../server/src/ide';
import { previewSecrets, secretsAsYaml } from '../../server/src/commands/preview';
import { planRekey, runRekey } from '../../server/src/commands/rekey';
import { resealDocument } from '../../server/src/protection/sealed/reseal';
import { definitionInTemplate } from '../../server/src/ide/sealed/template-help';
import {
  committed,
  controller,
  kustomization,
  listOfObjects,
  newController,
  sealedSecret,
  sealedWorkspace,
} from '../support/sealed';
import { changedLines, secret, testWorkspace } from '../support/workspace';

const other = await newController();
const keys = [controller];
const tulip = controller.seal('tulip');
const db = sealedSecret({ password: tulip });
const shortened = (text) => text.replace(/AQ[\w+/=]{300,}/g, 'SEALED');
const preview = async (repo, name = 'db.yaml') =>
  secretsAsYaml(await previewSecrets(repo.workspace, repo.path(name), repo.workspace.keyring.ready)).text();
const rules = async (repo, name = 'db.yaml') => (await repo.check(name)).findings.map(({ rule }) => rule);
/** What the controller would make of one value, for an object with this metadata. */
const opened = (repo, key, metadata, name = 'db.yaml') => {
  const text = parseYaml(repo.read(name)).spec.encryptedData[key];
  return sealedWorkspace({ 'a.yaml': sealedSecret({ [key]: text }, { metadata }) }, { keys }).get('a.yaml', key);
};

describe('sealing one value', () => {
  test('a selection changes one line, needs no key, and names the certificate', async () => {
    const before = `# Kept.\n${sealedSecret({ password: tulip, pin: '0042 # too', later: 'clear' })}---\n${db}`;
    const repo = sealedWorkspace({ 'db.yaml': before });
    const { notes } = await repo.run('encryptSelection', 'db.yaml', ['0042']);
    expect(changedLines(before, repo.read('db.yaml')).map(shortened)).toEqual(['    pin: SEALED # too']);
    expect(notes[0]).toContain(
      `for shop/db (strict) with certs/prod.pem (${controller.certificate.fingerprint}, expires on 20`,
    );
    expect(await sealedWorkspace({ 'a.yaml': repo.read('db.yaml') }, { keys }).get('a.yaml', 'pin')).toBe('0042');
  });

  test.each([
    ['password', 'password'],
    ['tls.crt', 'tls.crt'],
    ['stringData.tls.crt', 'tls.crt'],
    ['spec.encryptedData.a.b', 'a.b'],
    ['encryptedData.type', 'type'],
    ['["spec"]["encryptedData"]["on"]', 'on'],
  ])('set takes the key %s', async (key, name) => {
    const repo = sealedWorkspace({ 'db.yaml': db }, { keys });
    await repo.set('db.yaml', key, 'new');
    expect(await repo.get('db.yaml', `["spec"]["encryptedData"]["${name}"]`)).toBe('new');
  });

  test.each([
    ['spec.template.data.password', {}, 'would stay readable'],
    ['a b', {}, 'cannot be a key'],
    ['token', { scope: 'cluster-wide' }, 'share one scope'],
    ['token', { namespace: 'store' }, 'is applied as shop/db'],
    ['token', { cert: 'db.yaml' }, 'no X.509 certificate'],
    ['token', { cert: 'https://127.0.0.1/cert.pem' }, 'from a URL'],
  ])('set refuses %s with %o', async (key, flags, message) => {
    await expect(sealedWorkspace({ 'db.yaml': db }).set('db.yaml', key, 'x', flags)).rejects.toThrow(message);
  });

  test.each([200, 31, 12, 3])('a ciphertext cut to %i letters is not sealed as if it were clear', async (length) => {
    const repo = sealedWorkspace({ 'db.yaml': sealedSecret({ password: tulip.slice(0, length) }) });
    await expect(repo.encrypt('db.yaml')).rejects.toThrow('damaged ciphertext');
  });

  test('nor is a piece of the committed one, unless the user says so', async () => {
    const piece = tulip.slice(100, 112);
    const { files, run } = committed('db.yaml', db);
    const cut = { ...files, 'db.yaml': sealedSecret({ password: `"${piece}"` }) };
    await expect(sealedWorkspace(cut, { run }).encrypt('db.yaml')).rejects.toThrow('damaged ciphertext');
    const repo = sealedWorkspace(cut, { run, keys, answers: ['Encrypt'] });
    await repo.encrypt('db.yaml');
    expect(await repo.get('db.yaml', 'password')).toBe(piece);
  });

  test.each([
    [listOfObjects(db), 'inside a List'],
    [db.replace(/encryptedData:\s+password/, 'data'), 'deprecated spec.data'],
  ])('what is not read is refused, case %#', async (text, reason) => {
    const repo = sealedWorkspace({ 'db.yaml': text }, { keys });
    const { workspace } = repo;
    const plan = await planRekey(workspace, ['/repo'], { cert: 'certs/prod.pem' });
    const running = { save: vi.fn(), progress: vi.fn(), signal: new AbortController().signal };
    expect((await runRekey(workspace, plan, running)).leftovers).toMatchObject([
      { reason: expect.stringContaining(reason) },
    ]);
    await expect(repo.run('reseal', 'db.yaml')).rejects.toThrow(reason);
    await expect(repo.set('db.yaml', 'token', 'x')).rejects.toThrow();
  });

  test('unset says which templates still read the key', async () => {
    const repo = testWorkspace({
      'db.yaml': sealedSecret({ password: tulip }, { template: 'data:\n  url: x{{ .password }}' }),
    });
    const { notes } = await service.unsetValue(repo.workspace, '/repo/db.yaml', { key: 'password' }, {});
    expect(notes).toEqual(['Warning: password is still read by url in template.data.']);
  });

  test.each([
    ['tulip\n', ['Remove it'], 'tulip', 1],
    ['tulip ', ['Keep it'], 'tulip ', 1],
    ['two\nlines\n', [], 'two\nlines\n', 0],
  ])('white space at the end of %j', async (value, answers, stored, questions) => {
    const repo = sealedWorkspace({ 'db.yaml': db }, { keys, answers });
    await repo.set('db.yaml', 'password', value);
    expect([await repo.get('db.yaml', 'password'), repo.host.asked.length]).toEqual([stored, questions]);
  });

  test('with nobody to ask, the bytes stay exact and there is a warning', async () => {
    const repo = sealedWorkspace({ 'db.yaml': db }, { keys });
    expect((await repo.set('db.yaml', 'password', 'tulip\n')).notes[0]).toMatch(
      /^Warning: password ends in a line break/,
    );
    expect(await repo.get('db.yaml', 'password')).toBe('tulip\n');
  });

  test('a missing namespace is asked for, and written down', async () => {
    const files = { 'db.yaml': sealedSecret({}, { metadata: 'name: db' }) };
    await expect(sealedWorkspace(files).set('db.yaml', 'a', 'x')).rejects.toThrow('Which namespace');
    const repo = sealedWorkspace(files, { answers: ['store'] });
    await repo.set('db.yaml', 'a', 'x');
    expect(repo.read('db.yaml')).toContain('  namespace: store\n');
    expect(await opened(repo, 'a', 'name: db\nnamespace: store')).toBe('x');
  });

  test('rename and unset need no certificate, and templates follow a rename', async () => {
    const template = `data:\n  a: "{{ .password }} {{ len .password }}"\n  b: '{{ index . "password" }}'`;
    const repo = testWorkspace({ 'db.yaml': sealedSecret({ password: tulip, old: tulip }, { template }) });
    await repo.apply(service.renameValue(repo.workspace, '/repo/db.yaml', { key: 'password' }, 'db-pass', {}));
    await repo.apply(service.unsetValue(repo.workspace, '/repo/db.yaml', { key: 'old' }, {}));
    expect(parseYaml(repo.read('db.yaml')).spec).toEqual({
      encryptedData: { 'db-pass': tulip },
      template: { data: { a: '{{ index . "db-pass" }} {{ len (index . "db-pass") }}', b: '{{ index . "db-pass" }}' } },
    });
  });
});

describe('sealing a Secret', () => {
  const plain = `# The shop's database.
apiVersion: v1
kind: Secret
metadata:
  name: db
  namespace: shop
  uid: "1234"
  labels: {app: shop}
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{"stringData":{"password":"tulip"}}'
    team: platform
type: kubernetes.io/basic-auth
immutable: true
data:
  username: c2hvcA==
  password: bG9zZXM=
stringData:
  # Rotated yearly.
  password: tulip
  motd: |
    two
    lines
`;

  test.each(['Kept.', 'user: clerk@example.org', 'An example (not for production).'])(
    'it refuses to leave a password in a comment, below "%s"',
    async (above) => {
      const repo = sealedWorkspace({ 'db.yaml': `# ${above}\n# password: Xk29fq0LmzP4\n${plain}` }, { keys });
      await expect(repo.encrypt('db.yaml')).rejects.toThrow('The comment on line 2 holds password');
    },
  );

  test('it keeps the comments and the other documents, and drops what holds plaintext', async () => {
    const rest = '---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: db}\n';
    const repo = sealedWorkspace({ 'db.yaml': plain + rest }, { keys });
    await repo.encrypt('db.yaml', { scope: 'namespace-wide' });
    expect(shortened(repo.read('db.yaml'))).toBe(`# The shop's database.
apiVersion: bitnami.com/v1alpha1
kind: SealedSecret
metadata:
  name: db
  namespace: shop
  annotations:
    sealedsecrets.bitnami.com/namespace-wide: "true"
spec:
  encryptedData:
    # Rotated yearly.
    password: SEALED
    motd: SEALED
    username: SEALED
  template:
    metadata:
      name: db
      namespace: shop
      labels:
        app: shop
      annotations:
        team: platform
        sealedsecrets.bitnami.com/namespace-wide: "true"
    type: kubernetes.io/basic-auth
    immutable: true
${rest}`);
    expect(parseYaml(await repo.decrypt('db.yaml')).stringData).toEqual({
      password: 'tulip',
      motd: 'two\nlines\n',
      username: 'shop',
    });
    expect(await rules(repo)).toEqual([]);
  });

  test.each([
    ['crlf.yaml', plain.replaceAll('\n', '\r\n')],
    [
      'flow.yaml',
      '{apiVersion: v1, kind: Secret, metadata: {name: db, namespace: shop}, stringData: {password: tulip}}',
    ],
    ['alias.yaml', secret('  namespace: shop\nstringData:\n  password: &p tulip\n  again: *p\n')],
    ['a.json', JSON.stringify(parseYaml(plain), null, 2)],
  ])('%s', async (name, text) => {
    const repo = sealedWorkspace({ [name]: text }, { keys });
    await repo.encrypt(name);
    expect(repo.read(name)).not.toContain('tulip');
    expect(/(?<!\r)\n/.test(repo.read(name)) && text.includes('\r')).toBe(false);
    expect(await repo.get(name, 'password')).toBe('tulip');
  });

  test('it warns that a variable is no longer filled in', async () => {
    const repo = sealedWorkspace({ 'db.yaml': secret('  namespace: shop\nstringData:\n  password: ${PASSWORD}\n') });
    expect((await repo.encrypt('db.yaml')).notes[0]).toMatch(/^Warning: password looks like a variable/);
  });

  test.each([
    ['data:\n  password: tulip\n', 'is not base64'],
    ['strngData:\n  password: tulip\n', 'no field strngData'],
    ['stringData:\n  password: [tulip]\n', 'is not text'],
  ])('refuses %j', async (body, message) => {
    await expect(
      sealedWorkspace({ 'db.yaml': secret(`  namespace: shop\n${body}`) }).encrypt('db.yaml'),
    ).rejects.toThrow(message);
  });
});

describe('the certificate', () => {
  const used = async (repo, flags = {}, name = 'db.yaml') => (await repo.set(name, 'a', 'x', flags)).notes[0];
  const environment = { SEALED_SECRETS_CERT: '/elsewhere/other.pem' };
  const files = { 'db.yaml': db, '/elsewhere/other.pem': other.pem };

  test('the flag comes before .keyloupe.yaml, and that before the environment', async () => {
    expect(await used(sealedWorkspace(files), { cert: '/elsewhere/other.pem' })).toContain(
      other.certificate.fingerprint,
    );
    expect(await used(sealedWorkspace(files, { environment }))).toContain(controller.certificate.fingerprint);
    expect(await used(testWorkspace(files, { environment }))).toContain(other.certificate.fingerprint);
  });

  test.each([
    [undefined],
    ['# Settings.'],
    ['ignore: [old/**]\n'],
    ['sealedSecrets:\n  - controllerVersion: 0.36.0\n'],
  ])('the picker remembers, in a .keyloupe.yaml of %j', async (config) => {
    const repo = testWorkspace(
      { 'apps/db.yaml': db, 'a.pem': controller.pem, 'b.pem': other.pem, ...(config && { '.keyloupe.yaml': config }) },
      { answers: [/^b\.pem/] },
    );
    await used(repo, {}, 'apps/db.yaml');
    expect(await used(repo, {}, 'apps/db.yaml')).toContain(other.certificate.fingerprint);
    expect(repo.read('.keyloupe.yaml')).toContain(config ?? 'path: apps/**');
    expect(repo.host.asked).toHaveLength(1);
  });

  test.each(['[prod]', '!a', '#a', 'a*'])(
    'the picker remembers for a folder named %s, and no other',
    async (folder) => {
      const repo = testWorkspace(
        { [`${folder}/db.yaml`]: db, 'ab/db.yaml': db, 'a.pem': other.pem },
        { answers: [/^a\.pem/] },
      );
      await used(repo, {}, `${folder}/db.yaml`);
      expect(await used(repo, {}, `${folder}/db.yaml`)).toContain(other.certificate.fingerprint);
      await expect(used(repo, {}, 'ab/db.yaml')).rejects.toThrow('Which certificate');
    },
  );

  test('an expired one is refused, and the repository cannot name one outside itself', async () => {
    const expired = await newController({ from: new Date('2001-01-01') });
    await expect(used(sealedWorkspace({ ...files, 'certs/prod.pem': expired.pem }))).rejects.toThrow(
      'expired on 2010-12-30',
    );
    const config = { '.keyloupe.yaml': 'sealedSecrets: [{ certificate: ../elsewhere/other.pem }]\n' };
    await expect(used(sealedWorkspace({ ...files, ...config }))).rejects.toThrow('not in this repository');
  });

  test('a lens shows it', async () => {
    expect(
      (await ide.lenses(sealedWorkspace(files).workspace, '/repo/db.yaml')).map(({ title }) => title),
    ).toContainEqual(expect.stringMatching(/^certs\/prod\.pem \(SHA256:.{8}…, expires on 20/));
  });
});

describe('reading', () => {
  test('a backup with many keys opens a file that mixes them', async () => {
    const repo = sealedWorkspace(
      { 'db.yaml': sealedSecret({ password: tulip, token: other.seal('rose') }) },
      { keys: [other, controller] },
    );
    expect(parseYaml(await repo.decrypt('db.yaml')).stringData).toEqual({ password: 'tulip', token: 'rose' });
    expect((await repo.hover('db.yaml', 'password: AQ')).value.text()).toBe('tulip');
    repo.workspace.keyring.lock();
    expect((await repo.hover('db.yaml', 'password: AQ')).value).toBeUndefined();
  });

  test('without a key, a hover gives the length, the scope and what it binds', async () => {
    const repo = sealedWorkspace({ 'db.yaml': db }, { keys: [other] });
    expect((await repo.hover('db.yaml', 'password: AQ')).facts.slice(0, 2)).toEqual([
      '5 bytes, sealed with a 2048-bit key.',
      'It opens only if it was sealed for shop/db (strict).',
    ]);
    await expect(repo.get('db.yaml', 'password')).rejects.toThrow('None of your keys');
    await expect(repo.decrypt('db.yaml')).rejects.toThrow('None of your keys');
  });

  test('get renders a template, or refuses when it cannot do so exactly', async () => {
    const files = { 'db.yaml': sealedSecret({ password: tulip }, { template: 'data:\n  url: x:{{ .password }}' }) };
    expect(await sealedWorkspace(files, { keys }).get('db.yaml', 'url')).toBe('x:tulip');
    await expect(sealedWorkspace(files).get('db.yaml', 'url')).rejects.toThrow('cannot be rendered exactly');
  });
});

describe('moving and resealing', () => {
  test('a value goes to template.data and back, braces and all', async () => {
    const repo = sealedWorkspace(
      { 'db.yaml': sealedSecret({ motd: controller.seal('a {{{ b }}') }) },
      { keys, answers: [/Clear/] },
    );
    await repo.run('moveValue', 'db.yaml', ['motd']);
    expect(parseYaml(repo.read('db.yaml')).spec.encryptedData).toEqual({});
    expect(await repo.get('db.yaml', 'motd')).toBe('a {{{ b }}');
    await repo.run('moveValue', 'db.yaml', ['motd']);
    expect(await opened(repo, 'motd', 'name: db\nnamespace: shop')).toBe('a {{{ b }}');
    expect(repo.read('db.yaml')).not.toContain('{{');
  });

  test('a real template is not sealed, nor is a value moved from under an old controller', async () => {
    const files = { 'db.yaml': sealedSecret({ password: tulip }, { template: 'data:\n  url: x:{{ .password }}' }) };
    await expect(sealedWorkspace(files).run('encryptSelection', 'db.yaml', ['x:'])).rejects.toThrow('is a template');
    const old = { ...files, '.keyloupe.yaml': 'sealedSecrets: [{ controllerVersion: 0.36.0 }]' };
    await expect(sealedWorkspace(old, { keys }).run('moveValue', 'db.yaml', ['password'])).rejects.toThrow(
      'url would no longer',
    );
  });

  test('nor is a template that reads every key and names none', async () => {
    const repo = sealedWorkspace({
      'db.yaml': sealedSecret({ password: tulip }, { template: 'data:\n  all: x{{ toJson . }}' }),
    });
    await expect(repo.run('encryptSelection', 'db.yaml', ['toJson'])).rejects.toThrow('is a template');
  });

  test('resealing asks for a damaged value again', async () => {
    const repo = sealedWorkspace(
      { 'db.yaml': sealedSecret({ password: tulip.slice(0, 200) }) },
      { keys, answers: ['rose'] },
    );
    await repo.run('reseal', 'db.yaml');
    expect(await repo.get('db.yaml', 'password')).toBe('rose');
  });

  test('after a rename, without a key, it asks for the values again', async () => {
    const repo = sealedWorkspace({ 'db.yaml': db.replace('name: db', 'name: pg') }, { answers: ['rose'] });
    await repo.run('reseal', 'db.yaml');
    expect(await opened(repo, 'password', 'name: pg\nnamespace: shop')).toBe('rose');
  });

  test('the scope changes with a key, there and back', async () => {
    const repo = sealedWorkspace({ 'db.yaml': db }, { keys, answers: ['cluster-wide', 'strict'] });
    await repo.run('changeScope', 'db.yaml');
    const anywhere = 'name: x\nnamespace: y\nannotations: {sealedsecrets.bitnami.com/cluster-wide: "true"}';
    expect([await opened(repo, 'password', anywhere), await repo.get('db.yaml', 'password')]).toEqual([
      'tulip',
      'tulip',
    ]);
    await repo.run('changeScope', 'db.yaml');
    expect(shortened(repo.read('db.yaml'))).toBe(shortened(db));
    expect(await repo.get('db.yaml', 'password')).toBe('tulip');
  });

  test('for a new certificate, only what is not yet sealed for it changes', async () => {
    const stranger = await newController();
    const values = { password: tulip, fresh: other.seal('a'), foreign: stranger.seal('b') };
    const before = sealedSecret(values, { template: 'data:\n  url: x:{{ .password }}' });
    const repo = sealedWorkspace({ 'db.yaml': before }, { keys: [controller, other] });
    const { workspace } = repo;
    const result = await resealDocument(
      workspace,
      workspace.document('/repo/db.yaml'),
      other.certificate,
      workspace.keyring.ready,
    );
    expect(result.unopened).toEqual([{ key: 'foreign' }]);
    await repo.apply(result);
    expect(changedLines(before, repo.read('db.yaml'))).toHaveLength(1);
    expect(await sealedWorkspace({ 'a.yaml': repo.read('db.yaml') }, { keys: [other] }).get('a.yaml', 'password')).toBe(
      'tulip',
    );
  });
});

describe('overlays', () => {
  const base = {
    'base/db.yaml': sealedSecret({}, { metadata: 'name: db' }),
    'base/kustomization.yaml': kustomization(''),
  };
  const prod = { 'prod/kustomization.yaml': kustomization('namespace: store\nnamePrefix: x-', '../base') };
  const stage = { 'stage/kustomization.yaml': kustomization('namespace: stage', '../base') };

  test('sealing, reading and the preview use the final name', async () => {
    const repo = sealedWorkspace({ ...base, ...prod }, { keys });
    await repo.set('base/db.yaml', 'a', 'x');
    expect(await opened(repo, 'a', 'name: x-db\nnamespace: store', 'base/db.yaml')).toBe('x');
    expect(repo.read('base/db.yaml')).not.toContain('namespace');
    expect(parseYaml(await preview(repo, 'base/db.yaml'))).toMatchObject({
      metadata: { name: 'x-db', namespace: 'store' },
      stringData: { a: 'x' },
    });
    expect(await rules(repo, 'base/db.yaml')).toEqual([]);
  });

  test('with several it asks, and the preview shows where the value fails', async () => {
    const repo = sealedWorkspace({ ...base, ...prod, ...stage }, { keys, answers: [/stage/] });
    await repo.set('base/db.yaml', 'a', 'x');
    expect(repo.host.asked[0].choices).toEqual(['store/x-db (strict)', 'stage/db (strict)']);
    expect((await preview(repo, 'base/db.yaml')).match(/^# Error.*/gm)).toEqual([
      '# Error: a was sealed for stage/db (strict), not store/x-db (strict).',
    ]);
    await repo.set('base/db.yaml', 'b', 'y', { namespace: 'store' });
    expect(await opened(repo, 'b', 'name: x-db\nnamespace: store', 'base/db.yaml')).toBe('y');
  });

  test('an unknown namespace stays unknown', async () => {
    const repo = sealedWorkspace(
      { 'db.yaml': db, 'kustomization.yaml': kustomization('namespace: ${TENANT}') },
      { keys },
    );
    await expect(repo.set('db.yaml', 'a', 'x')).rejects.toThrow('Which namespace');
    expect(await preview(repo)).toContain('# Its final name or namespace is not known.');
    expect(parseYaml(await preview(repo)).metadata.namespace).toBeUndefined();
    expect(await rules(repo)).toEqual([]);
  });
});

describe('the preview', () => {
  const template = `metadata:
  labels: {app: shop}
type: Opaque
data:
  host: db.shop
  url: '{{ .host }}:{{ .password }}'
  auth: '{{ .password | b64enc }}'
  id: '{{ uuidv4 }}'`;
  const files = { 'db.yaml': sealedSecret({ password: tulip }, { template }) };

  test('without a key it marks what is hidden, and computes nothing from a placeholder', async () => {
    expect(await preview(sealedWorkspace(files))).toBe(`# Part of id cannot be previewed.
apiVersion: v1
kind: Secret
metadata:
  name: db
  namespace: shop
  labels:
    app: shop
  ownerReferences:
    - apiVersion: bitnami.com/v1alpha1
      kind: SealedSecret
      name: db
      controller: true
type: Opaque
stringData:
  password: "<encrypted: password>"
  host: db.shop
  url: "db.shop:<encrypted: password>"
  auth: "<depends on encrypted: password>"
  id: "<cannot preview: uuidv4>"
`);
  });

  test.each([
    [undefined, { password: 'tulip', url: 'db.shop:tulip' }],
    ['0.36.6', { password: 'TULIP', url: '<no value>:tulip' }],
    ['v0.37.0', { password: 'tulip', url: 'db.shop:tulip' }],
  ])('with a key it follows controller %s', async (version, stringData) => {
    const config = version && { '.keyloupe.yaml': `sealedSecrets: [{ controllerVersion: ${version} }]` };
    const shadowed = `${files['db.yaml']}      password: '{{ upper .password }}'\n`;
    const shown = parseYaml(await preview(sealedWorkspace({ 'db.yaml': shadowed, ...config }, { keys })));
    expect(shown.stringData).toMatchObject({ ...stringData, auth: 'dHVsaXA=' });
  });

  test.each([
    ['{{ env "HOME" }}', 'Function "env" is not defined'],
    ['{{ fail .password }}', '# Error: The template a fails at its line 1'],
    ['{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}', '# The template a was not checked'],
  ])('%s ends in a message with no value in it', async (source, start) => {
    const repo = sealedWorkspace(
      { 'db.yaml': sealedSecret({ password: tulip }, { template: `data:\n  a: '${source}'` }) },
      { keys },
    );
    const remarks = (await preview(repo)).match(/^#.*/gm).join('\n');
    expect(remarks).toContain(start);
    expect(remarks).not.toContain('tulip');
  });
});

test('the preview fails on a number in template.data', async () => {
  const repo = sealedWorkspace({ 'db.yaml': sealedSecret({}, { template: 'data:\n  port: 5432' }) });
  expect(await preview(repo)).toContain('# Error: port is not a string.');
});

test.each([[[]], [keys]])('the preview does not fail on a variable, case %#', async (held) => {
  const repo = sealedWorkspace({ 'db.yaml': sealedSecret({ password: '${SEALED}' }) }, { keys: held });
  expect((await preview(repo)).match(/^#.*/gm)).toEqual(['# password is filled in before it is applied.']);
});

describe('fetching the certificate', () => {
  test("no text of the repository reaches kubectl's arguments, and odd text from elsewhere stays one of them", async () => {
    const [folder, context] = ['-n a\n--insecure', '--server=x y'];
    const calls = [];
    const run = async (program, args, { cwd }) => {
      calls.push({ program, args, cwd });
      const service = JSON.stringify({ spec: { ports: [{ name: '../a b\n' }] } });
      const output = args[0] === 'config' ? context : args.at(-1).endsWith('.pem') ? other.pem : service;
      return { status: 0, stderr: '', stdout: Buffer.from(output) };
    };
    const repo = testWorkspace(
      {
        [`${folder}/db.yaml`]: sealedSecret({}, { metadata: 'name: "--raw x"\nnamespace: "-A\\n"' }),
        '.keyloupe.yaml': 'sealedSecrets: [{ certificate: "--token=a b.pem" }]\n',
      },
      { run, answers: [context, '--token=a b.pem'] },
    );
    await repo.run('fetchCertificate', `${folder}/db.yaml`);
    const get = [`--context=${context}`, '--request-timeout=20s', 'get', '--raw'];
    const services = '/api/v1/namespaces/kube-system/services';
    expect(calls).toEqual(
      [
        ['config', 'get-contexts', '--output=name'],
        [...get, `${services}/sealed-secrets-controller`],
        [...get, `${services}/http:sealed-secrets-controller:..%2Fa%20b%0A/proxy/v1/cert.pem`],
      ].map((args) => ({ program: 'kubectl', args, cwd: repo.host.homeDirectory })),
    );
    expect(repo.read('--token=a b.pem')).toBe(other.pem);
  });

  test.each(['-x', 'a b', 'a\nb', 'a/../b'])('a Service named %j is refused', async (name) => {
    const run = vi.fn(async () => ({ status: 0, stderr: '', stdout: Buffer.from('prod') }));
    const environment = { SEALED_SECRETS_CONTROLLER_NAME: name };
    const repo = testWorkspace({ 'db.yaml': db }, { run, environment, answers: ['prod'] });
    await expect(repo.run('fetchCertificate', 'db.yaml')).rejects.toMatchObject({ code: 'bad-name' });
    expect(run).toHaveBeenCalledOnce();
  });
});

describe('inside a template', () => {
  const repoWith = (value) =>
    sealedWorkspace({
      'db.yaml': sealedSecret({ password: tulip, 'db-host': tulip }, { template: `data:\n  a: ${value}` }),
    });
  const completed = async (value, needle, label) => {
    const repo = repoWith(value);
    const all = await ide.complete(repo.workspace, '/repo/db.yaml', repo.spanOf('db.yaml', needle).end);
    const { span, text = label } = all.find((one) => one.label === label);
    const before = repo.read('db.yaml');
    return parseYaml(before.slice(0, span.start) + text + before.slice(span.end)).spec.template.data.a;
  };

  test.each([
    ['|\n    one\n    {{ .pa }}', '.pa', '.password', 'one\n{{ .password }}\n'],
    ['"{{ . }}"', '{{ .', '.db-host', '{{ index . "db-host" }}'],
    ["'{{ upper $.d }}'", '$.d', '$.db-host', '{{ upper (index $ "db-host") }}'],
    ['x{{ index . "d" }}', '"d', 'db-host', 'x{{ index . "db-host" }}'],
    ["'{{ .password | b6 }}'", '| b6', 'b64enc', '{{ .password | b64enc }}'],
    ["'{{  }}'", '{{ ', 'range', '{{ range }}'],
  ])('completes %j', async (value, needle, label, result) => {
    expect(await completed(value, needle, label)).toBe(result);
  });

  test('a reference leads to its key', () => {
    const repo = repoWith('"\\t{{ index . \\"db-host\\" }}"');
    const { workspace } = repo;
    const found = definitionInTemplate(
      workspace,
      workspace.document('/repo/db.yaml'),
      repo.spanOf('db.yaml', '\\"db').end,
    );
    expect(found).toEqual(repo.spanOf('db.yaml', 'db-host'));
  });
});
