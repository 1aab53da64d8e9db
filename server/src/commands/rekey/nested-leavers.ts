// SOPS files inside manifests, which a rekey cannot change and must not pass over in silence.
import type { Recipient } from '../../keys';
import { holdsSignedCiphertext } from '../../protection/schemes';
import { listOf } from '../../workspace/action';
import type { Workspace } from '../../workspace/workspace';
import { mayHoldCiphertext, nestedFilesIn } from '../nested-files';
import { encryptedFiles } from './encrypted-files';
import type { Leftover } from './model';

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
