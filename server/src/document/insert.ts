// Adding to the end of a map or a list.
import { indentOfLine, layoutOf } from './layout';
import { columnOf, lineEnd, nextLineStart, startsLine } from './lines';
import type { Document, ListNode, MapNode, Span, TextEdit } from './model';
import { entrySpan } from './query';
import { type Content, renderFile, renderFlatKey, renderFlatValue, renderJson, yamlBlock, yamlInline } from './render';
import { insertAt } from './text-edit';

/** With `belowComments`, comments that directly follow a YAML map stay above the new entries. */
export function insertEntries(
  document: Document,
  map: MapNode,
  entries: ReadonlyMap<string, Content>,
  { belowComments = false } = {},
): TextEdit[] {
  const { text, format } = document;
  const { newline } = layoutOf(document);
  if (format === 'dotenv' || (format === 'ini' && document.roots.includes(map))) {
    const lines = (format === 'ini' && text !== '' ? '\n' : '') + renderFile(entries, format);
    const open = text !== '' && !text.endsWith('\n');
    return [insertAt(text.length, (open ? `\n${lines.slice(0, -1)}` : lines).replaceAll('\n', newline))];
  }
  if (format === 'ini') {
    const last = map.entries.at(-1);
    const separator = last ? text.slice(last.key.span.end, last.value.span.start).replace(/^ +/, ' ') : ' = ';
    const lines = [...entries].map(
      ([key, value]) => newline + renderFlatKey(key, format) + separator + renderFlatValue(value, format),
    );
    return [insertAt(lineEnd(text, map.span.end), lines.join(''))];
  }
  return append(document, map, map.entries.map(entrySpan), entries, belowComments);
}

export function insertItem(document: Document, list: ListNode, item: Content): TextEdit[] {
  const spans = list.items.map(({ span }) => span);
  return append(document, list, spans, [item], false);
}

function append(
  document: Document,
  collection: MapNode | ListNode,
  members: readonly Span[],
  added: Content,
  belowComments: boolean,
): TextEdit[] {
  const { text, format } = document;
  const layout = layoutOf(document);
  if (!collection.flow) {
    const indent = ' '.repeat(columnOf(text, collection.span.start));
    const end = belowComments ? endOfComments(text, collection.span.end) : lineEnd(text, collection.span.end);
    return [insertAt(end, layout.newline + indent + yamlBlock(added, indent, layout))];
  }
  const last = members.at(-1);
  const spread = last !== undefined && startsLine(text, last.start);
  const outer = indentOfLine(text, collection.span.start);
  // JSON in a YAML file stays JSON.
  const asJson = format !== 'yaml' || text[members[0]?.start ?? -1] === '"';
  const whole = asJson ? renderJson(added, outer, spread ? layout : undefined) : yamlInline(added, true);
  const inner = whole.slice(1, -1).trim();
  if (!last) return [insertAt(collection.span.start + 1, inner)];
  return [insertAt(last.end, `,${spread ? layout.newline + indentOfLine(text, last.start) : ' '}${inner}`)];
}

function endOfComments(text: string, offset: number): number {
  let end = lineEnd(text, offset);
  for (let at = nextLineStart(text, end); at < text.length; at = nextLineStart(text, at)) {
    const line = text.slice(at, lineEnd(text, at)).trim();
    if (line.startsWith('#')) end = lineEnd(text, at);
    else if (line !== '') break;
  }
  return end;
}
