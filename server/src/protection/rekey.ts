// What a scheme contributes to a rekey.
import type { Document } from '../document';
import type { Keys, Recipient } from '../keys';
import type { FileChange, KeySection } from '../repository';
import type { Configs } from '../repository/configs';
import type { Past } from './past';

export interface RekeyOptions {
  /** Give every SOPS file a new data key. */
  readonly rotate?: boolean;
  /** The paths of new public keys for SealedSecrets and for Paas objects. */
  readonly cert?: string;
  readonly paasKey?: string;
}

/** What is looked up for many files at once. */
export interface RekeyContext extends RekeyOptions {
  readonly configs: Configs;
  readonly past: Past | undefined;
}

/** What is to happen to one file. */
export interface Job {
  readonly path: string;
  /** Files with the same intent are shown together. */
  readonly intent: string;
  /** What those who lose access could read before, and so still can in git history. */
  readonly exposure?: Exposure;
  /** True when the user can open the file now, and could not afterwards. It may prompt. */
  locksOut?(): Promise<boolean>;
  /**
   * None when the file turns out to need nothing. Throws a UserError when it cannot be done, and calls `leave` when
   * only a part of it can.
   */
  run(leave: (reason: string) => void): Promise<FileChange | undefined>;
}

export interface Exposure {
  readonly path: string;
  /** The names of those who were removed. */
  readonly readers: readonly string[];
  readonly keys: readonly string[];
}

/** For a file that names its recipients. */
export interface FilePlan {
  /** No rule lists keys for it. */
  readonly unruled?: boolean;
  readonly job?: Job;
  readonly exposure?: Exposure;
  /** Who is being removed, or has been since the last commit. */
  readonly removed: readonly Recipient[];
}

/** For ciphertext that does not say which key it is for. */
export interface NewPublicKey {
  readonly intent: string;
  /** Where `.keyloupe.yaml` names such keys. */
  readonly section: KeySection;
  readonly file: string;
  /** Its public part alone. */
  readonly pem: string;
  /** Whether the next value of that file would be encrypted for some other key. */
  namesAnother(path: string): boolean;
  /** Judges a text that may not parse. */
  readonly kinds: RegExp;
  appliesTo(document: Document): boolean;
  move(document: Document, keys: Keys): Promise<Moved>;
}

export interface Moved {
  readonly changes: readonly FileChange[];
  readonly unopened: readonly string[];
  /** The changes stand without the unopened values: the Paas operator tries all its keys on each value. */
  readonly separable: boolean;
}
