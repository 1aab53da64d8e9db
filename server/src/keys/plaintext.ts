import { asBuffer, decodeUtf8 } from '../bytes';

const HIDDEN = '[hidden]';

/** Secret bytes that print as `[hidden]` wherever they are logged or serialised by mistake. */
export class Plaintext {
  readonly #bytes: Buffer;

  constructor(content: Uint8Array | string) {
    this.#bytes = typeof content === 'string' ? Buffer.from(content) : asBuffer(content);
  }

  get length(): number {
    return this.#bytes.length;
  }

  bytes(): Buffer {
    return this.#bytes;
  }

  /** Undefined when the bytes are not UTF-8. */
  text(): string | undefined {
    return decodeUtf8(this.#bytes);
  }

  equals(other: Plaintext): boolean {
    return this.#bytes.equals(other.#bytes);
  }

  toString(): string {
    return HIDDEN;
  }

  toJSON(): string {
    return HIDDEN;
  }

  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return HIDDEN;
  }
}
