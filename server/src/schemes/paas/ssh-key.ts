// What a plaintext is to Argo CD, which needs an SSH private key with no passphrase.
import type { Key } from 'sshpk';
import { decodeBase64 } from '../../bytes';
import type { Plaintext } from '../../keys';

/** Neither sentence holds anything secret. Both are absent for text that is no SSH key at all. */
export interface SshKeyReport {
  /** The key's type and fingerprint. */
  readonly summary?: string;
  /** Why Argo CD cannot use it. */
  readonly problem?: string;
}

const PRIVATE = /-----BEGIN [A-Z0-9 ]*PRIVATE KEY-----/;
const PUBLIC = /^\s*((ssh-|ecdsa-sha2-|sk-)\S+ AAAA|-----BEGIN (RSA )?PUBLIC KEY-----|---- BEGIN SSH2 PUBLIC KEY)/;
const ENCRYPTED_PEM = /BEGIN ENCRYPTED PRIVATE KEY|Proc-Type: 4,ENCRYPTED/;
const LONGEST_KEY = 32_768;

const HAS_PASSPHRASE = 'It is a private key with a passphrase, which Argo CD cannot use.';
const IS_PUBLIC = 'It is a public key, which Argo CD cannot use: it needs the private key.';
const ON_ONE_LINE = 'It is a private key that has lost its line breaks, which Argo CD cannot use.';
const IN_BASE64 = 'It is a private key in base64, which Argo CD cannot use: it needs the key file as it is.';

export async function inspectSshKey(plaintext: Plaintext): Promise<SshKeyReport> {
  const text = plaintext.length > LONGEST_KEY ? '' : (plaintext.text() ?? '');
  const isPrivate = PRIVATE.test(text);
  if (!isPrivate && !PUBLIC.test(text))
    return PRIVATE.test(decodeBase64(text)?.toString() ?? '') ? { problem: IN_BASE64 } : {};
  if (ENCRYPTED_PEM.test(text)) return { problem: HAS_PASSPHRASE };
  if (isPrivate && !/-----\r?\n/.test(text.trim())) return { problem: ON_ONE_LINE };

  const { default: sshpk } = await import('sshpk');
  try {
    if (isPrivate) return { summary: summarise('private', sshpk.parsePrivateKey(text, 'pem').toPublic()) };
    return { summary: summarise('public', sshpk.parseKey(text, 'auto')), problem: IS_PUBLIC };
  } catch (error) {
    if (!isPrivate) return { problem: IS_PUBLIC };
    // Any other failure may only mean a type of key that the library does not know.
    return error instanceof sshpk.KeyEncryptedError ? { problem: HAS_PASSPHRASE } : {};
  }
}

function summarise(half: string, key: Key): string {
  return `SSH ${half} key: ${key.type.toUpperCase()}, ${key.size} bits, ${key.fingerprint('sha256').toString()}`;
}
