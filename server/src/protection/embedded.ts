// A Secret in clear may hold SOPS files under its data, which Flux decrypts. It must not pass for one that needs encrypting.
import { embeddedFilesWrittenIn } from '../deploy';
import { type Document, rootAt } from '../document';
import { basename } from '../paths';
import { UserError } from '../user-error';
import { choose, listOf } from '../workspace/action';
import type { Workspace } from '../workspace/workspace';

export function refuseEmbedded(document: Document): void {
  const names = namesIn(document, undefined);
  if (names.length === 0) return;
  throw new UserError('unsupported', `${basename(document.path)} holds SOPS files under data: ${listOf(names)}.`, {
    text: 'Preview the Secret to read them. To change one, give it a file of its own and a secretGenerator.',
    commands: ['templatePreview'],
  });
}

/** For one YAML document, or with no `root` all of them. */
export async function confirmSecondLayer(workspace: Workspace, document: Document, root?: number): Promise<void> {
  const names = namesIn(document, root);
  if (names.length === 0) return;
  const question = {
    message: `SOPS has encrypted ${listOf(names)} already. Flux takes off one layer only, so the pod would get ciphertext.`,
    unattended: 'Put the other values in a Secret of their own. If the program decrypts its files itself, pass --yes.',
  };
  await choose(workspace, question, ['Encrypt Again']);
}

function namesIn(document: Document, root: number | undefined): string[] {
  return embeddedFilesWrittenIn(document)
    .filter(({ key }) => root === undefined || rootAt(document, key.span.start) === root)
    .map(({ key }) => key.value);
}
