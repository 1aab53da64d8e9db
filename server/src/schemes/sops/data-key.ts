// The file's one AES key: wrapped for each recipient, and split between key groups with Shamir's scheme.
import { randomBytes } from 'node:crypto';
import { type Attempt, type Keys, Plaintext, type Unwrapped, type WrappedKey } from '../../keys';
import { UserError } from '../../user-error';
import type { KeyGroups } from './recipients';

const KEY_BYTES = 32;

// Keyed by a share that the keyring holds, so that locking the keys drops these too.
const combined = new WeakMap<Plaintext, { shares: readonly Plaintext[]; key: Plaintext }>();

export function newDataKey(): Plaintext {
  return new Plaintext(randomBytes(KEY_BYTES));
}

export async function unwrapDataKey({ groups, threshold }: KeyGroups<WrappedKey>, keys: Keys): Promise<Unwrapped> {
  const opened = new Map<readonly WrappedKey[], Plaintext>();
  let attempts: Attempt[] = [];
  // Nobody is asked about one group when others that need no asking are enough.
  for (const view of groups.length > 1 && keys.quiet ? [keys.quiet, keys] : [keys]) {
    attempts = [];
    for (const group of groups) {
      if (opened.size >= threshold || opened.has(group)) continue;
      const result = await view.unwrap(group);
      if (result.key) opened.set(group, result.key);
      else attempts.push(...result.attempts);
    }
  }
  const shares = groups.flatMap((group) => opened.get(group) ?? []);
  if (shares.length < threshold) return { attempts };
  const key = groups.length === 1 ? shares[0] : await combine(shares);
  return key?.length === KEY_BYTES ? { key } : { attempts };
}

async function combine(shares: readonly Plaintext[]): Promise<Plaintext | undefined> {
  const [first] = shares;
  if (!first) return undefined;
  const known = combined.get(first);
  if (known?.shares.length === shares.length && known.shares.every((share, at) => share === shares[at]))
    return known.key;
  const shamir = await import('shamir-secret-sharing');
  try {
    // The library rejects a Buffer.
    const key = new Plaintext(await shamir.combine(shares.map((share) => Uint8Array.from(share.bytes()))));
    combined.set(first, { shares, key });
    return key;
  } catch {
    return undefined;
  }
}

export async function wrapDataKey(
  key: Plaintext,
  { groups, threshold }: KeyGroups,
  keys: Keys,
): Promise<KeyGroups<WrappedKey>> {
  if (groups.length === 0 || groups.some((group) => group.length === 0)) {
    throw new UserError('no-recipients', 'A key group has no keys.', 'List at least one recipient in .sops.yaml.');
  }
  if (groups.length > 1 && (threshold < 2 || threshold > groups.length)) {
    const hint = `Set shamir_threshold between 2 and ${groups.length}.`;
    throw new UserError('bad-threshold', `A threshold of ${threshold} does not fit ${groups.length} key groups.`, hint);
  }
  const shares = groups.length === 1 ? [key] : await split(key, groups.length, threshold);
  const wrapped: WrappedKey[][] = [];
  for (const [at, group] of groups.entries()) {
    const entries: WrappedKey[] = [];
    for (const recipient of group) entries.push(await keys.wrap(recipient, shares[at] as Plaintext));
    wrapped.push(entries);
  }
  return { groups: wrapped, threshold };
}

async function split(key: Plaintext, count: number, threshold: number): Promise<Plaintext[]> {
  const shamir = await import('shamir-secret-sharing');
  const shares = await shamir.split(Uint8Array.from(key.bytes()), count, threshold);
  return shares.map((share) => new Plaintext(share));
}
