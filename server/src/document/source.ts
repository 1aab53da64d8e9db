// What stands around a YAML node in the text, and bears on an edit to it.
import { layoutOf } from './layout';
import { countBefore, lineEnd, nextLineStart } from './lines';
import type { Comment, Document, Node, ScalarNode, Span } from './model';
import type { Layout } from './render';

/** Where the anchor and tag start that stand before `offset` on its line; `offset` when there are none. */
export function propertiesStart(text: string, offset: number): number {
  let start = offset;
  for (let round = 0; round < 2; round++) {
    let end = start;
    while (text[end - 1] === ' ' || text[end - 1] === '\t') end--;
    if (text[end - 1] === ':') break;
    let word = end;
    while (word > 0 && !' \t\r\n,[]{}'.includes(text.charAt(word - 1))) word--;
    if (word === end || (text[word] !== '&' && text[word] !== '!')) break;
    start = word;
  }
  return start;
}

/** The comments that start within `span`. */
export function commentsIn({ comments }: Document, { start, end }: Span): Comment[] {
  const before = (offset: number): number => countBefore(comments, ({ span }) => span.start < offset);
  return comments.slice(before(start), before(end));
}

/** The block scalar that `node` is or ends with. */
export function endingBlockScalar(node: Node): ScalarNode | undefined {
  if (node.kind === 'scalar') return node.style === 'literal' || node.style === 'folded' ? node : undefined;
  if (node.kind === 'alias' || node.flow) return undefined;
  const last = node.kind === 'map' ? node.entries.at(-1)?.value : node.items.at(-1);
  return last && endingBlockScalar(last);
}

/** The layout for text that will end at `offset`, in a collection at `column`. */
export function layoutBefore(document: Document, offset: number, column: number): Layout {
  const layout = layoutOf(document);
  return endsBlockCleanly(document.text, offset, column) ? layout : { ...layout, noBlockScalars: true };
}

/** False when a block scalar ending at `offset` would swallow what follows, or lack its last line break. */
function endsBlockCleanly(text: string, offset: number, column: number): boolean {
  if (offset === text.length || lineEnd(text, offset) !== offset) return false;
  for (let at = nextLineStart(text, offset); at < text.length; at = nextLineStart(text, at)) {
    const line = text.slice(at, lineEnd(text, at));
    const spaces = line.search(/[^ ]|$/);
    if (spaces > column || line[spaces] === '\t') return false;
    if (spaces < line.length) break;
  }
  return true;
}
