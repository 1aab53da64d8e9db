import { applyEdits, type Document, editsBetween, type TextEdit } from '../document';
import { type DecodedText, type Encoding, encodeText } from '../encoding';

/** Edits to one file, or a new file. The core only describes them; the editor or the CLI applies them. */
export interface FileChange {
  readonly path: string;
  /** The text that the edits are for, so that a file that changed meanwhile is left alone. None for a new file. */
  readonly base: string | undefined;
  readonly edits: readonly TextEdit[];
  readonly encoding: Encoding;
  /** For what an editor's buffer cannot do: change the encoding or line endings, or hold a private key. */
  readonly onDisk?: boolean;
  /** A new file that only its owner may read. */
  readonly secret?: boolean;
  /** The result, where it has been parsed already. */
  readonly result?: Document;
}

export function editFile({ path, text, encoding }: Document, edits: readonly TextEdit[]): FileChange {
  return { path, base: text, edits, encoding };
}

/** The change from `before` to `after`, touching only the lines that differ. */
export function changeBetween(before: Document, after: Document | DecodedText): FileChange {
  const result = 'roots' in after && after.path === before.path && after.format === before.format ? after : undefined;
  return { ...editFile(before, editsBetween(before.text, after.text)), encoding: after.encoding, result };
}

export function createFile(path: string, text: string): FileChange {
  return { path, base: undefined, edits: [{ span: { start: 0, end: 0 }, text }], encoding: 'utf-8' };
}

export function changedText({ base, edits }: FileChange): string {
  return applyEdits(base ?? '', edits);
}

export function changedBytes(change: FileChange): Buffer {
  return encodeText({ text: changedText(change), encoding: change.encoding });
}
