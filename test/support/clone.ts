import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isolatedEnvironment, keyloupe } from './cli';
import { scratchFolder, writeFiles } from './tools';

const IDENTITY = ['-c', 'user.name=platform-team', '-c', 'user.email=platform-team@example.org'];

/** A working tree, with real git and the built CLI to run in it. */
export function cloneAt(folder) {
  const git = (args, env) =>
    spawnSync('git', [...IDENTITY, ...args], {
      cwd: folder,
      encoding: 'utf8',
      env: isolatedEnvironment({ GIT_CONFIG_NOSYSTEM: '1', ...env }),
    });
  return {
    folder,
    git,
    cli: (args, options) => keyloupe(folder, args, options),
    read: (name) => readFileSync(join(folder, name), 'utf8'),
    write: (files) => writeFiles(folder, files),
    /** Stages everything and commits it, with the hooks. */
    commit(files = {}, env = undefined) {
      writeFiles(folder, files);
      git(['add', '--all']);
      return git(['commit', '--quiet', '--message', 'Change'], env);
    },
  };
}

/** A new git repository with these files, none of them committed. */
export function newClone(files = {}) {
  const clone = cloneAt(scratchFolder(files));
  clone.git(['init', '--quiet', '--initial-branch=main']);
  return clone;
}
