import { spawnSync } from 'node:child_process';
import { onTestFinished } from 'vitest';
import { CLI, startServer } from '../../scripts/lsp-client.mjs';
import { myKey } from './keys';

/** Holds `myKey`, and none of the user's own keys or settings. */
export function isolatedEnvironment(extra = {}) {
  return { PATH: process.env.PATH, HOME: '/nonexistent', SOPS_AGE_KEY: myKey.identity, ...extra };
}

/** Runs the built CLI in `cwd`. `npm test` builds it first. */
export function keyloupe(cwd, args, { env, ...options } = {}) {
  const result = spawnSync(process.execPath, [CLI, ...args], {
    cwd,
    env: isolatedEnvironment(env),
    maxBuffer: 2 ** 28,
    ...options,
  });
  return { status: result.status, bytes: result.stdout, stdout: String(result.stdout), stderr: String(result.stderr) };
}

/** The built language server, stopped when the running test ends. */
export async function languageServer(folder, { env, ...options } = {}) {
  const server = await startServer(folder, { env: isolatedEnvironment(env), ...options });
  onTestFinished(server.stop);
  return server;
}
