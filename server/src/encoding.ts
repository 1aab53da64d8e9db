// Bytes to text and back, so that a file keeps the encoding that it was saved in.
import { asBuffer, decodeUtf8 } from './bytes';

/** `invalid` is anything else: Latin-1, UTF-16 without its mark, binary data. Its text holds one character a byte. */
export type Encoding = 'utf-8' | 'utf-8-bom' | 'utf-16le' | 'utf-16be' | 'invalid';

export interface DecodedText {
  /** Without the byte order mark, as in an editor. */
  readonly text: string;
  readonly encoding: Encoding;
}

const MARK = '\uFEFF';

export function decodeText(content: Uint8Array): DecodedText {
  const bytes = asBuffer(content);
  const mark = bytes.length >= 2 && bytes.length % 2 === 0 ? bytes.readUInt16BE(0) : 0;
  if (mark === 0xfffe) return { text: bytes.toString('utf16le', 2), encoding: 'utf-16le' };
  if (mark === 0xfeff) return { text: Buffer.from(bytes).swap16().toString('utf16le', 2), encoding: 'utf-16be' };
  const text = decodeUtf8(bytes);
  if (text === undefined || text.includes('\0')) return { text: bytes.toString('latin1'), encoding: 'invalid' };
  return text.startsWith(MARK) ? { text: text.slice(1), encoding: 'utf-8-bom' } : { text, encoding: 'utf-8' };
}

export function encodeText({ text, encoding }: DecodedText): Buffer {
  switch (encoding) {
    case 'utf-8':
      return Buffer.from(text);
    case 'utf-8-bom':
      return Buffer.from(MARK + text);
    case 'utf-16le':
      return Buffer.from(MARK + text, 'utf16le');
    case 'utf-16be':
      return Buffer.from(MARK + text, 'utf16le').swap16();
    case 'invalid':
      return Buffer.from(text, 'latin1');
  }
}
