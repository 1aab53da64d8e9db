// Putting a file's `sops` block back into its edited plaintext, with its own bytes and in its own place.
import {
  applyEdits,
  type Document,
  editsBetween,
  entriesOf,
  insertAt,
  isNull,
  lineEnding,
  reparse,
  sortEdits,
  type Span,
  type TextEdit,
} from '../../document';
import { bindingOf } from './ciphertext';
import { type SopsFile, sopsFilesIn } from './file';
import type { Block } from './metadata';
import { addBlock, removeBlock } from './metadata-edit';
import { unverified } from './sign';
import { isCommentItem, type SopsLeaf, walk } from './walk';

/** `shown` are the edits that made the plaintext which `edited` came from. */
export function restoreBlock(file: SopsFile, shown: readonly TextEdit[], edited: Document): SopsFile {
  const wanted = outline(walk(edited, file.metadata.selector).leaves);
  const maps = edited.roots.filter(({ kind }) => kind === 'map').length;
  const wasLast = file.blocks.every((block) => isLast(file.document, block));
  for (const text of attempts(file, shown, edited)) {
    const document = reparse(edited, text);
    const [draft] = document.problems.length === 0 ? sopsFilesIn(document) : [];
    if (!draft || draft.joined || draft.blocks.length !== maps || outline(draft.leaves) !== wanted) continue;
    if (!wasLast || draft.blocks.every((block) => isLast(document, block))) return draft;
  }
  throw unverified();
}

/** Equal for two texts that hold the same values under the same keys. */
export function outline(leaves: readonly SopsLeaf[]): string {
  const values = leaves.filter((leaf) => !isNull(leaf.scalar) && !isCommentItem(leaf));
  return JSON.stringify(values.map(({ root, path, scalar }) => [root, bindingOf(path), scalar.value]));
}

/** Where `offset` is once the edits are made. One inside an edit, or at an insertion, goes to that side of it. */
export function shifter(edits: readonly TextEdit[], side: 'start' | 'end'): (offset: number) => number {
  const sorted = sortEdits(edits);
  let [next, growth] = [0, 0];
  return (offset) => {
    if (offset < (sorted[next - 1]?.span.end ?? 0)) [next, growth] = [0, 0];
    for (let edit = sorted[next]; edit && edit.span.start <= offset; edit = sorted[++next]) {
      const { span, text } = edit;
      if (offset < span.end) return span.start + growth + (side === 'end' ? text.length : 0);
      growth += text.length - (span.end - span.start);
    }
    return offset + growth;
  };
}

export function sourceOf({ text }: Document, { start, end }: Span): string {
  return text.slice(start, end);
}

function isLast({ roots }: Document, { root, entries }: Block): boolean {
  return entriesOf(roots[root]).at(-1) === entries.at(-1);
}

/** From the most faithful to the surest. */
function* attempts(file: SopsFile, shown: readonly TextEdit[], edited: Document): Generator<string> {
  const { document, blocks, metadata } = file;
  const plain = applyEdits(document.text, shown);
  const removals = blocks.flatMap((block) => removeBlock(document, block));
  const source = ({ span }: Pick<TextEdit, 'span'>): string => sourceOf(document, span);
  const toPlain = shifter(shown, 'start');
  const toEdited = shifter(withoutCommonEnds(plain, editsBetween(plain, edited.text)), 'end');
  yield applyEdits(
    edited.text,
    removals.map((removal) => insertAt(toEdited(toPlain(removal.span.start)), source(removal))),
  );

  if (document.format === 'dotenv' || document.format === 'ini') {
    const newline = lineEnding(document.text);
    const lines = removals.map((removal) => source(removal).replace(/\r?\n$/, '') + newline);
    yield edited.text + (/(^|\n)$/.test(edited.text) ? '' : newline) + lines.join('');
  }

  const added = edited.roots.flatMap((root) => (root.kind === 'map' ? addBlock(edited, root, metadata) : []));
  const rewritten = reparse(edited, applyEdits(edited.text, added));
  const fresh = sopsFilesIn(rewritten)[0]?.blocks ?? [];
  const whole = ({ entries: [entry] }: Block): Span => ({
    start: entry?.key.span.start ?? 0,
    end: entry?.value.span.end ?? 0,
  });
  const original = source({ span: whole(blocks[0]) });
  yield applyEdits(
    rewritten.text,
    fresh.map((block) => ({ span: whole(block), text: original })),
  );
  yield rewritten.text;
}

/** JSON on one line has its block in the middle of the line that changed. */
function withoutCommonEnds(before: string, edits: readonly TextEdit[]): TextEdit[] {
  return edits.map(({ span, text }) => {
    const most = Math.min(text.length, span.end - span.start);
    let same = 0;
    while (same < most && text[text.length - 1 - same] === before[span.end - 1 - same]) same++;
    return { span: { start: span.start, end: span.end - same }, text: text.slice(0, text.length - same) };
  });
}
