import { ByDocument } from './derived';
import { columnOf, lineEnding, lineStart } from './lines';
import type { Document, Node } from './model';
import { entriesOf, itemsOf } from './query';
import type { Layout } from './render';

const layouts = new ByDocument<Layout>();

/** The file's own line ending and indentation, for new lines to copy. */
export function layoutOf(document: Document): Layout {
  let layout = layouts.get(document);
  if (!layout) layouts.set(document, (layout = measure(document)));
  return layout;
}

function measure({ text, roots, format }: Document): Layout {
  const newline = lineEnding(text);
  if (format !== 'yaml') {
    const step = /\n([ \t]+)/.exec(text)?.[1] ?? '\t';
    return { newline, step, listStep: step };
  }
  const step = ' '.repeat(firstOffset(text, roots, 'map') || 2);
  return { newline, step, listStep: ' '.repeat(firstOffset(text, roots, 'list') ?? step.length) };
}

/** How far the first block collection of that kind stands from its key. */
function firstOffset(text: string, nodes: readonly Node[], kind: 'map' | 'list'): number | undefined {
  for (const node of nodes) {
    if (node.kind === 'alias' || node.kind === 'scalar' || node.flow) continue;
    const entry = entriesOf(node).find(({ value }) => value.kind === kind && !value.flow);
    if (entry) return Math.max(0, columnOf(text, entry.value.span.start) - columnOf(text, node.span.start));
    const nested = firstOffset(text, [...itemsOf(node), ...entriesOf(node).map(({ value }) => value)], kind);
    if (nested !== undefined) return nested;
  }
  return undefined;
}

/** The white space that starts the line of `offset`. */
export function indentOfLine(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, offset), offset))?.[0] ?? '';
}
