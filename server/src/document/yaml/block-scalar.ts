// Literal and folded scalars, for the scanner.
import { lineEnd, nextLineStart } from '../lines';
import type { ScalarNode } from '../model';
import { type Cursor, giveUp } from './cursor';
import { scalar } from './tree';

const HEADER = /[|>](?:[1-9][-+]?|[-+][1-9]?)?/y;

/** Stops on the next line with content. `parent` is the indentation of the collection that holds the scalar. */
export function readBlockScalar(cursor: Cursor, parent: number): ScalarNode {
  const { text, at: start } = cursor;
  cursor.take(HEADER);
  const header = text.slice(start, cursor.at);
  const digit = /\d/.exec(header);
  const folded = header.startsWith('>');
  const keeps = header.includes('+');
  cursor.finishLine();

  let indent = digit ? parent + Number(digit[0]) : undefined;
  let value = '';
  let previous: string | undefined;
  let [end, gapEnd, gaps, widestGap] = [start, start, 0, 0];
  for (; cursor.at < text.length; cursor.lineStart = cursor.at = nextLineStart(text, cursor.at)) {
    cursor.skipSpaces();
    const spaces = cursor.at - cursor.lineStart;
    const blank = cursor.isBreak(cursor.at);
    if (blank && (indent === undefined || spaces <= indent)) {
      if (keeps && cursor.at === text.length) giveUp();
      [gapEnd, gaps, widestGap] = [cursor.at, gaps + 1, Math.max(widestGap, spaces)];
      continue;
    }
    indent ??= Math.max(spaces, parent + 1);
    if (spaces < indent) break;
    if (widestGap > indent || (blank && (digit || cursor.at === text.length))) giveUp();
    cursor.at = end = lineEnd(text, cursor.at);
    const line = text.slice(cursor.lineStart + indent, end);
    const joins = folded && previous !== undefined && !isIndented(previous) && !isIndented(line);
    value += (joins ? '\n'.repeat(gaps) || ' ' : '\n'.repeat(previous === undefined ? gaps : gaps + 1)) + line;
    [previous, gaps] = [line, 0];
  }
  if (previous === undefined) giveUp();
  cursor.skipEmptyLines();

  if (!header.includes('-') && end < text.length) value += '\n'.repeat(keeps ? gaps + 1 : 1);
  return scalar(start, keeps && gaps > 0 ? gapEnd : end, value, folded ? 'folded' : 'literal');
}

function isIndented(line: string): boolean {
  return line[0] === ' ' || line[0] === '\t';
}
