// The CLI as people get it, installed outside the checkout. The editor tests do the same for the .vsix.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { listFiles, PackageManager } from '@vscode/vsce';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { findTool } from '../../scripts/tools.mjs';
import { describeWith, scratchFolder } from '../support/tools';
import { secret } from '../support/workspace';

const run = (program, args, options) => execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe', ...options });

function expectMainJob(prefix) {
  const [installed, program] = [join(prefix, 'lib/node_modules'), join(prefix, 'bin/keyloupe')];
  expect(readdirSync(installed).filter((name) => !name.startsWith('.'))).toEqual(['keyloupe']);
  expect(existsSync(join(installed, 'keyloupe/dist/THIRD-PARTY-NOTICES.txt'))).toBe(true);

  const options = {
    cwd: scratchFolder({ 'db.yaml': secret('stringData:\n  password: tulip\n') }),
    env: { PATH: process.env.PATH, HOME: scratchFolder() },
  };
  const keyloupe = (args, input) => run(program, args, { ...options, input });
  keyloupe(['init']);
  expect(() => keyloupe(['check', '--max-warnings', '0'])).toThrow(/1 (error|warning)/);
  keyloupe(['encrypt', '-i', 'db.yaml']);
  keyloupe(['set', 'db.yaml', 'password'], 'rose');
  expect([keyloupe(['get', 'db.yaml', 'password']), keyloupe(['check', '--decrypt'])]).toEqual(['rose', '']);

  const frame = (message) => `Content-Length: ${message.length}\r\n\r\n${message}`;
  const requests = [
    { id: 1, method: 'initialize', params: { capabilities: {} } },
    { id: 2, method: 'shutdown' },
  ];
  const script = `(printf %s "$1"; until grep -qs hoverProvider out; do sleep 0.1; done) | "$0" lsp --stdio > out; cat out`;
  const input = requests.map((request) => frame(JSON.stringify({ jsonrpc: '2.0', ...request }))).join('');
  expect(run('sh', ['-c', script, program, input], { ...options, timeout: 120_000 })).toContain('hoverProvider');
}

/** The tracked files and those about to be, as a new repository. Building there leaves our own dist/ alone. */
function copyOfCheckout() {
  const copy = scratchFolder();
  const files = run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']).split('\0');
  for (const file of files.filter((name) => name && existsSync(name))) cpSync(file, join(copy, file));
  return copy;
}

it('the .vsix is small, and has all the code but the CLI', async () => {
  const packed = await listFiles({ packageManager: PackageManager.None });
  const built = readdirSync('dist', { recursive: true }).filter((name) => /^(?!cli).*\.js(on)?$/.test(name));
  expect(built.filter((name) => !packed.includes(`dist/${name}`))).toEqual([]);
  expect(statSync('build/keyloupe.vsix').size).toBeLessThan(1_500_000);
});

it('the GitHub Action builds the CLI in a bare checkout', { timeout: 900_000 }, () => {
  const [build] = parse(readFileSync('action.yml', 'utf8')).runs.steps;
  const cwd = copyOfCheckout();
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name));
  const env = { ...Object.fromEntries(inherited), NODE_ENV: 'production', npm_config_prefer_offline: 'true' };
  run('bash', ['-eo', 'pipefail', '-c', build.run], { cwd, env });
  expect(run(process.execPath, ['dist/cli.js', 'explain', 'build-fails'], { cwd })).toContain('build-fails');
});

describeWith(['code-server'], "the README's install commands", () => {
  it('install the extension, and a CLI that does the main job', { timeout: 900_000 }, () => {
    const [, commands] = /^## Install\n[^]*?^```sh\n([^]*?)^```/m.exec(readFileSync('README.md', 'utf8'));
    const [prefix, editor] = [scratchFolder(), scratchFolder()];
    const code = `code() { "${findTool('code-server')}" --config "${editor}/config.yaml" --user-data-dir "${editor}" --extensions-dir "${editor}/extensions" "$@"; }`;
    const settings = { npm_config_prefix: prefix, npm_config_prefer_offline: 'true', npm_config_audit: 'false' };
    // As in a new terminal, not inside `npm test`.
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^npm_(package|lifecycle|config_(local_|global_)?prefix)/.test(name),
    );
    const env = { ...Object.fromEntries(inherited), ...settings };
    const output = run('bash', ['-ec', `${code}\n${commands}\ncode --list-extensions`], { cwd: copyOfCheckout(), env });
    expect(output).toMatch(/^keyloupe\.keyloupe$/m);
    expect(readdirSync(join(prefix, 'lib/node_modules/keyloupe')).sort()).toEqual([
      'LICENSE',
      'README.md',
      'dist',
      'package.json',
      'schemas',
    ]);
    expectMainJob(prefix);
  });
});

it('the CLI from a git URL builds itself, and does the main job', { timeout: 900_000 }, () => {
  const copy = copyOfCheckout();
  const git = (...args) =>
    run('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.org', ...args], { cwd: copy });
  git('init', '--quiet');
  git('add', '--all');
  git('commit', '--quiet', '--no-gpg-sign', '--message', 'Copy');
  const [prefix, source] = [scratchFolder(), `git+${pathToFileURL(copy).href}`];
  run('npm', ['install', '--global', `--prefix=${prefix}`, '--prefer-offline', '--no-audit', source], { cwd: prefix });
  expectMainJob(prefix);
});
