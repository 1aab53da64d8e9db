import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { CLI } from '../../scripts/lsp-client.mjs';
import { keyloupe } from './cli';
import { myKey } from './keys';
import { runTool, scratchFolder, writeFiles } from './tools';

const IDENTITY = {
  GIT_AUTHOR_NAME: 'test',
  GIT_AUTHOR_EMAIL: 'test@example.org',
  GIT_COMMITTER_NAME: 'test',
  GIT_COMMITTER_EMAIL: 'test@example.org',
};

/** A real repository on `main`, in which git, sops and the built CLI hold `myKey`. Use it inside a test. */
export function gitRepository(files = {}, { driver = true } = {}) {
  const folder = scratchFolder(files);
  const env = { ...IDENTITY, GIT_CONFIG_NOSYSTEM: '1', GIT_EDITOR: 'true', SOPS_AGE_KEY: myKey.identity };
  const tool = (program) => (args, extra) => runTool(program, args, { cwd: folder, env: { ...env, ...extra } });
  const succeed =
    (program) =>
    (...args) => {
      const { status, stdout, stderr } = tool(program)(args);
      expect(status, stdout + stderr).toBe(0);
      return stdout;
    };
  const git = succeed('git');
  const commit = () => {
    git('add', '--all');
    git('commit', '--quiet', '--allow-empty', '--message', 'Change');
  };
  git('init', '--quiet', '--initial-branch=main');
  if (driver) {
    git('config', 'merge.keyloupe.driver', `"${process.execPath}" "${CLI}" merge %O %A %B %P`);
    writeFiles(folder, { '.git/info/attributes': '* merge=keyloupe\n' });
  }
  return {
    folder,
    git,
    commit,
    sops: succeed('sops'),
    tryGit: tool('git'),
    trySops: tool('sops'),
    cli: (args, options) => keyloupe(folder, args, options),
    read: (name) => readFileSync(join(folder, name), 'utf8'),
    write: (name, text) => writeFiles(folder, { [name]: text }),
    /** Commits what is there, then their change on the branch `other` and ours on `main`. */
    async diverge(ours, theirs) {
      commit();
      git('switch', '--quiet', '--create', 'other');
      await theirs();
      commit();
      git('switch', '--quiet', 'main');
      await ours();
      commit();
    },
  };
}
