// Single PEM keys that the RSA reader does not take: those under a passphrase, and those used as SSH keys.
import { createPrivateKey, type KeyObject } from 'node:crypto';
import { type ParsedKeys, unusable } from './key';
import { rsaFingerprint } from './rsa';
import { sshAgeKey } from './ssh';
import { parseSshKeyLine, sshKeyLine, sshPublicKey } from './ssh-wire';

export interface PemContext {
  /** It was found where SSH keys are, and so is no key for sealed-secrets or opr-paas. */
  readonly ssh?: boolean;
  /** The `.pub` file beside it, which alone says whose a locked key is. */
  readonly publicKey?: () => string | undefined;
}

/** Undefined when there is no such key, or it does not parse. */
export function parsePemKey(text: string, { ssh = false, publicKey }: PemContext): ParsedKeys | undefined {
  if (!text.includes('PRIVATE KEY-----')) return undefined;
  const read = (passphrase: string): ParsedKeys | undefined => {
    try {
      return keysOf(createPrivateKey({ key: text, passphrase }), ssh);
    } catch {
      return undefined;
    }
  };
  if (!/^(-----BEGIN ENCRYPTED PRIVATE KEY|Proc-Type: 4,ENCRYPTED)/m.test(text)) return read('');
  const known = parseSshKeyLine(publicKey?.() ?? '');
  if (ssh && !known) return unusable('It has a passphrase, and no .pub file beside it says which key it is.');
  const id = known && sshKeyLine(sshPublicKey(known));
  return { keys: [], problems: [], locked: [{ format: 'pem', id, open: (given) => Promise.resolve(read(given)) }] };
}

function keysOf(key: KeyObject, ssh: boolean): ParsedKeys {
  const type = key.asymmetricKeyType;
  if (type !== 'rsa' && type !== 'ed25519') return unusable('It holds a private key that is neither RSA nor Ed25519.');
  return { keys: [type === 'rsa' && !ssh ? { type, id: rsaFingerprint(key), key } : sshAgeKey(key)], problems: [] };
}
