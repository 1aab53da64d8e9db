// Opening a value. Nothing in it names its key or its label, so both are found by trying.
import type { KeyObject } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import type { Keys, Plaintext, RsaKey } from '../../keys';
import type { Failure } from '../scheme';
import { type Binding, conflictBetween, describeBinding, distinctBindings, labelOf, SCOPES } from './binding';
import type { Certificate } from './certificate';
import { type Ciphertext, mayBeSealedFor, openBlock, openBody } from './ciphertext';
import type { SealedItem, SealedSecret } from './resource';

// Every trial is an RSA operation, so these bound what another cluster's file can cost.
const MAX_GUESSES = 16;
const MAX_GUESSED_VALUES = 3;
const MAX_REMEMBERED_TRIALS = 20_000;

/** What the repository knows about a SealedSecret. */
export interface Surroundings {
  /** The bindings that it may rightly have: its final ones, and its own. */
  readonly expected: readonly Binding[];
  /** Others that it may have been sealed for, the likeliest first. Asked only when the expected ones fail. */
  hints(): Promise<readonly Binding[]>;
  /** What new values are sealed with. */
  readonly certificate?: Certificate;
}

/** How a value did open, rightly or not. */
export interface Opening {
  readonly plaintext: Plaintext;
  readonly binding: Binding;
  readonly keyId: string;
}

/** A value sealed for the wrong name has both a failure and an opening. */
export type Unsealed =
  | { readonly plaintext: Plaintext; readonly failure?: undefined; readonly opening: Opening }
  | { readonly plaintext?: undefined; readonly failure: Failure; readonly opening?: Opening };

interface Match {
  readonly aesKey: Plaintext;
  readonly binding: Binding;
  readonly keyId: string;
}

// Held by the private key, so that locking the keyring drops these too.
const trials = new WeakMap<KeyObject, Map<string, Plaintext | undefined>>();
// A controller's backup has many keys, and neighbouring values mostly share one.
let lastKeyId: string | undefined;

export async function unseal(
  secret: SealedSecret,
  items: readonly SealedItem[],
  surroundings: () => Surroundings,
  keys: Keys,
): Promise<Unsealed[]> {
  const rsaKeys = (await keys.privateKeys()).filter((key) => key.type === 'rsa');
  if (rsaKeys.length === 0) return items.map(noKey);
  const search = new Search(secret, surroundings(), rsaKeys);
  const results: Unsealed[] = [];
  for (const item of items) results.push(await search.open(item));
  return results;
}

class Search {
  private guesses: Promise<Binding[]> | undefined;
  private rightKeys: Promise<boolean> | undefined;

  constructor(
    private readonly secret: SealedSecret,
    private readonly surroundings: Surroundings,
    private readonly keys: readonly RsaKey[],
  ) {}

  async open(item: SealedItem): Promise<Unsealed> {
    const { key, ciphertext } = item;
    if (!ciphertext) return damaged(`${key} is not a sealed value.`);
    const { expected } = this.surroundings;
    let match = await this.find(item, expected);
    if (!match && !(await this.holdsRightKeys())) return noKey(item);
    match ??= await this.find(item, await this.guessed());
    if (!match) {
      if (this.mayBeForMissingKey(ciphertext)) return noKey(item);
      return damaged(
        `${key} does not open, although other values here do: it was sealed for another name or cluster, or with a newer key than yours.`,
      );
    }
    const { aesKey, binding, keyId } = match;
    const plaintext = openBody(ciphertext, aesKey);
    if (!plaintext) return damaged(`${key} was cut short or edited after it was sealed.`);
    const opening = { plaintext, binding, keyId };
    const [wanted = this.secret.binding] = expected;
    if (expected.some((one) => !conflictBetween(one, binding))) return { plaintext, opening };
    return {
      ...damaged(`${key} was sealed for ${describeBinding(binding)}, not ${describeBinding(wanted)}.`),
      opening,
    };
  }

  /** Whether any value opens under any guess. If none does, the file is taken to be another cluster's. */
  private holdsRightKeys(): Promise<boolean> {
    const anyOpens = async (items: readonly SealedItem[], bindings: readonly Binding[]): Promise<boolean> => {
      for (const item of items) if (await this.find(item, bindings)) return true;
      return false;
    };
    const items = this.secret.sealed.filter(({ ciphertext }) => ciphertext);
    const sample = items.slice(0, Math.ceil(MAX_GUESSED_VALUES / this.keys.length));
    return (this.rightKeys ??= anyOpens(items, this.surroundings.expected).then(
      async (found) => found || anyOpens(sample, await this.guessed()),
    ));
  }

  /** The controller has renewed its key since the backup was made. */
  private mayBeForMissingKey(ciphertext: Ciphertext): boolean {
    const { certificate } = this.surroundings;
    if (!certificate || this.keys.some(({ id }) => id === certificate.fingerprint)) return false;
    return mayBeSealedFor(ciphertext, certificate.publicKey);
  }

  private guessed(): Promise<Binding[]> {
    return (this.guesses ??= this.surroundings.hints().then((hints) => guessesFrom(this.surroundings.expected, hints)));
  }

  private async find({ ciphertext }: SealedItem, bindings: readonly Binding[]): Promise<Match | undefined> {
    if (!ciphertext) return undefined;
    const keys = this.keys
      .filter(({ key }) => mayBeSealedFor(ciphertext, key))
      .sort((a, b) => Number(b.id === lastKeyId) - Number(a.id === lastKeyId));
    for (const { key, id } of keys) {
      for (const binding of bindings) {
        const label = labelOf(binding);
        const aesKey = label === undefined ? undefined : await tryKey(ciphertext, key, label);
        if (aesKey) return { aesKey, binding, keyId: (lastKeyId = id) };
      }
    }
    return undefined;
  }
}

async function tryKey(ciphertext: Ciphertext, key: KeyObject, label: string): Promise<Plaintext | undefined> {
  const known = trials.get(key) ?? new Map<string, Plaintext | undefined>();
  trials.set(key, known);
  const id = `${ciphertext.block.toString('base64')} ${label}`;
  if (known.has(id)) return known.get(id);
  // Lets the editor's other requests through during a long search.
  await setImmediate();
  if (known.size >= MAX_REMEMBERED_TRIALS) known.clear();
  const aesKey = openBlock(ciphertext, key, label);
  known.set(id, aesKey);
  return aesKey;
}

/** The other scopes first, then each hint whole, then hints for the namespace or the name alone. */
function guessesFrom(expected: readonly Binding[], hints: readonly Binding[]): Binding[] {
  const inEveryScope = (binding: Binding): Binding[] => SCOPES.map((scope) => ({ ...binding, scope }));
  const mixed = expected.flatMap((one) =>
    hints.flatMap(({ name, namespace }) => [
      { ...one, namespace },
      { ...one, name },
    ]),
  );
  const all = [...expected.flatMap(inEveryScope), ...hints, ...mixed, ...hints.flatMap(inEveryScope)];
  return distinctBindings(all.filter((binding) => labelOf(binding) !== undefined)).slice(0, MAX_GUESSES);
}

function noKey({ key }: SealedItem): Unsealed {
  return { failure: { kind: 'no-key', message: `None of your keys opens ${key}.` } };
}

function damaged(message: string): { failure: Failure } {
  return { failure: { kind: 'damaged', message } };
}
