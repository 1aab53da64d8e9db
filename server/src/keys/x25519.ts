// age's X25519 stanza on node:crypto, which is several times quicker than the library's own identity.
import { createPrivateKey, createPublicKey, diffieHellman, hkdfSync, type KeyObject } from 'node:crypto';
// Electron's crypto library has no ChaCha20-Poly1305.
import { chacha20poly1305 } from '@noble/ciphers/chacha.js';
import type { Identity, Stanza } from 'age-encryption';

const PKCS8_PREFIX = Buffer.from('302e020100300506032b656e04220420', 'hex');
const LABEL = 'age-encryption.org/v1/X25519';

export interface X25519Key {
  readonly publicKey: Buffer;
  /** The secret that it shares with the holder of another public key. */
  readonly agree: (other: Uint8Array) => Buffer;
}

export function x25519Key(scalar: Uint8Array): X25519Key {
  const privateKey = createPrivateKey({ key: Buffer.concat([PKCS8_PREFIX, scalar]), format: 'der', type: 'pkcs8' });
  return {
    publicKey: Buffer.from(createPublicKey(privateKey).export({ format: 'jwk' }).x ?? '', 'base64url'),
    agree: (other) => diffieHellman({ privateKey, publicKey: publicKeyFrom(other) }),
  };
}

function publicKeyFrom(bytes: Uint8Array): KeyObject {
  const jwk = { kty: 'OKP', crv: 'X25519', x: Buffer.from(bytes).toString('base64url') };
  return createPublicKey({ key: jwk, format: 'jwk' });
}

export function deriveKey(secret: Uint8Array, salt: Uint8Array, label: string): Uint8Array {
  return new Uint8Array(hkdfSync('sha256', secret, salt, label, 32));
}

/** The nonce is fixed since each key seals one file key only. */
export function sealFileKey(key: Uint8Array, fileKey: Uint8Array): Uint8Array {
  return chacha20poly1305(key, new Uint8Array(12)).encrypt(fileKey);
}

/** Null when it was sealed with another key. */
export function openFileKey(key: Uint8Array, body: Uint8Array): Uint8Array | null {
  try {
    return body.length === 32 ? chacha20poly1305(key, new Uint8Array(12)).decrypt(body) : null;
  } catch {
    return null;
  }
}

export function identityOf(unwrap: (stanza: Stanza) => Uint8Array | null): Identity {
  return { unwrapFileKey: (stanzas) => stanzas.map(unwrap).find(Boolean) ?? null };
}

export function x25519Identity(scalar: Uint8Array): { publicKey: Buffer; identity: Identity } {
  const { publicKey, agree } = x25519Key(scalar);
  const identity = identityOf(({ args, body }) => {
    if (args[0] !== 'X25519') return null;
    const share = Buffer.from(args[1] ?? '', 'base64');
    if (args.length !== 2 || share.length !== 32 || body.length !== 32) throw new Error('Invalid X25519 stanza.');
    return openFileKey(deriveKey(agree(share), Buffer.concat([share, publicKey]), LABEL), body);
  });
  return { publicKey, identity };
}
