import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { CLI } from '../../scripts/lsp-client.mjs';
import { parse } from '../../server/src/document';
import { openFile, openWith, sopsFilesIn } from '../../server/src/schemes/sops';
import { decryptComment } from '../../server/src/schemes/sops/open';
import { isolatedEnvironment } from '../support/cli';
import { newClone } from '../support/clone';
import { myKey, newAgeKey, otherKey as leaver, sopsConfig } from '../support/keys';
import { runs } from '../support/runs';
import { describeWith, runTool } from '../support/tools';
import { encrypted, secret, testWorkspace } from '../support/workspace';

const cluster = await newAgeKey();
const configFor = (...keys) =>
  sopsConfig(
    '',
    keys.map(({ recipient }) => recipient),
  );
const keysOf = ({ identity }) => testWorkspace({}, { environment: { SOPS_AGE_KEY: identity } }).workspace.keyring.ready;
const fileOf = (name, text) => sopsFilesIn(parse(name, text))[0];

const PLAIN = {
  'apps/db.yaml': `# owner: platform-team\n${secret('stringData:\n  password: tulip # rotated yearly\n')}---\nlist:\n  # first\n  - 1\n`,
  'apps/a.json': '{"token": "granite"}\n',
  'a.env': '# note\nSESSION=lantern\n',
  'a.ini': '[mail]\n; note\npassword = marble\n',
  'certs/runbook.pdf': 'any\x00bytes',
};

function sopsIn(clone, { identity }, ...args) {
  return runTool('sops', args, { cwd: clone.folder, env: { SOPS_AGE_KEY: identity } });
}

/** Files that real sops encrypted for the user, the leaver and the cluster, committed. */
function team(files = PLAIN) {
  const clone = newClone({
    ...files,
    '.sops.yaml': configFor(myKey, leaver, cluster),
    '.keyloupe.yaml': `recipients:\n  contractor: ${leaver.recipient}\n`,
  });
  for (const name of Object.keys(files)) expect(sopsIn(clone, myKey, 'encrypt', '-i', name).stderr).toBe('');
  clone.commit();
  return { ...clone, before: Object.fromEntries(Object.keys(files).map((name) => [name, clone.read(name)])) };
}

async function expectClosedToOldKey(name, before, after) {
  const { open } = await openFile(fileOf(name, before), keysOf(leaver));
  const file = fileOf(name, after);
  expect(open.values.size).toBeGreaterThan(0);
  expect([...openWith(file, open.key).values.keys()].filter(({ ciphertext }) => ciphertext)).toEqual([]);
  expect(file.comments.filter((comment) => decryptComment(comment, open.key))).toEqual([]);
}

describeWith(['sops'], 'keyloupe rekey', () => {
  const ONE = { 'a.env': 'A=one\nB=two\n' };

  it('shuts a leaver out of every file in one step, and lists what they could read', async () => {
    const clone = team();
    symlinkSync('apps/db.yaml', join(clone.folder, 'link.yaml'));
    const expected = Object.keys(PLAIN).map((name) => sopsIn(clone, leaver, 'decrypt', name).stdout);
    clone.write({ '.sops.yaml': configFor(myKey, cluster) });
    const { status, stdout, stderr } = clone.cli(['rekey', '--yes']);
    expect(status, stderr).toBe(0);
    for (const [index, name] of Object.keys(PLAIN).entries()) {
      expect(sopsIn(clone, leaver, 'decrypt', name).status).toBe(128);
      expect(sopsIn(clone, cluster, 'decrypt', name)).toMatchObject({ status: 0, stdout: expected[index], stderr: '' });
      await expectClosedToOldKey(name, clone.before[name], clone.read(name));
    }
    expect(stdout).toContain('In 5 files, remove contractor; replace the data key:');
    expect(stdout).toMatch(/contractor could read \d+ values, and still can in git history/);
    expect(stdout).toContain('  a.ini\n    mail.password\n');
    expect(stdout).toContain('stringData.password (document 0)');
    expect(stdout + stderr).not.toMatch(/tulip|granite|lantern|marble/);
  });

  it('lists only the values that still need changing when run again before the commit', () => {
    const clone = team(ONE);
    clone.write({ '.sops.yaml': configFor(myKey, cluster) });
    clone.cli(['rekey', '--yes']);
    clone.cli(['set', 'a.env', 'A'], { input: 'new' });
    const text = clone.read('a.env');
    const { status, stdout } = clone.cli(['rekey']);
    expect([status, clone.read('a.env')]).toEqual([0, text]);
    expect(stdout).toMatch(/could read 1 value.*\n {2}a\.env\n {4}B\n\n$/);
  });

  it.each([
    ['a.env', 'A=one\nB=two\nA=three\nB=\n'],
    ['a.json', '{"A": "one", "A": "three", "B": {"A": 2}, "B": {"C": ""}}'],
    ['a.ini', '[s]\nA = one\n[s]\nA = three\nB = two\n'],
  ])('handles %s, in which a key repeats', async (name, plain) => {
    const clone = team({ [name]: plain });
    const decrypted = () => sopsIn(clone, cluster, 'decrypt', name).stdout;
    const before = decrypted();
    clone.write({ '.sops.yaml': configFor(myKey, cluster) });
    expect(clone.cli(['rekey', '--yes']).status).toBe(0);
    await expectClosedToOldKey(name, clone.before[name], clone.read(name));
    expect(clone.cli(['edit', name], { env: { EDITOR: 'sed -i.bak s/one/four/' } }).status).toBe(0);
    expect(decrypted()).toMatch(/four[^]*three/);
    expect(decrypted()).toBe(before.replace('one', 'four'));
    expect(clone.cli(['diff', '--reveal']).stdout).toContain('A: changed\n      - one\n      + four\n');
  });

  it('replaces the data key that sops updatekeys kept', async () => {
    const clone = team(ONE);
    clone.write({ '.sops.yaml': configFor(myKey, cluster) });
    expect(sopsIn(clone, myKey, 'updatekeys', '--yes', 'a.env').status).toBe(0);
    expect(clone.cli(['rekey', '--yes']).status).toBe(0);
    await expectClosedToOldKey('a.env', clone.before['a.env'], clone.read('a.env'));
  });

  it('adds a recipient without touching a value, and replaces them all with --rotate', async () => {
    const [clone, joiner] = [team(ONE), await newAgeKey()];
    clone.write({ '.sops.yaml': configFor(myKey, leaver, cluster, joiner) });
    expect(clone.cli(['rekey', '--yes']).stdout).not.toContain('could read');
    expect(clone.git(['diff', '--numstat', 'a.env']).stdout).toBe('2\t0\ta.env\n');
    expect(sopsIn(clone, joiner, 'decrypt', 'a.env').stdout).toBe(ONE['a.env']);
    clone.cli(['rekey', '--yes', '--rotate']);
    await expectClosedToOldKey('a.env', clone.before['a.env'], clone.read('a.env'));
  });

  it('changes nothing on a dry run, without an answer, or for a mistyped recipient', () => {
    const clone = team(ONE);
    clone.write({ '.sops.yaml': configFor(myKey, cluster) });
    expect(clone.cli(['rekey', '--dry-run'])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/remove contractor/),
    });
    expect(clone.cli(['rekey'])).toMatchObject({ status: 2, stderr: expect.stringContaining('--yes') });
    clone.write({ '.sops.yaml': configFor(myKey, leaver, { recipient: cluster.recipient.slice(0, -1) }) });
    expect(clone.cli(['rekey', '--yes']).status).toBe(1);
    expect(clone.read('a.env')).toBe(clone.before['a.env']);
  });

  it("asks before removing the user's last key, even with --yes", () => {
    const clone = team(ONE);
    clone.write({ '.sops.yaml': configFor(leaver, cluster) });
    expect(clone.cli(['rekey', '--yes'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('your own last key'),
    });
    expect(clone.read('a.env')).toBe(clone.before['a.env']);

    const holdingTwo = { env: { SOPS_AGE_KEY: `${myKey.identity}\n${leaver.identity}` } };
    expect(clone.cli(['rekey', '--yes'], holdingTwo).status).toBe(0);
    clone.write({ '.sops.yaml': configFor(cluster) });
    expect(clone.cli(['rekey', '--yes', '--allow-lockout'], holdingTwo).status).toBe(0);
    expect(sopsIn(clone, cluster, 'decrypt', 'a.env').stdout).toBe(ONE['a.env']);
  });

  it('goes on past the files that it cannot do, and lists them', async () => {
    const clone = team({ 'z.env': 'A=one\n' });
    const recipients = [myKey.recipient, leaver.recipient];
    const sound = await encrypted(secret('stringData:\n  a: b\n'), { recipients });
    const left = {
      'altered.yaml': sound.replace('name: db', 'name: other'),
      'conflict.yaml': `<<<<<<< HEAD\n${sound}=======\n${sound}>>>>>>> side\n`,
      'foreign.yaml': await encrypted(secret('stringData:\n  a: b\n'), { recipients: [leaver.recipient] }),
      'joined.yaml': `${sound}---\n${await encrypted(secret('stringData:\n  c: d\n'), { recipients })}`,
      'no-rule.yml': sound,
      'z.env.20240101': clone.before['z.env'],
    };
    clone.write({ ...left, '.sops.yaml': sopsConfig('path_regex: \\.(yaml|env)$') });
    const { status, stdout } = clone.cli(['rekey', '--yes']);
    expect(status).toBe(1);
    for (const [name, text] of Object.entries(left)) expect(clone.read(name)).toBe(text);
    for (const line of [
      /altered\.yaml: .*MAC/,
      /conflict\.yaml: .*merge conflict/,
      /foreign\.yaml: None of your keys/,
      /joined\.yaml: .*joins documents/,
      /no-rule\.yml: contractor, removed elsewhere/,
      /z\.env\.20240101: contractor .*removed elsewhere/,
    ])
      expect(stdout).toMatch(line);
    expect(sopsIn(clone, leaver, 'decrypt', 'z.env').status).toBe(128);
  });

  it('still lists a file with no rule that names the leaver when it is run again', async () => {
    const clone = team({ 'a.env': 'A=one\n', 'no-rule.yml': 'a: b\n' });
    clone.write({ '.sops.yaml': sopsConfig('path_regex: \\.env$', [myKey.recipient, cluster.recipient]) });
    const left = { status: 1, stdout: expect.stringContaining('no-rule.yml: contractor, removed elsewhere') };
    expect([clone.cli(['rekey', '--yes']), clone.cli(['rekey', '--yes'])]).toMatchObject([left, left]);
  });

  const NAMES = Array.from({ length: 24 }, (_, index) => `apps/${index}.env`);

  /** Starts an offboarding and sends it a signal a moment after it reaches a file. */
  async function interrupted(signal, file, milliseconds) {
    const clone = newClone({ '.sops.yaml': configFor(myKey) });
    const recipients = [myKey.recipient, leaver.recipient];
    for (const name of NAMES) clone.write({ [name]: await encrypted(`A=${name}\n`, { name, rule: '', recipients }) });
    const before = NAMES.map(clone.read);
    const child = spawn(process.execPath, [CLI, 'rekey', '--yes'], { cwd: clone.folder, env: isolatedEnvironment() });
    let [progress, sent] = ['', undefined];
    child.stderr.on('data', (chunk) => {
      progress += chunk;
      if (progress.includes(`[${file}/`)) sent ??= sleep(milliseconds).then(() => child.kill(signal));
    });
    const [status] = await once(child, 'close');
    return { clone, before, status, progress };
  }

  async function valuesIn(clone) {
    const { decrypt } = testWorkspace(Object.fromEntries(NAMES.map((name) => [name, clone.read(name)])));
    return Promise.all(NAMES.map((name) => decrypt(name)));
  }

  it('loses nothing when killed at any point, and a second run finishes', async () => {
    let cutShort = 0;
    const moments = fc.noShrink(fc.tuple(fc.integer({ min: 1, max: 16 }), fc.integer({ min: 0, max: 20 })));
    const property = fc.asyncProperty(moments, async ([file, milliseconds]) => {
      const { clone, before } = await interrupted('SIGKILL', file, milliseconds);
      const plain = NAMES.map((name) => `A=${name}\n`);
      expect(await valuesIn(clone)).toEqual(plain);
      const done = NAMES.map(clone.read).filter((text, index) => text !== before[index]);
      expect(done.join()).not.toContain(leaver.recipient);
      if (done.length < NAMES.length) cutShort++;

      expect(clone.cli(['rekey', '--yes']).status).toBe(0);
      expect(await valuesIn(clone)).toEqual(plain);
      expect(NAMES.map(clone.read)).toEqual(expect.arrayContaining(done));
      for (const [index, name] of NAMES.entries()) await expectClosedToOldKey(name, before[index], clone.read(name));
    });
    await fc.assert(property, runs(5));
    expect(cutShort).toBeGreaterThan(0);
  });

  it('stops between two files on Ctrl+C', async () => {
    const { status, progress } = await interrupted('SIGINT', 1, 0);
    expect([status, progress]).toEqual([1, expect.stringMatching(/Cancelled with \d+ files? to go/)]);
  });
});
