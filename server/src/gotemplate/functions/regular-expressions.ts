import type * as Re2 from 're2js';
import { decode, encode, isValidUtf8, type Bytes } from '../bytes';
import { checkSize } from '../runtime/budget';
import { fail, unmodelled } from '../runtime/faults';
import { list, nilList, type Value } from '../runtime/values';
import { define, withMustForms, type Call, type Definition, type Family } from './define';

interface Match {
  readonly start: number;
  readonly end: number;
  readonly groups: ReadonlyMap<string, string>;
}

/** Counted repeats, Unicode classes and wide ranges without case are slow to compile, so they are paid for first. */
function compile(pattern: Bytes, { budget }: Call): Re2.RE2JS | undefined {
  const repeats = [...pattern.matchAll(/\{\d*,?\d*\}/g)].map(([counts]) => Math.max(...counts.split(/\D/).map(Number)));
  const factor = Math.min(
    1000,
    repeats.reduce((product, count) => product * Math.max(1, count), 1),
  );
  if (pattern.length > 2000) unmodelled();
  const count = (part: RegExp): number => pattern.match(part)?.length ?? 0;
  const foldedRanges = /\(\?[a-zA-Z]*i/.test(pattern) ? count(/-(?:\\x\{|[\x80-\xff])/g) : 0;
  budget.spend(50 + pattern.length * (2 + factor / 4) + 1000 * count(/\\p/gi) + 25_000 * foldedRanges);
  // Loaded only now to keep start-up quick.
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const { RE2JS, RE2JSSyntaxException } = require('re2js') as typeof Re2;
  try {
    return isValidUtf8(pattern) ? RE2JS.compile(decode(pattern)) : undefined;
  } catch (error) {
    if (error instanceof RE2JSSyntaxException) return undefined;
    throw error;
  }
}

const mustCompile = (pattern: Bytes, call: Call): Re2.RE2JS =>
  compile(pattern, call) ?? fail('The regular expression is invalid.');

/** Up to `limit` matches, or all if it is negative. Like Go, ignores an empty match right after another match. */
function findMatches(expression: Re2.RE2JS, text: Bytes, limit: number, { budget }: Call): Match[] {
  if (!isValidUtf8(text)) unmodelled();
  const input = decode(text);
  const matcher = expression.matcher(input);
  const names = [...Array(matcher.groupCount() + 1).keys(), ...Object.keys(matcher.namedGroups)];
  const matches: Match[] = [];
  budget.spend((matcher.programSize() * input.length) / 16);
  for (let from = 0; matches.length !== limit && from <= input.length && matcher.find(from);) {
    const [start, end] = [matcher.start(), matcher.end()];
    // Any one search may read all the rest of the text.
    budget.spend(4 + names.length + (matcher.programSize() * (input.length - from)) / 512);
    if (end > start || start !== matches.at(-1)?.end) {
      matches.push({
        start,
        end,
        groups: new Map(names.map((name) => [String(name), encode(matcher.group(name) ?? '')])),
      });
    }
    from = end > start ? end : end + ((input.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
  }
  return matches;
}

function findAll(pattern: Bytes, text: Bytes, limit: number, call: Call): Bytes[] {
  return findMatches(mustCompile(pattern, call), text, limit, call).map(({ groups }) => groups.get('0') ?? '');
}

/** The text before, between and after the matches. */
function gaps(text: Bytes, matches: readonly Match[]): Bytes[] {
  const input = decode(text);
  return [...matches, undefined].map((match, n) => encode(input.slice(matches[n - 1]?.end ?? 0, match?.start)));
}

function split(pattern: Bytes, text: Bytes, limit: number, call: Call): Value {
  const expression = mustCompile(pattern, call);
  if (limit === 0) return nilList('[]string');
  if (text === '') return list(pattern === '' ? [] : [''], '[]string');
  const separators = findMatches(expression, text, limit, call).filter(({ end }) => end > 0);
  const used = limit > 0 ? separators.slice(0, limit - 1) : separators;
  const parts = gaps(text, used);
  return list(used.at(-1)?.start === decode(text).length ? parts.slice(0, -1) : parts, '[]string');
}

function expand(replacement: Bytes, { groups }: Match): Bytes {
  if (/\$\{?\w*[\x80-\xff]/.test(replacement)) unmodelled();
  let size = 0;
  return replacement.replace(/\$(?:\$|(\w+)|\{(\w+)\})/g, (_, bare?: string, braced?: string) => {
    const name = bare ?? braced;
    const group = name === undefined ? '$' : (groups.get(name) ?? '');
    checkSize((size += group.length));
    return group;
  });
}

function replacer(substitute: (replacement: Bytes, match: Match) => Bytes): Definition {
  return define(
    ['pattern string', 'text string', 'replacement string'],
    'string',
    (pattern, text, replacement, call) => {
      const matches = findMatches(mustCompile(pattern, call), text, -1, call);
      call.budget.spend((matches.length * replacement.length) / 8);
      return gaps(text, matches).reduce((result, gap, n) => {
        checkSize(result.length);
        return result + substitute(replacement, matches[n - 1] as Match) + gap;
      });
    },
  );
}

export const regularExpressions: Family = {
  regexMatch: define(['pattern string', 'text string'], 'bool', (pattern, text, call) => {
    const expression = compile(pattern, call);
    return expression !== undefined && findMatches(expression, text, 1, call).length > 0;
  }),
  mustRegexMatch: define(
    ['pattern string', 'text string'],
    'bool',
    (pattern, text, call) => findAll(pattern, text, 1, call).length > 0,
  ),
  regexQuoteMeta: define(['text string'], 'string', (text) => text.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&')),
  ...withMustForms({
    regexFind: define(
      ['pattern string', 'text string'],
      'string',
      (pattern, text, call) => findAll(pattern, text, 1, call)[0] ?? '',
    ),
    regexFindAll: define(['pattern string', 'text string', 'limit int'], '[]string', (...args) => {
      const found = findAll(...args);
      return found.length > 0 ? list(found, '[]string') : nilList('[]string');
    }),
    regexReplaceAll: replacer(expand),
    regexReplaceAllLiteral: replacer((replacement) => replacement),
    regexSplit: define(['pattern string', 'text string', 'limit int'], '[]string', split),
  }),
};
