// Finding every encrypted file. Unlike a check it goes by content alone, since a leaver can open one of any name.
import { setImmediate as breathe } from 'node:timers/promises';
import type { Document } from '../../document';
import { isInside, relative, resolve } from '../../paths';
import type { Repository } from '../../repository';
import { holdsSignedCiphertext, mentionsScheme } from '../../protection/schemes';
import { UserError } from '../../user-error';
import type { Workspace } from '../../workspace/workspace';

const FILES_PER_BREATH = 100;

/** The saved files at or below `paths` that hold SOPS ciphertext or name a kind that is encrypted. They may not parse. */
export async function* encryptedFiles(
  workspace: Workspace,
  paths: readonly string[],
  isWanted = mentionsScheme,
): AsyncGenerator<Document> {
  const files = new Set(paths.flatMap((path) => filesAt(workspace, path)));
  let count = 0;
  for (const path of files) {
    if (++count % FILES_PER_BREATH === 0) await breathe();
    const repository = workspace.repositoryOf(path);
    const document = workspace.isOpen(path) ? repository.files.saved(path) : repository.files.document(path, isWanted);
    if (document && (document.text === '' ? mayBeEncrypted(workspace, document) : isWanted(document.text)))
      yield document;
  }
}

function filesAt(workspace: Workspace, path: string): string[] {
  const kind = workspace.host.stat(path)?.kind;
  if (kind === undefined) throw new UserError('no-such-file', `There is no file or folder ${path}.`, 'Check the path.');
  const repository = kind === 'directory' ? workspace.repositoryAt(path) : workspace.repositoryOf(path);
  const { files } = repository;
  const found =
    kind === 'directory' ? [...files.paths(), ...files.closedFolders()].filter((file) => isInside(path, file)) : [path];
  return found.flatMap((file) => linkTarget(workspace, repository, file) ?? []);
}

/** A link's own path may match another rule than the file's. */
function linkTarget({ host }: Workspace, { root }: Repository, path: string): string | undefined {
  const [realRoot, real] = [host.realPath(root), host.realPath(path)];
  return realRoot && real && isInside(realRoot, real) ? resolve(root, relative(realRoot, real)) : undefined;
}

/** For a file that was too large or could not be read. */
function mayBeEncrypted({ host }: Workspace, { path, problems }: Document): boolean {
  try {
    const bytes = problems.length > 0 ? host.readFile(path) : undefined;
    return bytes !== undefined && holdsSignedCiphertext(Buffer.from(bytes).toString('latin1'));
  } catch (error) {
    if (error instanceof UserError) return true;
    throw error;
  }
}
