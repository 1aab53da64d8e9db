// The one reading of a Kubernetes object, for a file as it is written and for an object as it is built.
import { remember } from '../collections';
import { ByDocument, type Document, itemsOf, type Node, nodeAt, type Path, textAt, withMerges } from '../document';

export const IDENTITY_FIELDS = ['apiVersion', 'kind', 'metadata'] as const;
export const NAME: Path = ['metadata', 'name'];
export const NAMESPACE: Path = ['metadata', 'namespace'];

/** What is not written is '', and so is the core group. */
export interface ObjectId {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly name: string;
  readonly namespace: string | undefined;
}

export interface KubeObject<Tree extends Node = Node> extends ObjectId {
  /** Its fields as Kubernetes sees them, with merge keys applied. Each scalar is the one that is written. */
  readonly value: Tree;
}

export interface WrittenObject extends KubeObject {
  /** The YAML document that holds it, and its path there: empty, unless it is an item of a List. */
  readonly root: number;
  readonly path: Path;
}

const NOTHING: Node = { kind: 'map', span: { start: 0, end: 0 }, flow: false, entries: [] };
const ids = new WeakMap<Node, ObjectId>();
const byDocument = new ByDocument<readonly WrittenObject[]>();

/** Any node can be asked: one that is no object has no kind. */
export function objectOf(node: Node = NOTHING): KubeObject {
  const value = withMerges(node);
  const { group, version, kind, name, namespace } = remember(ids, node, () => idOf(value));
  return { group, version, kind, name, namespace, value };
}

/** All that has a kind, with the items of a List set out. */
export function objectsIn(document: Document): readonly WrittenObject[] {
  return remember(byDocument, document, () =>
    document.roots.flatMap((node, root) =>
      unpack(objectOf(node).value).flatMap(({ value, path }) => {
        const id = remember(ids, value, () => idOf(value));
        return id.kind ? { value, root, path, ...id } : [];
      }),
    ),
  );
}

/** For a tree whose merge keys are already applied. */
export function idOf(value: Node): ObjectId {
  const apiVersion = textAt(value, 'apiVersion') ?? '';
  const slash = apiVersion.indexOf('/');
  return {
    group: apiVersion.slice(0, Math.max(slash, 0)),
    version: apiVersion.slice(slash + 1),
    kind: textAt(value, 'kind') ?? '',
    name: textAt(value, 'metadata', 'name') ?? '',
    namespace: textAt(value, 'metadata', 'namespace') || undefined,
  };
}

/** The items of a List, at any depth; or else the tree itself. */
export function unpack<Tree extends Node>(value: Tree, path: Path = []): { value: Tree; path: Path }[] {
  if (!isList(value)) return [{ value, path }];
  return itemsOf(nodeAt(value, 'items')).flatMap((item, at) => unpack(item as Tree, [...path, 'items', at]));
}

export function isList(value: Node): boolean {
  return textAt(value, 'kind')?.endsWith('List') === true && nodeAt(value, 'items') !== undefined;
}

export function apiVersionOf({ group, version }: ObjectId): string {
  return group ? `${group}/${version}` : version;
}

export function isManifest(node: Node | undefined): boolean {
  const { version, kind } = objectOf(node);
  return version !== '' && kind !== '';
}

export function nameOf(node: Node | undefined): string | undefined {
  return objectOf(node).name || undefined;
}

export function namespaceOf(node: Node | undefined): string | undefined {
  return objectOf(node).namespace;
}

/** Such as `Secret shop/database`. */
export function describeObject({ kind, namespace, name }: ObjectId): string {
  const clear = (text = ''): string => text.replace(/^ENC\[.*/s, '(encrypted)');
  return `${clear(kind) || 'Object'} ${[clear(namespace), clear(name)].filter(Boolean).join('/')}`.trim();
}

/** Kubernetes reads YAML 1.1. */
export function isTrue(node: Node | undefined, ...path: Path): boolean {
  return /^(true|yes|on|y)$/i.test(textAt(node, ...path) ?? '');
}
