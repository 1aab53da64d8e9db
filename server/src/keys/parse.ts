import { decodeText } from '../encoding';
import { parseAgeKeys } from './age';
import type { ParsedKeys } from './key';
import type { Plaintext } from './plaintext';
import { parseRsaKeys } from './rsa';

/** Recognises private keys of any kind by their content. */
export async function parseKeys(content: Plaintext): Promise<ParsedKeys> {
  const { text } = decodeText(content.bytes());
  return parseRsaKeys(text) ?? (await parseAgeKeys(text)) ?? { keys: [], problems: [whyNoKey(text)] };
}

function whyNoKey(text: string): string {
  if (/^(age-encryption|-----BEGIN (AGE|ENCRYPTED))/m.test(text)) return 'It is protected by a passphrase.';
  if (/BEGIN (RSA )?PUBLIC KEY|BEGIN CERTIFICATE|^ssh-/m.test(text)) return 'It holds a public key, not a private one.';
  return text.trim() === '' ? 'It is empty.' : 'It holds no private key that Keyloupe can use.';
}
