// Makes the code caches by running the programs once, so that they hold the functions that a usual run needs.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { startServer } from './lsp-client.mjs';

const SECRET = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\nstringData:\n  a: b\n';

/** Node's arguments for running a launcher, and saving its cache on the way out. Each run adds to the last one's. */
function recording(name) {
  const [launcher, cache] = [`dist/${name}.js`, `dist/${name}.cache`].map((path) => JSON.stringify(resolve(path)));
  const program = `const { script } = require(${launcher});
    const save = () => require('node:fs').writeFileSync(${cache}, script.createCachedData());
    process.on('exit', save).on('SIGTERM', () => process.exit());`;
  return ['--eval', program, '--'];
}

export async function writeCodeCaches() {
  const cwd = mkdtempSync(join(tmpdir(), 'keyloupe-build-'));
  const env = { HOME: cwd, USERPROFILE: cwd, APPDATA: cwd };
  const cli = (...args) => execFileSync(process.execPath, [...recording('cli'), ...args], { cwd, env, stdio: 'pipe' });
  try {
    writeFileSync(join(cwd, 'a.yaml'), SECRET);
    execFileSync(process.execPath, [resolve('dist/cli.js'), 'init'], { cwd, env, stdio: 'pipe' });
    cli('encrypt', '-i', 'a.yaml');
    cli('decrypt', 'a.yaml');
    cli('check', '--decrypt');

    const server = await startServer(cwd, { env, command: [...recording('server'), 'server', '--stdio'] });
    await server.open('a.yaml');
    await server.diagnostics('a.yaml');
    await server.hover('a.yaml', 'a: ENC');
    await server.stop();
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
