// What each form of substitution gives.
import { compileGoRegexp, quoteGoRegexp } from '../../../go-regexp';
import { hasDefault, type Part, type Reference } from './parse';

/** Undefined for a variable whose value is not known. One that is known to be unset is empty. */
export type Lookup = (name: string, hasDefault: boolean) => string | undefined;

type Operation = (value: string, first: string, second: string | undefined) => string | undefined;

const reverse = (text: string): string => Array.from(text).reverse().join('');

const OPERATIONS: Readonly<Record<string, Operation>> = {
  length: (value) => String(Buffer.byteLength(value)),
  ',': (value) => value.replace(/^./su, (first) => first.toLowerCase()),
  ',,': (value) => value.toLowerCase(),
  '^': (value) => value.replace(/^./su, upperCase),
  '^^': (value) => value.replace(/./gsu, upperCase),
  '#': (value, pattern) => withoutPrefix(value, pattern, 'shortest'),
  '##': (value, pattern) => withoutPrefix(value, pattern, 'longest'),
  // Flux reverses the pattern too, which spoils a class such as [0-9].
  '%': (value, pattern) => reverse(withoutPrefix(reverse(value), reverse(pattern), 'shortest')),
  '%%': (value, pattern) => reverse(withoutPrefix(reverse(value), reverse(pattern), 'longest')),
  ':': substring,
  '/': (value, old, fresh = '') => value.replace(old, () => fresh),
  '//': (value, old, fresh = '') => value.replaceAll(old, () => fresh),
  '/#': (value, old, fresh) => (fresh !== undefined && value.startsWith(old) ? fresh + value.slice(old.length) : value),
  '/%': (value, old, fresh) =>
    fresh !== undefined && value.endsWith(old) ? value.slice(0, value.length - old.length) + fresh : value,
};

/** Undefined when the text depends on a variable that is not known, or on a form on which Flux crashes. */
export function evaluate(parts: readonly Part[], lookup: Lookup): string | undefined {
  const texts = parts.map((part) => (typeof part === 'string' ? part : valueOf(part, lookup)));
  return texts.includes(undefined) ? undefined : texts.join('');
}

function valueOf({ name, operator, operands }: Reference, lookup: Lookup): string | undefined {
  const value = lookup(name, hasDefault({ operator }));
  const operation = OPERATIONS[operator];
  if (value === undefined) return undefined;
  if (!operation) return value === '' ? evaluate(operands, lookup) : value;
  const texts = operands.map((operand) => evaluate([operand], lookup));
  return texts.includes(undefined) ? undefined : operation(value, texts[0] ?? '', texts[1]);
}

/** Go maps a letter to one letter, so ß stays. */
function upperCase(letter: string): string {
  return letter.toUpperCase().length === letter.length ? letter.toUpperCase() : letter;
}

function substring(value: string, offset: string, length: string | undefined): string | undefined {
  if (![offset, length ?? '0'].every((number) => /^[+-]?\d+$/.test(number))) return value;
  const bytes = Buffer.from(value);
  const start = Number(offset) < 0 ? Math.max(0, bytes.length + Number(offset)) : Number(offset);
  const end = length === undefined ? bytes.length : start + Number(length);
  return end < start && end < bytes.length ? undefined : bytes.subarray(start, end).toString();
}

function withoutPrefix(value: string, pattern: string, which: 'shortest' | 'longest'): string {
  const matches = globMatcher(pattern);
  const lengths = Array.from({ length: value.length }, (_, index) => index + 1);
  const isPrefix = (length: number): boolean => matches?.(value.slice(0, length)) === true;
  return value.slice(which === 'shortest' ? lengths.find(isPrefix) : lengths.findLast(isPrefix));
}

/** Go's `path.Match`, in which `*` also passes a slash. Undefined for a malformed pattern. */
function globMatcher(pattern: string): ((text: string) => boolean) | undefined {
  const tokens: string[] = pattern.match(/\[\^?(?:(?:\\.|[^\\\]-])(?:-(?:\\.|[^\\\]-]))?)+\]|\\.|./gsu) ?? [];
  if (tokens.includes('[') || tokens.includes('\\')) return undefined;
  const source = tokens.map((token) => {
    if (token === '*' || token === '?') return token === '*' ? '.*' : '.';
    if (!token.startsWith('[')) return quoteGoRegexp(token.replace(/^\\/, ''));
    return token.replace(/\\(\w)/g, '$1');
  });
  return compileGoRegexp(`(?s)^${source.join('')}$`);
}
