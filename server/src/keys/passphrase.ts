// Key files that `age --passphrase` has encrypted.
import { scrypt } from 'node:crypto';
import type { Identity } from 'age-encryption';
import { type ParsedKeys, unusable } from './key';
import { Plaintext } from './plaintext';
import { openFileKey } from './x25519';

const ARMOR = /^\s*-----BEGIN AGE ENCRYPTED FILE-----([^-]*)/;
const HEADER = /^age-encryption\.org\/v1\n-> scrypt ([A-Za-z0-9+/]{22}) ([1-9]\d?)\n/;
// A gigabyte of memory; age itself writes 18.
const MAX_WORK_FACTOR = 20;

/** Undefined when it is no age file. `parse` reads what is inside. */
export function parseLockedAgeFile(
  bytes: Buffer,
  text: string,
  parse: (content: Plaintext) => Promise<ParsedKeys>,
): ParsedKeys | undefined {
  const armored = ARMOR.exec(text)?.[1];
  const file = armored === undefined ? bytes : Buffer.from(armored, 'base64');
  const start = file.toString('latin1', 0, 100);
  if (!start.startsWith('age-encryption.org/')) return undefined;
  const [, salt, workFactor] = HEADER.exec(start) ?? [];
  if (!salt) return unusable('It is encrypted with age, but not with a passphrase.');
  if (Number(workFactor) > MAX_WORK_FACTOR) return unusable('Its passphrase would take too much memory to check.');

  const open = async (passphrase: string): Promise<ParsedKeys | undefined> => {
    const key = await stretch(passphrase, Buffer.from(salt, 'base64'), 2 ** Number(workFactor));
    let fileKey: Uint8Array | null = null;
    const identity: Identity = {
      unwrapFileKey: ([stanza]) => (fileKey = stanza ? openFileKey(key, stanza.body) : null),
    };
    const { Decrypter } = await import('age-encryption');
    const decrypter = new Decrypter();
    decrypter.addIdentity(identity);
    const content = await decrypter.decrypt(new Uint8Array(file)).catch(() => undefined);
    if (content) return parse(new Plaintext(content));
    return fileKey ? unusable('The passphrase is right, but the file is damaged.') : undefined;
  };
  return { keys: [], problems: [], locked: [{ format: 'age', open }] };
}

/** On Node's thread pool; the library's scrypt would hold the server up for seconds. */
function stretch(passphrase: string, salt: Buffer, cost: number): Promise<Buffer> {
  const labelled = Buffer.concat([Buffer.from('age-encryption.org/v1/scrypt'), salt]);
  return new Promise((resolve, reject) => {
    const options = { N: cost, r: 8, p: 1, maxmem: 1024 * cost + 2 ** 20 };
    scrypt(passphrase, labelled, 32, options, (error, key) => (error ? reject(error) : resolve(key)));
  });
}
