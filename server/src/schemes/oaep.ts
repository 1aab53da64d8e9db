// RSA-OAEP stores a digest of its label (RFC 8017, 7.1.2). Reading it tells a wrong label from a wrong key, which a
// failed decryption does not. It is for diagnosis only: plaintext always comes from node:crypto's own OAEP.
import { constants, createHash, type KeyObject, privateDecrypt } from 'node:crypto';

type Hash = 'sha256' | 'sha512';

export interface LabelTrace {
  readonly digest: string;
  /** False where another key's block could look like this by chance, about once in 65,000 times. */
  readonly conclusive: boolean;
}

export function labelDigest(hash: Hash, label: string): string {
  return createHash(hash).update(label).digest('hex');
}

/** Undefined for another key's block, and for a damaged one. */
export function traceLabel(hash: Hash, key: KeyObject, block: Buffer): LabelTrace | undefined {
  let encoded: Buffer;
  try {
    encoded = privateDecrypt({ key, padding: constants.RSA_NO_PADDING }, block);
  } catch {
    return undefined;
  }
  const size = createHash(hash).digest().length;
  const masked = encoded.subarray(1 + size);
  const data = unmask(hash, masked, unmask(hash, encoded.subarray(1, 1 + size), masked));
  const zeros = data.subarray(size).findIndex((byte) => byte !== 0);
  if (encoded[0] !== 0 || data[size + zeros] !== 1) return undefined;
  return { digest: data.toString('hex', 0, size), conclusive: zeros >= 4 };
}

/** Takes off the MGF1 mask of `seed`. */
function unmask(hash: Hash, masked: Buffer, seed: Buffer): Buffer {
  let mask = Buffer.alloc(0);
  for (let counter = 0; mask.length < masked.length; counter++) {
    const input = Buffer.concat([seed, Buffer.of(0, 0, 0, counter)]);
    mask = Buffer.concat([mask, createHash(hash).update(input).digest()]);
  }
  return Buffer.from(masked.map((byte, at) => byte ^ mask.readUInt8(at)));
}
