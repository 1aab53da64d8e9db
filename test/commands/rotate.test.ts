import { parse as parseEnv } from 'dotenv';
import { describe, expect, it } from 'vitest';
import { worded } from '../../server/src/advice';
import { setEverywhere } from '../../server/src/commands/rotate/everywhere';
import { environmentOf } from '../../server/src/commands/variables';
import { Plaintext } from '../../server/src/keys';
import { toText } from '../support/flux';
import { myKey, otherKey } from '../support/keys';
import { administrator, cipher, openedIn, paas, secrets } from '../support/paas';
import { committed, controller, listOfObjects, newController, sealedSecret, sealedWorkspace } from '../support/sealed';
import { encrypted, secret, testWorkspace } from '../support/workspace';

const OLD = 'marigold-7421';
const holding = (fields, options) => encrypted(secret(`stringData:\n${fields.replace(/^/gm, '  ')}\n`), options);
const FILES = {
  'a.yaml': await holding(`password: ${OLD}\nagain: ${OLD}\nuser: shop`),
  'b.yaml': await encrypted(secret(`data:\n  token: ${btoa(OLD)}\n`)),
  'c.env': await encrypted(`PASS=${OLD}\n`, { name: 'c.env', rule: '' }),
  'd.yaml': sealedSecret({ pw: controller.seal(OLD) }),
  'url.yaml': await holding(`url: db://shop:${OLD}@db`),
};
const rotate = (repo, options = { yes: true }, value = 'tulip-9') =>
  repo.apply(
    setEverywhere(repo.workspace, '/repo/a.yaml', { key: 'password' }, async () => new Plaintext(value), options),
  );
const said = ({ notes }) => notes.map((note) => worded(note, 'cli')).join('\n');

describe('changing a value everywhere', () => {
  it('reaches every copy in any scheme, encoding and key name, after a plan without values', async () => {
    const repo = sealedWorkspace(FILES, { keys: [controller], answers: [/Change/] });
    const outcome = await rotate(repo, {});
    expect(repo.host.asked[0].message).toMatch(
      /^This changes 5 values in 4 files:\n(?!.*(marigold|tulip)).*c\.env PASS/s,
    );
    const values = [
      ['a.yaml', 'password'],
      ['a.yaml', 'again'],
      ['b.yaml', 'token', { decode: true }],
      ['c.env', 'PASS'],
      ['d.yaml', 'pw'],
    ];
    for (const place of values) expect(await repo.get(...place)).toBe('tulip-9');
    expect([await repo.get('a.yaml', 'user'), repo.read('url.yaml')]).toEqual(['shop', FILES['url.yaml']]);
    expect(said(outcome)).toContain('also part of url.yaml stringData.url');
    expect([outcome.isComplete, outcome.changes.at(-1).path]).toEqual([true, '/repo/a.yaml']);
  });

  it('reaches a Paas', async () => {
    const repo = administrator({
      'a.yaml': FILES['a.yaml'],
      'paas.yaml': paas(secrets(cipher(OLD))),
      '/keys/age.txt': myKey.text,
    });
    await rotate(repo);
    expect(openedIn(repo.read('paas.yaml'))).toEqual(['tulip-9']);
  });

  it('names what it cannot open or trust, and signs none of it', async () => {
    const files = {
      'theirs.yaml': await holding(`a: ${OLD}`, { recipients: [otherKey.recipient] }),
      'edited.yaml': FILES['b.yaml'].replace('name: db', 'name: edited'),
      'conflict.yaml': `<<<<<<< HEAD\n${FILES['b.yaml']}=======\n>>>>>>> other\n`,
    };
    const repo = sealedWorkspace({ ...FILES, ...files });
    const outcome = await rotate(repo);
    expect(
      /Could not open (.*), which/
        .exec(said(outcome))[1]
        .split(/, | and /)
        .sort(),
    ).toEqual(['conflict.yaml', 'd.yaml', 'edited.yaml', 'theirs.yaml']);
    expect([outcome.isComplete, repo.read('edited.yaml')]).toEqual([false, files['edited.yaml']]);
  });

  describe.each([
    ["a Secret's data", async (value) => secret(`data:\n  db.yaml: ${btoa(await holding(`pw: ${value}`))}\n`)],
    ['an inline patch', async (value) => toText({ patches: [{ patch: await holding(`pw: ${value}`) }] })],
    ['a List of SOPS files', async (value) => listOfObjects(await holding(`pw: ${value}`))],
    ['a List of SealedSecrets', (value) => listOfObjects(sealedSecret({ pw: controller.seal(value) }))],
  ])('with ciphertext inside %s', (_, around) => {
    const repoWith = async (value) =>
      sealedWorkspace({ 'a.yaml': FILES['a.yaml'], 'outer.yaml': await around(value) }, { keys: [controller] });

    it('names a copy there, and does not claim to be done', async () => {
      const repo = await repoWith(OLD);
      const before = repo.read('outer.yaml');
      const outcome = await rotate(repo);
      expect(said(outcome)).toMatch(/stays in outer.yaml \S+\.pw \(in (db.yaml|patches\[0\].patch|items\[0\])\)/);
      expect([outcome.isComplete, repo.read('outer.yaml')]).toEqual([false, before]);
      expect(await repo.get('a.yaml', 'again')).toBe('tulip-9');
    });

    it('is done when that is another value', async () => {
      const outcome = await rotate(await repoWith('sorrel-3310'));
      expect([outcome.isComplete, said(outcome)]).toEqual([true, 'Changed 2 values in 1 file.']);
    });

    it('is told of after a plain change too', async () => {
      expect(said(await (await repoWith(OLD)).set('a.yaml', 'password', 'tulip-9'))).toContain('outer.yaml');
    });
  });

  it("names a SOPS file in a Secret's data that it cannot open", async () => {
    const theirs = await holding(`pw: ${OLD}`, { recipients: [otherKey.recipient] });
    const repo = testWorkspace({ 'a.yaml': FILES['a.yaml'], 'b.yaml': secret(`data:\n  db.yaml: ${btoa(theirs)}\n`) });
    const outcome = await rotate(repo);
    expect([outcome.isComplete, said(outcome)]).toEqual([false, expect.stringContaining('Could not open b.yaml,')]);
  });

  it('names a JSON patch that brings a sealed value, and changes a patch of the same kind', async () => {
    const target = { kind: 'SealedSecret' };
    const files = {
      ...FILES,
      'kustomization.yaml': toText({
        resources: ['d.yaml'],
        patches: [{ target, path: 'j.yaml' }, { path: 'p.yaml' }],
      }),
      'j.yaml': `- { op: add, path: /spec/encryptedData/one, value: ${controller.seal(OLD)} }\n`,
      'p.yaml': sealedSecret({ two: controller.seal(OLD) }),
    };
    const repo = sealedWorkspace(files, { keys: [controller] });
    const outcome = await rotate(repo);
    expect([outcome.isComplete, said(outcome)]).toEqual([false, expect.stringContaining('Could not open j.yaml,')]);
    expect(await repo.get('p.yaml', 'two')).toBe('tulip-9');
  });

  it('never seals a copy for a given certificate in place of its own', async () => {
    const repo = sealedWorkspace({ ...FILES, 'other.pem': (await newController()).pem }, { keys: [controller] });
    await rotate(repo, { yes: true, cert: 'other.pem' });
    expect(await repo.get('d.yaml', 'pw')).toBe('tulip-9');
  });

  it('finishes what a plain change began', async () => {
    const { files, run } = committed('a.yaml', FILES['a.yaml']);
    const repo = testWorkspace({ ...files, 'a.yaml': FILES['a.yaml'], 'c.env': FILES['c.env'] }, { run });
    await repo.set('a.yaml', 'password', 'tulip-9');
    await rotate(repo);
    expect(await repo.get('c.env', 'PASS')).toBe('tulip-9');
  });

  it('can generate the value in an editor', async () => {
    const repo = sealedWorkspace(FILES, { keys: [controller], answers: [/UUID/, /Change/] });
    await repo.run('setEverywhere', 'b.yaml', ['AES256']);
    expect([await repo.get('d.yaml', 'pw'), await repo.get('c.env', 'PASS')]).toEqual([
      await repo.get('a.yaml', 'again'),
      expect.stringMatching(/^[-0-9a-f]{36}$/),
    ]);
  });
});

it('a plain change says where the old value remains, unless it is a mere setting', async () => {
  const repo = sealedWorkspace({ ...FILES, 'port.yaml': await holding('port: "80"\nproxy_port: "80"') });
  expect(said(await repo.set('b.yaml', 'token', 'tulip-9'))).toMatch(
    /still in a.yaml stringData.password, .*c.env PASS and url.yaml/,
  );
  expect(said(await repo.set('b.yaml', 'token', 'rose-10'))).toBe('Changed data.token.');
  expect(said(await repo.set('port.yaml', 'port', '81'))).toBe('Changed stringData.port.');
});

describe('values as variables', () => {
  const environment = ({ workspace, path }, ...names) =>
    environmentOf(workspace, names.map(path), workspace.keyring.ready);

  it('come decoded from any scheme, the later file winning', async () => {
    const flat = await encrypted('user: blog\nport: 5432\n', { rule: '' });
    const repo = sealedWorkspace({ ...FILES, 'flat.yaml': flat }, { keys: [controller] });
    expect((await environment(repo, 'a.yaml', 'b.yaml', 'c.env', 'd.yaml', 'flat.yaml')).environment).toEqual({
      ...Object.fromEntries(['password', 'again', 'token', 'PASS', 'pw'].map((name) => [name, OLD])),
      user: 'blog',
      port: '5432',
    });
  });

  it('leave out what is not text, or would choose the program', async () => {
    const repo = testWorkspace({
      'a.yaml': await encrypted(secret('data:\n  raw: /wA=\nstringData:\n  PATH: .\n  a: b\n')),
    });
    expect(await environment(repo, 'a.yaml')).toEqual({
      environment: { a: 'b' },
      notes: [expect.stringContaining('raw'), expect.stringContaining('PATH')],
    });
  });

  it('are printed as a .env file that reads back the same, or not at all', async () => {
    const values = { a: 'plain', b: 'a #b $c', c: "it's", d: 'one\ntwo\\n', e: '0042' };
    const lines = Object.entries(values).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
    const repo = testWorkspace({ 'a.yaml': await holding(lines.join('\n')), 'b.yaml': await holding(`a: "it's $5"`) });
    expect(parseEnv(await repo.decrypt('a.yaml', { outputType: 'dotenv' }))).toEqual(values);
    await expect(repo.decrypt('b.yaml', { outputType: 'dotenv' })).rejects.toThrow('every reader');
  });
});
