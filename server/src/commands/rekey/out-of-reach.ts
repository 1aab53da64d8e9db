// Ciphertext that is no file of its own, which a rekey cannot change and must not pass over in silence.
import { filesPatchingCiphertext } from '../../analysis/patched-ciphertexts';
import type { Recipient } from '../../keys';
import { isInside } from '../../paths';
import type { NewPublicKey } from '../../protection/rekey';
import { holdsSignedCiphertext } from '../../protection/schemes';
import { listOf } from '../../workspace/action';
import type { Workspace } from '../../workspace/workspace';
import { mayHoldCiphertext, nestedFilesIn } from '../nested-files';
import { encryptedFiles } from './encrypted-files';
import type { Leftover } from './model';

const IN_PATCH =
  'A patch in it holds ciphertext. Move that into a patch file of the kind that it changes, and rekey again.';

/** The files at or below `paths` that patch ciphertext into an object of the key's kind, other than the `covered`. */
export function leftInPatches(
  workspace: Workspace,
  paths: readonly string[],
  { isOfKind }: NewPublicKey,
  covered: readonly string[],
): Leftover[] {
  const repositories = new Set(paths.map((path) => workspace.repositoryAt(workspace.folderOf(path))));
  return [...repositories]
    .flatMap((repository) => filesPatchingCiphertext(repository, ({ value }) => isOfKind(value)))
    .filter((file) => paths.some((path) => isInside(path, file)) && !covered.includes(file))
    .map((path) => ({ path, reason: IN_PATCH }));
}

/** The manifests that hold a SOPS file for a leaver: in a Secret's data, in a string, or as an item of a List. */
export async function leftInManifests(
  workspace: Workspace,
  paths: readonly string[],
  leavers: readonly Recipient[],
): Promise<Leftover[]> {
  const leftovers: Leftover[] = [];
  if (leavers.length === 0) return leftovers;
  for await (const document of encryptedFiles(workspace, paths, mayHoldCiphertext)) {
    const { path } = document;
    const texts = nestedFilesIn(workspace, document).map((nested) => nested.document.text);
    const held = leavers.filter(({ id }) => texts.some((text) => holdsSignedCiphertext(text) && text.includes(id)));
    const names = new Set(held.map((leaver) => workspace.repositoryOf(path).config(path).labelOf(leaver)));
    const reason = `${listOf([...names])} can still open a SOPS file inside it. Take that out, rekey it, and put it back.`;
    if (names.size > 0) leftovers.push({ path, reason });
  }
  return leftovers;
}
