// Changes to the tree as text edits. Each copies its neighbours' style and leaves all other bytes alone.
import { UserError } from '../user-error';
import { insertEntries, insertItem } from './insert';
import { formatPath } from './key-path';
import { lineEnding } from './lines';
import { lookupMerged } from './merge-keys';
import type { Address, Document, ListNode, MapNode, Node, Path, TextEdit } from './model';
import { isBlankYaml, entryOf, isNull, leavesOf, lookup, nodeAt } from './query';
import { cannotHold, type Content, renderFlatKey, renderSectionName, renderYaml, yamlString } from './render';
import { replaceNode } from './replace';

type Collection = MapNode | ListNode;

/** Replaces the value at `address`, or adds it along with any maps that lead to it. */
export function setValue(document: Document, address: Address, content: Content): TextEdit[] {
  const { path } = address;
  if (isBlankYaml(document) && path.length > 0) {
    const { text } = document;
    const lines = (/[^\n]$/.test(text) ? '\n' : '') + renderYaml(nest(path, content));
    return [{ span: { start: text.length, end: text.length }, text: lines.replaceAll('\n', lineEnding(text)) }];
  }
  const shadowed = shadowedScalar(document, address);
  if (shadowed)
    return replaceNode(document, { kind: 'list', span: shadowed.span, flow: false, items: [shadowed] }, 0, content);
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
      // A map of its own would hide all of the one that is merged in.
      const inherited = depth < path.length - 1 && lookupMerged(document, { ...address, path: [...here, step] });
      if (inherited && !isVacant(document, inherited)) throw behindMergeKey([...here, step]);
      return insertEntries(document, parent, new Map([[String(step), rest()]]));
    }
    if (depth === path.length - 1 || isVacant(document, child)) return replaceNode(document, parent, step, rest());
    parent = child;
  }
  throw new UserError('bad-key-path', 'A whole document cannot be set.', 'Name one of its keys.');
}

/** Outside YAML, sops lets a key or a section repeat. A path finds only the first, but a leaf stands for its own place. */
function shadowedScalar(document: Document, address: Address): Node | undefined {
  if (document.format === 'yaml' || !('scalar' in address) || lookup(document, address) === address.scalar) return;
  return leavesOf(document, (scalar) => scalar === address.scalar)[0]?.scalar;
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

export function renameKey(document: Document, address: Address, name: string): TextEdit[] {
  const parent = parentOf(document, address);
  const key = entryOf(parent, String(address.path.at(-1)))?.key;
  if (!key) throw noSuchKey(address.path);
  if (entryOf(parent, name)) {
    throw new UserError('key-exists', `There is already a key named ${name}.`, 'Choose another name, or remove it.');
  }
  const { format } = document;
  if (format === 'ini' && address.path.length === 1) {
    if (key.span.start === key.span.end) throw cannotHold(format, 'a name for the keys before its first section');
    return [{ span: key.span, text: renderSectionName(name) }];
  }
  if (format === 'dotenv' || format === 'ini') return [{ span: key.span, text: renderFlatKey(name, format) }];
  return [
    { span: key.span, text: format === 'yaml' ? yamlString(name, parent.flow, key.style) : JSON.stringify(name) },
  ];
}

/** The collection that holds `address`, where it is written out in that very place. */
export function parentOf(document: Document, { root, path }: Address): Collection {
  if (path.length === 0 || !lookupMerged(document, { root, path })) throw noSuchKey(path);
  if (!lookup(document, { root, path })) throw behindMergeKey(path);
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

function behindMergeKey(path: Path): UserError {
  const message = `${formatPath(path)} comes through a merge key, so it is written elsewhere.`;
  return new UserError('alias', message, 'Write it out here, in place of <<.');
}

function wrongShape(path: Path, step: string | number): UserError {
  const lacks = typeof step === 'number' ? `has no item ${step}` : 'is not a map';
  return new UserError('bad-key-path', `${formatPath(path) || 'The document'} ${lacks}.`, 'Check the key path.');
}
