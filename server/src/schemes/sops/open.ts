import { remember } from '../../collections';
import type { Attempt, Keys, Plaintext } from '../../keys';
import { bindingOf, decryptValue } from './ciphertext';
import { unwrapDataKey } from './data-key';
import type { SopsFile } from './file';
import { macMatches } from './mac';
import { clearValue, type SopsValue } from './value';
import { isPending, type SopsComment, type SopsLeaf } from './walk';

export interface OpenFile {
  readonly file: SopsFile;
  readonly key: Plaintext;
  /** Every leaf that could be read, the clear ones included. */
  readonly values: ReadonlyMap<SopsLeaf, SopsValue>;
  /** Ciphertexts that do not open, though the data key is right. */
  readonly damaged: readonly SopsLeaf[];
  /** Whether the MAC fits, leaving out clear values that await encryption: nothing else changed since it was signed. */
  readonly intact: boolean;
}

export type Opening =
  { readonly open: OpenFile } | { readonly open?: undefined; readonly attempts: readonly Attempt[] };

// Under the data key, so that the plaintext goes when the keyring forgets that key.
const opened = new WeakMap<Plaintext, WeakMap<SopsFile, OpenFile>>();

export async function openFile(file: SopsFile, keys: Keys): Promise<Opening> {
  const unwrapped = await unwrapDataKey(file.metadata, keys);
  return unwrapped.key ? { open: openWith(file, unwrapped.key) } : { attempts: unwrapped.attempts };
}

/** `earlier` is another version under the same key: a ciphertext that has stayed in its place is not decrypted again. */
export function openWith(file: SopsFile, key: Plaintext, earlier?: OpenFile): OpenFile {
  const cache = remember(opened, key, () => new WeakMap<SopsFile, OpenFile>());
  return remember(cache, file, () => decryptAll(file, key, earlier?.key === key ? earlier : undefined));
}

function decryptAll(file: SopsFile, key: Plaintext, earlier: OpenFile | undefined): OpenFile {
  const values = new Map<SopsLeaf, SopsValue>();
  const damaged: SopsLeaf[] = [];
  file.leaves.forEach((leaf, index) => {
    const twin = earlier?.file.leaves[index];
    const known = twin && holdsSameCiphertext(twin, leaf) ? earlier.values.get(twin) : undefined;
    const value = holdsCiphertext(leaf)
      ? (known ?? (leaf.ciphertext && decryptValue(leaf.ciphertext, key, bindingOf(leaf.path))))
      : clearValue(leaf.scalar, file.document.format);
    if (value) values.set(leaf, value);
    else if (holdsCiphertext(leaf)) damaged.push(leaf);
  });
  const intact =
    damaged.length === 0 && macMatches(file, key, (leaf) => (isPending(leaf) ? undefined : values.get(leaf)));
  return { file, key, values, damaged, intact };
}

/** True when sops would open it as it stands. */
export function isSound({ intact, file }: OpenFile): boolean {
  return intact && !file.joined && !file.leaves.some(isPending);
}

function holdsCiphertext({ selected, state }: SopsLeaf): boolean {
  return selected && (state === 'encrypted' || state === 'malformed');
}

function holdsSameCiphertext(one: SopsLeaf, other: SopsLeaf): boolean {
  const sameText = holdsCiphertext(one) && one.scalar.value === other.scalar.value;
  return sameText && bindingOf(one.path) === bindingOf(other.path);
}

/** Undefined for a comment that is clear or does not open; sops only warns about those. */
export function decryptComment({ ciphertext, path, neighbours }: SopsComment, key: Plaintext): SopsValue | undefined {
  if (!ciphertext) return undefined;
  const parents = neighbours.flatMap((neighbour) => neighbour.map((_, length) => neighbour.slice(0, length + 1)));
  for (const binding of new Set([path, [], ...parents].map(bindingOf))) {
    const value = decryptValue(ciphertext, key, binding);
    if (value) return value;
  }
  return undefined;
}
