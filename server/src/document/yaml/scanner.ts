// One pass over the YAML that manifests and sops output are made of. It reports no syntax errors: it gives up.
// Each function that reads a block node leaves the cursor on the next line with content.
import type { Entry, Node, ScalarNode, Syntax } from '../model';
import { readBlockScalar } from './block-scalar';
import { Cursor, giveUp, Unusual } from './cursor';
import { asKey, type Properties, readInline, readProperties, withProperties } from './inline';
import { continuePlain } from './scalars';
import { emptyAt, scalar } from './tree';

// eslint-disable-next-line no-control-regex
const ODD_CHARACTER = /[\0-\x08\x0b\x0c\x0e-\x1f\ufeff]|\r(?!\n)/;

// Most lines are a plain key, perhaps with a plain word. This also takes the indentation of a next line with content.
const SIMPLE_LINE = /(\w[\w./-]{0,200}):(?: ([\w/][^\s#]*)(?<!:))?\r?\n( *)(?=[\w"']|- )/y;

/** The same as `parseWithLibrary` gives, or undefined for anything unusual or invalid. */
export function scanYaml(text: string, onGiveUp?: (offset: number) => void): Syntax | undefined {
  const cursor = new Cursor(text);
  try {
    const odd = text.search(ODD_CHARACTER);
    cursor.at = Math.max(0, odd);
    if (odd >= 0) giveUp();
    return { roots: readDocuments(cursor), comments: cursor.tree.comments, problems: cursor.tree.problems };
  } catch (error) {
    if (!(error instanceof Unusual)) throw error;
    onGiveUp?.(Math.min(cursor.at, text.length));
    return undefined;
  }
}

function readDocuments(cursor: Cursor): Node[] {
  const roots: Node[] = [];
  cursor.skipEmptyLines();
  if (cursor.indent >= 0) roots.push(readOnOwnLine(cursor, -1, 0));
  while (cursor.at < cursor.text.length) {
    if (cursor.indent < 0 && roots.length > 0 && cursor.atMarker('...')) {
      cursor.at += 3;
      cursor.nextLine();
      if (cursor.at === cursor.text.length) break;
    }
    if (cursor.indent >= 0 || !cursor.atMarker('---')) giveUp();
    cursor.at += 3;
    cursor.skipSpaces();
    if (!cursor.atLineEnd()) giveUp();
    roots.push(readValue(cursor, -1, 0, false));
  }
  return roots;
}

/** What follows a colon, a dash or `---`. `parent` is the indentation of the collection that holds it. */
function readValue(cursor: Cursor, parent: number, depth: number, afterDash: boolean): Node {
  cursor.tree.count(depth);
  cursor.skipSpaces();
  const start = cursor.at;
  if (afterDash && cursor.atIndicator('-')) return readList(cursor, depth);
  const properties = readProperties(cursor);
  if (!cursor.atLineEnd()) return readContent(cursor, start, properties, parent, depth, afterDash);

  const vacancy = cursor.at;
  cursor.nextLine();
  const isFlushList = !afterDash && parent >= 0 && cursor.indent === parent && cursor.atIndicator('-');
  if (cursor.indent <= parent && !isFlushList) return withProperties(cursor, emptyAt(vacancy), properties);
  const hasOwnProperties = cursor.peek() === '&' || cursor.peek() === '!';
  const node = readOnOwnLine(cursor, parent, depth);
  if (properties && hasOwnProperties && (node.kind !== 'map' || node.flow)) giveUp();
  return withProperties(cursor, node, properties);
}

function readOnOwnLine(cursor: Cursor, parent: number, depth: number): Node {
  if (cursor.atIndicator('-')) return readList(cursor, depth);
  const start = cursor.at;
  const indent = start - cursor.lineStart;
  const first = readSimpleEntry(cursor, indent, depth + 1);
  if (first) return readMap(cursor, start, indent, first, depth);
  const properties = readProperties(cursor);
  if (atBlockScalar(cursor)) giveUp();
  return readContent(cursor, start, properties, parent, depth, true);
}

/** Anything but a block list. Only the colon after it shows that a scalar was the first key of a map. */
function readContent(
  cursor: Cursor,
  start: number,
  properties: Properties | undefined,
  parent: number,
  depth: number,
  mayBeMap: boolean,
): Node {
  if (atBlockScalar(cursor)) return withProperties(cursor, readBlockScalar(cursor, parent), properties);
  const node = readInline(cursor, depth, false);
  cursor.skipSpaces();
  if (mayBeMap && cursor.atIndicator(':')) {
    const indent = start - cursor.lineStart;
    const key = withProperties(cursor, asKey(cursor, node, start), properties);
    return readMap(cursor, start, indent, readEntry(cursor, key, indent, depth + 1), depth);
  }
  if (node.kind === 'scalar' && parent < 0) giveUp();
  if (node.kind === 'scalar' && node.style === 'plain') {
    return withProperties(cursor, continuePlain(cursor, node, parent), properties);
  }
  cursor.nextLine();
  return withProperties(cursor, node, properties);
}

function readMap(cursor: Cursor, start: number, indent: number, first: Entry, depth: number): Node {
  const entries = [first];
  let last = first;
  while (cursor.indent === indent) {
    last =
      readSimpleEntry(cursor, indent, depth + 1) ?? readEntry(cursor, readKey(cursor, depth + 1), indent, depth + 1);
    entries.push(last);
  }
  if (cursor.indent > indent) giveUp();
  return cursor.tree.map({ start, end: last.value.span.end }, false, entries);
}

function readEntry(cursor: Cursor, key: ScalarNode, indent: number, depth: number): Entry {
  cursor.tree.count(depth);
  return { key, value: readValue(cursor, indent, depth, false) };
}

/** A short cut for `readKey` and `readEntry`. It leaves the cursor alone unless the line is simple. */
function readSimpleEntry(cursor: Cursor, indent: number, depth: number): Entry | undefined {
  const start = (SIMPLE_LINE.lastIndex = cursor.at);
  const line = SIMPLE_LINE.exec(cursor.text);
  if (!line) return undefined;
  const { 1: name = '', 2: word, 3: spaces = '' } = line;
  // A deeper line continues a word, and must follow a key that has none.
  if (spaces.length > indent !== (word === undefined)) return undefined;
  cursor.tree.count(depth, 2);
  cursor.at = SIMPLE_LINE.lastIndex;
  cursor.indent = spaces.length;
  cursor.lineStart = cursor.at - spaces.length;
  const colon = start + name.length;
  return {
    key: scalar(start, colon, name, 'plain'),
    value: word ? scalar(colon + 2, colon + 2 + word.length, word, 'plain') : readOnOwnLine(cursor, indent, depth),
  };
}

function readKey(cursor: Cursor, depth: number): ScalarNode {
  const start = cursor.at;
  const properties = readProperties(cursor);
  const node = readInline(cursor, depth, false);
  cursor.skipSpaces();
  if (!cursor.atIndicator(':')) giveUp();
  return withProperties(cursor, asKey(cursor, node, start), properties);
}

function readList(cursor: Cursor, depth: number): Node {
  const start = cursor.at;
  const indent = start - cursor.lineStart;
  const items: Node[] = [];
  for (;;) {
    cursor.at++;
    const item = readValue(cursor, indent, depth + 1, true);
    items.push(item);
    if (cursor.indent > indent) giveUp();
    if (cursor.indent < indent || !cursor.atIndicator('-')) {
      return cursor.tree.list({ start, end: item.span.end }, false, items);
    }
  }
}

function atBlockScalar(cursor: Cursor): boolean {
  return cursor.peek() === '|' || cursor.peek() === '>';
}
