import type { Span } from './model';

/** True for text whose lines end as on classic Mac OS, which go-yaml reads. Elsewhere these functions take a lone CR for text. */
export function endsLinesWithCr(text: string): boolean {
  return !text.includes('\n') && text.includes('\r');
}

function lineBreak(text: string): string {
  return endsLinesWithCr(text) ? '\r' : '\n';
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf(lineBreak(text), offset - 1) + 1;
}

/** Where the line ends, before its LF or CRLF. */
export function lineEnd(text: string, offset: number): number {
  const end = text.indexOf(lineBreak(text), offset);
  if (end < 0) return text.length;
  return end > offset && text[end - 1] === '\r' ? end - 1 : end;
}

/** The line above the one that holds `offset`, with its line break. Empty for the first. */
export function lineBefore(text: string, offset: number): string {
  const start = lineStart(text, offset);
  return start === 0 ? '' : text.slice(lineStart(text, start - 1), start);
}

export function nextLineStart(text: string, offset: number): number {
  return text.indexOf(lineBreak(text), offset) + 1 || text.length;
}

export function columnOf(text: string, offset: number): number {
  return offset - lineStart(text, offset);
}

/** True when only white space precedes `offset` on its line. */
export function startsLine(text: string, offset: number): boolean {
  return text.slice(lineStart(text, offset), offset).trim() === '';
}

/** CRLF when both the first and the last line end so, since a value of a dotenv file can end in CR. */
export function lineEnding(text: string): string {
  const isCrlf = text[text.indexOf('\n') - 1] === '\r' && text[text.lastIndexOf('\n') - 1] === '\r';
  return isCrlf ? '\r\n' : lineBreak(text);
}

export function* lineSpans(text: string): Generator<Span> {
  for (let start = 0; start < text.length; start = nextLineStart(text, start)) {
    yield { start, end: lineEnd(text, start) };
  }
}

export interface Position {
  readonly line: number;
  readonly character: number;
}

/** Returns a converter from offsets to 0-based positions that is quick to call many times. */
export function positionsIn(text: string): (offset: number) => Position {
  const starts = [0];
  const ending = lineBreak(text);
  for (let at = text.indexOf(ending); at >= 0; at = text.indexOf(ending, at + 1)) starts.push(at + 1);
  return (offset) => {
    const line = countBefore(starts, (start) => start <= offset) - 1;
    return { line, character: offset - (starts[line] ?? 0) };
  };
}

/** Binary search: how many leading items of a sorted list satisfy `isBefore`. */
export function countBefore<T>(sorted: readonly T[], isBefore: (item: T) => boolean): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(sorted[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}
