// RSA private keys, as the sealed-secrets controller and the opr-paas operator hold them.
import { createHash, createPrivateKey, type KeyObject } from 'node:crypto';
import type { ParsedKeys, RsaKey } from './key';

const PEM = /-----BEGIN ((?:RSA )?PRIVATE KEY)-----[^-]+-----END \1-----/g;
// "-----BEGIN " in base64: a PEM file as a value of a Secret, which is how the controller's backup holds its keys.
const ENCODED_PEM = /LS0tLS1CRUdJTi[A-Za-z0-9+/]+=*/g;

/** Reads every key in PEM text, or in Secrets in any YAML or JSON layout. Undefined when there is none. */
export function parseRsaKeys(text: string): ParsedKeys | undefined {
  const texts = [text, ...(text.match(ENCODED_PEM) ?? []).map((value) => Buffer.from(value, 'base64').toString())];
  const blocks = texts.flatMap((one) => one.match(PEM) ?? []);
  if (blocks.length === 0) return undefined;
  const keys = blocks.flatMap(parsePem);
  return { keys, problems: keys.length < blocks.length ? ['It holds a private key that is damaged, or not RSA.'] : [] };
}

function parsePem(block: string): RsaKey[] {
  try {
    // Under stringData the lines are indented, or joined by escapes.
    const key = createPrivateKey(block.replace(/(\\r)?\\n/g, '\n').replace(/^[ \t]+/gm, ''));
    return key.asymmetricKeyType === 'rsa' ? [{ type: 'rsa', id: rsaFingerprint(key), key }] : [];
  } catch {
    return [];
  }
}

/** As `ssh-keygen -l` and the sealed-secrets controller print it; the same for both halves of a pair. */
export function rsaFingerprint(key: KeyObject): string {
  const { e = '', n = '' } = key.export({ format: 'jwk' });
  const integer = (encoded: string): Buffer => {
    const bytes = Buffer.from(encoded, 'base64url');
    return (bytes[0] ?? 0) >= 0x80 ? Buffer.concat([Buffer.of(0), bytes]) : bytes;
  };
  const hash = createHash('sha256');
  for (const field of [Buffer.from('ssh-rsa'), integer(e), integer(n)]) {
    const length = Buffer.alloc(4);
    length.writeUInt32BE(field.length);
    hash.update(length).update(field);
  }
  return `SHA256:${hash.digest('base64').replace(/=+$/, '')}`;
}
