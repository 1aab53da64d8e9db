// The edits that a file's line endings would spoil.
import { UserError } from '../user-error';
import { keepsCarriageReturns } from './dotenv';
import { endsLinesWithCr, lineEnding } from './lines';
import type { Document } from './model';
import { cannotHold, type Content } from './render';

/** Adding and removing go by lines, and would take two for one. */
export function refuseStrayBreaks({ format, text }: Document): void {
  if (format !== 'yaml' || !(endsLinesWithCr(text) ? /\x85/ : /\r(?![\r\n])|\x85/).test(text)) return;
  const message =
    'Some lines of this file end with a lone CR or with U+0085, so lines cannot be added or removed safely.';
  throw new UserError('unwritable', message, 'Save it with LF line endings first.');
}

export function refuseFinalCr({ format, text }: Document, content: Content): void {
  if (format !== 'dotenv' || typeof content !== 'string' || !content.endsWith('\r')) return;
  if (!keepsCarriageReturns(text) && lineEnding(text) === '\n')
    throw cannotHold(format, 'a clear value that ends in CR, which would read as a CRLF line ending');
}
