import { decodeText } from '../encoding';
import { parseAgeKeys } from './age';
import { type ParsedKeys, unusable } from './key';
import { parseOpenSshKey } from './openssh';
import { parseLockedAgeFile } from './passphrase';
import { parsePemKey, type PemContext } from './pem';
import type { Plaintext } from './plaintext';
import { parseRsaKeys } from './rsa';

/** Recognises private keys of any kind by their content. */
export async function parseKeys(content: Plaintext, context: PemContext = {}): Promise<ParsedKeys> {
  const { text } = decodeText(content.bytes());
  const rsa = context.ssh ? undefined : parseRsaKeys(text);
  if (rsa?.keys.length) return rsa;
  return (
    parseLockedAgeFile(content.bytes(), text, (inner) => parseKeys(inner, context)) ??
    parseOpenSshKey(text) ??
    parsePemKey(text, context) ??
    rsa ??
    (await parseAgeKeys(text)) ??
    unusable(whyNoKey(text))
  );
}

function whyNoKey(text: string): string {
  if (/BEGIN (RSA )?PUBLIC KEY|BEGIN CERTIFICATE|^ssh-/m.test(text)) return 'It holds a public key, not a private one.';
  if (text.includes('BEGIN PGP')) return 'It holds a PGP key, which belongs in GnuPG: use `gpg --import`.';
  return text.trim() === '' ? 'It is empty.' : 'It holds no private key that Keyloupe can use.';
}
