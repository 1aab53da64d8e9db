import { toBuffer, type Bytes } from '../bytes';
import { unmodelled } from '../runtime/faults';
import { define, type Family } from './define';

const base32Digits = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';

/** The offset that Go's decoder blames, if the text is not padded base64. It skips line breaks. */
function base64Fault(text: Bytes): number | undefined {
  const stop = text.search(/[^A-Za-z\d+/\r\n]/);
  const pending = (stop < 0 ? text : text.slice(0, stop)).replace(/[\r\n]/g, '').length % 4;
  if (stop < 0) return pending === 0 ? undefined : text.length - pending;
  if (text[stop] !== '=' || pending < 2) return stop;
  const pastBreaks = (offset: number): number => offset + text.slice(offset).search(/[^\r\n]|$/);
  let next = pastBreaks(stop + 1);
  if (pending === 2) {
    if (next === text.length) return next;
    if (text[next] !== '=') return next - 1;
    next = pastBreaks(next + 1);
  }
  return next < text.length ? next : undefined;
}

function decodeBase64(text: Bytes): Bytes {
  const fault = base64Fault(text);
  return fault === undefined
    ? Buffer.from(text, 'base64').toString('latin1')
    : `illegal base64 data at input byte ${fault}`;
}

const bitsOf = (codes: readonly number[], width: number): string =>
  codes.map((code) => code.toString(2).padStart(width, '0')).join('');

function encodeBase32(text: Bytes): Bytes {
  const digits = bitsOf([...toBuffer(text)], 8).replace(/.{1,5}/g, (bits) =>
    base32Digits.charAt(parseInt(bits.padEnd(5, '0'), 2)),
  );
  return digits.padEnd(Math.ceil(digits.length / 8) * 8, '=');
}

function decodeBase32(text: Bytes): Bytes {
  const plain = text.replace(/[\r\n]/g, '');
  const bits = bitsOf(
    [...plain.replaceAll('=', '')].map((digit) => base32Digits.indexOf(digit) & 31),
    5,
  );
  const bytes = bits.replace(/.{1,8}/g, (byte) => (byte.length === 8 ? String.fromCharCode(parseInt(byte, 2)) : ''));
  return encodeBase32(bytes) === plain ? bytes : unmodelled();
}

export const encodings: Family = {
  b64enc: define(['text string'], 'string', (text) => toBuffer(text).toString('base64')),
  b64dec: define(['text string'], 'string', decodeBase64),
  b32enc: define(['text string'], 'string', encodeBase32),
  b32dec: define(['text string'], 'string', decodeBase32),
};
