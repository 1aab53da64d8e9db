import { remember } from '../../collections';
import { type Document, type ScalarNode, typeOf } from '../../document';
import { type Manifest, manifestsIn } from '../../repository';
import { isSecret } from '../../schemes/manifest';
import { looksEncrypted, type OpenFile, type SopsValue } from '../../schemes/sops';
import type { RuleContext } from '../rule';
import { secretEntries, type SecretEntry } from './secret-values';

export interface WrittenSecret extends Manifest {
  readonly entries: readonly SecretEntry[];
}

const written = new WeakMap<Document, readonly WrittenSecret[]>();

/** The Secrets of a file, those in a `kind: List` included. */
export function secretsIn(document: Document): readonly WrittenSecret[] {
  return remember(written, document, () =>
    manifestsIn(document)
      .filter(({ node }) => isSecret(node))
      .map((manifest) => ({ ...manifest, entries: secretEntries({ ...document, roots: [manifest.node] }, 0) })),
  );
}

const decrypted = new WeakMap<OpenFile, Map<ScalarNode, SopsValue>>();

/** A value's text, where it is known. */
export function textOf({ opened, document }: RuleContext, { scalar }: SecretEntry): string | undefined {
  if (!scalar) return undefined;
  if (!looksEncrypted(scalar.value)) return typeOf(scalar, document.format).type === 'str' ? scalar.value : undefined;
  const value = opened.map((open) => valuesOf(open).get(scalar)).find(Boolean);
  const text = value?.type === 'str' ? value.plaintext.bytes().toString() : undefined;
  return text !== undefined && looksEncrypted(text) ? undefined : text;
}

function valuesOf(open: OpenFile): Map<ScalarNode, SopsValue> {
  const values = decrypted.get(open) ?? new Map([...open.values].map(([leaf, value]) => [leaf.scalar, value]));
  decrypted.set(open, values);
  return values;
}
