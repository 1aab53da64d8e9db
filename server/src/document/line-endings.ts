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

/** For a value in a dotenv or INI file. */
export function refuseAmbiguousCr({ format, text }: Document, content: Content): void {
  if (typeof content !== 'string' || !content.includes('\r')) return;
  const endsLine = format === 'dotenv' && content.endsWith('\r') && lineEnding(text) === '\n';
  // In a file with no line feed, any CR is taken for a line ending.
  if (!text.includes('\n') || (endsLine && !keepsCarriageReturns(text)))
    throw cannotHold(format, 'a clear value with a CR that would read as a line ending');
}
