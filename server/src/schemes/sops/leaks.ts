import { isCredentialName, secretText } from '../secret-content';
import type { OpenFile } from './open';
import type { SopsComment, SopsLeaf } from './walk';

export interface Leak {
  readonly comment: SopsComment;
  readonly leaf: SopsLeaf;
}

/** Clear comments that repeat an encrypted credential as a word of their own. */
export function leakingComments({ file, values }: OpenFile): Leak[] {
  const comments = file.comments.filter(({ ciphertext }) => !ciphertext);
  if (comments.length === 0) return [];
  const secrets = new Map<string, SopsLeaf>();
  for (const [leaf, { plaintext }] of values) {
    const stored = leaf.selected && leaf.state === 'encrypted' ? (plaintext.text() ?? '') : '';
    const text = secretText(leaf.path[0], stored).trim();
    // A user or host name turns up in honest comments, and naming the match would itself give the value away.
    const random = text.length >= 16 && /\d/.test(text) && !/[.:/]/.test(text);
    if (text.length >= 4 && (random || isCredentialName(String(leaf.path.at(-1)))))
      secrets.set(text, leaf).set(stored, leaf);
  }
  return comments.flatMap((comment) => {
    const words = [
      ...comment.text.split(/\s+/),
      ...comment.text.split(/[\s"'`=:,;()]+/),
      comment.text.replace(/^[^:=]*[:=]/, '').trim(),
    ];
    const leaf = words.map((word) => secrets.get(word)).find(Boolean);
    return leaf ? [{ comment, leaf }] : [];
  });
}
