import {
  type Address,
  type Document,
  formatPath,
  leavesOf,
  lookup,
  lookupMerged,
  type Path,
  reparse,
  textAt,
} from '../document';
import type { Plaintext } from '../keys';
import { changedText, type FileChange } from '../repository';
import { evidenceAmongSecrets } from '../schemes/credentials';
import { isHarmless, secretText } from '../schemes/secret-content';
import { UserError } from '../user-error';

/** Ciphertext in its place would leave the text readable where it is written, and ciphertext there would change that field. */
export function writtenElsewhere(path: Path): UserError {
  const message = `${formatPath(path)} comes through a merge key or an alias, so its text is written elsewhere.`;
  return new UserError('alias', message, 'Move the value here first, so that none of it stays there.');
}

/** Setting a borrowed value must not leave a secret behind in clear, where no rule reports it any more. */
export function refuseClearLeftover(document: Document, address: Address, value: Plaintext, change: FileChange): void {
  const { path } = address;
  const old = lookup(document, address)?.kind === 'scalar' ? undefined : textAt(lookupMerged(document, address));
  const text = old && secretText(path[0], old);
  if (!text || isHarmless(String(path.at(-1)), text)) return;
  // It is judged as a password, since a key such as a Paas's URL says nothing of what it holds.
  if (text !== value.text() && evidenceAmongSecrets('password', text) !== 'sure') return;
  const result = change.result ?? reparse(document, changedText(change));
  if (leavesOf(result, (scalar) => scalar.value === old).length > 0) throw writtenElsewhere(path);
}
