import type { KeyObject } from 'node:crypto';
import type { Identity } from 'age-encryption';
import type { Plaintext } from './plaintext';

export type PrivateKey = AgeKey | RsaKey;

export interface AgeKey {
  readonly type: 'age';
  /** The public half: `age1…`. */
  readonly id: string;
  /** What age-encryption decrypts with. */
  readonly identity: () => Identity | string;
  /** The key as it is written in a key file. */
  readonly text: Plaintext;
}

export interface RsaKey {
  readonly type: 'rsa';
  /** The OpenSSH-style fingerprint. */
  readonly id: string;
  readonly key: KeyObject;
}

/** What one key type made of a text: its keys, and what is wrong with those that it could not use. */
export interface ParsedKeys {
  readonly keys: readonly PrivateKey[];
  readonly problems: readonly string[];
}

/** The names of the key lists in SOPS metadata. */
export const RECIPIENT_TYPES = ['age', 'pgp', 'kms', 'gcp_kms', 'azure_kv', 'hc_vault', 'hckms'] as const;
export type RecipientType = (typeof RECIPIENT_TYPES)[number];

export type Fields = ReadonlyMap<string, string | ReadonlyMap<string, string>>;

/** Someone or something that a SOPS data key is wrapped for. */
export interface Recipient {
  readonly type: RecipientType;
  /** Equal for the same key in `.sops.yaml` and in a file: an age recipient, a fingerprint, an ARN, a URL. */
  readonly id: string;
  /** The fields that name it in SOPS metadata. */
  readonly fields: Fields;
}

/** Here `fields` is the whole metadata entry, `enc` included. */
export interface WrappedKey extends Recipient {
  readonly enc: string;
}

export interface Attempt {
  readonly recipient: Recipient;
  readonly reason: string;
}

export type Unwrapped =
  { readonly key: Plaintext } | { readonly key?: undefined; readonly attempts: readonly Attempt[] };

/** A view of the keyring. Which view it is decides whether it may prompt, start a program or connect. */
export interface Keys {
  /** Opens any one of a group's wrapped keys. The same wrapped key gives the same object until the keys are locked. */
  unwrap(group: readonly WrappedKey[]): Promise<Unwrapped>;
  wrap(recipient: Recipient, key: Plaintext): Promise<WrappedKey>;
  privateKeys(): Promise<readonly PrivateKey[]>;
}
