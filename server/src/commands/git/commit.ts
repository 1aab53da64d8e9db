// The next commit as a change to the last one, which tells the other files whose findings it may alter.
import { type SecretIndex, secretIndexOf } from '../../analysis/references';
import { isWorthFollowing } from '../../deploy';
import { formatOfName } from '../../document';
import type { Host } from '../../host/host';
import { mayHoldSecrets } from '../../repository';
import { UserError } from '../../user-error';
import { Workspace } from '../../workspace/workspace';
import { affectedBy } from '../affected';
import { readRevision } from './revision';
import type { Staged } from './staged';

const STEERS_BUILDS = /\/(Kustomization|\.sourceignore)$/;

export interface Commit {
  /** Shows git's index. */
  readonly workspace: Workspace;
  /** Files that are not in the commit. */
  readonly affected: readonly string[];
  readonly earlier?: SecretIndex;
}

/** One workspace goes from HEAD to the index, as an editor's does at a checkout, so that most files are parsed once. */
export async function followCommit(disk: Host, staged: Staged, folders: readonly string[]): Promise<Commit> {
  const { root, changed, files } = staged;
  const mayAffectOthers = (path: string): boolean =>
    mayHoldSecrets(path) && (formatOfName(path) !== 'binary' || STEERS_BUILDS.test(path) || !files.includes(path));
  const head = changed.some(mayAffectOthers) ? await lastCommit(disk, root) : undefined;
  if (!head) return { workspace: new Workspace(staged.host, { folders }), affected: [] };

  let shown = head;
  const host: Host = {
    ...disk,
    realPath: (path) => shown.realPath(path),
    stat: (path) => shown.stat(path),
    readFile: (path, firstBytes) => shown.readFile(path, firstBytes),
    listDirectory: (path) => shown.listDirectory(path),
  };
  const workspace = new Workspace(host, { folders });
  const repository = workspace.repositoryAt(root);
  const earlier = isWorthFollowing(repository, '') ? secretIndexOf(repository) : undefined;
  shown = staged.host;
  for (const path of changed) workspace.changedOnDisk(path);
  const affected = new Set(changed.flatMap((path) => affectedBy(repository, path)));
  for (const path of changed) affected.delete(path);
  return { workspace, earlier, affected: [...affected].sort() };
}

/** None before the first commit, and in a partial clone that lacks it. */
async function lastCommit(disk: Host, root: string): Promise<Host | undefined> {
  try {
    return (await readRevision(disk, root, 'HEAD')).host;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
