import { lineEnd } from './lines';
import type { TextEdit } from './model';

/** Orders edits by position; insertions at one place keep their order. */
export function sortEdits(edits: readonly TextEdit[]): TextEdit[] {
  return edits.toSorted((a, b) => a.span.start - b.span.start || a.span.end - b.span.end);
}

export function applyEdits(text: string, edits: readonly TextEdit[]): string {
  let result = '';
  let position = 0;
  for (const edit of sortEdits(edits)) {
    if (edit.span.start < position) throw new RangeError('Edits overlap.');
    result += text.slice(position, edit.span.start) + edit.text;
    position = edit.span.end;
  }
  return result + text.slice(position);
}

export function insertAt(offset: number, text: string): TextEdit {
  return { span: { start: offset, end: offset }, text };
}

/** Edits that turn `before` into `after`, touching only the lines that differ. For work done in several passes. */
export function editsBetween(before: string, after: string): TextEdit[] {
  const oldLines = before.split(/(?<=\n)/);
  const newLines = after.split(/(?<=\n)/);
  const places = new Map<string, number[]>();
  newLines.forEach((line, at) => (places.get(line) ?? places.set(line, []).get(line))?.push(at));

  const edits: TextEdit[] = [];
  let [next, offset, changedFrom] = [0, 0, 0];
  const flush = (upTo: number): void => {
    const text = newLines.slice(next, upTo).join('');
    if (text !== '' || changedFrom < offset)
      edits.push(trim(before, { span: { start: changedFrom, end: offset }, text }));
  };
  for (const line of oldLines) {
    // Within a changed stretch only a line that is unique is trusted to mark its end.
    const candidates = places.get(line) ?? [];
    const unique = candidates.length === 1 && line.trim() !== '' ? candidates[0] : undefined;
    const match = changedFrom === offset && newLines[next] === line ? next : unique;
    if (match !== undefined && match >= next) {
      flush(match);
      next = match + 1;
      changedFrom = offset + line.length;
    }
    offset += line.length;
  }
  flush(newLines.length);
  return edits;
}

/** Leaves the common start of the first line and a common last line break out of the edit, so that cursors stay put. */
function trim(before: string, { span, text }: TextEdit): TextEdit {
  const limit = Math.min(lineEnd(before, span.start), span.end) - span.start;
  let same = 0;
  while (same < limit && text[same] === before[span.start + same]) same++;
  if (/[\ud800-\udbff]/.test(text[same - 1] ?? '')) same--;
  const [old, fresh] = [before.slice(span.start + same, span.end), text.slice(same)];
  const ending = (part: string): string => /\r?\n$/.exec(part.slice(-2))?.[0] ?? '';
  const tail = ending(old) === ending(fresh) ? ending(old).length : 0;
  return { span: { start: span.start + same, end: span.end - tail }, text: fresh.slice(0, fresh.length - tail) };
}
