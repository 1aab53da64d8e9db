import { describe, expect, it } from 'vitest';
import { Plaintext } from '../../../server/src/keys';
import { decryptValue, parseCiphertext } from '../../../server/src/schemes/sops/ciphertext';
import { bindingOf, decryptedValue, formatFloat, widenSelector } from '../../../server/src/schemes/sops';
import fc from 'fast-check';
import { runs } from '../../support/runs';

const key = new Plaintext(Uint8Array.from({ length: 32 }, (_, index) => index));
const iv = Buffer.alloc(32, 1).toString('base64');
const known = `ENC[AES256_GCM,data:0dHHk7zYWw==,iv:${iv},tag:x04rUNgthp/vAZ49MNd9SA==,type:str]`;

describe('ciphertext', () => {
  it('opens a known vector under its own path only', () => {
    expect(decryptValue(parseCiphertext(known), key, 'stringData:password:').plaintext.text()).toBe('hunter2');
    expect(decryptValue(parseCiphertext(known), key, 'stringData:other:')).toBeUndefined();
  });

  it('is bound to keys, not to list indexes', () => {
    expect([['l', 1, 'b'], ['l', 2, 0], []].map(bindingOf)).toEqual(['l:b:', 'l:', ':']);
  });

  it.each([
    ['empty data', known.replace('0dHHk7zYWw==', '')],
    ['missing padding', known.replace('Ww==', 'Ww')],
    ['a short tag', known.replace('x04rUNgthp/vAZ49MNd9SA==', 'x04r')],
    ['an unknown type', known.replace('type:str', 'type:text')],
    ['no closing bracket', known.slice(0, -1)],
  ])('with %s is malformed', (_, text) => expect(parseCiphertext(text)).toBeUndefined());

  it('never gives other plaintext when it is damaged', () => {
    const damage = fc.tuple(fc.nat(known.length), fc.nat(4), fc.string({ maxLength: 3 }));
    const property = fc.property(damage, ([at, length, text]) => {
      const ciphertext = parseCiphertext(known.slice(0, at) + text + known.slice(at + length));
      expect(['hunter2', undefined]).toContain(
        ciphertext && decryptValue(ciphertext, key, 'stringData:password:')?.plaintext.text(),
      );
    });
    fc.assert(property, runs(2000));
  });
});

describe('values', () => {
  it.each([
    [1000, '1000'],
    [1e21, '1000000000000000000000'],
    [1e-7, '0.0000001'],
    [-1.5, '-1.5'],
    [-0, '-0'],
    [0, '0'],
    [Infinity, '+Inf'],
    [-Infinity, '-Inf'],
    [NaN, 'NaN'],
  ])('the float %d is hashed as %s', (number, text) => expect(formatFloat(number)).toBe(text));

  it.each([
    ['bool', 'true', 'True'],
    ['float', '1.0', '1'],
    ['int', '+007', '7'],
    ['int', 'seven', undefined],
  ])('a stored %s %s is hashed as %s', (type, stored, hashed) =>
    expect(decryptedValue(type, Buffer.from(stored))?.plaintext.text()).toBe(hashed),
  );
});

describe('widening a selector', () => {
  it.each([
    ['encrypted_regex', '^(data|stringData)$', '^(data|stringData|tls\\.key)$'],
    ['encrypted_regex', '(?i)pass', '(?i)pass|^(tls\\.key)$'],
    ['encrypted_suffix', '.enc', '\\.enc$|^(tls\\.key)$'],
    ['unencrypted_suffix', '_clear', undefined],
  ])('%s: %s', (field, pattern, wider) => {
    expect(widenSelector({ field, pattern }, [['spec', 'tls.key', 0]])?.pattern).toBe(wider);
  });
});
