import { createHash } from 'node:crypto';
import { toBuffer, type Bytes } from '../bytes';
import { define, type Definition, type Family } from './define';

function digest(algorithm: string): Definition {
  return define(['text string'], 'string', (text) => createHash(algorithm).update(toBuffer(text)).digest('hex'));
}

function adler32(text: Bytes): string {
  let low = 1;
  let high = 0;
  for (const byte of toBuffer(text)) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return String(high * 65536 + low);
}

export const hashes: Family = {
  sha1sum: digest('sha1'),
  sha256sum: digest('sha256'),
  sha512sum: digest('sha512'),
  adler32sum: define(['text string'], 'string', adler32),
};
