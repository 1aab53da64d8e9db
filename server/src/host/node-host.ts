import { type Dirent, readdirSync, readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { fromNative } from '../paths';
import { UserError } from '../user-error';
import type { DirectoryEntry, FileStatus, Host, Prompts } from './host';
import { postJson } from './http';
import { inPrivateFolder } from './private-folder';
import { run } from './run';

export function createNodeHost(ask: Prompts): Host {
  const { platform } = process;
  return {
    platform,
    machine: hostname(),
    homeDirectory: fromNative(homedir(), platform),
    trusted: true,
    ask,
    now: () => new Date(),
    environment: (name) => process.env[name],
    readFile,
    stat: (path) =>
      attempt((): FileStatus | undefined => {
        const status = statSync(path, { throwIfNoEntry: false });
        return status && { kind: kindOf(status), size: status.size, modified: status.mtimeMs };
      }),
    realPath: (path) => attempt(() => fromNative(realpathSync.native(path), platform)),
    listDirectory: (path) => attempt(() => readdirSync(path, { withFileTypes: true }).map(toEntry)) ?? [],
    run,
    inPrivateFolder,
    postJson,
  };
}

function readFile(path: string): Uint8Array | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw new UserError('unreadable', `It cannot be read (${code}).`, 'Check that it is a file that you may read.');
  }
}

function kindOf(entry: Stats | Dirent): FileStatus['kind'] {
  if (entry.isFile()) return 'file';
  return entry.isDirectory() ? 'directory' : 'other';
}

function toEntry(entry: Dirent): DirectoryEntry {
  return { name: entry.name, kind: entry.isSymbolicLink() ? 'link' : kindOf(entry) };
}

function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
