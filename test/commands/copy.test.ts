import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { compareFiles } from '../../server/src/commands/diff/two-files';
import { copySecret } from '../../server/src/commands/make/copy';
import { askForCopy } from '../../server/src/commands/make/dialogues';
import { myKey, otherKey, SECRET_RULE, sopsConfig } from '../support/keys';
import { administrator, cipher, openedIn, paas, secrets } from '../support/paas';
import { controller, newController, sealedSecret, sealedWorkspace } from '../support/sealed';
import { encrypted, secret, testWorkspace } from '../support/workspace';

const copy = (repo, from, to, options = {}) =>
  repo.apply(copySecret(repo.workspace, repo.path(from), repo.path(to), options));
const DB = secret('  namespace: staging\nstringData:\n  # rotate yearly\n  password: tulip\n');
const source = await encrypted(DB);

describe('a copy of a SOPS file', () => {
  it("is for the target's rule alone, under a new data key", async () => {
    const repo = testWorkspace({ 'a.yaml': source, 'prod/.sops.yaml': sopsConfig(SECRET_RULE, [otherKey.recipient]) });
    await copy(repo, 'a.yaml', 'prod/a.yaml', { namespace: 'prod', name: 'main' });
    const text = repo.read('prod/a.yaml');
    expect(text).not.toContain(myKey.recipient);
    await expect(repo.decrypt('prod/a.yaml')).rejects.toMatchObject({ code: 'no-key' });
    const theirs = testWorkspace({ 'a.yaml': text }, { environment: { SOPS_AGE_KEY: otherKey.identity } });
    expect(await theirs.decrypt('a.yaml')).toBe(DB.replace('staging', 'prod').replace('name: db', 'name: main'));
  });

  it('is asked for again in an editor, while its name is taken in the build', async () => {
    const files = {
      '.sops.yaml': sopsConfig(),
      'kustomization.yaml': 'resources:\n  - a.yaml\n',
      'a.yaml': await encrypted(secret('stringData:\n  password: tulip\n')),
    };
    const repo = testWorkspace(files, { answers: ['b.yaml', 'db', 'replica'] });
    await repo.apply(askForCopy(repo.workspace, { path: repo.path('a.yaml'), spans: [] }));
    expect(repo.host.asked.at(-1).message).toContain('has db already');
    expect(repo.read('b.yaml')).toContain('name: replica');
  });

  it('takes no readers from its source where no rule names any', async () => {
    await expect(copy(testWorkspace({ 'a.yaml': source }), 'a.yaml', 'b.yaml')).rejects.toThrow('No rule');
  });

  it('leaves nothing readable that was encrypted', async () => {
    const values = await encrypted('host: db\n# the old one was rose\npassword: tulip\n', { rule: '' });
    const repo = testWorkspace({ 'a.yaml': values, '.sops.yaml': sopsConfig('encrypted_regex: ^password$') });
    await expect(copy(repo, 'a.yaml', 'b.yaml')).rejects.toThrow('does not cover host');
    const { notes } = await copy(repo, 'a.yaml', 'b.yaml', { widen: true });
    expect(notes[0]).toContain('Comments that were encrypted');
    expect(await repo.decrypt('b.yaml')).toBe('host: db\npassword: tulip\n');
  });

  it.each([
    ['a.env', 'A=tulip\n'],
    ['a.bin', 'tulip\n\0'],
  ])('of %s is no resource', async (name, text) => {
    const files = { [name]: await encrypted(text, { name, rule: '' }), 'b/kustomization.yaml': 'resources: []\n' };
    const repo = testWorkspace({ ...files, '.sops.yaml': sopsConfig('') });
    await copy(repo, name, `b/${name}`);
    expect([await repo.decrypt(`b/${name}`), repo.read('b/kustomization.yaml')]).toEqual([text, 'resources: []\n']);
    await expect(copy(repo, name, 'b/c.yaml')).rejects.toThrow('another format');
    await expect(copy(repo, name, `c/${name}`, { to: 'sealed' })).rejects.toThrow('holds no Secret');
  });

  it('is sealed where only a certificate is configured, without its encrypted comments', async () => {
    const repo = sealedWorkspace(
      { 'a.yaml': source, 'prod/kustomization.yaml': 'namespace: prod\n' },
      { keys: [controller] },
    );
    expect((await copy(repo, 'a.yaml', 'prod/a.yaml')).notes.join()).toContain('for prod/db (strict)');
    expect(repo.read('prod/a.yaml')).not.toMatch(/yearly|tulip/);
    expect(await repo.get('prod/a.yaml', 'password')).toBe('tulip');
  });

  it('is no second Secret of one build, unless it is to replace the first', async () => {
    const repo = sealedWorkspace({
      'a.yaml': source,
      '.sops.yaml': sopsConfig(),
      'kustomization.yaml': 'resources: [a.yaml]\n',
    });
    await expect(copy(repo, 'a.yaml', 'b.yaml')).rejects.toThrow('has db already');
    expect((await copy(repo, 'a.yaml', 'b.yaml', { to: 'sealed' })).notes.at(-1)).toContain(
      'a.yaml makes the same Secret',
    );
  });

  it('is not sealed beside another object that would lose its encryption', async () => {
    const both = await encrypted(`${DB}---\n${secret('data:\n  a: b\n').replace('Secret', 'ConfigMap')}`);
    await expect(copy(sealedWorkspace({ 'a.yaml': both }), 'a.yaml', 'b.yaml')).rejects.toThrow(
      'leave data.a readable',
    );
  });
});

describe('a copy of a SealedSecret', () => {
  const sealed = (template) => sealedSecret({ password: controller.seal('tulip') }, { template });
  const TEMPLATE = 'metadata: { name: db, namespace: shop }\ndata:\n  url: "db://{{ .password }}"';

  it('keeps its templates, and opens only for the target', async () => {
    const prod = await newController();
    const files = { 'a.yaml': sealed(TEMPLATE), 'prod.pem': prod.pem };
    const repo = sealedWorkspace(files, { keys: [controller] });
    await copy(repo, 'a.yaml', 'b.yaml', { cert: 'prod.pem', namespace: 'prod' });
    await expect(repo.get('b.yaml', 'password')).rejects.toMatchObject({ code: 'no-key' });
    expect(parse(repo.read('b.yaml')).spec.template).toEqual(parse(TEMPLATE.replace('shop', 'prod')));
    expect(await sealedWorkspace({ 'b.yaml': repo.read('b.yaml') }, { keys: [prod] }).get('b.yaml', 'url')).toBe(
      'db://tulip',
    );
  });

  it('as SOPS holds what the controller would render, or is refused', async () => {
    const files = {
      'a.yaml': sealed(TEMPLATE),
      'random.yaml': sealed('data: { id: "{{ uuidv4 }}" }'),
      '.sops.yaml': sopsConfig(),
    };
    const repo = sealedWorkspace(files, { keys: [controller] });
    await copy(repo, 'a.yaml', 'b.yaml', { to: 'sops' });
    expect(parse(await repo.decrypt('b.yaml')).stringData).toEqual({ password: 'tulip', url: 'db://tulip' });
    await expect(copy(repo, 'random.yaml', 'c.yaml', { to: 'sops' })).rejects.toThrow('Only the controller');
    await expect(copy(repo, 'a.yaml', 'c.yaml', { to: 'sops', cert: 'certs/prod.pem' })).rejects.toThrow(
      'cannot apply',
    );
  });

  it("needs the controller's key", async () => {
    await expect(copy(sealedWorkspace({ 'a.yaml': sealed('') }), 'a.yaml', 'b.yaml')).rejects.toMatchObject({
      code: 'no-key',
    });
  });
});

it("a copy of a chart's sealed values is bound to the name that was given", async () => {
  const repo = sealedWorkspace({ 'values.yaml': '# shop/db\nuser: shop\n' }, { keys: [controller] });
  await repo.set('values.yaml', 'password', 'tulip', { name: 'db', namespace: 'shop' });
  const { notes } = await copy(repo, 'values.yaml', 'prod/values.yaml', { name: 'db', namespace: 'prod' });
  expect(notes[0]).toContain('for prod/db (strict)');
  expect(repo.read('prod/values.yaml')).toMatch(/^user: shop\npassword: [\w+/=]{300,}/m);
});

it('a copy of a Paas is encrypted for its new name', async () => {
  const repo = administrator({ 'a.yaml': paas(secrets(cipher('tulip'))) });
  await copy(repo, 'a.yaml', 'b.yaml', { name: 'other' });
  expect(openedIn(repo.read('b.yaml'), 'other')).toEqual(['tulip']);
});

it('two files are compared by key, across schemes and encodings', async () => {
  const files = {
    'a.yaml': await encrypted(secret(`data:\n  same: ${btoa('tulip')}\nstringData:\n  other: rose\n  old: x\n`)),
    'b.yaml': sealedSecret({
      same: controller.seal('tulip'),
      other: controller.seal('iris'),
      new: controller.seal('y'),
    }),
  };
  const changes = async ({ workspace }) => {
    const { keys } = await compareFiles(workspace, '/repo/a.yaml', '/repo/b.yaml', workspace.keyring.ready);
    return Object.fromEntries(keys.map(({ key, change }) => [key, change]));
  };
  const keys = { old: 'removed', new: 'added' };
  expect(await changes(sealedWorkspace(files, { keys: [controller] }))).toEqual({
    ...keys,
    same: 'same',
    other: 'changed',
  });
  expect(await changes(sealedWorkspace(files))).toEqual({ ...keys, same: 'unknown', other: 'unknown' });
});
