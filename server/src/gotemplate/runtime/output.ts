import { toBuffer, type Bytes } from '../bytes';
import { checkSize } from './budget';
import type { Unknown } from './values';

export type Segment =
  /** Exactly these bytes, which need not be UTF-8. */
  | { readonly kind: 'text'; readonly bytes: Uint8Array }
  /** The hidden value of `key`, unchanged. */
  | { readonly kind: 'hidden'; readonly key: string }
  /** Text that depends on the hidden values of `keys`, through a function or through control flow. */
  | { readonly kind: 'derived'; readonly keys: readonly string[] }
  /** Text that depends on `functions`, which have no exact preview here, and perhaps on hidden `keys` too. */
  | { readonly kind: 'unpreviewable'; readonly functions: readonly string[]; readonly keys: readonly string[] };

export class Output {
  private readonly parts: (Bytes | Unknown)[] = [];
  private size = 0;

  write(part: Bytes | Unknown): void {
    checkSize((this.size += typeof part === 'string' ? part.length : 1));
    const last = this.parts.at(-1);
    if (typeof part === 'string' && typeof last === 'string') this.parts[this.parts.length - 1] = last + part;
    else if (part !== '') this.parts.push(part);
  }

  segments(): Segment[] {
    return this.parts.map((part) => {
      if (typeof part === 'string') return { kind: 'text', bytes: toBuffer(part) };
      const { hidden, functions, keys } = part;
      if (hidden) return { kind: 'hidden', key: hidden.key };
      return functions.length > 0 ? { kind: 'unpreviewable', functions, keys } : { kind: 'derived', keys };
    });
  }
}
