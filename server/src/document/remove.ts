import { parentOf, setValue } from './edit';
import { lineEnd, lineStart, nextLineStart, startsLine } from './lines';
import type { Address, Document, ListNode, Span, TextEdit } from './model';
import { entrySpan } from './query';

/** Removes an entry or a list item, with the comment on its line. The last one leaves `{}` or `[]`. */
export function removeEntry(document: Document, address: Address): TextEdit[] {
  const { text, format } = document;
  const parent = parentOf(document, address);
  const step = address.path.at(-1);
  const members = parent.kind === 'map' ? parent.entries.map(entrySpan) : itemSpans(text, parent);
  const index = parent.kind === 'map' ? parent.entries.findIndex(({ key }) => key.value === step) : Number(step);
  const [previous, member, next] = [members[index - 1], members[index] as Span, members[index + 1]];
  const remove = (start: number, end: number): TextEdit[] => [{ span: { start, end }, text: '' }];

  if (parent.flow) {
    if (next) return remove(member.start, next.start);
    return previous ? remove(previous.end, member.end) : remove(parent.span.start + 1, parent.span.end - 1);
  }
  if (format === 'yaml' && members.length === 1) {
    if (address.path.length === 1) return [{ span: member, text: parent.kind === 'map' ? '{}' : '[]' }];
    const container = { root: address.root, path: address.path.slice(0, -1) };
    return setValue(document, container, parent.kind === 'map' ? new Map() : []);
  }
  // The first key of a list item shares its line with the dash.
  if (format === 'yaml' && next && !startsLine(text, member.start)) {
    return remove(
      member.start,
      nextLineStart(text, member.end) + text.slice(nextLineStart(text, member.end)).search(/\S/),
    );
  }
  return [removeLines(text, member)];
}

/** Removes the whole lines that `span` lies on. A file without a final line break stays so. */
export function removeLines(text: string, span: Span): TextEdit {
  const start = lineStart(text, span.start);
  if (lineEnd(text, span.end) < text.length || start === 0) {
    return { span: { start, end: nextLineStart(text, span.end) }, text: '' };
  }
  return { span: { start: lineEnd(text, lineStart(text, start - 1)), end: text.length }, text: '' };
}

/** A block item starts at its dash. */
function itemSpans(text: string, list: ListNode): Span[] {
  return list.items.map(({ span }, at) => {
    const previous = list.items[at - 1];
    if (list.flow) return span;
    if (!previous) return { start: list.span.start, end: span.end };
    const from = nextLineStart(text, previous.span.end);
    const dash = /^ *-/m.exec(text.slice(from, span.start));
    return { start: dash ? from + dash.index + dash[0].length - 1 : span.start, end: span.end };
  });
}
