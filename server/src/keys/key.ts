import type { KeyObject } from 'node:crypto';
import type { Identity } from 'age-encryption';
import type { Plaintext } from './plaintext';

export type PrivateKey = AgeKey | RsaKey;

export interface AgeKey {
  readonly type: 'age';
  /** The public half: `age1…`, or an SSH key without its comment. */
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

/** A key, or a file of keys, under a passphrase. */
export interface LockedKey {
  /** An age file may hold any age identities; a PEM file is an RSA key, or an SSH key in the old format. */
  readonly format: 'age' | 'openssh' | 'pem';
  /** The public half as an SSH recipient, where it is known without the passphrase. */
  readonly id?: string;
  /** Undefined when the passphrase is wrong. Never blocks for long. */
  open(passphrase: string): Promise<ParsedKeys | undefined>;
}

/** An identity that only `age-plugin-NAME` can use. */
export interface PluginIdentity {
  readonly plugin: string;
  readonly text: Plaintext;
}

/** What one key type made of a text: its keys, and what is wrong with those that it could not use. */
export interface ParsedKeys {
  readonly keys: readonly PrivateKey[];
  readonly problems: readonly string[];
  readonly locked?: readonly LockedKey[];
  readonly plugins?: readonly PluginIdentity[];
}

export function unusable(problem: string): ParsedKeys {
  return { keys: [], problems: [problem] };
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

/** The reason of an attempt about which there is nothing more to say. */
export const NOT_YOURS = 'you do not have this key';

export type Unwrapped =
  { readonly key: Plaintext } | { readonly key?: undefined; readonly attempts: readonly Attempt[] };

/** A view of the keyring. Which view it is decides whether it may prompt, start a program or connect. */
export interface Keys {
  /** Opens any one of a group's wrapped keys. The same wrapped key gives the same object until the keys are locked. */
  unwrap(group: readonly WrappedKey[]): Promise<Unwrapped>;
  wrap(recipient: Recipient, key: Plaintext): Promise<WrappedKey>;
  privateKeys(): Promise<readonly PrivateKey[]>;
  /** On a view that may prompt: the one that does not, for trying first. */
  readonly quiet?: Keys;
}
