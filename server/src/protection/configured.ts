// The configuration for a write. An editor may never report that a pull changed it, so nothing here is cached.
import type { Document } from '../document';
import { relative } from '../paths';
import { Files, type KeySection, PROJECT_CONFIG_NAME } from '../repository';
import { Configs } from '../repository/configs';
import { UserError } from '../user-error';
import { requireSaved } from '../workspace/unsaved';
import type { Workspace } from '../workspace/workspace';

/** What the disk holds at this moment, or the editor for a file that is open there. */
function currentFiles(workspace: Workspace, path: string): Pick<Files, 'root' | 'document'> {
  const { root } = workspace.repositoryOf(path);
  const saved = new Files(root, workspace.host);
  return {
    root,
    document: (file): Document | undefined => (workspace.isOpen(file) ? workspace.peek(file) : saved.document(file)),
  };
}

export function currentConfigs(workspace: Workspace, path: string): Configs {
  return new Configs(currentFiles(workspace, path), workspace.host);
}

export interface NamedPublicKey {
  /** As messages show it. */
  readonly name: string;
  readonly text: string;
}

/** The certificate or public key that `.keyloupe.yaml` names for a path. It must lie inside the repository. */
export function namedPublicKey(workspace: Workspace, section: KeySection, path: string): NamedPublicKey | undefined {
  const files = currentFiles(workspace, path);
  const config = new Configs(files, workspace.host).project(path);
  if (config.broken) {
    const message = `${relative(files.root, config.broken)} cannot be read, so it is not known which key it names for this file.`;
    throw new UserError('bad-config', message, 'Correct it first.');
  }
  const file = config.publicKeyFor(section, path)?.file;
  const saved = new Configs(new Files(files.root, workspace.host), workspace.host).project(path);
  // A first choice may wait in the editor. One that contradicts the disk may as well be a buffer that a pull outdated.
  if ((saved.publicKeyFor(section, path)?.file ?? file) !== file)
    for (const document of config.documents) requireSaved(workspace, document.path);
  if (file === undefined) return undefined;
  if (workspace.host.stat(file)) requireSaved(workspace, file);
  const name = relative(files.root, file);
  const text = files.document(file)?.text;
  if (text !== undefined) return { name, text };
  const message = `${PROJECT_CONFIG_NAME} names ${name}, which is not in this repository.`;
  throw new UserError('no-such-file', message, 'Add the file, or correct the path.');
}
