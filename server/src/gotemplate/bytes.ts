/** A Go string: one character for each byte, so that length, slicing and order are Go's. */
export type Bytes = string;

const rune =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}|[^]/g;

export const toBuffer = (bytes: Bytes): Buffer => Buffer.from(bytes, 'latin1');
const isAscii = (text: string): boolean => !/[\x80-\uffff]/.test(text);
export const encode = (text: string): Bytes => (isAscii(text) ? text : Buffer.from(text).toString('latin1'));

/** The bytes of each character. As in Go, every byte of invalid UTF-8 is a character of its own. */
export const runes = (bytes: Bytes): Bytes[] => bytes.match(rune) ?? [];
export const isInvalidRune = (bytes: Bytes): boolean => bytes.length === 1 && bytes >= '\x80';

/** Each invalid byte becomes U+FFFD. */
export function decode(bytes: Bytes): string {
  if (isAscii(bytes)) return bytes;
  return toBuffer(bytes.replace(rune, (one) => (isInvalidRune(one) ? '\xef\xbf\xbd' : one))).toString();
}

export const isValidUtf8 = (bytes: Bytes): boolean => encode(decode(bytes)) === bytes;
export const codePoint = (one: Bytes): number => decode(one).codePointAt(0) ?? 0;
export const hex = (code: number, digits: number): string => code.toString(16).padStart(digits, '0');
export const isPrintable = (one: Bytes): boolean => /[\p{L}\p{M}\p{N}\p{P}\p{S} ]/u.test(decode(one));
export const isSpace = (character: string): boolean => /\p{White_Space}/u.test(character);
