// The bundles run age-encryption on streams of our own, so it is compared here with the library as it comes.
import { randomBytes } from 'node:crypto';
import * as original from 'age-encryption';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { ageStreams } from '../../scripts/age-streams.mjs';

const { outputFiles } = await build({
  entryPoints: ['age-encryption'],
  bundle: true,
  write: false,
  globalName: 'age',
  plugins: [ageStreams],
});
// Without the real classes, so that any use of one fails.
const load = new Function('ReadableStream', 'TransformStream', 'Response', `${outputFiles[0].text}; return age;`);
const bundled = load();

const identity = await original.generateX25519Identity();
const recipient = await original.identityToRecipient(identity);

function encrypt({ Encrypter }, bytes) {
  const encrypter = new Encrypter();
  encrypter.addRecipient(recipient);
  return encrypter.encrypt(bytes);
}

function decrypt({ Decrypter }, bytes) {
  const decrypter = new Decrypter();
  decrypter.addIdentity(identity);
  return decrypter.decrypt(bytes);
}

test.each([0, 32, 65_536, 65_537, 140_000])('each opens %i bytes that the other wrote', async (size) => {
  const plain = randomBytes(size);
  expect(plain.equals(await decrypt(original, await encrypt(bundled, plain)))).toBe(true);
  expect(plain.equals(await decrypt(bundled, await encrypt(original, plain)))).toBe(true);
});

test('a file that is changed, cut short or extended is refused', async () => {
  const file = await encrypt(original, randomBytes(32));
  for (let at = 0; at < file.length; at += 3) {
    await expect(decrypt(bundled, file.with(at, file[at] ^ 1))).rejects.toThrow();
    await expect(decrypt(bundled, file.slice(0, at))).rejects.toThrow();
  }
  await expect(decrypt(bundled, Uint8Array.of(...file, 0))).rejects.toThrow();
  const long = await encrypt(original, randomBytes(65_537));
  await expect(decrypt(bundled, long.slice(0, -17))).rejects.toThrow();
});
