import { describe, expect, test } from 'vitest';
import { renameValue, unsetValue } from '../../server/src/commands';
import { renameEntryWithUses, renameWithUses } from '../../server/src/commands/rename';
import { editing } from './edit/support';
import { flux, manifest, toText } from '../support/flux';
import { otherKey } from '../support/keys';
import { controller, listOfObjects, sealedSecret } from '../support/sealed';
import { asksFor, cluster, deployment, sops, substitutesFrom, twoClusters, usesWorkspace } from '../support/uses';
import { changedLines, encrypted, secret } from '../support/workspace';

const DB = await sops('user: shop\npassword: tulip');
const WEB = deployment(asksFor('password'));
const SHOP = { 'apps/db.yaml': DB, 'apps/web.yaml': WEB };
const SEALED = sealedSecret(
  { password: controller.seal('tulip\n') },
  { template: 'metadata:\n  name: db\ndata:\n  url: "x:{{ .password }}"' },
);
const SETTINGS = {
  ...cluster('prod', './apps', substitutesFrom('settings')),
  'clusters/prod/settings.yaml': await encrypted(
    secret('  namespace: flux-system\nstringData:\n  HOST: a\n', 'settings'),
  ),
};
const generator = (input) => `resources: [web.yaml]\nsecretGenerator:\n  - name: db\n    ${input}\n`;
const kustomized = (fields) => ({ ...SHOP, 'apps/kustomization.yaml': `resources: [db.yaml, web.yaml]\n${fields}\n` });

async function renamed(files, file, needle, name, options = { keys: [controller] }) {
  const repo = usesWorkspace(files, options);
  const { changes, notes } = await repo.apply(renameWithUses(...repo.at(file, needle), name, {}));
  return { ...repo, notes, changed: changes.map(({ path }) => path.slice('/repo/'.length)).sort() };
}

describe('renaming a key', () => {
  test.each([
    ['apps/web.yaml', 'key: p'],
    ['apps/db.yaml', 'passw'],
  ])('from %s changes it and its uses, and nothing else', async (file, needle) => {
    const repo = await renamed(SHOP, file, needle, 'pass');
    expect(await repo.get('apps/db.yaml', 'pass')).toBe('tulip');
    expect(repo.read('apps/web.yaml')).toBe(deployment(asksFor('pass')));
    expect(changedLines(DB, repo.read('apps/db.yaml')).join()).not.toContain('user:');
  });

  test('quotes a name that YAML would take for a number', async () => {
    expect((await renamed(SHOP, 'apps/web.yaml', 'key: p', '2024')).read('apps/web.yaml')).toMatch(/key: ["']2024["']/);
  });

  test("follows a shared use into each cluster's own Secret", async () => {
    const repo = await renamed(twoClusters(DB, SEALED), 'prod/db.yaml', 'passw', 'pass', {});
    expect(repo.changed).toEqual(['base/web.yaml', 'prod/db.yaml', 'staging/db.yaml']);
    expect(repo.read('staging/db.yaml')).toBe(SEALED.replaceAll('password', 'pass'));
  });

  test('follows a patch down to the Secret that it changes', async () => {
    const files = { ...kustomized('patches: [{path: patch.yaml}]'), 'apps/patch.yaml': await sops('password: rose') };
    const repo = await renamed(files, 'apps/web.yaml', 'key: p', 'pass');
    expect([await repo.get('apps/db.yaml', 'pass'), await repo.get('apps/patch.yaml', 'pass')]).toEqual([
      'tulip',
      'rose',
    ]);
  });

  test('signs a SOPS file that holds a use in clear', async () => {
    const repo = await renamed(
      { 'apps/all.yaml': await encrypted(`${secret('stringData:\n  password: tulip\n')}---\n${WEB}`) },
      'apps/all.yaml',
      'key: p',
      'pass',
    );
    expect(await repo.decrypt('apps/all.yaml')).toBe(
      `${secret('stringData:\n  pass: tulip\n')}---\n${deployment(asksFor('pass'))}`,
    );
  });

  test.each([
    ['literals: ["password=password"]', 'literals: ["pass=password"]'],
    ['files: [password=password]', 'files: [pass=password]'],
    ['files: [password]', 'files: [pass=password]'],
  ])('in a generator, %s becomes %s', async (before, after) => {
    const files = { 'apps/kustomization.yaml': generator(before), 'apps/web.yaml': WEB, 'apps/password': 'x' };
    expect((await renamed(files, 'apps/web.yaml', 'key: p', 'pass')).read('apps/kustomization.yaml')).toBe(
      generator(after),
    );
  });

  test("in a generator's encrypted env file", async () => {
    const env = await encrypted('password=tulip\n', { name: 'a.env', rule: '' });
    const files = { 'apps/kustomization.yaml': generator('envs: [a.env]'), 'apps/web.yaml': WEB, 'apps/a.env': env };
    expect(await (await renamed(files, 'apps/web.yaml', 'key: p', 'pass')).decrypt('apps/a.env')).toBe('pass=tulip\n');
  });

  test('renames a variable, also inside an encrypted value, and names the files that stay closed', async () => {
    const files = {
      ...SETTINGS,
      'apps/web.yaml': deployment('args: ["${HOST}:${HOST:=b}", "$${HOST}", "${HOSTS:=c}"]'),
      'apps/db.yaml': await sops('url: db.${HOST}'),
      'apps/closed.yaml': await encrypted(secret('stringData: {a: b}\n', 'closed'), {
        recipients: [otherKey.recipient],
      }),
    };
    const repo = await renamed(files, 'apps/web.yaml', '"${HO', 'DOMAIN');
    expect(repo.read('apps/web.yaml')).toContain('["${DOMAIN}:${DOMAIN:=b}", "$${HOST}", "${HOSTS:=c}"]');
    expect(await repo.get('apps/db.yaml', 'url')).toBe('db.${DOMAIN}');
    expect(repo.notes).toEqual([expect.stringMatching(/^Not checked.*apps\/closed\.yaml/)]);
  });

  test('tells of a warning that the new name brings', async () => {
    const files = {
      'apps/kustomization.yaml': generator('files: [values.yaml=v.yaml]'),
      'apps/web.yaml': deployment(asksFor('values.yaml')),
      'apps/v.yaml': await encrypted('a: b\n', { rule: '' }),
    };
    const { notes } = await renamed(files, 'apps/web.yaml', 'key: v', 'values.json');
    expect(notes).toEqual([expect.stringMatching(/^Warning, at apps\/kustomization.yaml:4: .* convert it to JSON/)]);
  });

  test('says that a program which takes the whole Secret sees the new name', async () => {
    const files = { ...SHOP, 'apps/web.yaml': deployment('envFrom: [{secretRef: {name: db}}]') };
    expect((await renamed(files, 'apps/db.yaml', 'passw', 'pass')).notes).toEqual([
      expect.stringContaining('Deployment web'),
    ]);
  });
});

describe('renaming a Secret', () => {
  test('signs its SOPS file again', async () => {
    const repo = await renamed(SHOP, 'apps/web.yaml', 'name: d', 'store');
    expect(await repo.decrypt('apps/db.yaml')).toBe(secret('stringData:\n  user: shop\n  password: tulip\n', 'store'));
    expect(repo.read('apps/web.yaml')).toBe(deployment(asksFor('password', 'store')));
  });

  test('seals its values again for the new name, byte for byte', async () => {
    const repo = await renamed({ ...SHOP, 'apps/db.yaml': SEALED }, 'apps/db.yaml', 'name: d', 'store');
    expect(repo.read('apps/db.yaml').match(/name: \w+/g)).toEqual(['name: store', 'name: store']);
    expect(await repo.get('apps/db.yaml', 'password')).toBe('tulip\n');
    expect((await repo.check('apps/db.yaml')).findings.map(({ rule }) => rule)).toEqual(['secret-value-line-break']);
  });

  test("seals the values of an overlay's patch again too", async () => {
    const patch = sealedSecret({ token: controller.seal('rose') });
    const files = { ...kustomized('patches: [{path: patch.yaml}]'), 'apps/db.yaml': SEALED, 'apps/patch.yaml': patch };
    const repo = await renamed(files, 'apps/db.yaml', 'name: d', 'store');
    expect(await repo.get('apps/patch.yaml', 'token')).toBe('rose');
    expect(repo.read('apps/patch.yaml')).toContain('name: store');
  });

  test('needs no key where the scope binds no name', async () => {
    const metadata = 'name: db\nnamespace: shop\nannotations: {sealedsecrets.bitnami.com/namespace-wide: "true"}';
    const wide = sealedSecret({ password: controller.seal('tulip', 'shop') }, { metadata });
    const repo = await renamed({ ...SHOP, 'apps/db.yaml': wide }, 'apps/db.yaml', 'name: d', 'store', {});
    expect(repo.read('apps/db.yaml')).toBe(wide.replace('name: db', 'name: store'));
  });

  test('keeps the prefix in a use from another build', async () => {
    const files = {
      ...kustomized('namePrefix: eu-'),
      ...cluster('prod', './apps'),
      'clusters/prod/jobs.yaml': flux('jobs', './jobs', { targetNamespace: 'shop' }),
      'jobs/job.yaml': deployment(asksFor('user', 'eu-db'), 'job'),
    };
    expect(await usesWorkspace(files).definition('jobs/job.yaml', 'eu-d')).toEqual(['apps/db.yaml: db']);
    const repo = await renamed(files, 'jobs/job.yaml', 'eu-d', 'store');
    expect(repo.read('jobs/job.yaml')).toContain('name: eu-store\n');
    expect(repo.read('apps/web.yaml')).toContain('name: store\n');
  });

  test.each([
    ['"other,db,db-2"', 'db', '"other,store,db-2"', 'store'],
    ['&db db', '*db', '&db store', '*db'],
  ])("follows into Reloader's annotation %s", async (watched, use, watchedAfter, useAfter) => {
    const web = (list, name) =>
      deployment(asksFor('password', name), `web\n  annotations:\n    secret.reloader.stakater.com/reload: ${list}`);
    const repo = await renamed({ ...SHOP, 'apps/web.yaml': web(watched, use) }, 'apps/db.yaml', 'name: d', 'store');
    expect(repo.read('apps/web.yaml')).toBe(web(watchedAfter, useAfter));
  });

  test('is metadata.name for the CLI', async () => {
    const repo = usesWorkspace(SHOP);
    await repo.apply(renameEntryWithUses(repo.workspace, '/repo/apps/db.yaml', { key: 'metadata.name' }, 'store', {}));
    expect(await repo.definition('apps/web.yaml', 'name: st')).toEqual(['apps/db.yaml: store']);
  });
});

describe.each([
  ['key: p', 'password', 'pass'],
  ['name: d', 'db', 'store'],
])('at %s, other makers follow', (needle, old, name) => {
  const object = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, stringData: { password: 'tulip' } };
  const operator = manifest('isindir.github.com/v1alpha3', 'SopsSecret', 'all', {
    spec: { secretTemplates: [{ name: 'db', stringData: { password: 'tulip' } }] },
  });
  const external = manifest('external-secrets.io/v1', 'ExternalSecret', 'app', {
    spec: { target: { name: 'db' }, data: [{ secretKey: 'password', remoteRef: { key: 'vault' } }] },
  });
  const list = { apiVersion: 'v1', kind: 'List', items: [object] };

  test.each([
    ['JSON', 'db.json', `${JSON.stringify(object, null, 2)}\n`, true],
    ['flow style', 'db.yaml', secret('stringData: {"password": "tulip"}\n', '"db"'), true],
    ['a SopsSecret', 'db.yaml', toText(operator), true],
    ['an ExternalSecret', 'db.yaml', toText(external), false],
    ['a List', 'db.yaml', toText(list), false],
  ])('%s', async (_, file, text, isEncrypted) => {
    const path = `apps/${file}`;
    const files = {
      'apps/kustomization.yaml': `resources: [${file}, web.yaml]\n`,
      'apps/web.yaml': WEB,
      [path]: isEncrypted ? await encrypted(text, { name: file }) : text,
    };
    const repo = await renamed(files, 'apps/web.yaml', needle, name);
    expect(isEncrypted ? await repo.decrypt(path) : repo.read(path)).toBe(text.replace(old, name));
    expect(repo.read('apps/web.yaml')).toBe(WEB.replace(old, name));
  });
});

test('a rename counts what is typed but not saved, and what reached the disk unreported', async () => {
  const repo = usesWorkspace(SHOP);
  await repo.definition('apps/web.yaml', 'key: p');
  repo.type('apps/web.yaml', `# Typed.\n${WEB}`);
  repo.host.disk.set('/repo/apps/job.yaml', deployment(asksFor('password'), 'job'));
  const { changes } = await renameWithUses(...repo.at('apps/db.yaml', 'passw'), 'pass', {});
  expect(changes).toHaveLength(3);
  expect(changes.find(({ path }) => path.endsWith('web.yaml')).base).toMatch(/^# Typed/);
});

describe('a rename is refused whole', () => {
  const release = manifest('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'app', {
    spec: { valuesFrom: [{ kind: 'Secret', name: 'db' }] },
  });
  const source = manifest('source.toolkit.fluxcd.io/v1', 'GitRepository', 'app', {
    spec: { url: 'https://git.example.org/a', secretRef: { name: 'db' } },
  });
  const KEY = ['apps/db.yaml', 'passw', 'pass'];
  const NAME = ['apps/db.yaml', 'name: d', 'store'];

  test.each([
    ['a bad key', async () => SHOP, ['apps/db.yaml', 'passw', 'a b'], /cannot be a key/],
    ['a bad name', async () => SHOP, ['apps/db.yaml', 'name: d', 'A'], /cannot be a Secret's name/],
    ['a key that is taken', async () => SHOP, ['apps/db.yaml', 'passw', 'user'], /has user already/],
    [
      'a name that is taken',
      async () => ({ ...SHOP, 'apps/b.yaml': await sops('a: b', 'store') }),
      NAME,
      /apps\/b.yaml:4 makes/,
    ],
    [
      'a use that nothing answers',
      async () => ({ ...SHOP, 'apps/web.yaml': deployment(asksFor('a', 'chart')) }),
      ['apps/web.yaml', 'name: ch', 'b'],
      /No file/,
    ],
    [
      "a SealedSecret's name without the key",
      async () => ({ ...SHOP, 'apps/db.yaml': SEALED }),
      NAME,
      /none of your keys opens password/,
    ],
    [
      'a file of another cluster that stays closed',
      async () =>
        twoClusters(DB, await encrypted(secret('stringData: {password: a}\n'), { recipients: [otherKey.recipient] })),
      ['prod/db.yaml', 'passw', 'pass'],
      /None of your keys opens/,
    ],
    [
      'a cluster that gets the Secret from elsewhere',
      async () => twoClusters(DB),
      ['prod/db.yaml', 'passw', 'pass'],
      /In clusters\/staging/,
    ],
    [
      'a key that is read by default',
      async () => ({ 'apps/db.yaml': await sops('values.yaml: a'), 'apps/app.yaml': release }),
      ['apps/db.yaml', 'values.y', 'v'],
      /by default/,
    ],
    [
      'a key that its user needs',
      async () => ({ 'apps/db.yaml': await sops('username: a\npassword: b'), 'apps/app.yaml': source }),
      KEY,
      /GitRepository app knows/,
    ],
    [
      'a key that its type needs',
      async () => ({ 'apps/db.yaml': secret('type: kubernetes.io/basic-auth\nstringData: {password: a}\n') }),
      KEY,
      /must call/,
    ],
    [
      'a key that cannot be a variable',
      async () => SETTINGS,
      ['clusters/prod/settings.yaml', 'HO', 'a.b'],
      /for a variable/,
    ],
    [
      'an anchor that names more',
      async () => ({ ...SHOP, 'apps/web.yaml': deployment(asksFor('password', '*app'), '&app db') }),
      NAME,
      /anchor.*metadata\.name/,
    ],
    [
      'a patch that goes by the name',
      async () =>
        kustomized(
          toText({
            patches: [{ target: { kind: 'Secret', name: 'db' }, patch: '[{op: add, path: /type, value: x}]' }],
          }),
        ),
      NAME,
      /built otherwise/,
    ],
    [
      'a SealedSecret in a List',
      async () => ({ ...SHOP, 'apps/db.yaml': listOfObjects(SEALED) }),
      NAME,
      /inside a List/,
    ],
    [
      'a sealed value in an inline patch',
      async () => {
        const patch = `[{op: add, path: /spec/encryptedData/password, value: ${controller.seal('rose')}}]`;
        const patches = [{ target: { kind: 'SealedSecret' }, patch }];
        return { ...kustomized(toText({ patches })), 'apps/db.yaml': sealedSecret({}) };
      },
      NAME,
      /kustomization.yaml:\d+ brings a value that is sealed for the old name/,
    ],
    [
      "a key whose suffix tells Flux its file's format",
      async () => ({
        'apps/kustomization.yaml': generator('files: [values.yaml=v.yaml]'),
        'apps/web.yaml': deployment(asksFor('values.yaml')),
        'apps/v.yaml': await encrypted('a: b\n', { rule: '' }),
      }),
      ['apps/web.yaml', 'key: v', 'values'],
      /an error at apps\/kustomization.yaml:4: v.yaml was encrypted as YAML/,
    ],
    [
      "a key that an overlay's template reads",
      async () => ({
        ...kustomized('patches: [{path: patch.yaml}]'),
        'apps/db.yaml': sealedSecret({ password: controller.seal('tulip') }),
        'apps/patch.yaml': sealedSecret({}, { template: 'data:\n  url: "x:{{ .password }}"' }),
      }),
      KEY,
      /an error at apps\/patch.yaml:\d+: There is no key password/,
    ],
  ])('for %s', async (_, files, [file, needle, name], message) => {
    const repo = usesWorkspace(await files());
    const before = repo.workspace.peek(repo.path(file)).text;
    await expect(renameWithUses(...repo.at(file, needle), name, {})).rejects.toThrow(message);
    expect(repo.workspace.peek(repo.path(file)).text).toBe(before);
  });
});

describe('a key in use', () => {
  const unset = (repo, key, options = {}) =>
    repo.apply(unsetValue(repo.workspace, '/repo/apps/db.yaml', { key }, options));

  test.each([DB, SEALED])('is removed only after a question', async (text) => {
    const repo = usesWorkspace({ ...SHOP, 'apps/db.yaml': text });
    await expect(unset(repo, 'password')).rejects.toThrow('password is used by Deployment web (apps/web.yaml:15).');
    await unset(repo, 'password', { yes: true });
    expect(repo.read('apps/db.yaml')).not.toContain('password:');
  });

  test('is asked about in Edit Decrypted too, unlike one that nothing asks for or that only moves', async () => {
    const repo = usesWorkspace(SHOP);
    const save = async (body) => (await editing(repo, 'apps/db.yaml')).save(secret(body));
    await expect(save('stringData:\n  user: shop\n')).rejects.toThrow(/password is used by/);
    await save('data:\n  password: dHVsaXA=\n');
    expect(repo.host.asked).toHaveLength(1);
  });

  test('is renamed alone with a word on what breaks', async () => {
    const { notes } = await renameValue(
      usesWorkspace(SHOP).workspace,
      '/repo/apps/db.yaml',
      { key: 'password' },
      'pass',
      {},
    );
    expect(notes).toMatchObject([
      { text: expect.stringContaining('apps/web.yaml:15'), cli: expect.stringContaining('--with-uses') },
    ]);
  });
});
