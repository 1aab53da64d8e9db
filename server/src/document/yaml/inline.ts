// What can stand within a line, for the scanner: anchors and tags, aliases, scalars and flow collections.
import type { Entry, Node, ScalarNode } from '../model';
import { type Cursor, giveUp } from './cursor';
import { readPlain, readQuoted } from './scalars';

export interface Properties {
  anchor?: string;
  tag?: ScalarNode['tag'];
}

const PROPERTY = /(?:&|!!?)[\w-]+(?=[ \r\n]|$)/y;
const ALIAS = /\*[\w-]+(?=[ \r\n,\]}]|$)/y;
/** YAML allows 1,024 characters from the start of a key to its colon. */
const LONGEST_KEY = 1000;

export function readProperties(cursor: Cursor): Properties | undefined {
  let properties: Properties | undefined;
  for (let first = cursor.peek(); first === '&' || first === '!'; first = cursor.peek()) {
    const start = cursor.at;
    properties ??= {};
    if (!cursor.take(PROPERTY) || (first === '&' ? properties.anchor : properties.tag)) giveUp();
    const name = cursor.text.slice(start, cursor.at);
    if (first === '&') properties.anchor = name.slice(1);
    else properties.tag = { name, span: { start, end: cursor.at } };
    cursor.skipSpaces();
  }
  return properties;
}

export function withProperties<T extends Node>(cursor: Cursor, node: T, properties: Properties | undefined): T {
  if (!properties) return node;
  const { anchor, tag } = properties;
  const tagged: Node = tag && node.kind === 'scalar' ? { ...node, tag } : node;
  if (tagged.kind === 'alias') giveUp();
  if (anchor) cursor.tree.anchors.set(anchor, tagged);
  return tagged as T;
}

/** Reads only the first line of a plain scalar. */
export function readInline(cursor: Cursor, depth: number, inFlow: boolean): Node {
  const start = cursor.at;
  switch (cursor.peek()) {
    case '"':
    case "'":
      return readQuoted(cursor);
    case '[':
    case '{':
      return readFlow(cursor, depth);
    case '*':
      if (!cursor.take(ALIAS)) giveUp();
      return cursor.tree.alias(cursor.text.slice(start + 1, cursor.at), { start, end: cursor.at }, depth) ?? giveUp();
    default:
      return readPlain(cursor, inFlow);
  }
}

/** `node`, which was read from `start` on, as a key. The cursor is at its colon, and moves past it. */
export function asKey(cursor: Cursor, node: Node, start: number): ScalarNode {
  if (node.kind !== 'scalar' || start < cursor.lineStart || cursor.at - start > LONGEST_KEY) giveUp();
  cursor.at++;
  return node;
}

/** As in go-yaml, the lines of a flow collection may have any indentation. */
function readFlow(cursor: Cursor, depth: number): Node {
  const start = cursor.at;
  const close = cursor.peek() === '[' ? ']' : '}';
  const entries: Entry[] = [];
  const items: Node[] = [];
  cursor.at++;
  for (skipFlowSpace(cursor); cursor.peek() !== close; skipFlowSpace(cursor)) {
    const memberStart = cursor.at;
    const node = readMember(cursor, depth + 1);
    if (close === ']') {
      items.push(node);
    } else {
      cursor.skipSpaces();
      if (cursor.peek() !== ':') giveUp();
      const key = asKey(cursor, node, memberStart);
      if (key.style === 'plain' && !cursor.isBlank(cursor.at)) giveUp();
      skipFlowSpace(cursor);
      entries.push({ key, value: readMember(cursor, depth + 1) });
    }
    skipFlowSpace(cursor);
    if (cursor.peek() === ',') cursor.at++;
    else if (cursor.peek() !== close) giveUp();
  }
  const span = { start, end: ++cursor.at };
  return close === ']' ? cursor.tree.list(span, true, items) : cursor.tree.map(span, true, entries);
}

function readMember(cursor: Cursor, depth: number): Node {
  cursor.tree.count(depth);
  const properties = readProperties(cursor);
  return withProperties(cursor, readInline(cursor, depth, true), properties);
}

function skipFlowSpace(cursor: Cursor): void {
  for (cursor.skipSpacesAndTabs(); cursor.atLineEnd(); cursor.skipSpacesAndTabs()) {
    cursor.finishLine();
    if (cursor.at === cursor.text.length || cursor.atMarker('---') || cursor.atMarker('...')) giveUp();
  }
}
