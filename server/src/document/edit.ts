// Changes to the tree as text edits. Each copies its neighbours' style and leaves all other bytes alone.
import { UserError } from '../user-error';
import { insertEntries, insertItem } from './insert';
import { formatPath } from './key-path';
import { layoutOf } from './layout';
import { columnOf, countBefore, lineEnd, nextLineStart } from './lines';
import type { Address, Document, ListNode, MapNode, Node, Path, TextEdit } from './model';
import { entryOf, isNull, lookup, nodeAt } from './query';
import {
  type Content,
  isFilled,
  renderFlatKey,
  renderFlatValue,
  renderJson,
  yamlAfterKey,
  yamlInline,
  yamlLiteralBlock,
  yamlString,
} from './render';
import { insertAt } from './text-edit';

type Collection = MapNode | ListNode;

/** Replaces the value at `address`, or adds it along with any maps that lead to it. */
export function setValue(document: Document, address: Address, content: Content): TextEdit[] {
  const { path } = address;
  let parent = document.roots[address.root];
  for (const [depth, step] of path.entries()) {
    const here = path.slice(0, depth);
    const rest = (): Content => nest(path.slice(depth + 1), content);
    if (parent?.kind === 'alias') throw behindAlias(here);
    if (parent?.kind !== (typeof step === 'number' ? 'list' : 'map')) throw wrongShape(here, step);
    const child = nodeAt(parent, step);
    if (!child) {
      if (parent.kind === 'list') {
        if (step !== parent.items.length) throw wrongShape(here, step);
        return insertItem(document, parent, rest());
      }
      return insertEntries(document, parent, new Map([[String(step), rest()]]));
    }
    if (depth === path.length - 1 || isVacant(document, child)) return replaceNode(document, parent, step, rest());
    parent = child;
  }
  throw new UserError('bad-key-path', 'A whole document cannot be set.', 'Name one of its keys.');
}

/** Null, or `{}` in YAML, which grows into a block. */
function isVacant(document: Document, node: Node): boolean {
  if (node.kind === 'scalar') return isNull(node);
  return document.format === 'yaml' && node.kind === 'map' && node.entries.length === 0;
}

function nest(path: Path, content: Content): Content {
  return path.reduceRight<Content>(
    (inner, step) => (typeof step === 'number' ? [inner] : new Map([[step, inner]])),
    content,
  );
}

function replaceNode(document: Document, parent: Collection, step: string | number, content: Content): TextEdit[] {
  const { text, format } = document;
  const node = nodeAt(parent, step) as Node;
  if (format === 'dotenv' || format === 'ini') return [{ span: node.span, text: renderFlatValue(content, format) }];
  if (format !== 'yaml') return [{ span: node.span, text: renderJson(content, '', undefined) }];

  const key = typeof step === 'string' ? entryOf(parent, step)?.key : undefined;
  const layout = layoutOf(document);
  const indent = parent.flow ? '' : ' '.repeat(columnOf(text, parent.span.start));
  const isBlock = (node.kind === 'map' || node.kind === 'list') && !node.flow;
  if (key && !parent.flow && (isBlock || isFilled(content))) {
    const afterColon = text.indexOf(':', key.span.end) + 1;
    const body = yamlAfterKey(content, indent, layout);
    if (!isFilled(content) || isBlock) return [{ span: { start: afterColon, end: node.span.end }, text: body }];
    // The block goes below a comment on the key's line.
    const old = { start: afterColon, end: node.span.start === node.span.end ? afterColon : node.span.end };
    return [{ span: old, text: '' }, insertAt(lineEnd(text, node.span.end), body)];
  }

  const scalar = node.kind === 'scalar' ? node : undefined;
  const start = scalar?.tag?.span.start ?? node.span.start;
  const anchor = /&\S+\s+/.exec(text.slice(start, node.span.start))?.[0] ?? '';
  const header =
    scalar?.style === 'literal' || scalar?.style === 'folded' ? commentOnLine(document, node.span.start) : '';
  const blockFits = !parent.flow && !header && endsBlockCleanly(text, node.span.end, indent.length);
  const source =
    (blockFits ? yamlLiteralBlock(content, indent + layout.step, layout) : undefined) ??
    yamlInline(content, parent.flow, scalar?.style);
  const before = start === node.span.end && !/\s/.test(text[start - 1] ?? ' ') ? ' ' : '';
  const after = text[node.span.end] === '#' ? ' ' : '';
  return [{ span: { start, end: node.span.end }, text: before + anchor + source + header + after }];
}

/** The comment after a block scalar's header, with its leading space. */
function commentOnLine({ text, comments }: Document, offset: number): string {
  const comment = comments[countBefore(comments, ({ span }) => span.start < offset)];
  if (!comment || comment.span.start >= lineEnd(text, offset)) return '';
  return text.slice(offset + text.slice(offset, comment.span.start).trimEnd().length, comment.span.end);
}

/** False when a block scalar ending at `offset` would swallow what follows, or lack its last line break. */
function endsBlockCleanly(text: string, offset: number, column: number): boolean {
  if (offset === text.length || lineEnd(text, offset) !== offset) return false;
  let next = nextLineStart(text, offset);
  while (next < text.length && lineEnd(text, next) === next) next = nextLineStart(text, next);
  return !text.startsWith(' '.repeat(column + 1), next);
}

export function renameKey(document: Document, address: Address, name: string): TextEdit[] {
  const parent = parentOf(document, address);
  const key = entryOf(parent, String(address.path.at(-1)))?.key;
  if (!key) throw noSuchKey(address.path);
  if (entryOf(parent, name)) {
    throw new UserError('key-exists', `There is already a key named ${name}.`, 'Choose another name, or remove it.');
  }
  const { format } = document;
  if (format === 'dotenv' || format === 'ini') return [{ span: key.span, text: renderFlatKey(name, format) }];
  return [
    { span: key.span, text: format === 'yaml' ? yamlString(name, parent.flow, key.style) : JSON.stringify(name) },
  ];
}

/** The collection that holds `address`, where it is written out in that very place. */
export function parentOf(document: Document, { root, path }: Address): Collection {
  if (path.length === 0 || !lookup(document, { root, path })) throw noSuchKey(path);
  for (let depth = 0; depth < path.length; depth++) {
    if (lookup(document, { root, path: path.slice(0, depth) })?.kind === 'alias')
      throw behindAlias(path.slice(0, depth));
  }
  return lookup(document, { root, path: path.slice(0, -1) }) as Collection;
}

export function noSuchKey(path: Path): UserError {
  return new UserError(
    'no-such-key',
    `There is no key ${formatPath(path)}.`,
    'Check its spelling and its parent keys.',
  );
}

function behindAlias(path: Path): UserError {
  const message = `${formatPath(path)} is an alias, so its values are written elsewhere.`;
  return new UserError('alias', message, 'Change them at the anchor, or write them out here.');
}

function wrongShape(path: Path, step: string | number): UserError {
  const lacks = typeof step === 'number' ? `has no item ${step}` : 'is not a map';
  return new UserError('bad-key-path', `${formatPath(path) || 'The document'} ${lacks}.`, 'Check the key path.');
}
