import { checkAnchorsSurvive } from './anchors';
import { parentOf, setValue } from './edit';
import { refuseStrayBreaks } from './line-endings';
import { columnOf, lineEnd, lineStart, nextLineStart, startsLine } from './lines';
import type { Address, Document, ListNode, MapNode, ScalarNode, Span, TextEdit } from './model';
import { entrySpan } from './query';
import { commentsIn, endingBlockScalar, propertiesStart } from './source';
import { sortEdits } from './text-edit';

/** Removes an entry or a list item, with the comment on its line. The last one leaves `{}` or `[]`. */
export function removeEntry(document: Document, address: Address): TextEdit[] {
  const { text, format } = document;
  const parent = parentOf(document, address);
  const step = address.path.at(-1);
  const written = parent.kind === 'map' ? parent.entries.map(entrySpan) : itemSpans(text, parent);
  const members =
    format === 'yaml' ? written.map(({ start, end }) => ({ start: propertiesStart(text, start), end })) : written;
  const index = parent.kind === 'map' ? parent.entries.findIndex(({ key }) => key.value === step) : Number(step);
  const member = members[index] as Span;
  checkAnchorsSurvive(document, member);
  refuseStrayBreaks(document);

  if (parent.flow) return removeFlowMember(document, parent, members, index);
  if (format !== 'yaml') return [removeLines(text, member)];
  if (members.length === 1) {
    const empty = parent.kind === 'map' ? '{}' : '[]';
    if (address.path.length === 1)
      return [{ span: { start: member.start, end: lineEnd(text, member.end) }, text: empty }];
    const container = { root: address.root, path: address.path.slice(0, -1) };
    return setValue(document, container, parent.kind === 'map' ? new Map() : []);
  }
  // The first key of a list item shares its line with the dash.
  if (index === 0 && !startsLine(text, member.start)) {
    const below = nextLineStart(text, member.end);
    return [remove(member.start, below + text.slice(below).search(/[^ \t\r\n]/))];
  }
  const previous = parent.kind === 'map' ? parent.entries[index - 1]?.value : parent.items[index - 1];
  const block = previous && endingBlockScalar(previous);
  const touchesBlock = block && text.slice(block.span.end, member.start).trim() === '';
  return [touchesBlock ? removeBelowBlock(text, member, block) : removeLines(text, member)];
}

function removeFlowMember(
  document: Document,
  parent: MapNode | ListNode,
  members: readonly Span[],
  index: number,
): TextEdit[] {
  const { text } = document;
  const [previous, member, next] = [members[index - 1], members[index] as Span, members[index + 1]];
  if (parent.kind === 'map' && text[parent.span.start] !== '{') return [{ span: member, text: '{}' }];
  const before = { start: previous?.end ?? parent.span.start + 1, end: member.start };
  const after = { start: member.end, end: next?.start ?? parent.span.end - 1 };
  if (commentsIn(document, before).length + commentsIn(document, after).length === 0) {
    return [next ? remove(member.start, next.start) : remove(before.start, previous ? member.end : after.end)];
  }
  // Among comments, the member and one comma go separately.
  const comma = commaIn(document, after) ?? commaIn(document, before);
  const alone =
    startsLine(text, member.start) && /^[ \t,]*(#|$)/.test(text.slice(member.end, lineEnd(text, member.end)));
  const edit = alone ? removeLines(text, member) : remove(member.start, member.end);
  const covered = comma === undefined || (edit.span.start <= comma && comma < edit.span.end);
  return covered ? [edit] : sortEdits([edit, remove(comma, comma + 1)]);
}

function commaIn(document: Document, gap: Span): number | undefined {
  let from = gap.start;
  for (const { span } of [...commentsIn(document, gap), { span: { start: gap.end, end: gap.end } }]) {
    const distance = document.text.slice(from, span.start).indexOf(',');
    if (distance >= 0) return from + distance;
    from = span.end;
  }
  return undefined;
}

/** The block above keeps its last line break, and must not take in the blank lines or deep comment that follow. */
function removeBelowBlock(text: string, member: Span, block: ScalarNode): TextEdit {
  const keeps = /^.\d?\+/.test(text.slice(block.span.start, block.span.start + 3));
  const column = columnOf(text, member.start);
  let end = nextLineStart(text, member.end);
  for (let at = end; at < text.length; at = nextLineStart(text, at)) {
    const line = text.slice(at, lineEnd(text, at));
    const depth = line.search(/[^ \t]/);
    if (depth > column) end = at + depth - column;
    if (depth >= 0) break;
    if (keeps || line !== '') end = nextLineStart(text, at);
  }
  return remove(lineStart(text, member.start), end);
}

function remove(start: number, end: number): TextEdit {
  return { span: { start, end }, text: '' };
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
