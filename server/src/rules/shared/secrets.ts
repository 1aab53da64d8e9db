// The Secrets of a file, and what is known of their values.
import { remember } from '../../collections';
import { ByDocument, type Document, type Node, typeOf } from '../../document';
import { isSecretKind, objectsIn, type SecretEntry, secretTemplatesOf, type WrittenObject } from '../../kubernetes';
import { looksEncrypted, sopsFilesIn, type SopsLeaf } from '../../schemes/sops';
import type { RuleContext } from '../rule';

const leaves = new ByDocument<ReadonlyMap<Node, SopsLeaf>>();

/** The Secrets of a file, those in a `kind: List` included. */
export function secretsIn(document: Document): WrittenObject[] {
  return objectsIn(document).filter(isSecretKind);
}

/** Also each template of a SopsSecret, whose values stand where those of a Secret do. */
export function secretsAndTemplatesIn(document: Document): WrittenObject[] {
  const made = objectsIn(document).flatMap((object) =>
    secretTemplatesOf(object).map((value) => ({ ...object, value })),
  );
  return [...secretsIn(document), ...made];
}

/** The value as sops sees it, in a file that sops encrypted. */
export function leafOf(document: Document, value: Node): SopsLeaf | undefined {
  return remember(leaves, document, () => {
    const written = sopsFilesIn(document).flatMap((file) => file.leaves.filter(({ alias }) => !alias));
    return new Map(written.map((leaf) => [leaf.scalar, leaf]));
  }).get(value);
}

/** A value's text, where it is known. */
export function textOf({ opened, document }: RuleContext, { scalar }: SecretEntry): string | undefined {
  if (!scalar) return undefined;
  if (!looksEncrypted(scalar.value)) return typeOf(scalar, document.format).type === 'str' ? scalar.value : undefined;
  const leaf = leafOf(document, scalar);
  const value = leaf && opened.find(({ values }) => values.has(leaf))?.values.get(leaf);
  const text = value?.type === 'str' ? value.plaintext.bytes().toString() : undefined;
  return text !== undefined && looksEncrypted(text) ? undefined : text;
}
