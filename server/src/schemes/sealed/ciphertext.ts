// One sealed value: the size of an RSA block, a fresh AES key in that block, and the value under AES-256-GCM.
import {
  createCipheriv,
  createDecipheriv,
  type KeyObject,
  privateDecrypt,
  publicEncrypt,
  randomBytes,
} from 'node:crypto';
import { decodeBase64 } from '../../bytes';
import { remember } from '../../collections';
import { Plaintext } from '../../keys';
import { isCutFrom, isRandomBase64, unwrapped } from '../remnant';

const SIZE_BYTES = 2;
const KEY_BYTES = 32;
const TAG_BYTES = 16;
// Each AES key is used once, which is what makes a fixed nonce safe.
const NONCE = Buffer.alloc(12);
// From the smallest block that can hold the AES key, to RSA-16384.
const BLOCK_BYTES = { least: 98, most: 2048 };

const SHORTEST_HEADLESS = 100;

export interface Ciphertext {
  readonly block: Buffer;
  readonly body: Buffer;
}

/** Undefined for text that no key could open. */
export function readCiphertext(text: string): Ciphertext | undefined {
  const bytes = decodeBase64(text);
  const size = bytes && bytes.length > SIZE_BYTES ? bytes.readUInt16BE() : 0;
  const end = SIZE_BYTES + size;
  if (!bytes || size < BLOCK_BYTES.least || size > BLOCK_BYTES.most || bytes.length < end + TAG_BYTES) return undefined;
  return { block: bytes.subarray(SIZE_BYTES, end), body: bytes.subarray(end) };
}

/** A `placeholder` stands for a whole ciphertext. What is `doubtful` is either clear or damaged. */
export type UnsealedText = 'placeholder' | 'damaged' | 'doubtful' | 'clear';

/** For text that is no ciphertext. `earlier` are ciphertexts that it may have been cut from. */
export function judgeUnsealed(text: string, earlier: readonly string[] = []): UnsealedText {
  // A password that merely has a `$` in it is no variable.
  if (/^(\$\{\w[^}]*\}|\{\{.*\}\}|<path:[^>]*>)$/.test(text)) return 'placeholder';
  // The first letters give the size of the key: 2048, 4096, 3072 or 8192 bits.
  if (/^\s*(A[QgY]|BA)[A-D][\w+/=\s-]{29}/.test(text.slice(0, 200))) return 'damaged';
  const isStart = /^(A[QgY]|BA)([A-D][A-Za-z0-9+/]*={0,2})?$/.test(unwrapped(text));
  return isStart || isCutFrom(text, earlier) || isRandomBase64(text, SHORTEST_HEADLESS) ? 'doubtful' : 'clear';
}

export function plaintextLength({ body }: Ciphertext): number {
  return body.length - TAG_BYTES;
}

/** A key can be ruled out from its public half, but never confirmed. */
export function mayBeSealedFor({ block }: Ciphertext, key: KeyObject): boolean {
  const modulus = modulusOf(key);
  return modulus.length === block.length && block.compare(modulus) < 0;
}

const moduli = new WeakMap<KeyObject, Buffer>();

function modulusOf(key: KeyObject): Buffer {
  return remember(moduli, key, () => Buffer.from(key.export({ format: 'jwk' }).n ?? '', 'base64url'));
}

export function seal(value: Plaintext, publicKey: KeyObject, label: string): string {
  const key = randomBytes(KEY_BYTES);
  const block = publicEncrypt({ key: publicKey, oaepHash: 'sha256', oaepLabel: Buffer.from(label) }, key);
  const size = Buffer.alloc(SIZE_BYTES);
  size.writeUInt16BE(block.length);
  const cipher = createCipheriv('aes-256-gcm', key, NONCE);
  const parts = [size, block, cipher.update(value.bytes()), cipher.final(), cipher.getAuthTag()];
  return Buffer.concat(parts).toString('base64');
}

/** The AES key. A wrong key, a wrong label and a damaged block all give undefined. */
export function openBlock({ block }: Ciphertext, privateKey: KeyObject, label: string): Plaintext | undefined {
  try {
    return new Plaintext(privateDecrypt({ key: privateKey, oaepHash: 'sha256', oaepLabel: Buffer.from(label) }, block));
  } catch {
    return undefined;
  }
}

/** Undefined when the body was changed. */
export function openBody({ body }: Ciphertext, key: Plaintext): Plaintext | undefined {
  try {
    const decipher = createDecipheriv('aes-256-gcm', key.bytes(), NONCE).setAuthTag(body.subarray(-TAG_BYTES));
    return new Plaintext(Buffer.concat([decipher.update(body.subarray(0, -TAG_BYTES)), decipher.final()]));
  } catch {
    return undefined;
  }
}
