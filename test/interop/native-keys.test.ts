import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI } from '../../scripts/lsp-client.mjs';
import { findTool } from '../../scripts/tools.mjs';
import { parseKeys, Plaintext } from '../../server/src/keys';
import { lockedAgeFile } from '../keys/support';
import { myKey, otherKey, sopsConfig } from '../support/keys';
import { describeWith, runTool, scratchFolder, writeFiles } from '../support/tools';
import { testWorkspace } from '../support/workspace';
import { bothTools, gnupg } from './key-servers';

const PLAIN = 'password: hunter2\n';
const PASSPHRASE = 'correct hörse';

function sshKey(flags, passphrase = '') {
  const path = join(scratchFolder(), 'key');
  expect(runTool('ssh-keygen', ['-q', '-f', path, '-N', passphrase, '-C', 'platform-team', ...flags]).status).toBe(0);
  return { path, text: readFileSync(path, 'utf8'), recipient: readFileSync(`${path}.pub`, 'utf8').trim() };
}

async function encryptedBySops(...recipients) {
  const tools = bothTools({ '.sops.yaml': sopsConfig('', recipients), 'a.yaml': PLAIN, 'b.yaml': PLAIN });
  expect((await tools.sops(['encrypt', '-i', 'a.yaml'])).status).toBe(0);
  return { ...tools, text: readFileSync(join(tools.folder, 'a.yaml'), 'utf8') };
}

/** Runs a command line on a terminal, and types the passphrase whenever it asks. */
async function onTerminal(line, options) {
  const child = spawn(findTool('script'), ['-qec', line, '/dev/null'], options);
  let screen = '';
  child.stdout.on('data', (chunk) => {
    screen += chunk;
    if (/passphrase.*: (\S+K)?$/i.test(chunk)) setTimeout(() => child.stdin.write(`${PASSPHRASE}\r`), 300);
  });
  const [status] = await once(child, 'close');
  return { status, screen };
}

describeWith(['sops', 'ssh-keygen'], 'SSH keys', () => {
  const ED25519 = ['-t', 'ed25519'];
  const RSA = ['-t', 'rsa', '-b', '2048'];

  test.each([
    ['id_ed25519', ED25519],
    ['id_rsa', RSA],
    ['id_rsa', [...RSA, '-m', 'PEM']],
  ])('%s made with %j works both ways', async (name, flags) => {
    const key = sshKey(flags);
    const { sops, keyloupe, env } = await encryptedBySops(key.recipient);
    expect((await keyloupe(['decrypt', 'a.yaml', '--key', key.path])).stdout).toBe(PLAIN);
    writeFiles(env.HOME, { [`.ssh/${name}`]: key.text });
    expect((await keyloupe(['decrypt', 'a.yaml'])).stdout).toBe(PLAIN);
    expect(await keyloupe(['encrypt', '-i', 'b.yaml'])).toMatchObject({ status: 0, stderr: '' });
    expect((await sops(['decrypt', 'b.yaml'])).stdout).toBe(PLAIN);
    expect((await sops(['updatekeys', '-y', 'b.yaml'])).stderr).toContain('already up to date');
  });

  test.each([[ED25519], [[...RSA, '-Z', 'aes256-cbc', '-a', '2']], [[...RSA, '-m', 'PEM']]])(
    'a locked key made with %j is asked for once, and only by a file that it opens',
    async (flags) => {
      const key = sshKey(flags, PASSPHRASE);
      const files = {
        'mine.yaml': (await encryptedBySops(key.recipient)).text,
        'theirs.yaml': (await encryptedBySops(sshKey(ED25519).recipient, otherKey.recipient)).text,
        '/home/user/.ssh/id_rsa': key.text,
        '/home/user/.ssh/id_rsa.pub': flags.includes('PEM') ? key.recipient : '',
      };
      const repo = testWorkspace(files, { answers: ['wrong', PASSPHRASE] });
      await expect(repo.decrypt('theirs.yaml')).rejects.toMatchObject({ code: 'no-key' });
      await repo.workspace.keyring.interactive.privateKeys();
      await repo.run('unlock', '/repo');
      expect((await repo.hover('mine.yaml', 'password: ENC')).offers[0].command).toBe('unlock');
      expect(repo.host.asked).toEqual([]);
      expect(await repo.decrypt('mine.yaml')).toBe(PLAIN);
      expect(await repo.decrypt('mine.yaml')).toBe(PLAIN);
      expect(repo.host.asked).toHaveLength(2);
    },
  );

  test('other work goes on while a passphrase is checked', async () => {
    const { locked } = await parseKeys(new Plaintext(sshKey([...ED25519, '-a', '8'], PASSPHRASE).text));
    await locked[0].open('loads the library');
    let turns = 0;
    let timer = setImmediate(function count() {
      turns++;
      timer = setImmediate(count);
    });
    expect((await locked[0].open(PASSPHRASE)).keys).toHaveLength(1);
    clearImmediate(timer);
    expect(turns).toBeGreaterThanOrEqual(8);
  });

  test('keys that age cannot use are explained', async () => {
    const problem = async (text) => (await parseKeys(new Plaintext(text))).problems.join();
    expect(await problem(sshKey(['-t', 'ecdsa']).text)).toContain('only Ed25519 and RSA');
    expect(await problem(sshKey([...ED25519, '-a', '1', '-Z', 'aes256-gcm@openssh.com'], 'locked').text)).toContain(
      'cipher',
    );
    expect(await problem(sshKey(ED25519).text.slice(0, 200))).toContain('damaged');
  });

  test('key commands get the words and the recipient that sops gives them', async () => {
    const key = sshKey(ED25519);
    for (const [variable, recipient, text] of [
      ['SOPS_AGE_SSH_PRIVATE_KEY_CMD', key.recipient, key.text],
      ['SOPS_AGE_KEY_CMD', myKey.recipient, myKey.text],
    ]) {
      const { sops, keyloupe, folder } = await encryptedBySops(recipient);
      writeFiles(folder, {
        key: text,
        'get key.sh': 'printf "[%s]" "$SOPS_AGE_RECIPIENT" "$@" >> log; echo >> log; cat key',
      });
      const env = { [variable]: `sh 'get key.sh' "a \\"b\\"" c\\ d $HOME '' e#f #comment` };
      expect((await sops(['decrypt', 'a.yaml'], { env })).stdout).toBe(PLAIN);
      expect((await keyloupe(['decrypt', 'a.yaml'], { env })).stdout).toBe(PLAIN);
      const [theirs, ...ours] = readFileSync(join(folder, 'log'), 'utf8').trim().split('\n');
      expect(ours).toEqual([theirs]);
    }
  });
});

describeWith(['sops', 'age', 'script'], 'a key file that age has locked', () => {
  test.each(['', '--armor'])('opens on a terminal, and is explained without one %s', async (flag) => {
    const { folder, env, keyloupe } = await encryptedBySops(myKey.recipient);
    writeFiles(folder, { 'keys.txt': myKey.text });
    const options = { cwd: folder, env };
    expect((await onTerminal(`age --passphrase ${flag} -o keys.age keys.txt`, options)).status).toBe(0);
    const { screen } = await onTerminal(`'${process.execPath}' '${CLI}' decrypt a.yaml --key keys.age`, options);
    expect(screen).toContain('hunter2');
    expect(screen).not.toContain(PASSPHRASE);
    expect((await keyloupe(['decrypt', 'a.yaml', '--key', 'keys.age'])).stderr).toContain('in a terminal');
  });
});

describeWith(['sops', 'gpg', 'script'], 'a locked keys.txt', () => {
  test('is not asked for by the sops that wraps a key for someone else', async () => {
    const { env: pgp, fingerprint } = gnupg();
    const { folder, env } = bothTools(
      { '.sops.yaml': `creation_rules:\n  - pgp: ${fingerprint}\n`, 'a.yaml': PLAIN },
      pgp,
    );
    writeFiles(env.HOME, { '.config/sops/age/keys.txt': await lockedAgeFile(otherKey.text) });
    // sops goes through its places in a random order.
    const line = `for n in 1 2 3 4; do '${process.execPath}' '${CLI}' encrypt a.yaml || exit; done`;
    const { status, screen } = await onTerminal(line, { cwd: folder, env });
    expect(screen).not.toMatch(/passphrase/i);
    expect(status).toBe(0);
  });
});
