// Strict conversions. `Buffer.from` accepts input that Go's decoders refuse, and hides invalid UTF-8.
import { isUtf8 } from 'node:buffer';

/** Decodes standard, padded base64 as Go does: line breaks are skipped, and anything else out of place is an error. */
export function decodeBase64(text: string): Buffer | undefined {
  const compact = text.replace(/[\r\n]/g, '');
  // No repeated group: that overflows the stack on a value of a few megabytes.
  if (compact.length % 4 !== 0 || !/^[A-Za-z0-9+/]*={0,2}$/.test(compact)) return undefined;
  return Buffer.from(compact, 'base64');
}

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** The text of valid UTF-8, a leading byte order mark included; undefined for other bytes. */
export function decodeUtf8(bytes: Uint8Array): string | undefined {
  return isUtf8(bytes) ? asBuffer(bytes).toString('utf8') : undefined;
}
