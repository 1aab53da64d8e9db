import type { Host } from '../host/host';
import { UserError } from '../user-error';
import { ageRecipientProblem, isNativeAgeRecipient, unwrapWithAge, wrapWithAge } from './age';
import type { Attempt, Keys, ParsedKeys, PrivateKey, Recipient, Unwrapped, WrappedKey } from './key';
import { parseKeys } from './parse';
import type { Plaintext } from './plaintext';
import { type KeyOptions, type KeySource, keySources } from './sources';

export interface SearchedPlace extends ParsedKeys {
  readonly place: string;
}

// Bounds the work that one file can cause when its labels match none of our keys.
const MAX_TRIALS = 5000;
const MAX_DATA_KEYS = 50_000;

/** The user's private keys, and the data keys opened with them. All of it lives in memory only. */
export class Keyring {
  /** For hovers and diagnostics: never prompts, starts a program or connects, and holds nothing while locked. */
  readonly ready: Keys = this.view(false);
  /** For commands that the user gave. Using it ends a lock. */
  readonly interactive: Keys = this.view(true);

  private places = new Map<string, Promise<SearchedPlace>>();
  private readonly dataKeys = new Map<string, Plaintext>();
  private held = false;

  constructor(
    private readonly host: Host,
    private readonly options: () => KeyOptions,
  ) {}

  get locked(): boolean {
    return this.held;
  }

  /** Drops every key from memory. Those that need no passphrase are read again when next needed. */
  forget(): void {
    this.places.clear();
    this.dataKeys.clear();
  }

  /** Forgets, and reads no key again until the user asks for something that needs one. */
  lock(): void {
    this.forget();
    this.held = true;
  }

  unlock(): void {
    this.held = false;
  }

  /** Every place that was searched, in order. A place is read again only when it has changed. */
  search(): Promise<SearchedPlace[]> {
    if (this.held || !this.host.trusted) return Promise.resolve([]);
    const sources = keySources(this.host, this.options());
    const known = this.places;
    this.places = new Map(
      sources.map((source) => {
        const id = `${source.place}\n${source.version}`;
        return [id, known.get(id) ?? readPlace(source)];
      }),
    );
    return Promise.all(this.places.values());
  }

  private view(asked: boolean): Keys {
    const entering = <T>(action: () => T): T => {
      if (asked) this.unlock();
      return action();
    };
    return {
      privateKeys: () => entering(() => this.privateKeys()),
      unwrap: (group) => entering(() => this.unwrap(group)),
      wrap: (recipient, key) => entering(() => this.wrap(recipient, key)),
    };
  }

  private async privateKeys(): Promise<PrivateKey[]> {
    const keys = (await this.search()).flatMap((place) => place.keys);
    return [...new Map(keys.map((key) => [`${key.type} ${key.id}`, key])).values()];
  }

  private async unwrap(group: readonly WrappedKey[]): Promise<Unwrapped> {
    const cached = group.map(({ enc }) => this.dataKeys.get(enc)).find(Boolean);
    if (cached) return { key: cached };

    const identities = (await this.privateKeys()).filter((key) => key.type === 'age');
    const candidates = group.filter(({ type }) => type === 'age');
    // `recipient` is only a label: it picks the key quickly, but sops opens a file even when it is wrong.
    const labelled = candidates.map((wrapped) => ({ wrapped, keys: identities.filter(({ id }) => id === wrapped.id) }));
    const trials = candidates
      .slice(0, MAX_TRIALS / (identities.length || 1))
      .map((wrapped) => ({ wrapped, keys: identities }));
    for (const { wrapped, keys } of [...labelled, ...trials]) {
      const key = await unwrapWithAge(wrapped.enc, keys);
      if (key && !this.held) return { key: this.remember(wrapped.enc, key) };
    }
    const mine = new Set(identities.map(({ id }) => id));
    return { attempts: group.map((recipient) => this.failure(recipient, mine.has(recipient.id))) };
  }

  private failure(recipient: Recipient, hasKey: boolean): Attempt {
    if (!this.host.trusted) return { recipient, reason: 'no key is used in Restricted Mode' };
    if (this.held) return { recipient, reason: 'the keys are locked' };
    if (recipient.type !== 'age') return { recipient, reason: 'only the sops program opens this kind of key' };
    return { recipient, reason: hasKey ? 'you have this key, but its entry is damaged' : 'you do not have this key' };
  }

  private async wrap(recipient: Recipient, key: Plaintext): Promise<WrappedKey> {
    const problem = recipient.type === 'age' ? ageRecipientProblem(recipient.id) : undefined;
    if (problem) throw new UserError('bad-recipient', 'One of the age recipients cannot be used.', problem);
    if (recipient.type !== 'age' || !isNativeAgeRecipient(recipient.id)) {
      const message = `Keyloupe cannot encrypt a new file for ${recipient.id}.`;
      throw new UserError('unsupported-key', message, 'Encrypt it once with sops, which has that kind of key.');
    }
    const enc = await wrapWithAge(recipient.id, key);
    return { ...recipient, enc, fields: new Map([...recipient.fields, ['enc', enc]]) };
  }

  private remember(enc: string, key: Plaintext): Plaintext {
    if (this.dataKeys.size >= MAX_DATA_KEYS) this.dataKeys.clear();
    // A copy, since a slice of a file's text would keep the whole text alive.
    this.dataKeys.set(Buffer.from(enc).toString(), key);
    return key;
  }
}

async function readPlace(source: KeySource): Promise<SearchedPlace> {
  const { place } = source;
  try {
    const parsed = await Promise.all((await source.read()).map(parseKeys));
    return { place, keys: parsed.flatMap(({ keys }) => keys), problems: parsed.flatMap(({ problems }) => problems) };
  } catch (error) {
    if (error instanceof UserError) return { place, keys: [], problems: [error.message] };
    throw error;
  }
}

/** The view for checks that were not asked to use a key. */
export const NO_KEYS: Keys = {
  privateKeys: () => Promise.resolve([]),
  unwrap: (group) => Promise.resolve({ attempts: group.map((recipient) => ({ recipient, reason: 'no key is used' })) }),
  wrap: () => Promise.reject(new Error('Checks do not encrypt.')),
};
