// Private keys in OpenSSH's own format (its PROTOCOL.key), which node:crypto does not read.
import { createDecipheriv, createHash, createPrivateKey, type KeyObject } from 'node:crypto';
import { setImmediate as breathe } from 'node:timers/promises';
import { type ParsedKeys, unusable } from './key';
import { sshAgeKey } from './ssh';
import { sshKeyLine, uint32, WireReader } from './ssh-wire';

const ARMOR = /-----BEGIN OPENSSH PRIVATE KEY-----([^-]*)/;
const MAGIC = 'openssh-key-v1\0';
const DAMAGED = unusable('It holds an SSH key that is damaged.');

/** Undefined when the text holds no such key. */
export function parseOpenSshKey(text: string): ParsedKeys | undefined {
  const encoded = ARMOR.exec(text)?.[1];
  return encoded === undefined ? undefined : unlessDamaged(() => readContainer(Buffer.from(encoded, 'base64')));
}

function unlessDamaged(read: () => ParsedKeys): ParsedKeys {
  try {
    return read();
  } catch {
    return DAMAGED;
  }
}

/** What anyone can read of a key of any type. Undefined when the text holds none, or it is damaged. */
export function openSshOutside(text: string): { publicKey: Buffer; isLocked: boolean } | undefined {
  try {
    const container = splitContainer(Buffer.from(ARMOR.exec(text)?.[1] ?? '', 'base64'));
    return container && { publicKey: container.publicKey, isLocked: container.cipher !== 'none' };
  } catch {
    return undefined;
  }
}

interface Container {
  readonly cipher: string;
  readonly kdf: string;
  readonly kdfOptions: Buffer;
  readonly publicKey: Buffer;
  readonly secret: Buffer;
}

function splitContainer(bytes: Buffer): Container | undefined {
  if (bytes.toString('latin1', 0, MAGIC.length) !== MAGIC) return undefined;
  const reader = new WireReader(bytes, MAGIC.length);
  const [cipher, kdf, kdfOptions, count] = [reader.text(), reader.text(), reader.bytes(), reader.number()];
  const [publicKey, secret] = [reader.bytes(), reader.bytes()];
  return count === 1 && secret.length >= 8 ? { cipher, kdf, kdfOptions, publicKey, secret } : undefined;
}

function readContainer(bytes: Buffer): ParsedKeys {
  const container = splitContainer(bytes);
  if (!container) return DAMAGED;
  const { cipher, kdf, kdfOptions, publicKey, secret } = container;
  const id = sshKeyLine(publicKey);
  if (!/^ssh-(ed25519|rsa) /.test(id))
    return unusable('It holds an SSH key that age cannot use: only Ed25519 and RSA work.');
  if (cipher === 'none') return readSecret(secret);

  const [, bits, mode] = /^aes(128|192|256)-(ctr|cbc)$/.exec(cipher) ?? [];
  if (!bits || kdf !== 'bcrypt') {
    return unusable(
      'It is locked with a cipher that sops does not read either. Change that with `ssh-keygen -p -Z aes256-ctr`.',
    );
  }
  if (secret.length % 16 !== 0) return DAMAGED;
  const options = new WireReader(kdfOptions);
  const [salt, rounds, keyLength] = [options.bytes(), options.number(), Number(bits) / 8];
  const open = async (passphrase: string): Promise<ParsedKeys | undefined> => {
    const derived = await bcryptKey(passphrase, salt, rounds, keyLength + 16);
    const decipher = createDecipheriv(
      `aes-${bits}-${mode}`,
      derived.subarray(0, keyLength),
      derived.subarray(keyLength),
    );
    const clear = Buffer.concat([decipher.setAutoPadding(false).update(secret), decipher.final()]);
    // It starts with the same number twice.
    return clear.readUInt32BE(0) === clear.readUInt32BE(4) ? unlessDamaged(() => readSecret(clear)) : undefined;
  };
  return { keys: [], problems: [], locked: [{ format: 'openssh', id, open }] };
}

function readSecret(bytes: Buffer): ParsedKeys {
  const reader = new WireReader(bytes, 8);
  return { keys: [sshAgeKey(reader.text() === 'ssh-rsa' ? readRsa(reader) : readEd25519(reader))], problems: [] };
}

function readEd25519(reader: WireReader): KeyObject {
  const x = reader.bytes().toString('base64url');
  const d = reader.bytes().toString('base64url', 0, 32);
  return createPrivateKey({ key: { kty: 'OKP', crv: 'Ed25519', x, d }, format: 'jwk' });
}

function readRsa(reader: WireReader): KeyObject {
  const [n, e, d, qi, p, q] = Array.from({ length: 6 }, () => reader.integer());
  const toBigInt = (encoded = ''): bigint => BigInt(`0x${Buffer.from(encoded, 'base64url').toString('hex')}`);
  const exponentFor = (prime: string | undefined): string => {
    const hex = (toBigInt(d) % (toBigInt(prime) - 1n)).toString(16);
    return Buffer.from(hex.length % 2 ? `0${hex}` : hex, 'hex').toString('base64url');
  };
  const key = { kty: 'RSA', n, e, d, p, q, qi, dp: exponentFor(p), dq: exponentFor(q) };
  return createPrivateKey({ key, format: 'jwk' });
}

/** bcrypt_pbkdf, pausing after each round: the library's own loop would hold the server up for its whole length. */
async function bcryptKey(passphrase: string, salt: Buffer, rounds: number, length: number): Promise<Buffer> {
  const { hash } = await import('bcrypt-pbkdf');
  const sha512 = (bytes: Uint8Array | string): Buffer => createHash('sha512').update(bytes).digest();
  const password = sha512(passphrase);
  const blocks = Array.from({ length: Math.ceil(length / 32) }, () => Buffer.alloc(32));
  for (const [index, block] of blocks.entries()) {
    let previous = Buffer.concat([salt, uint32(index + 1)]);
    for (let round = 0; round < rounds; round++) {
      const next = Buffer.alloc(32);
      hash(password, sha512(previous), next);
      block.set(block.map((byte, at) => byte ^ next.readUInt8(at)));
      previous = next;
      await breathe();
    }
  }
  // The key takes its bytes from the blocks in turn.
  return Buffer.from(
    Array.from({ length }, (_, at) => blocks[at % blocks.length]?.[Math.floor(at / blocks.length)] ?? 0),
  );
}
