import { createHash } from 'node:crypto';
import type { Plaintext } from '../../keys';
import { decryptValue } from './ciphertext';
import type { SopsFile } from './file';
import { type SopsValue, valueOf } from './value';
import type { SopsLeaf } from './walk';

export type ValueOfLeaf = (leaf: SopsLeaf) => SopsValue | undefined;

// Keeps the two kinds of MAC apart.
const ONLY_ENCRYPTED_PREFIX = createHash('sha256').update('sops').digest();

/** SHA-512 over the values in file order. Keys and comments are not covered, nor is a leaf that has no value here. */
export function digestOf({ leaves, metadata }: SopsFile, valueOfLeaf: ValueOfLeaf): string {
  const hash = createHash('sha512');
  if (metadata.macOnlyEncrypted) hash.update(ONLY_ENCRYPTED_PREFIX);
  for (const leaf of leaves) {
    const value = leaf.selected || !metadata.macOnlyEncrypted ? valueOfLeaf(leaf) : undefined;
    if (value && value.type !== 'comment') hash.update(value.plaintext.bytes());
  }
  return hash.digest('hex').toUpperCase();
}

export function macMatches(file: SopsFile, key: Plaintext, valueOfLeaf: ValueOfLeaf): boolean {
  const { mac, signedAt } = file.metadata;
  const stored = mac && signedAt && decryptValue(mac, key, signedAt);
  if (!stored) return false;
  const digest = stored.plaintext.text();
  if (digest === digestOf(file, valueOfLeaf)) return true;
  // From 3.13.2 sops keeps JSON integers exact, where earlier releases rounded them to floats.
  const exact: ValueOfLeaf = (leaf) =>
    !leaf.selected && /^-?\d{16,19}$/.test(leaf.scalar.value) ? valueOf('int', leaf.scalar.value) : valueOfLeaf(leaf);
  return file.document.format === 'json' && digest === digestOf(file, exact);
}
