// The operator's cipher: RSA-OAEP with SHA-512 over chunks of the plaintext, with the Paas's name as the label.
import { constants, type KeyObject, privateDecrypt, publicEncrypt } from 'node:crypto';
import { decodeBase64 } from '../../bytes';
import { Plaintext } from '../../keys';
import { labelDigest, type LabelTrace, traceLabel } from '../oaep';

const HASH = 'sha512';
const HASH_BYTES = 64;
const PADDING_BYTES = 2 * HASH_BYTES + 2;

export function blockSize(key: KeyObject): number {
  return Math.ceil((key.asymmetricKeyDetails?.modulusLength ?? 0) / 8);
}

export function encryptFor(key: KeyObject, paas: string, plaintext: Plaintext): string {
  const chunks = split(plaintext.bytes(), blockSize(key) - PADDING_BYTES);
  return Buffer.concat(chunks.map((chunk) => publicEncrypt(oaep(key, paas), chunk))).toString('base64');
}

/** The operator drops every character outside the base64 alphabet, which is why folded values work. */
export function compact(text: string): string {
  return text.replace(/[^A-Za-z0-9+/=]/g, '');
}

/** Undefined for what the operator refuses as base64. */
export function decodeCiphertext(text: string): Buffer | undefined {
  return decodeBase64(compact(text));
}

/** Undefined for a wrong key, a wrong name and damage alike. */
export function decryptFor(key: KeyObject, paas: string, ciphertext: Buffer): Plaintext | undefined {
  if (ciphertext.length % blockSize(key) !== 0) return undefined;
  try {
    const blocks = split(ciphertext, blockSize(key));
    return new Plaintext(Buffer.concat(blocks.map((block) => privateDecrypt(oaep(key, paas), block))));
  } catch {
    return undefined;
  }
}

export function nameDigest(paas: string): string {
  return labelDigest(HASH, paas);
}

/** What a value says about the name that it was encrypted for. Two different blocks that agree are no chance. */
export function traceName(key: KeyObject, ciphertext: Buffer): LabelTrace | undefined {
  // A repeated block would agree with itself, and a finding would then tell its author something about its padding.
  const blocks = split(ciphertext, blockSize(key))
    .slice(0, 3)
    .filter((block, at, all) => all.findIndex((other) => other.equals(block)) === at);
  const [first, second] = blocks.flatMap((block) => traceLabel(HASH, key, block) ?? []);
  return first && { digest: first.digest, conclusive: first.conclusive || first.digest === second?.digest };
}

function oaep(key: KeyObject, paas: string): { key: KeyObject; padding: number; oaepHash: string; oaepLabel: Buffer } {
  return { key, padding: constants.RSA_PKCS1_OAEP_PADDING, oaepHash: HASH, oaepLabel: Buffer.from(paas) };
}

function split(bytes: Buffer, size: number): Buffer[] {
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) => bytes.subarray(at * size, (at + 1) * size));
}
