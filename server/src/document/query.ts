// Reading the tree. Every function looks through aliases, and gives nothing for a node of the wrong shape.
import { remember } from '../collections';
import type { Address, AliasNode, Document, Entry, MapNode, Node, Path, ScalarNode, Span } from './model';

const LONGEST_NULL = 4;
const INDEX_FROM = 16;
const indexes = new WeakMap<MapNode, Map<string, Entry>>();

export function resolveAlias(node: Node): AliasNode['target'] {
  return node.kind === 'alias' ? node.target : node;
}

export function entriesOf(node: Node | undefined): readonly Entry[] {
  const target = node && resolveAlias(node);
  return target?.kind === 'map' ? target.entries : [];
}

export function itemsOf(node: Node | undefined): readonly Node[] {
  const target = node && resolveAlias(node);
  return target?.kind === 'list' ? target.items : [];
}

/** The first entry of that name as written: `<<` is an ordinary key here, as it is to sops. */
export function entryOf(node: Node | undefined, name: string): Entry | undefined {
  const map = node?.kind === 'alias' ? node.target : node;
  if (map?.kind !== 'map') return undefined;
  const { entries } = map;
  if (entries.length >= INDEX_FROM) return indexOf(map).get(name);
  // Every rule comes through here, mostly before it is optimised, when a plain loop is the quickest by far.
  for (let at = 0; at < entries.length; at++) if (entries[at]?.key.value === name) return entries[at];
  return undefined;
}

function indexOf(map: MapNode): Map<string, Entry> {
  return remember(indexes, map, () => new Map(map.entries.toReversed().map((entry) => [entry.key.value, entry])));
}

/** The node at the end of `path`. It may itself be an alias. */
export function nodeAt(node: Node | undefined, ...path: Path): Node | undefined {
  return follow(node, path);
}

export function scalarAt(node: Node | undefined, ...path: Path): ScalarNode | undefined {
  return asScalar(follow(node, path));
}

/** The scalar's text, whatever its type; undefined for null. */
export function textAt(node: Node | undefined, ...path: Path): string | undefined {
  const scalar = asScalar(follow(node, path));
  if (!scalar) return undefined;
  return (scalar.value.length <= LONGEST_NULL || scalar.tag) && isNull(scalar) ? undefined : scalar.value;
}

/** `nodeAt`, for a path that is at hand. */
export function follow(node: Node | undefined, path: Path): Node | undefined {
  let current = node;
  for (let at = 0; current && at < path.length; at++) {
    const step = path[at] as Path[number];
    current = typeof step === 'number' ? itemsOf(current)[step] : entryOf(current, step)?.value;
  }
  return current;
}

function asScalar(node: Node | undefined): ScalarNode | undefined {
  const target = node?.kind === 'alias' ? node.target : node;
  return target?.kind === 'scalar' ? target : undefined;
}

export function isBlankYaml({ format, roots }: Document): boolean {
  return format === 'yaml' && roots.length <= 1 && roots.every(isNull);
}

export function isNull(node: Node): boolean {
  const target = resolveAlias(node);
  if (target.kind !== 'scalar' || target.style !== 'plain') return false;
  return target.tag ? target.tag.name === '!!null' : isNullWord(target.value);
}

export function isNullWord(text: string): boolean {
  return text.length <= LONGEST_NULL && /^(|~|null|Null|NULL)$/.test(text);
}

export function lookup(document: Document, { root, path }: Address): Node | undefined {
  return follow(document.roots[root], path);
}

export interface Leaf extends Address {
  readonly scalar: ScalarNode;
  /** The key that the scalar stands directly under; none for a list item. */
  readonly key: ScalarNode | undefined;
  /** The outermost alias that leads here, if the scalar is written elsewhere. */
  readonly alias: AliasNode | undefined;
}

/** Every scalar value, or those that are `wanted`, in file order and with aliases expanded. */
export function leavesOf(document: Document, wanted?: (scalar: ScalarNode, key?: ScalarNode) => boolean): Leaf[] {
  const leaves: Leaf[] = [];
  const path: Path[number][] = [];
  const visit = (node: Node, root: number, key?: ScalarNode, alias?: AliasNode): void => {
    if (node.kind === 'alias') return visit(node.target, root, key, alias ?? node);
    if (node.kind === 'scalar') {
      if (!wanted || wanted(node, key)) leaves.push({ root, path: path.slice(), scalar: node, key, alias });
      return;
    }
    const members = node.kind === 'map' ? node.entries : node.items;
    for (let at = 0; at < members.length; at++) {
      const member = members[at] as Entry | Node;
      path.push('key' in member ? member.key.value : at);
      if ('key' in member) visit(member.value, root, member.key, alias);
      else visit(member, root, undefined, alias);
      path.pop();
    }
  };
  document.roots.forEach((node, root) => visit(node, root));
  return leaves;
}

/** The index of the YAML document that holds `offset`, or of the nearest one before it. */
export function rootAt(document: Document, offset: number): number {
  return Math.max(
    0,
    document.roots.findLastIndex((root) => root.span.start <= offset),
  );
}

/** True at both ends too, where a cursor touches the span. */
export function touches(span: Span, offset: number): boolean {
  return span.start <= offset && offset <= span.end;
}

export function entrySpan({ key, value }: Entry): Span {
  return { start: key.span.start, end: Math.max(key.span.end, value.span.end) };
}
