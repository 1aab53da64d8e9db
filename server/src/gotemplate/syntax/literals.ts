import { codePoint, encode, runes, type Bytes } from '../bytes';
import type { NumberLiteral } from './tree';

const integer = /^([+-]?)(0x(?:_?[\da-f])+|0o(?:_?[0-7])+|0b(?:_?[01])+|0(?:_?[0-7])*|[1-9](?:_?\d)*)$/i;
const decimalFloat = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const hexFloat = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)$/i;
const escape = /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-3][0-7]{2}|[^])/g;
const controls: Partial<Record<string, string>> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

export const fitsInt64 = (value: bigint): boolean => BigInt.asIntN(64, value) === value;

/** An integer in Go's syntax, where a leading zero means octal. */
export function parseInteger(text: string): bigint | undefined {
  const [, sign, digits] = integer.exec(text) ?? [];
  if (digits === undefined) return undefined;
  const size = BigInt(digits.replaceAll('_', '').replace(/^0(?=\d)/, '0o'));
  return sign === '-' ? -size : size;
}

export function parseFloat64(text: string): number | undefined {
  const isHex = /x/i.test(text);
  const plain = text.replace(isHex ? /(?<=[\da-fx])_(?=[\da-f])/gi : /(?<=\d)_(?=\d)/g, '');
  let value = decimalFloat.test(plain) ? Number(plain) : NaN;
  const [, sign, whole, fraction = '', power] = hexFloat.exec(plain) ?? [];
  if (power)
    value = Number(`0x${whole}${fraction}`) * 2 ** (Number(power) - 4 * fraction.length) * (sign === '-' ? -1 : 1);
  return Number.isFinite(value) ? value : undefined;
}

export function parseNumber(text: string): NumberLiteral | undefined {
  if (text.endsWith('i')) {
    const parts = text.slice(0, -1).split(/(?<=[^eEpP])(?=[+-])/);
    return parts.every((part) => parseFloat64(part) !== undefined) ? { prefers: 'complex' } : undefined;
  }
  // Go takes the e of a signed hexadecimal integer for an exponent.
  const prefers = /[.ep]/i.test(text) && !/^0x[^p]*$/i.test(text) ? 'float' : 'int';
  const int = parseInteger(text);
  if (int !== undefined) {
    if (fitsInt64(int)) return { prefers, int, float: Number(int) };
    return /^\d/.test(text) && int < 2n ** 64n ? { prefers, float: Number(int) } : undefined;
  }
  const float = prefers === 'float' ? parseFloat64(text) : undefined;
  if (float === undefined) return undefined;
  return Number.isInteger(float) && fitsInt64(BigInt(float))
    ? { prefers, float, int: BigInt(float) }
    : { prefers, float };
}

/** The content of a quoted literal, or undefined if it has a bad escape. */
export function unquote(literal: string): Bytes | undefined {
  const content = encode(literal.slice(1, -1));
  if (literal.startsWith('`')) return content.replaceAll('\r', '');
  let valid = true;
  const value = content.replace(escape, (sequence) => {
    const bytes = unescape(sequence, literal.charAt(0));
    valid &&= bytes !== undefined;
    return bytes ?? '';
  });
  return valid ? value : undefined;
}

function unescape(sequence: string, quote: string): Bytes | undefined {
  const letter = sequence.charAt(1);
  if (sequence.length === 2) return letter === quote || letter === '\\' ? letter : controls[letter];
  if (/\d/.test(letter)) return String.fromCharCode(parseInt(sequence.slice(1), 8));
  const code = parseInt(sequence.slice(2), 16);
  if (letter === 'x') return String.fromCharCode(code);
  return code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? undefined : encode(String.fromCodePoint(code));
}

export function parseCharacter(literal: string): NumberLiteral | undefined {
  const value = unquote(literal);
  if (value === undefined || runes(value).length !== 1) return undefined;
  if (literal.slice(1, -1).replace(escape, '.').replace(/^[^]/u, '') !== '') return undefined;
  const code = value.length === 1 ? value.charCodeAt(0) : codePoint(value);
  return { prefers: 'int', int: BigInt(code), float: code };
}
