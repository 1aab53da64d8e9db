// For the scripts that must work on a fresh checkout, before any package is installed.
import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';

/** Runs npm, and exits if it fails. */
export function npm(...args) {
  const [program, ...prefix] = process.env.npm_execpath ? [process.execPath, process.env.npm_execpath] : ['npm'];
  const { status } = spawnSync(program, [...prefix, ...args], { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

export function installPackages() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major < 20 || (major === 20 && minor < 19)) throw new Error('Keyloupe needs Node 20.19 or later.');
  const installed = 'node_modules/.package-lock.json';
  const current = existsSync(installed) && statSync(installed).mtimeMs >= statSync('package-lock.json').mtimeMs;
  if (!current) npm('ci', '--ignore-scripts');
}
