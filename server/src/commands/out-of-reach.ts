// Ciphertext for a controller's key that stands where no command reads it. A rekey or a rotation must name its file.
import { filesPatchingCiphertext } from '../analysis/patched-ciphertexts';
import { type Document, leavesOf, type Path } from '../document';
import { isInside } from '../paths';
import type { EachValue } from '../protection/scheme';
import { envelopesIn, findOwner } from '../protection/schemes';
import { withListsSetOut } from '../repository/listed';
import type { Workspace } from '../workspace/workspace';
import { encryptedFiles } from './rekey/encrypted-files';

/** Those at or below `paths`: in a patch, a ResourceSet, a ConfigMap's text, a chart's template and the like. */
export async function filesOutOfReach(
  workspace: Workspace,
  paths: readonly string[],
  schemes: readonly EachValue[],
): Promise<string[]> {
  const repositories = new Set(paths.map((path) => workspace.repositoryAt(workspace.folderOf(path))));
  // A patch file of the object's own kind is read like any other.
  const found = [...repositories]
    .flatMap((repository) =>
      filesPatchingCiphertext(repository, ({ value }) => schemes.some((one) => one.isOfKind(value))),
    )
    .filter((file) => paths.some((path) => isInside(path, file)) && !findOwner(workspace, workspace.document(file)));
  for await (const written of encryptedFiles(workspace, paths)) {
    const unread = unreadTexts(workspace, withListsSetOut(written));
    if (unread.some(({ text, path }) => schemes.some((one) => one.showsCiphertext(text, path, written))))
      found.push(written.path);
  }
  return [...new Set(found)];
}

/** An object of the scheme's own kind counts as read whole, since kubectl copies its values into an annotation. */
function unreadTexts(workspace: Workspace, document: Document): { text: string; path: Path }[] {
  if (document.format === 'binary') return [];
  if (document.problems.length > 0) return [{ text: document.text, path: [] }];
  const envelopes = envelopesIn(workspace, document).flatMap(({ scheme, envelope }) =>
    scheme.eachValue ? envelope : [],
  );
  const objects = new Set(envelopes.flatMap(({ loose, roots }) => (loose ? [] : roots)));
  const values = new Set(envelopes.flatMap((envelope) => envelope.values.map(({ span }) => span.start)));
  return leavesOf(document)
    .filter(({ root, scalar }) => !objects.has(root) && !values.has(scalar.span.start))
    .map(({ path, scalar }) => ({ text: scalar.value, path }));
}
