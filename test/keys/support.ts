import { generateKeyPairSync } from 'node:crypto';
import { armor, Encrypter } from 'age-encryption';

export const PASSPHRASE = 'open sesame';

/** As `age --passphrase --armor` writes it, but quick to open. */
export async function lockedAgeFile(text) {
  const encrypter = new Encrypter();
  encrypter.setPassphrase(PASSPHRASE);
  encrypter.setScryptWorkFactor(4);
  return armor.encode(await encrypter.encrypt(text));
}

export const rsaKey = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey;

export function rsaPem(options = {}) {
  return rsaKey.export({ format: 'pem', type: 'pkcs8', ...options });
}
