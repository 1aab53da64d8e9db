// age's ssh-ed25519 and ssh-rsa stanzas, which age-encryption does not have.
import { createHash, type KeyObject, privateDecrypt, publicEncrypt, randomBytes } from 'node:crypto';
import type { Identity, Recipient } from 'age-encryption';
import { UserError } from '../user-error';
import type { AgeKey } from './key';
import { Plaintext } from './plaintext';
import { parseSshKeyLine, sshKeyLine, sshPublicKey } from './ssh-wire';
import { deriveKey, identityOf, openFileKey, sealFileKey, x25519Key } from './x25519';

const ED25519_LABEL = 'age-encryption.org/v1/ssh-ed25519';
const OAEP = { oaepHash: 'sha256', oaepLabel: Buffer.from('age-encryption.org/v1/ssh-rsa') };
const MIN_RSA_BITS = 2048;

export function isSshRecipient(recipient: string): boolean {
  const key = parseSshKeyLine(recipient);
  return key !== undefined && (key.asymmetricKeyDetails?.modulusLength ?? MIN_RSA_BITS) >= MIN_RSA_BITS;
}

/** An Ed25519 or RSA private key as an age identity. */
export function sshAgeKey(key: KeyObject): AgeKey {
  const identity = key.asymmetricKeyType === 'rsa' ? rsaIdentity(key) : ed25519Identity(key);
  const text = new Plaintext(key.export({ format: 'pem', type: 'pkcs8' }));
  return { type: 'age', id: sshKeyLine(sshPublicKey(key)), identity: () => identity, text };
}

export async function sshRecipient(recipient: string): Promise<Recipient> {
  const key = parseSshKeyLine(recipient) as KeyObject;
  const { Stanza } = await import('age-encryption');
  const tag = tagOf(key);
  if (key.asymmetricKeyType === 'rsa') {
    return { wrapFileKey: (fileKey) => [new Stanza(['ssh-rsa', tag], publicEncrypt({ key, ...OAEP }, fileKey))] };
  }
  const point = await montgomeryPoint(key);
  return {
    wrapFileKey(fileKey) {
      const { publicKey: share, agree } = x25519Key(randomBytes(32));
      const body = sealFileKey(wrappingKey(key, agree(point), share, point), fileKey);
      return [new Stanza(['ssh-ed25519', tag, unpadded(share)], body)];
    },
  };
}

async function montgomeryPoint(key: KeyObject): Promise<Uint8Array> {
  const { ed25519 } = await import('@noble/curves/ed25519.js');
  try {
    return ed25519.utils.toMontgomery(Buffer.from(key.export({ format: 'jwk' }).x ?? '', 'base64url'));
  } catch {
    throw new UserError('bad-recipient', 'One of the ssh-ed25519 recipients is damaged.', 'Copy it again.');
  }
}

function rsaIdentity(key: KeyObject): Identity {
  const tag = tagOf(key);
  return identityOf(({ args, body }) =>
    args[0] === 'ssh-rsa' && args[1] === tag ? privateDecrypt({ key, ...OAEP }, body) : null,
  );
}

function ed25519Identity(key: KeyObject): Identity {
  const tag = tagOf(key);
  const seed = Buffer.from(key.export({ format: 'jwk' }).d ?? '', 'base64url');
  const { publicKey, agree } = x25519Key(createHash('sha512').update(seed).digest().subarray(0, 32));
  return identityOf(({ args, body }) => {
    if (args[0] !== 'ssh-ed25519' || args[1] !== tag) return null;
    const share = Buffer.from(args[2] ?? '', 'base64');
    return openFileKey(wrappingKey(key, agree(share), share, publicKey), body);
  });
}

/** The shared secret is multiplied once more, by a scalar that ties it to the SSH form of the key. */
function wrappingKey(key: KeyObject, secret: Uint8Array, share: Uint8Array, point: Uint8Array): Uint8Array {
  const tweak = x25519Key(deriveKey(new Uint8Array(), sshPublicKey(key), ED25519_LABEL));
  return deriveKey(tweak.agree(secret), Buffer.concat([share, point]), ED25519_LABEL);
}

/** Says in the stanza which key it is for. */
function tagOf(key: KeyObject): string {
  return unpadded(createHash('sha256').update(sshPublicKey(key)).digest().subarray(0, 4));
}

function unpadded(bytes: Buffer): string {
  return bytes.toString('base64').replace(/=+$/, '');
}
