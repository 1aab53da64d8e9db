// Sealed values outside a SealedSecret, as `kubeseal --raw` prints them for a chart's values.
import { remember } from '../../collections';
import { ByDocument, type Document, formatPath, type Leaf, leavesOf } from '../../document';
import { isHelmValue } from '../../kubernetes';
import type { ProtectedValue } from '../scheme';
import { type Ciphertext, readCiphertext } from './ciphertext';

// The first letters give the size of the key, and the smallest block is longer than this.
const START = /(?<![\w+/])(?:A[QgY]|BA)[A-D][A-Za-z0-9+/]{340}/;
const BLOCK_BYTES = [256, 384, 512, 1024];

export interface RawValue extends Leaf, ProtectedValue {
  readonly name: string;
  readonly ciphertext: Ciphertext;
}

const found = new ByDocument<readonly RawValue[]>();

export function mentionsRawValue(text: string): boolean {
  return START.test(text);
}

/** Whether a text is a whole sealed value, or has one among its words. */
export function holdsSealedText(text: string): boolean {
  const words = mentionsRawValue(text) ? text.split(/[^\w+/]+/) : [];
  const padded = (word: string): string => word.padEnd(Math.ceil(word.length / 4) * 4, '=');
  return [text, ...words.map(padded)].some((one) => BLOCK_BYTES.includes(readCiphertext(one)?.block.length ?? 0));
}

export function rawValuesIn(document: Document): readonly RawValue[] {
  return remember(found, document, () => {
    if (!/yaml|json/.test(document.format) || !mentionsRawValue(document.text)) return [];
    return leavesOf(document, ({ value }) => mentionsRawValue(value)).flatMap((leaf) => {
      const { root, path, scalar, alias } = leaf;
      const ciphertext = readCiphertext(scalar.value);
      const isRaw = ciphertext && BLOCK_BYTES.includes(ciphertext.block.length);
      if (!isRaw || alias || !isHelmValue(document.roots[root], path)) return [];
      return { ...leaf, span: scalar.span, encrypted: true, name: formatPath(path), ciphertext };
    });
  });
}
