// What a plaintext is to Argo CD, which needs an SSH private key with no passphrase.
import { decodeBase64 } from '../../bytes';
import { describeSshKey, type Plaintext } from '../../keys';

/** Neither sentence holds anything secret. Both are absent for text that is no SSH key at all. */
export interface SshKeyReport {
  /** The key's type and fingerprint. */
  readonly summary?: string;
  /** Why Argo CD cannot use it. */
  readonly problem?: string;
}

const PRIVATE = /-----BEGIN [A-Z0-9 ]*PRIVATE KEY-----/;
const PUBLIC = /^\s*((ssh-|ecdsa-sha2-|sk-)\S+ AAAA|-----BEGIN (RSA )?PUBLIC KEY-----|---- BEGIN SSH2 PUBLIC KEY)/;
const LONGEST_KEY = 32_768;

const HAS_PASSPHRASE = 'It is a private key with a passphrase, which Argo CD cannot use.';
const IS_PUBLIC = 'It is a public key, which Argo CD cannot use: it needs the private key.';
const ON_ONE_LINE = 'It is a private key that has lost its line breaks, which Argo CD cannot use.';
const IN_BASE64 = 'It is a private key in base64, which Argo CD cannot use: it needs the key file as it is.';
const CUT_SHORT = 'It is a private key that has lost its end, which Argo CD cannot use.';
const IS_PUTTY = 'It is a PuTTY key, which Argo CD cannot use: export it as an OpenSSH key.';

export function inspectSshKey(plaintext: Plaintext): SshKeyReport {
  const text = plaintext.length > LONGEST_KEY ? '' : (plaintext.text() ?? '');
  if (text.startsWith('PuTTY-User-Key-File')) return { problem: IS_PUTTY };
  const isPrivate = PRIVATE.test(text);
  if (!isPrivate && !PUBLIC.test(text))
    return PRIVATE.test(decodeBase64(text)?.toString() ?? '') ? { problem: IN_BASE64 } : {};
  if (isPrivate && !/-----\r?\n/.test(text.trim())) return { problem: ON_ONE_LINE };
  if (isPrivate && !text.includes('-----END ')) return { problem: CUT_SHORT };

  const { summary, isLocked } = describeSshKey(text);
  return {
    summary: summary && `SSH ${isPrivate ? 'private' : 'public'} key: ${summary}`,
    problem: isLocked ? HAS_PASSPHRASE : isPrivate ? undefined : IS_PUBLIC,
  };
}
