// INI in the dialect of go-ini, which sops uses. The root maps section names to maps.
import { rawScalar } from './dotenv';
import { duplicateKeys } from './duplicates';
import { checkNodes, LIMITS } from './limits';
import { lineEnd, nextLineStart } from './lines';
import type { Comment, Entry, Problem, ScalarNode, Span, Syntax } from './model';

/** Holds the keys that come before any section header. */
export const DEFAULT_SECTION = 'DEFAULT';

interface Section {
  readonly name: ScalarNode;
  readonly header: Span;
  readonly entries: Entry[];
}

export function parseIni(text: string): Syntax {
  const comments: Comment[] = [];
  const problems: Problem[] = [];
  const sections: Section[] = [];
  let commentRun: Span | undefined;
  let nodes = 0;

  const addComment = (span: Span): void => {
    const source = text.slice(span.start, span.end).trimEnd().replaceAll('\r\n', '\n');
    comments.push({ span, text: source.replace(/^;[; ]*|^#[# ]*/, '') });
  };
  const addTrailingComment = (from: number): void => {
    const end = lineEnd(text, from);
    const marker = text.slice(from, end).search(/[#;]/);
    if (marker >= 0) addComment({ start: from + marker, end });
  };

  for (let at = 0; at < text.length; at = nextLineStart(text, at)) {
    const end = lineEnd(text, at);
    const line = trimStart(text.slice(at, end));
    const start = end - line.length;
    if (line === '') continue;
    if (/^[#;]/.test(line)) {
      commentRun = { start: commentRun?.start ?? start, end };
      continue;
    }
    if (commentRun) addComment(commentRun);
    commentRun = undefined;
    checkNodes((nodes += 2));

    const close = line.startsWith('[') ? line.lastIndexOf(']') : -1;
    const entry = line.startsWith('[') ? undefined : readEntry(text, start, line);
    if (close > 1) {
      const name = rawScalar(start + 1, start + close, line.slice(1, close));
      sections.push({ name, header: { start, end: start + close + 1 }, entries: [] });
      addTrailingComment(start + close);
    } else if (entry) {
      if (sections.length === 0) {
        sections.push({ name: rawScalar(start, start, DEFAULT_SECTION), header: { start, end: start }, entries: [] });
      }
      sections.at(-1)?.entries.push(entry);
      at = entry.value.span.end;
      addTrailingComment(at);
    } else if (problems.length < LIMITS.problems) {
      const message = 'This is not a [section], a comment or a complete "key = value" line.';
      problems.push({ kind: 'syntax', span: { start, end }, message });
    }
  }
  if (commentRun) addComment(commentRun);

  const entries = sections.map((section): Entry => {
    const { name, header } = section;
    const entries = numberDashes(section.entries);
    const span = { start: header.start, end: entries.at(-1)?.value.span.end ?? header.end };
    return { key: name, value: { kind: 'map', span, flow: false, entries } };
  });
  return {
    roots: [{ kind: 'map', span: { start: 0, end: text.length }, flow: false, entries }],
    comments,
    problems: [...problems, ...sections.flatMap((section) => duplicateKeys(numberDashes(section.entries)))],
  };
}

/** go-ini names the keys that are written `-` in a section #1, #2 and so on. */
function numberDashes(entries: readonly Entry[]): Entry[] {
  let count = 0;
  return entries.map((entry) =>
    entry.key.value === '-' ? { ...entry, key: { ...entry.key, value: `#${++count}` } } : entry,
  );
}

// Go's white space, unlike JavaScript's, has U+0085 and lacks U+FEFF.
function trimStart(text: string): string {
  return text.replace(/^\p{White_Space}+/u, '');
}

function trimEnd(text: string): string {
  let end = text.length;
  while (/\p{White_Space}/u.test(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}

function trim(text: string): string {
  return trimEnd(trimStart(text));
}

function readEntry(text: string, start: number, line: string): Entry | undefined {
  const quote = /^("""|"|`)/.exec(line)?.[0] ?? '';
  const closing = quote ? line.indexOf(quote, quote.length) : 0;
  const distance = closing < 0 ? -1 : line.slice(closing).search(/[=:]/);
  if (distance <= 0) return undefined;
  const separator = closing + distance;
  const source = trimEnd(line.slice(0, separator));
  const key = rawScalar(start, start + source.length, quote ? trim(line.slice(quote.length, closing)) : source);
  if (key.value === '') return undefined;
  const rest = trimStart(line.slice(separator + 1));
  const value = readValue(text, start + line.length - rest.length, rest);
  return value && { key, value };
}

function readValue(text: string, start: number, line: string): ScalarNode | undefined {
  const quote = /^("""|`)/.exec(line)?.[0];
  if (quote) {
    const from = start + quote.length;
    const first = text.indexOf(quote, from);
    if (first < 0) return undefined;
    // The last quote on the closing line ends the value.
    const last = text.lastIndexOf(quote, lineEnd(text, first) - quote.length);
    return rawScalar(start, last + quote.length, text.slice(from, last));
  }
  if (trimEnd(line).endsWith('\\')) return readContinued(text, start);
  const source = trimEnd(line.replace(/[#;].*/s, ''));
  const quoted = /^"[^"]*"$|^'[^']*'$/.test(source);
  return rawScalar(start, start + source.length, quoted ? source.slice(1, -1) : source);
}

function readContinued(text: string, start: number): ScalarNode {
  let value = '';
  for (let at = start; ; at = nextLineStart(text, at)) {
    const end = lineEnd(text, at);
    const line = trim(text.slice(at, end));
    if (!line.endsWith('\\')) return rawScalar(start, end, value + line);
    value += line.slice(0, -1);
  }
}
