import { remember } from '../collections';
import type { Host } from '../host/host';
import { UserError } from '../user-error';
import { unwrapWithAge } from './age';
import { type AgeKey, type ParsedKeys, type PrivateKey, type RsaKey, unusable, type WrappedKey } from './key';
import { parseKeys } from './parse';
import type { Plaintext } from './plaintext';
import { type KeyOptions, type KeySource, keySources } from './sources';
import { sshAgeKey } from './ssh';

export interface SearchedPlace extends Required<ParsedKeys>, Pick<KeySource, 'place' | 'role' | 'command'> {
  /** Another one once the content has changed. */
  readonly id: string;
}

// Bounds the work that one file can cause when its labels match none of our keys.
const MAX_TRIALS = 5000;
const MAX_DATA_KEYS = 50_000;

const sshForms = new WeakMap<RsaKey, AgeKey>();

/** All the key material in memory: what each place holds, and the data keys opened. Forgetting drops it whole. */
export class KeyStore {
  /** What the latest search found, for those who cannot wait for another. */
  latest: readonly SearchedPlace[] = [];
  /** How many of the data keys no ready key would open again. */
  borrowed = 0;
  private places = new Map<string, Promise<SearchedPlace>>();
  private readonly dataKeys = new Map<string, Plaintext>();

  constructor(
    private readonly host: Host,
    private readonly options: () => KeyOptions,
  ) {}

  /** Every place, in order. A place is read again only when it has changed. */
  async search(): Promise<SearchedPlace[]> {
    const known = this.places;
    this.places = new Map(
      keySources(this.host, this.options()).map((source) => {
        const id = `${source.place}\n${source.version}`;
        return [id, known.get(id) ?? readPlace(this.host, id, source)];
      }),
    );
    const places = await Promise.all(this.places.values());
    this.latest = places;
    return places;
  }

  /** Adds what a passphrase or a command has brought out of a place, instead of the locked key that held it. */
  add({ id }: SearchedPlace, found: ParsedKeys, opened?: unknown): void {
    const extended = this.places.get(id)?.then((place) => {
      const all = pool([{ ...place, locked: place.locked.filter((key) => key !== opened) }, found]);
      return { ...place, ...all };
    });
    if (extended) this.places.set(id, extended);
  }

  async privateKeys(): Promise<PrivateKey[]> {
    return distinct((await this.search()).flatMap((place) => place.keys));
  }

  cached(group: readonly WrappedKey[]): Plaintext | undefined {
    return group.map(({ enc }) => this.dataKeys.get(enc)).find(Boolean);
  }

  /** With the keys that are ready. */
  async unwrap(group: readonly WrappedKey[]): Promise<Plaintext | undefined> {
    const cached = this.cached(group);
    if (cached) return cached;
    const identities = identitiesFor(group, this.foundEarlier(group) ?? (await this.privateKeys()));
    const candidates = group.filter(({ type }) => type === 'age');
    // `recipient` is only a label: it picks the key quickly, but sops opens a file even when it is wrong.
    const labelled = candidates.map((wrapped) => ({ wrapped, keys: identities.filter(({ id }) => id === wrapped.id) }));
    const trials = candidates
      .slice(0, MAX_TRIALS / (identities.length || 1))
      .map((wrapped) => ({ wrapped, keys: identities }));
    for (const { wrapped, keys } of [...labelled, ...trials]) {
      const key = await unwrapWithAge(wrapped.enc, keys);
      if (key) return this.remember(wrapped, key);
    }
    return undefined;
  }

  /** A command over many files does not search every place again for a key that it has found. */
  private foundEarlier(group: readonly WrappedKey[]): PrivateKey[] | undefined {
    const keys = this.options().oneCommand ? distinct(this.latest.flatMap((place) => place.keys)) : [];
    return group.some((wrapped) => keys.some(({ id }) => id === wrapped.id)) ? keys : undefined;
  }

  /** Keeps a data key that no ready key opens. */
  borrow(wrapped: WrappedKey, key: Plaintext): Plaintext {
    this.borrowed++;
    return this.remember(wrapped, key);
  }

  private remember({ enc }: WrappedKey, key: Plaintext): Plaintext {
    const known = this.dataKeys.get(enc);
    if (known) return known;
    if (this.dataKeys.size >= MAX_DATA_KEYS) this.dataKeys.clear();
    // A copy, since a slice of a file's text would keep the whole text alive.
    this.dataKeys.set(Buffer.from(enc).toString(), key);
    return key;
  }
}

/** The keys that may open an age entry of the group. Any RSA key is also an SSH key. */
export function identitiesFor(group: readonly WrappedKey[], keys: readonly PrivateKey[]): AgeKey[] {
  const wantsRsa = group.some(({ id }) => id.startsWith('ssh-rsa '));
  return keys.flatMap((key) => {
    if (key.type === 'age') return key;
    return wantsRsa ? remember(sshForms, key, () => sshAgeKey(key.key)) : [];
  });
}

function distinct(keys: readonly PrivateKey[]): PrivateKey[] {
  return [...new Map(keys.map((key) => [`${key.type} ${key.id}`, key])).values()];
}

function pool(parts: readonly ParsedKeys[]): Required<ParsedKeys> {
  return {
    keys: distinct(parts.flatMap(({ keys }) => keys)),
    problems: [...new Set(parts.flatMap(({ problems }) => problems))],
    locked: parts.flatMap(({ locked = [] }) => locked),
    plugins: parts.flatMap(({ plugins = [] }) => plugins),
  };
}

async function readPlace(host: Host, id: string, source: KeySource): Promise<SearchedPlace> {
  const { place, role, command, path } = source;
  const publicKey = (): string | undefined => path && Buffer.from(host.readFile(`${path}.pub`) ?? []).toString();
  try {
    const contents = await source.read();
    const parsed = await Promise.all(contents.map((one) => parseKeys(one, { ssh: role === 'ssh', publicKey })));
    return { id, place, role, command, ...pool(parsed) };
  } catch (error) {
    if (error instanceof UserError) return { id, place, role, ...pool([unusable(error.message)]) };
    throw error;
  }
}
