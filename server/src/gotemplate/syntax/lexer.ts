import type { Span } from './tree';

type Punctuation = '{{' | '}}' | '(' | ')' | '|' | ',' | '=' | ':=';
type Word = 'space' | 'dot' | 'field' | 'variable' | 'identifier' | 'number' | 'character' | 'string';

export interface Token {
  readonly kind: Punctuation | Word | 'text' | 'error' | 'eof';
  /** The source text, or an error's message. */
  readonly text: string;
  readonly span: Span;
}

const exponent = String.raw`[+-]?[\d_]*`;
const digits = String.raw`(?:0[xX][\da-fA-F_]*(?:\.[\da-fA-F_]*)?(?:[pP]${exponent})?|0[oO][0-7_]*|0[bB][01_]*|[\d_]*(?:\.[\d_]*)?(?:[eE]${exponent})?)i?`;
const closing = /[ \t\r\n]-\}\}[ \t\r\n]*|\}\}/y;
const nameCharacters = /[\p{L}\p{Nd}_]*/uy;
const terminator = /[ \t\r\n.,|:()]|\}\}|$/y;
const punctuation = /[()|,=]|:=/y;
const words: readonly (readonly [Word, RegExp])[] = [
  ['space', /(?:[ \t\r\n](?!-\}\}))+/y],
  ['string', /"(?:[^"\\\n]|\\[^\n])*"|`[^`]*`/y],
  ['character', /'(?:[^'\\\n]|\\[^\n])*'/y],
  ['number', new RegExp(String.raw`(?=[+\-\d]|\.\d)[+-]?${digits}(?:[+-]${digits})?`, 'y')],
  ['field', /\.[\p{L}\p{Nd}_]+/uy],
  ['dot', /\./y],
  ['variable', /\$[\p{L}\p{Nd}_]*/uy],
  ['identifier', /[\p{L}\p{Nd}_]+/uy],
];

function matchAt(pattern: RegExp, source: string, offset: number): string | undefined {
  pattern.lastIndex = offset;
  return pattern.exec(source)?.[0];
}

function token(kind: Token['kind'], text: string, start: number, end = start + text.length): Token {
  return { kind, text, span: { start, end } };
}

/** Splits a template into tokens, without comments or trimmed space. Goes on after an error, for completion's sake. */
export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  let offset = 0;
  while (offset < source.length) {
    const found = source.indexOf('{{', offset);
    const open = found < 0 ? source.length : found;
    const opening = matchAt(/\{\{(?:-[ \t\r\n])?/y, source, open) ?? '';
    let end = open;
    while (opening.length > 2 && end > offset && ' \t\r\n'.includes(source.charAt(end - 1))) end--;
    if (end > offset) tokens.push(token('text', source.slice(offset, end), offset));
    if (found < 0) break;
    const read = source.startsWith('/*', open + opening.length) ? skipComment : readAction;
    offset = read(source, token('{{', opening, open), tokens);
  }
  tokens.push(token('eof', '', source.length));
  return tokens;
}

function skipComment(source: string, { span }: Token, tokens: Token[]): number {
  const close = source.indexOf('*/', span.end + 2);
  if (close < 0) {
    tokens.push(token('error', 'This comment has no closing */.', span.start, span.end + 2));
    return source.length;
  }
  const end = matchAt(closing, source, close + 2);
  if (!end) tokens.push(token('error', 'A comment must be followed at once by }}.', close, close + 2));
  return close + 2 + (end?.length ?? 0);
}

function readAction(source: string, opening: Token, tokens: Token[]): number {
  tokens.push(opening);
  let offset = opening.span.end;
  while (offset < source.length) {
    const end = matchAt(closing, source, offset);
    if (end) {
      tokens.push(token('}}', '}}', offset, offset + end.trimEnd().length));
      return offset + end.length;
    }
    const next = readToken(source, offset);
    const fault = faultAfter(source, next);
    if (fault) tokens.push(fault);
    tokens.push(next);
    offset = next.span.end;
  }
  tokens.push(token('error', 'This action has no closing }}.', opening.span.start, opening.span.start + 2));
  return offset;
}

function readToken(source: string, offset: number): Token {
  const mark = matchAt(punctuation, source, offset);
  if (mark) return token(mark as Punctuation, mark, offset);
  for (const [kind, pattern] of words) {
    const text = matchAt(pattern, source, offset);
    if (text) return token(kind, text, offset);
  }
  const unclosed = matchAt(/["'`][^\n]*/y, source, offset);
  if (unclosed) return token('error', 'This string has no closing quote.', offset, offset + unclosed.length);
  const character = matchAt(/[^]/uy, source, offset) ?? ' ';
  return token('error', `Unexpected ${JSON.stringify(character)} in an action.`, offset, offset + character.length);
}

/** A name or number must not run into what follows it. */
function faultAfter(source: string, { kind, text, span }: Token): Token | undefined {
  if (kind === 'number') {
    const rest = matchAt(nameCharacters, source, span.end);
    const hint = text.startsWith('.') ? ' Read a key that starts with a digit with index . "key".' : '';
    return rest ? token('error', `Bad number syntax.${hint}`, span.start, span.end + rest.length) : undefined;
  }
  const isName = kind === 'field' || kind === 'dot' || kind === 'variable' || kind === 'identifier';
  if (!isName || matchAt(terminator, source, span.end) !== undefined) return undefined;
  const rest = matchAt(/[^][\w.-]{0,253}/uy, source, span.end) ?? '';
  const hint = kind === 'field' && rest.startsWith('-') ? ' Read such a key with index . "key".' : '';
  const message = `A name cannot contain ${JSON.stringify([...rest][0])}.${hint}`;
  return token('error', message, span.start, span.end + rest.length);
}
