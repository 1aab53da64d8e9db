// The operator's key files.
import { createPublicKey, generateKeyPair, type KeyObject } from 'node:crypto';
import { promisify } from 'node:util';
import { Plaintext } from '../../keys';
import { blockSize } from './cipher';

const PUBLIC_PEM = /-----BEGIN (?:RSA )?PUBLIC KEY-----([^-]+)-----END/;
const SMALLEST_BLOCK = 256;

/** An RSA key of 2048 bits or more, or undefined. A private key gives its public half. */
export function parsePublicKey(text: string): KeyObject | undefined {
  // The operator's tool writes SPKI under the header of PKCS #1, so the header says nothing about the body.
  const body = PUBLIC_PEM.exec(text)?.[1];
  const forms = body
    ? (['spki', 'pkcs1'] as const).map((type) => ({ key: Buffer.from(body, 'base64'), format: 'der' as const, type }))
    : [text];
  for (const form of forms) {
    try {
      const key = createPublicKey(form);
      return key.asymmetricKeyType === 'rsa' && blockSize(key) >= SMALLEST_BLOCK ? key : undefined;
    } catch {
      continue;
    }
  }
  return undefined;
}

/** RSA-4096, as the operator's tool makes it. Both that tool and OpenSSL read a public key in SPKI form. */
export async function generatePaasKeyPair(): Promise<{ privateKey: Plaintext; publicKey: string }> {
  const { privateKey, publicKey } = await promisify(generateKeyPair)('rsa', {
    modulusLength: 4096,
    privateKeyEncoding: { type: 'pkcs1', format: 'pem' },
    publicKeyEncoding: { type: 'spki', format: 'pem' },
  });
  return { privateKey: new Plaintext(privateKey), publicKey };
}
