import { spawn, spawnSync } from 'node:child_process';
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CLI } from '../../scripts/lsp-client.mjs';
import { isolatedEnvironment, keyloupe } from '../support/cli';
import { myKey, otherKey, sopsConfig } from '../support/keys';
import { describeWith, scratchFolder } from '../support/tools';
import { encrypted, secret } from '../support/workspace';

const plain = secret('stringData:\n  user: shop\n  password: tulip\n');
const sound = await encrypted(plain);
const noKey = { env: { SOPS_AGE_KEY: '' } };

function repository(files = {}) {
  const folder = scratchFolder({ '.sops.yaml': sopsConfig(), 'a.yaml': sound, ...files });
  return {
    folder,
    cli: (args, options) => keyloupe(folder, args, options),
    read: (name) => readFileSync(join(folder, name), 'utf8'),
  };
}

describe('reading', () => {
  it('decrypt prints the file, or converts it', () => {
    const { cli } = repository();
    expect(cli(['decrypt', 'a.yaml'])).toMatchObject({ status: 0, stdout: plain, stderr: '' });
    expect(JSON.parse(cli(['decrypt', 'a.yaml', '--output-type', 'json']).stdout).stringData.password).toBe('tulip');
  });

  it('get prints exact bytes, which set takes from standard input', () => {
    const { cli } = repository();
    const bytes = Buffer.from([0, 255, 10]);
    expect(cli(['set', 'a.yaml', 'data.blob'], { input: bytes })).toMatchObject({ status: 0, stdout: '' });
    expect(cli(['get', 'a.yaml', 'data.blob', '--decode']).bytes).toEqual(bytes);
    expect(cli(['get', 'a.yaml', '["stringData"]["password"]']).stdout).toBe('tulip');
  });

  it('takes a bare key that starts with a dot, but not a path in the form of jq', () => {
    const { cli } = repository();
    cli(['set', 'a.yaml', '.dockerconfigjson'], { input: '{}' });
    expect(cli(['get', 'a.yaml', '["stringData"][".dockerconfigjson"]']).stdout).toBe('{}');
    expect(cli(['set', 'a.yaml', '.stringData.password'], { input: 'x' }).status).toBe(2);
  });

  it('refuses a changed file unless told, and repair needs a yes', () => {
    const { cli, read } = repository({ 'a.yaml': sound.replace('name: db', 'name: other') });
    expect(cli(['decrypt', 'a.yaml'])).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('keyloupe repair'),
    });
    expect(cli(['decrypt', 'a.yaml', '--ignore-mac']).stdout).toContain('tulip');
    const before = read('a.yaml');
    const asked = cli(['repair', 'a.yaml']);
    expect(asked).toMatchObject({ status: 2, stderr: expect.stringMatching(/metadata.name: other[^]*--yes/) });
    expect([asked.stderr.includes('tulip'), read('a.yaml')]).toEqual([false, before]);
    expect(cli(['repair', 'a.yaml', '--yes']).status).toBe(0);
    expect(cli(['decrypt', 'a.yaml']).status).toBe(0);
  });

  it('takes a key from --key, and without one says whose it needs', () => {
    const { cli } = repository({ 'keys/me.txt': myKey.text });
    expect(cli(['get', 'a.yaml', 'password'], noKey)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(myKey.recipient),
    });
    expect(cli(['get', 'a.yaml', 'password', '--key', 'keys'], noKey).stdout).toBe('tulip');
  });
});

describe('writing', () => {
  it('encrypt prints, replaces with -i, and reads standard input', () => {
    const { cli, read } = repository({ 'b.yaml': plain });
    expect([cli(['encrypt', 'b.yaml']).stdout.includes('password: ENC['), read('b.yaml')]).toEqual([true, plain]);
    expect(cli(['encrypt', '-i', 'b.yaml']).stdout).toBe('');
    expect(cli(['decrypt', 'b.yaml']).stdout).toBe(plain);
    expect(cli(['encrypt', 'b.yaml']).stdout).toBe(read('b.yaml'));
    expect(cli(['encrypt', '-', '--filename-override', 'new/c.yaml'], { input: plain }).stdout).toContain(
      myKey.recipient,
    );
    expect(cli(['encrypt', '-'], { input: plain })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--filename-override'),
    });
  });

  it.each([
    [['set', 'a.yaml', 'stringData.a b'], 'x', 'cannot be a key'],
    [['rename', 'a.yaml', 'user', 'a/b'], '', 'cannot be a key'],
    [['set', 'a.yaml', 'stringData.blob'], Buffer.from([97, 255]), 'data.blob instead'],
    [['set', 'a.yaml', 'data.blob', '--raw'], '!!', 'not base64'],
    [['set', 'a.yaml', 'stringdata.password'], 'x', 'Did you mean stringData.password?'],
  ])('refuses %j, which the cluster would reject or misread', (args, input, words) => {
    const { cli, read } = repository();
    expect(cli(args, { input })).toMatchObject({ status: 2, stderr: expect.stringContaining(words) });
    expect(read('a.yaml')).toBe(sound);
  });

  it('unset and rename keep the file valid', () => {
    const { cli } = repository();
    cli(['unset', 'a.yaml', 'stringData.user']);
    cli(['rename', 'a.yaml', 'stringData.password', 'pw']);
    expect(cli(['decrypt', 'a.yaml']).stdout).toBe(secret('stringData:\n  pw: tulip\n'));
  });

  it('keeps the mode, a link and the encoding, and leaves nothing else behind', () => {
    const { cli, folder } = repository({ 'a.yaml': Buffer.from(`\uFEFF${sound}`, 'utf16le') });
    chmodSync(join(folder, 'a.yaml'), 0o640);
    symlinkSync('a.yaml', join(folder, 'link.yaml'));
    expect(cli(['set', 'link.yaml', 'password'], { input: 'rose' }).status).toBe(0);
    expect([
      statSync(join(folder, 'a.yaml')).mode & 0o777,
      lstatSync(join(folder, 'link.yaml')).isSymbolicLink(),
    ]).toEqual([0o640, true]);
    expect(readFileSync(join(folder, 'a.yaml'), 'utf16le')).toMatch(/^\uFEFFapiVersion/);
    expect([cli(['get', 'a.yaml', 'password']).stdout, readdirSync(folder).sort()]).toEqual([
      'rose',
      ['.sops.yaml', 'a.yaml', 'link.yaml'],
    ]);
  });

  it('never takes a value from an argument, nor repeats one', () => {
    const { cli, read } = repository();
    for (const extra of ['rose', '--value=rose']) {
      const { status, stderr } = cli(['set', 'a.yaml', 'password', extra], { input: '' });
      expect([status, stderr.includes('rose'), read('a.yaml')]).toEqual([2, false, sound]);
    }
  });
});

describeWith(['script'], 'on a terminal', () => {
  it('set asks for the value without echoing it', async () => {
    const { cli, folder } = repository();
    const command = `'${process.execPath}' '${CLI}' set a.yaml password`;
    const child = spawn('script', ['-qec', command, '/dev/null'], { cwd: folder, env: isolatedEnvironment() });
    let screen = '';
    child.stdout.on('data', (chunk) => {
      screen += chunk;
      if (String(chunk).includes('Value for')) child.stdin.write('rose\r');
    });
    expect(await new Promise((resolve) => child.on('exit', resolve))).toBe(0);
    expect([screen.includes('rose'), cli(['get', 'a.yaml', 'password']).stdout]).toEqual([false, 'rose']);
  });
});

describe('check', () => {
  const faulty = { 'apps/é, x.yaml': sound.replace('  user:', '  "🔑": daisy\n  user:'), 'apps/plain.yaml': plain };

  it('reports as JSON, with positions from 1, and what it could not check', () => {
    const { status, stdout } = repository(faulty).cli(['check', 'apps', '--format', 'json']);
    const { version, findings, notChecked } = JSON.parse(stdout);
    expect([status, version, stdout.includes('daisy')]).toEqual([1, 1, false]);
    expect(findings).toContainEqual({
      rule: 'sops-plaintext-value',
      severity: 'error',
      file: 'apps/é, x.yaml',
      line: 6,
      column: 9,
      endLine: 6,
      endColumn: 14,
      message: expect.any(String),
    });
    expect(notChecked).toContainEqual({ file: 'apps/é, x.yaml', reason: expect.stringContaining('--decrypt') });
  });

  it('reports as text, SARIF and GitHub annotations', () => {
    const { cli } = repository(faulty);
    expect(cli(['check', 'apps/plain.yaml'])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^apps\/plain.yaml:7:13: warning: .* \[secret-plaintext\]\n/),
      stderr: expect.stringContaining('0 errors and 1 warning in 1 file.'),
    });
    expect(cli(['check', '--format', 'github']).stdout).toContain(
      '::error file=apps/é%2C x.yaml,line=6,endLine=6,col=9,endColumn=14,title=sops-plaintext-value::',
    );
    const [{ tool, results }] = JSON.parse(cli(['check', '--format', 'sarif']).stdout).runs;
    const result = results.find(({ ruleId }) => ruleId === 'sops-plaintext-value');
    expect(result.locations[0].physicalLocation).toMatchObject({
      artifactLocation: { uri: 'apps/%C3%A9%2C%20x.yaml' },
      region: { startLine: 6, startColumn: 9 },
    });
    expect(tool.driver.rules.map(({ id }) => id)).toContain('sops-plaintext-value');
  });

  it.each([
    ['check', 'absent.txt', 'no such file'],
    ['preview', 'public.txt', 'public key'],
  ])('%s does not go on without the key that --key %s should give', (command, key, words) => {
    const { cli } = repository({ 'public.txt': myKey.recipient });
    expect(cli([command, 'a.yaml', '--key', key])).toMatchObject({ status: 2, stderr: expect.stringContaining(words) });
  });

  it('uses no key unless asked', () => {
    const { cli } = repository({ 'a.yaml': sound.replace('name: db', 'name: other'), 'me.txt': myKey.text });
    expect([
      cli(['check']).status,
      cli(['check', '--decrypt']).status,
      cli(['check', '--key', 'me.txt'], noKey).status,
    ]).toEqual([0, 1, 1]);
  });

  it('counts warnings, skips what git ignores, and fails on a missing path', () => {
    const { cli } = repository({ 'b.yaml': plain, '.gitignore': 'tmp/\n', 'tmp/c.yaml': plain });
    expect([
      cli(['check', '--max-warnings', '1']).status,
      cli(['check', '--max-warnings', '0']).status,
      cli(['check', 'nowhere']).status,
    ]).toEqual([0, 1, 2]);
  });

  it('takes the repository as the context of one folder', () => {
    const { folder } = repository({
      '.git/HEAD': '',
      '.sops.yaml': sopsConfig(undefined, [otherKey.recipient]),
      'apps/b.yaml': sound,
    });
    const { findings } = JSON.parse(keyloupe(join(folder, 'apps'), ['check', '--format', 'json']).stdout);
    expect(findings).toMatchObject([
      { rule: 'sops-recipient-drift', file: 'b.yaml', related: [{ file: '../.sops.yaml' }] },
    ]);
  });

  it('--fix applies only fixes that need no choice', () => {
    const { cli, read } = repository({
      'a.yaml': sound.replace(/lastmodified: "(.*)"/, 'lastmodified: $1'),
      'b.yaml': secret('stringData:\n  port: 0042\n  password: tulip\n'),
    });
    expect(cli(['check', '--fix']).status).toBe(0);
    expect([read('a.yaml'), read('b.yaml')]).toEqual([
      sound,
      secret('stringData:\n  port: "0042"\n  password: tulip\n'),
    ]);
  });

  it('keeps control sequences from a repository off the terminal', () => {
    const { stdout } = repository({ 'b.yaml': secret('stringData:\n  "\\e[2Jpassword": tulip\n') }).cli(['check']);
    expect([stdout.includes('\x1b'), stdout.includes('\\u001b')]).toEqual([false, true]);
  });
});

describe('setting up', () => {
  it('init goes from nothing to an encrypted Secret, and is safe to repeat', () => {
    const [home, folder] = [scratchFolder(), scratchFolder({ 'b.yaml': plain, 'b.env': 'A=tulip\n' })];
    const cli = (...args) => keyloupe(folder, args, { env: { HOME: home, SOPS_AGE_KEY: '' } });
    const keyFile = join(home, '.config/sops/age/keys.txt');
    expect(cli('init').status).toBe(0);
    const key = readFileSync(keyFile, 'utf8');
    expect([cli('init').status, readFileSync(keyFile, 'utf8'), statSync(keyFile).mode & 0o777]).toEqual([
      0,
      key,
      0o600,
    ]);
    expect([cli('encrypt', '-i', 'b.yaml').status, cli('encrypt', '-i', 'b.env').status]).toEqual([0, 0]);
    expect(cli('check', '--decrypt')).toMatchObject({ status: 0, stdout: '' });
    const { stdout } = cli('keys');
    expect([stdout.includes(/age1\w+/.exec(key)[0]), stdout.includes('AGE-SECRET')]).toEqual([true, false]);
  });

  it('keys generate never overwrites', () => {
    const { cli, read } = repository();
    const { stdout } = cli(['keys', 'generate', 'age', '--out', 'new.agekey']);
    expect(cli(['keys', 'generate', 'age', '--out', 'new.agekey']).status).toBe(2);
    expect(read('new.agekey')).toContain(`# public key: ${stdout}`);
  });

  it('explain prints a rule, or suggests one', () => {
    const { cli } = repository();
    expect(cli(['explain', 'sops-mac-mismatch']).stdout).toContain('keyloupe repair');
    expect(cli(['explain', 'sops-mac-mismach'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Did you mean sops-mac-mismatch?'),
    });
    expect([cli(['nonsense']).status, cli(['--help']).status]).toEqual([2, 0]);
  });

  it('exits quietly on a closed pipe', async () => {
    const { folder } = repository({ 'a.yaml': await encrypted(`data: ${'x'.repeat(500_000)}\n`) });
    const script = `set -o pipefail; '${process.execPath}' '${CLI}' decrypt a.yaml | head -c 1`;
    expect(
      spawnSync('bash', ['-c', script], { cwd: folder, env: isolatedEnvironment(), encoding: 'utf8' }),
    ).toMatchObject({ status: 0, stderr: '' });
  });
});
