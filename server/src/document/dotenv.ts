// dotenv as sops reads it, which is not shell syntax: nothing is trimmed or unquoted, and `\n` is a line feed.
import { checkNodes, LIMITS } from './limits';
import { lineSpans } from './lines';
import type { Comment, Entry, Problem, ScalarNode, Syntax } from './model';

export function parseDotenv(text: string): Syntax {
  const entries: Entry[] = [];
  const comments: Comment[] = [];
  const problems: Problem[] = [];
  const keepsCr = keepsCarriageReturns(text);
  for (const { start, end } of lineSpans(text)) {
    const span = { start, end: keepsCr && text[end] === '\r' ? end + 1 : end };
    checkNodes(2 * entries.length + comments.length);
    const line = text.slice(span.start, span.end);
    const equals = line.indexOf('=');
    if (line.startsWith('#')) {
      comments.push({ span, text: line.slice(1) });
    } else if (equals >= 0) {
      const key = rawScalar(span.start, span.start + equals, line.slice(0, equals));
      const value = rawScalar(key.span.end + 1, span.end, line.slice(equals + 1).replaceAll('\\n', '\n'));
      entries.push({ key, value });
    } else if (line !== '' && problems.length < LIMITS.problems) {
      const message = 'sops reads every line of a dotenv file as NAME=value; write a line break in a value as \\n.';
      problems.push({ kind: 'syntax', span, message });
    }
  }
  return { roots: [{ kind: 'map', span: { start: 0, end: text.length }, flow: false, entries }], comments, problems };
}

/**
 * To sops, a CR before a line feed is part of the value, and it writes such files. Where the metadata has one too, sops
 * reads nothing: the endings were converted later, so we take them as CRLF and a finding asks to convert them back.
 */
export function keepsCarriageReturns(text: string): boolean {
  return /^sops_lastmodified=[^\r\n]*\n/m.test(text);
}

export function rawScalar(start: number, end: number, value: string): ScalarNode {
  return { kind: 'scalar', span: { start, end }, value, style: 'raw' };
}
