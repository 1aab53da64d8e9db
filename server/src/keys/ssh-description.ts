// What `ssh-keygen -l` says about a key of any type, public or private, in OpenSSH's form or as PEM.
import { createHash, createPublicKey, type KeyObject } from 'node:crypto';
import { openSshOutside } from './openssh';
import { sshPublicKey, uint32, WireReader } from './ssh-wire';

// In a line of `authorized_keys`, or wrapped over lines as RFC 4716 has it.
const PUBLIC_BLOB = /(?<=\s)AAAA[A-Za-z0-9+/]+(?:\r?\n[A-Za-z0-9+/]+)*/;
const LOCKED_PEM = /BEGIN ENCRYPTED PRIVATE KEY|Proc-Type: 4,ENCRYPTED/;

export interface SshKeyDescription {
  /** Type, size and fingerprint. None when the key is damaged, or is PEM and locked or of a type that SSH has dropped. */
  readonly summary: string | undefined;
  readonly isLocked: boolean;
}

export function describeSshKey(text: string): SshKeyDescription {
  const outside = openSshOutside(text);
  if (!outside && LOCKED_PEM.test(text)) return { summary: undefined, isLocked: true };
  const isLocked = outside?.isLocked ?? false;
  try {
    return { summary: summarise(outside?.publicKey ?? publicHalf(text)), isLocked };
  } catch {
    return { summary: undefined, isLocked };
  }
}

function publicHalf(text: string): Buffer {
  if (!text.includes('-----BEGIN ')) return Buffer.from(PUBLIC_BLOB.exec(text)?.[0] ?? '', 'base64');
  const key = createPublicKey(text);
  return key.asymmetricKeyType === 'ec' ? ecdsaPublicKey(key) : sshPublicKey(key);
}

function ecdsaPublicKey(key: KeyObject): Buffer {
  const { crv = '', x = '', y = '' } = key.export({ format: 'jwk' });
  const curve = crv.replace('P-', 'nistp');
  const point = Buffer.concat([Buffer.of(4), Buffer.from(x, 'base64url'), Buffer.from(y, 'base64url')]);
  const fields = [Buffer.from(`ecdsa-sha2-${curve}`), Buffer.from(curve), point];
  return Buffer.concat(fields.flatMap((field) => [uint32(field.length), field]));
}

function summarise(publicKey: Buffer): string | undefined {
  const kind = kindOf(new WireReader(publicKey));
  return kind && `${kind} bits, SHA256:${createHash('sha256').update(publicKey).digest('base64').replace(/=+$/, '')}`;
}

function kindOf(reader: WireReader): string | undefined {
  const type = reader.text();
  const bitsOfNext = (): number => BigInt(`0x${reader.bytes().toString('hex')}`).toString(2).length;
  const hardware = type.startsWith('sk-') ? '-SK' : '';
  const curveBits = /nistp(\d{3})/.exec(type)?.[1];
  if (curveBits) return `ECDSA${hardware}, ${curveBits}`;
  if (type.includes('ssh-ed25519')) return `ED25519${hardware}, 256`;
  if (type === 'ssh-dss') return `DSA, ${bitsOfNext()}`;
  if (type !== 'ssh-rsa') return undefined;
  // The exponent comes before the modulus.
  reader.bytes();
  return `RSA, ${bitsOfNext()}`;
}
