// age's X25519 stanza on node:crypto, which is several times quicker than the library's own identity.
import { createPrivateKey, createPublicKey, diffieHellman, hkdfSync } from 'node:crypto';
// Electron's crypto library has no ChaCha20-Poly1305.
import { chacha20poly1305 } from '@noble/ciphers/chacha.js';
import type { Identity, Stanza } from 'age-encryption';

const PKCS8_PREFIX = Buffer.from('302e020100300506032b656e04220420', 'hex');
const LABEL = 'age-encryption.org/v1/X25519';

export function x25519Identity(scalar: Uint8Array): { publicKey: Buffer; identity: Identity } {
  const privateKey = createPrivateKey({ key: Buffer.concat([PKCS8_PREFIX, scalar]), format: 'der', type: 'pkcs8' });
  const publicKey = Buffer.from(createPublicKey(privateKey).export({ format: 'jwk' }).x ?? '', 'base64url');

  const unwrap = ({ args, body }: Stanza): Uint8Array | null => {
    if (args[0] !== 'X25519') return null;
    const share = Buffer.from(args[1] ?? '', 'base64');
    if (args.length !== 2 || share.length !== 32 || body.length !== 32) throw new Error('Invalid X25519 stanza.');
    const jwk = { kty: 'OKP', crv: 'X25519', x: share.toString('base64url') };
    const secret = diffieHellman({ privateKey, publicKey: createPublicKey({ key: jwk, format: 'jwk' }) });
    const key = new Uint8Array(hkdfSync('sha256', secret, Buffer.concat([share, publicKey]), LABEL, 32));
    try {
      return chacha20poly1305(key, new Uint8Array(12)).decrypt(body);
    } catch {
      return null;
    }
  };
  return { publicKey, identity: { unwrapFileKey: (stanzas) => stanzas.map(unwrap).find(Boolean) ?? null } };
}
