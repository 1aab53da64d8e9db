// The Kubernetes objects of one file, with those of a `kind: List` set out.
import { remember } from '../collections';
import { type Document, itemsOf, type Node, nodeAt, type Path, textAt } from '../document';

export interface Manifest {
  readonly node: Node;
  /** The YAML document that holds it, and its path there: empty, unless it is an item of a list. */
  readonly root: number;
  readonly path: Path;
}

// Most rules ask.
const known = new WeakMap<Document, readonly Manifest[]>();

export function manifestsIn(document: Document): readonly Manifest[] {
  return remember(known, document, () => document.roots.flatMap((node, root) => expand({ node, root, path: [] })));
}

function expand(manifest: Manifest): Manifest[] {
  const { node, root, path } = manifest;
  const items = textAt(node, 'kind')?.endsWith('List') ? nodeAt(node, 'items') : undefined;
  if (items?.kind !== 'list') return textAt(node, 'kind') === undefined ? [] : [manifest];
  return itemsOf(items).flatMap((item, at) => expand({ node: item, root, path: [...path, 'items', at] }));
}

/** Such as `Secret shop/database`. */
export function describeManifest(node: Node): string {
  const clear = (...path: Path): string | undefined => textAt(node, ...path)?.replace(/^ENC\[.*/s, '(encrypted)');
  const name = [clear('metadata', 'namespace'), clear('metadata', 'name')].filter(Boolean).join('/');
  return `${clear('kind') ?? 'Object'} ${name}`.trim();
}
