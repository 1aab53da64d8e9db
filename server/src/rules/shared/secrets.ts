// The Secrets of a file and their entries, worked out once for all the rules that look at them.
import { remember } from '../../collections';
import {
  type Document,
  isNull,
  mergedEntriesOf,
  type Node,
  nodeAt,
  resolveAlias,
  type ScalarNode,
  type Span,
  typeOf,
} from '../../document';
import { type Manifest, manifestsIn } from '../../repository';
import { isSecret, SECRET_FIELDS } from '../../schemes/manifest';
import { looksEncrypted, sopsFilesIn, type SopsLeaf } from '../../schemes/sops';
import type { RuleContext } from '../rule';

export interface WrittenSecret extends Manifest {
  /** Those of `data`, then those of `stringData`. */
  readonly entries: readonly SecretEntry[];
}

export interface SecretEntry {
  readonly field: (typeof SECRET_FIELDS)[number];
  readonly key: ScalarNode;
  /** Where the value stands, which for an alias is not where its text is. */
  readonly span: Span;
  readonly value: Node;
  /** Undefined for null, and for a map or list. */
  readonly scalar: ScalarNode | undefined;
  /** The value as sops sees it, in a file that sops encrypted. */
  readonly leaf: SopsLeaf | undefined;
}

const written = new WeakMap<Document, readonly WrittenSecret[]>();

/** The Secrets of a file, those in a `kind: List` included. */
export function secretsIn(document: Document): readonly WrittenSecret[] {
  return remember(written, document, () => {
    const manifests = manifestsIn(document).filter(({ node }) => isSecret(node));
    if (manifests.length === 0) return [];
    const leaves = new Map<Node, SopsLeaf>();
    for (const file of sopsFilesIn(document))
      for (const leaf of file.leaves) if (!leaf.alias) leaves.set(leaf.scalar, leaf);
    return manifests.map(({ node, root, path }) => ({ node, root, path, entries: entriesIn(node, leaves) }));
  });
}

function entriesIn(secret: Node, leaves: ReadonlyMap<Node, SopsLeaf>): SecretEntry[] {
  const entries: SecretEntry[] = [];
  for (const field of SECRET_FIELDS) {
    for (const { key, value: written } of mergedEntriesOf(nodeAt(secret, field))) {
      const value = resolveAlias(written);
      const scalar = value.kind === 'scalar' && !isNull(value) ? value : undefined;
      entries.push({ field, key, span: written.span, value, scalar, leaf: leaves.get(value) });
    }
  }
  return entries;
}

/** A value's text, where it is known. */
export function textOf({ opened, document }: RuleContext, { scalar, leaf }: SecretEntry): string | undefined {
  if (!scalar) return undefined;
  if (!looksEncrypted(scalar.value)) return typeOf(scalar, document.format).type === 'str' ? scalar.value : undefined;
  const value = leaf && opened.find(({ values }) => values.has(leaf))?.values.get(leaf);
  const text = value?.type === 'str' ? value.plaintext.bytes().toString() : undefined;
  return text !== undefined && looksEncrypted(text) ? undefined : text;
}
