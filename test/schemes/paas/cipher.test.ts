import { createPrivateKey, createPublicKey, generateKeyPairSync, randomBytes } from 'node:crypto';
import forge from 'node-forge';
import { describe, expect, it } from 'vitest';
import { parse } from '../../../server/src/document';
import { Plaintext } from '../../../server/src/keys';
import {
  encryptFor,
  nameDigest,
  openText,
  operatorOf,
  paasObjectsIn,
  parsePublicKey,
  stateOf,
} from '../../../server/src/schemes/paas';
import { cipher, fixture, large, small } from '../../support/paas';

const { vectors, decryptOnly, manifests } = JSON.parse(fixture('vectors.json'));
const open = (text, name, key) => openText(text, { accepted: [name], complete: true }, [key]);
const openVector = ({ ciphertext, paas, key }) => open(ciphertext, paas, createPrivateKey(fixture(key)));

describe("values from the operator's own crypt package", () => {
  it.each(vectors)('$id opens, and ours has the same size', (vector) => {
    const { plaintext } = openVector(vector);
    expect(plaintext.bytes().toString('base64')).toBe(vector.plaintextBase64);
    const ciphertext = encryptFor(parsePublicKey(fixture(vector.key.replace('.key', '.pub'))), vector.paas, plaintext);
    expect(ciphertext).toHaveLength(vector.ciphertext.length);
    expect(openVector({ ...vector, ciphertext }).plaintext.equals(plaintext)).toBe(true);
    expect(stateOf(vector.ciphertext)).toBe(vector.chunks === 0 ? 'empty' : 'ciphertext');
  });

  it.each(decryptOnly)('$id gives its recorded result', (vector) => {
    const { plaintext, failure } = openVector(vector);
    expect(plaintext?.text()).toBe(vector.plaintext);
    const isBase64Error = vector.error?.includes('base64') ?? false;
    expect(failure?.message.includes('base64') ?? false).toBe(isBase64Error);
    expect(stateOf(vector.ciphertext) === 'bad-base64').toBe(isBase64Error);
    expect(stateOf(vector.ciphertext)).not.toBe('clear');
  });

  it.each(manifests)('$file has $secretName at $path', ({ file, document, path, paas, plaintext, secretName }) => {
    const { secrets } = paasObjectsIn(parse(file, fixture(file))).find(({ root }) => root === document);
    const secret = secrets.find((one) => one.path.join() === path.join());
    expect(open(secret.text, paas, large.key).plaintext.text()).toBe(plaintext);
    expect(operatorOf(undefined).secretName(secret.url)).toBe(secretName);
  });
});

it('takes a full block as proof of another name only beside a different block', () => {
  const keys = [createPrivateKey(small.privatePem)];
  const block = () => Buffer.from(cipher('x'.repeat(126), 'other', small), 'base64');
  const failureOf = (...blocks) =>
    openText(Buffer.concat(blocks).toString('base64'), { accepted: ['mine'], complete: true }, keys).failure.kind;
  const first = block();
  expect([failureOf(first), failureOf(first, first), failureOf(first, block())]).toEqual([
    'no-key',
    'no-key',
    'damaged',
  ]);
});

describe('node-forge', () => {
  const sizes = (chunk) => [1, chunk - 1, chunk, chunk + 1, 2 * chunk, 2 * chunk + 1];
  // It takes a third of a second for each block of the larger key.
  const cases = [...sizes(126).map((size) => [size, 256, small]), ...[382, 383].map((size) => [size, 512, large])];
  it.each(cases)('opens our %i bytes in blocks of %i', (size, block, { privatePem, publicPem }) => {
    const bytes = randomBytes(size);
    const ours = forge.util.decode64(encryptFor(parsePublicKey(publicPem), 'my-paas', new Plaintext(bytes)));
    const key = forge.pki.privateKeyFromPem(privatePem);
    const options = { md: forge.md.sha512.create(), mgf1: { md: forge.md.sha512.create() }, label: 'my-paas' };
    const chunks = ours.match(new RegExp(`[^]{${block}}`, 'g')).map((one) => key.decrypt(one, 'RSA-OAEP', options));
    expect(chunks).toHaveLength(Math.ceil(size / (block - 130)));
    expect(chunks.join('')).toBe(bytes.toString('latin1'));
  });
});

describe('a value that does not open', () => {
  it.each([5, 300])('shows the name that its %i bytes were encrypted for', (size) => {
    expect(open(cipher('x'.repeat(size), 'team-b'), 'my-paas', small.key).failure).toMatchObject({
      kind: 'damaged',
      otherName: nameDigest('team-b'),
    });
  });

  it("is not called damaged when it is another key's", () => {
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    for (const key of [privateKey, large.key])
      expect(open(cipher('x'.repeat(200)), 'my-paas', key).failure.kind).toBe('no-key');
  });

  it('is called damaged when one of its blocks is sound', () => {
    const bytes = Buffer.from(cipher('x'.repeat(200)), 'base64');
    bytes[10] ^= 1;
    expect(open(bytes.toString('base64'), 'my-paas', small.key).failure.message).toContain('damaged');
  });
});

it('reads a public key in every form, and only a usable one', () => {
  const key = createPublicKey(small.key);
  const forms = ['spki', 'pkcs1'].map((type) => key.export({ type, format: 'pem' }));
  for (const text of [...forms, small.publicPem, small.publicPem.replaceAll('\n', '\r\n'), small.privatePem])
    expect(parsePublicKey(text).equals(key)).toBe(true);
  const others = [generateKeyPairSync('ed25519'), generateKeyPairSync('rsa', { modulusLength: 1024 })];
  for (const text of ['', 'hello', ...others.map(({ publicKey }) => publicKey.export({ type: 'spki', format: 'pem' }))])
    expect(parsePublicKey(text)).toBeUndefined();
});

it.each([
  ['hunter2', 'clear'],
  ['!?*', 'clear'],
  ['correct horse battery staple '.repeat(9), 'clear'],
  [Buffer.from('k'.repeat(512)).toString('base64'), 'clear'],
  [small.privatePem, 'clear'],
  ['${DEPLOY_KEY}', 'deferred'],
  [cipher('x').slice(0, 200), 'partial-block'],
  [cipher('x').slice(0, 201), 'bad-base64'],
])('judges value %# without a key', (text, state) => expect(stateOf(text)).toBe(state));

it.each([
  [undefined, true, true, 'paas-ssh-1f40fc92'],
  ['latest', true, true, 'paas-ssh-1f40fc92'],
  ['v2.0.0', true, true, 'paas-ssh-1f40fc92'],
  ['1.x', false, true, 'paas-ssh-1f40fc92'],
  ['0.12', false, true, 'paas-ssh-1f40fc92'],
  ['0.8.2', false, false, 'paas-ssh-1f40fc92'],
  ['0.8.1', false, false, 'paas-ssh-ca978112'],
])('knows how operator %s behaves', (version, narrowerWins, removesOldSecrets, name) => {
  expect(operatorOf(version)).toMatchObject({ narrowerWins, removesOldSecrets });
  expect(operatorOf(version).secretName('a')).toBe(name);
});
