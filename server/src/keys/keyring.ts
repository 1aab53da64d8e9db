import type { Host } from '../host/host';
import { UserError } from '../user-error';
import { ageRecipientProblem, pluginOf, wrapWithAge } from './age';
import {
  type Keys,
  type LockedKey,
  NOT_YOURS,
  type PrivateKey,
  type Recipient,
  type Unwrapped,
  type WrappedKey,
} from './key';
import type { Plaintext } from './plaintext';
import { type Route, whyNotReady } from './routes';
import type { KeyOptions } from './sources';
import { identitiesFor, KeyStore, type SearchedPlace } from './store';
import { Unlocker } from './unlocker';

/** The user's private keys, and the data keys opened with them. All of it lives in memory only. */
export class Keyring {
  /** For hovers and diagnostics: never prompts, starts a program or connects, and holds nothing while locked. */
  readonly ready: Keys = this.view(false);
  /** For commands that the user gave. Using it ends a lock. */
  readonly interactive: Keys = { ...this.view(true), quiet: this.ready };

  private store!: KeyStore;
  private unlocker!: Unlocker;
  /** Consent is no secret, so it outlasts a lock. */
  private readonly consented = new Set<string>();
  private held = false;

  constructor(
    private readonly host: Host,
    private readonly options: () => KeyOptions,
  ) {
    this.startAfresh();
  }

  get locked(): boolean {
    return this.held;
  }

  /** How many data keys are in memory that no ready key would open again. */
  get borrowed(): number {
    return this.store.borrowed;
  }

  /** Going by the latest search: true when `interactive.privateKeys()` may find more than `ready` does. */
  get withholdsRsaKeys(): boolean {
    return this.held || this.store.latest.some((place) => place.locked.some((key) => isNamedRsaKey(key, place)));
  }

  /** Drops every key from memory. Those that need no passphrase are read again when next needed. */
  forget(): void {
    this.unlocker.end();
    this.startAfresh();
  }

  /** Forgets, and reads no key again until the user asks for something that needs one. */
  lock(): void {
    this.forget();
    this.held = true;
  }

  unlock(): void {
    this.held = false;
  }

  /** Every place that was searched, in order. */
  search(): Promise<SearchedPlace[]> {
    return this.usable ? this.store.search() : Promise.resolve([]);
  }

  /** Asks for the passphrase of every key but those in SSH's places, and returns why any stayed locked. */
  openKeyFiles(): Promise<string[]> {
    this.unlock();
    return this.usable ? this.unlocker.openLocked((_, { role }) => role !== 'ssh') : Promise.resolve([]);
  }

  /** Going by the latest search: true when a group needs no unlocking, or else the ways that unlocking would try. */
  outlook(group: readonly WrappedKey[]): true | Route[] {
    if (!this.usable) return [];
    if (this.store.cached(group) || group.some((wrapped) => this.holds(wrapped))) return true;
    return this.unlocker.routes(group, this.store.latest);
  }

  private get usable(): boolean {
    return this.host.trusted && !this.held;
  }

  private startAfresh(): void {
    this.store = new KeyStore(this.host, this.options);
    this.unlocker = new Unlocker(this.host, this.options, this.store, this.consented);
  }

  private view(asked: boolean): Keys {
    const entering = <T>(action: () => T): T => {
      if (asked) this.unlock();
      return action();
    };
    return {
      privateKeys: () => entering(() => this.privateKeys(asked)),
      unwrap: (group) => entering(() => this.unwrap(group, asked)),
      wrap: (recipient, key) => entering(() => this.wrap(recipient, key, asked)),
    };
  }

  private async privateKeys(asked: boolean): Promise<PrivateKey[]> {
    if (asked && this.usable) await this.unlocker.openLocked(isNamedRsaKey);
    const keys = this.usable ? await this.store.privateKeys() : [];
    return this.usable ? keys : [];
  }

  private async unwrap(group: readonly WrappedKey[], asked: boolean): Promise<Unwrapped> {
    const ready = this.usable ? await this.store.unwrap(group) : undefined;
    const unlocking = asked && !ready && this.usable ? await this.unlocker.unwrap(group) : undefined;
    const key = ready ?? unlocking?.key;
    if (key && this.usable) return { key };

    const routes = this.unlocker.routes(group, this.store.latest);
    const reason = (wrapped: WrappedKey): string => {
      if (!this.host.trusted) return 'no key is used in Restricted Mode';
      if (this.held) return 'the keys are locked';
      if (wrapped.enc === '') return 'its entry holds no key';
      if (this.holds(wrapped)) return 'you have this key, but its entry is damaged';
      const waiting = routes.filter((route) => route.wrapped === wrapped).map(whyNotReady);
      return [...(unlocking?.reasons.get(wrapped) ?? new Set(waiting))].join('; ') || NOT_YOURS;
    };
    return { attempts: group.map((recipient) => ({ recipient, reason: reason(recipient) })) };
  }

  private holds(wrapped: WrappedKey): boolean {
    return this.store.latest.some(({ keys }) => identitiesFor([wrapped], keys).some(({ id }) => id === wrapped.id));
  }

  private async wrap(recipient: Recipient, key: Plaintext, asked: boolean): Promise<WrappedKey> {
    const { type, id } = recipient;
    const problem = type === 'age' ? ageRecipientProblem(id) : undefined;
    if (problem) throw new UserError('bad-recipient', 'One of the age recipients cannot be used.', problem);
    const { store } = this;
    let wrapped: WrappedKey;
    if (type === 'age' && !pluginOf(id)) {
      const enc = await wrapWithAge(id, key);
      wrapped = { ...recipient, enc, fields: new Map([...recipient.fields, ['enc', enc]]) };
    } else if (asked && this.host.trusted) {
      wrapped = await this.unlocker.wrap(recipient, key);
    } else {
      const message = `Encrypting for ${type} ${id} takes the sops program.`;
      if (this.host.trusted) throw new UserError('unsupported-key', message, 'Use a command that encrypts.');
      throw new UserError('untrusted', message, 'Trust this workspace first.');
    }
    // What the user has just encrypted stays readable without an Unlock.
    if (asked) await this.search();
    const outlook = asked ? this.outlook([wrapped]) : true;
    if (outlook !== true && outlook.length > 0) store.borrow(wrapped, key);
    return wrapped;
  }
}

function isNamedRsaKey({ format }: LockedKey, { role }: SearchedPlace): boolean {
  return format === 'pem' && role === 'named';
}

/** The view for checks that were not asked to use a key. */
export const NO_KEYS: Keys = {
  privateKeys: () => Promise.resolve([]),
  unwrap: (group) => Promise.resolve({ attempts: group.map((recipient) => ({ recipient, reason: 'no key is used' })) }),
  wrap: () => Promise.reject(new Error('Checks do not encrypt.')),
};
