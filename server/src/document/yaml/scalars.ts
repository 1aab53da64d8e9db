// Plain and quoted scalars, for the scanner.
import type { ScalarNode } from '../model';
import { type Cursor, giveUp } from './cursor';
import { scalar } from './tree';

const BLOCK_RUN = /[^:#\r\n]*/y;
const FLOW_RUN = /[^:#\r\n,[\]{}]*/y;
const DOUBLE_RUN = /[^"\\]*/y;
const ESCAPE_OR_SPACE = /\\(?:\r?\n[ \t\r\n]*|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[^])|[ \t\r\n]{2,}|\n/g;
const ESCAPED = `0abtnvfreN_LP \t"'/\\`;
const UNESCAPED = `\0\x07\b\t\n\v\f\r\x1b\x85\xa0\u2028\u2029 \t"'/\\`;

/** A plain scalar as far as it goes on this line. */
export function readPlain(cursor: Cursor, inFlow: boolean): ScalarNode {
  const start = cursor.at;
  const first = cursor.peek();
  if (cursor.isBlank(start) || ',[]{}#&*!|>%@`'.includes(first)) giveUp();
  if ('-?:'.includes(first) && (endsWord(cursor, start + 1, inFlow) || (inFlow && first !== '-'))) giveUp();
  const end = skipPlain(cursor, inFlow);
  return scalar(start, end, cursor.text.slice(start, end), 'plain');
}

/** Adds the following lines that are indented more than `parent`, and stops on the next line with content. */
export function continuePlain(cursor: Cursor, first: ScalarNode, parent: number): ScalarNode {
  const { comments } = cursor.tree;
  const known = comments.length;
  let whole = first;
  let gaps = cursor.nextLine();
  while (cursor.indent > parent && comments.length === known) {
    const start = cursor.at;
    const end = skipPlain(cursor, false);
    const value = whole.value + ('\n'.repeat(gaps) || ' ') + cursor.text.slice(start, end);
    whole = scalar(first.span.start, end, value, 'plain');
    gaps = cursor.nextLine();
  }
  return whole;
}

/** Returns where the text ends, which is before any white space that the cursor has passed. */
function skipPlain(cursor: Cursor, inFlow: boolean): number {
  const start = cursor.at;
  for (; ; cursor.at++) {
    cursor.take(inFlow ? FLOW_RUN : BLOCK_RUN);
    const stop = cursor.peek();
    const goesOn =
      stop === ':' ? !endsWord(cursor, cursor.at + 1, inFlow) : stop === '#' && !cursor.isBlank(cursor.at - 1);
    if (!goesOn) break;
  }
  let end = cursor.at;
  while (end > start && cursor.isBlank(end - 1)) end--;
  return end;
}

function endsWord(cursor: Cursor, offset: number, inFlow: boolean): boolean {
  return cursor.isBlank(offset) || (inFlow && ',[]{}'.includes(cursor.text.charAt(offset)));
}

/** As in go-yaml, the later lines of a quoted scalar may have any indentation. */
export function readQuoted(cursor: Cursor): ScalarNode {
  const { text, at: start } = cursor;
  const double = cursor.peek() === '"';
  if (double) {
    for (cursor.at++; cursor.take(DOUBLE_RUN) && cursor.peek() === '\\';) cursor.at += 2;
    if (cursor.peek() !== '"') giveUp();
  } else {
    let close = text.indexOf("'", start + 1);
    while (close >= 0 && text[close + 1] === "'") close = text.indexOf("'", close + 2);
    cursor.at = close < 0 ? giveUp() : close;
  }
  const source = text.slice(start + 1, cursor.at++);
  const folds = source.includes('\n');
  if (folds && /\n(---|\.\.\.)/.test(source)) giveUp();
  if (folds) cursor.lineStart = start + source.lastIndexOf('\n') + 2;
  if (!double) {
    const value = folds ? source.replace(/[ \t\r\n]{2,}|\n/g, fold) : source;
    return scalar(start, cursor.at, value.replaceAll("''", "'"), 'single');
  }
  const value = folds || source.includes('\\') ? (unescapeDouble(source) ?? giveUp()) : source;
  return scalar(start, cursor.at, value, 'double');
}

/** The text that `source` stands for between double quotes; undefined when it holds a bad escape. */
export function unescapeDouble(source: string): string | undefined {
  let valid = true;
  const value = source.replace(ESCAPE_OR_SPACE, (match) => {
    if (match[0] !== '\\') return fold(match);
    if (match.includes('\n')) return fold(match).replace(' ', '');
    const code = parseInt(match.slice(2), 16);
    if (code <= 0x10ffff) return String.fromCodePoint(code);
    const character = UNESCAPED[ESCAPED.indexOf(match.slice(1))];
    if (character === undefined) valid = false;
    return character ?? '';
  });
  return valid ? value : undefined;
}

/** One line break becomes a space, and each further one a line feed. */
function fold(space: string): string {
  const breaks = space.split('\n').length - 1;
  return breaks === 0 ? space : '\n'.repeat(breaks - 1) || ' ';
}
