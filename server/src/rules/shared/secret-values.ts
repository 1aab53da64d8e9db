import {
  type Document,
  isNull,
  mergedEntriesOf,
  type Node,
  nodeAt,
  resolveAlias,
  type ScalarNode,
  type Span,
} from '../../document';
import { SECRET_FIELDS } from '../../schemes/manifest';

export interface SecretEntry {
  readonly root: number;
  readonly field: (typeof SECRET_FIELDS)[number];
  readonly key: ScalarNode;
  /** Where the value stands, which for an alias is not where its text is. */
  readonly span: Span;
  readonly value: Node;
  /** Undefined for null, and for a map or list. */
  readonly scalar: ScalarNode | undefined;
}

/** The entries of one Secret's `data` and `stringData`. */
export function secretEntries(document: Document, root: number): SecretEntry[] {
  return SECRET_FIELDS.flatMap((field) =>
    mergedEntriesOf(nodeAt(document.roots[root], field)).map(({ key, value }) => {
      const target = resolveAlias(value);
      const scalar = target.kind === 'scalar' && !isNull(target) ? target : undefined;
      return { root, field, key, span: value.span, value: target, scalar };
    }),
  );
}
