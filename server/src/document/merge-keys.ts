// YAML's `<<`, which sops takes for an ordinary key and Kubernetes applies.
import { remember } from '../collections';
import type { Address, Document, Entry, Node, Path } from './model';
import { entriesOf, entryOf, follow, itemsOf } from './query';

const merged = new WeakMap<Node, Node>();
const plain = new WeakSet<Node>();

/** The entries as Kubernetes sees them, with those of `<<` merged in. */
export function mergedEntriesOf(node: Node | undefined): readonly Entry[] {
  const merge = entryOf(node, '<<');
  if (!merge) return entriesOf(node);
  const own = entriesOf(node).filter((entry) => entry !== merge);
  const inherited = [merge.value, ...itemsOf(merge.value)].flatMap(mergedEntriesOf);
  const seen = new Set<string>();
  return [...own, ...inherited].filter(({ key }) => !seen.has(key.value) && seen.add(key.value));
}

/** The tree with every merge key applied. Each branch that holds none stays the node that it was. */
export function withMerges(node: Node): Node {
  return plain.has(node) ? node : remember(merged, node, () => applyMerges(node));
}

/** What is written at the address, or else what a merge key puts there. */
export function lookupMerged({ roots }: Document, { root, path }: Address): Node | undefined {
  const node = roots[root];
  return follow(node, path) ?? follow(node && withMerges(node), path);
}

/** A written leaf's path, as Kubernetes sees it. */
export function withoutMergeKeys(path: Path): Path {
  return path.filter((step) => step !== '<<');
}

/** Few files have a merge key, and their text shows that far sooner than their tree. */
export function noteMergeKeys(text: string, roots: readonly Node[]): void {
  if (!text.includes('<<')) for (const root of roots) plain.add(root);
}

function applyMerges(node: Node): Node {
  if (node.kind === 'scalar') return node;
  if (node.kind === 'alias') {
    const target = withMerges(node.target);
    return target === node.target ? node : target;
  }
  if (node.kind === 'list') {
    const items = node.items.map(applyMerges);
    return items.every((item, at) => item === node.items[at]) ? node : { ...node, items };
  }
  const entries = mergedEntriesOf(node).map((entry) => {
    const value = applyMerges(entry.value);
    return value === entry.value ? entry : { key: entry.key, value };
  });
  return !entryOf(node, '<<') && entries.every((entry, at) => entry === node.entries[at]) ? node : { ...node, entries };
}
