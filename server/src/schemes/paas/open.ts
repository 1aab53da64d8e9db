// Decrypting values, and saying exactly why one does not open.
import type { KeyObject } from 'node:crypto';
import { remember } from '../../collections';
import { type Keys, Plaintext } from '../../keys';
import type { LabelTrace } from '../oaep';
import type { Failure } from '../scheme';
import { decodeCiphertext, decryptFor, nameDigest, traceName } from './cipher';

/** The Paas names that an object's values may be encrypted for. */
export interface Names {
  /** The likeliest first. */
  readonly accepted: readonly string[];
  /** False when the operator may use a name that is not among them. */
  readonly complete: boolean;
}

export type Opened =
  | { readonly plaintext: Plaintext; readonly key?: KeyObject; readonly paas?: string; readonly failure?: undefined }
  | { readonly plaintext?: undefined; readonly failure: PaasFailure };

export interface PaasFailure extends Failure {
  /** For a value that is encrypted with one of our keys, but for another Paas: the `nameDigest` of that Paas. */
  readonly otherName?: string;
}

const NO_KEY: PaasFailure = { kind: 'no-key', message: 'None of your keys opens this value.' };
const UNKNOWN_NAME: PaasFailure = { kind: 'no-key', message: 'The name of the Paas that it is for is not known.' };
const NOT_BASE64: PaasFailure = { kind: 'damaged', message: 'This value is not valid base64.' };
const DAMAGED: PaasFailure = { kind: 'damaged', message: 'Part of this value is damaged or missing.' };

export async function rsaKeysOf(keys: Keys): Promise<KeyObject[]> {
  return (await keys.privateKeys()).flatMap((key) => (key.type === 'rsa' ? key.key : []));
}

/** The operator may have several keys, so one that opens the other values proves nothing about this one. */
export function openText(text: string, { accepted, complete }: Names, keys: readonly KeyObject[]): Opened {
  const ciphertext = decodeCiphertext(text);
  if (!ciphertext) return { failure: NOT_BASE64 };
  if (ciphertext.length === 0) return { plaintext: new Plaintext('') };
  for (const key of keys) {
    const attempts = attemptsOn(key, ciphertext);
    const decrypt = (paas: string): Opened | undefined => {
      if (!attempts.byName.has(paas)) attempts.byName.set(paas, decryptFor(key, paas, ciphertext));
      const plaintext = attempts.byName.get(paas);
      return plaintext && { plaintext, key, paas };
    };
    const likeliest = accepted[0] === undefined ? undefined : decrypt(accepted[0]);
    if (likeliest) return likeliest;

    const { trace } = (attempts.traced ??= { trace: traceName(key, ciphertext) });
    const paas = trace && nameWithDigest(accepted, trace.digest);
    if (paas !== undefined) return decrypt(paas) ?? { failure: DAMAGED };
    if (trace?.conclusive) return { failure: complete ? forAnotherPaas(trace.digest) : UNKNOWN_NAME };
  }
  return { failure: NO_KEY };
}

export function nameWithDigest(names: readonly string[], digest: string): string | undefined {
  return names.find((name) => nameDigest(name) === digest);
}

function forAnotherPaas(otherName: string): PaasFailure {
  return { kind: 'damaged', message: 'This value was encrypted for a Paas of another name.', otherName };
}

interface Attempts {
  readonly byName: Map<string, Plaintext | undefined>;
  traced?: { readonly trace: LabelTrace | undefined };
}

// A block takes milliseconds, and a file is checked as it is typed. Locking drops a key, and these with it.
const remembered = new WeakMap<KeyObject, Map<string, Attempts>>();
const MOST_REMEMBERED = 5000;

function attemptsOn(key: KeyObject, ciphertext: Buffer): Attempts {
  const known = remember(remembered, key, () => new Map<string, Attempts>());
  if (known.size >= MOST_REMEMBERED) known.clear();
  return remember(known, ciphertext.toString('latin1'), (): Attempts => ({ byName: new Map() }));
}
