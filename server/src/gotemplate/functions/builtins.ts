import { codePoint, hex, isPrintable, runes, type Bytes } from '../bytes';
import { fail } from '../runtime/faults';
import { int, isDict, isInt, isList, isMap, isNil, isUnknown, truth, typeOf, type Value } from '../runtime/values';
import { byEmptiness, define, shallow, type Definition, type Family } from './define';
import { show, sprint } from './format';
import { sprintf } from './printf';
import { percentEncode } from './urls';

const htmlEscapes: Partial<Record<string, Bytes>> = {
  '"': '&#34;',
  "'": '&#39;',
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '\0': '\xef\xbf\xbd',
};

const isContainer = (value: Value): boolean => isList(value) || isMap(value);
const isNilLike = (value: Value): boolean => isNil(value) || ((isList(value) || isMap(value)) && value.isNil === true);
const family = (value: Value): string =>
  isInt(value) ? 'int' : isList(value) ? 'list' : isMap(value) ? 'map' : typeOf(value);
const incomparable = (a: Value, b: Value): never => fail(`Cannot compare ${typeOf(a)} with ${typeOf(b)}.`);

function equal(a: Value, b: Value): boolean {
  if (isNil(a) || isNil(b)) return isNilLike(a) && isNilLike(b);
  if (family(a) !== family(b)) incomparable(a, b);
  if (isContainer(a)) return isNilLike(a) || isNilLike(b) ? isNilLike(a) && isNilLike(b) : incomparable(a, b);
  return isInt(a) && isInt(b) ? a.value === b.value : a === b;
}

function less(a: Value, b: Value): boolean {
  if (isInt(a) && isInt(b)) return a.value < b.value;
  if (typeof a === 'string' && typeof b === 'string') return a < b;
  return typeof a === 'number' && typeof b === 'number' ? a < b : incomparable(a, b);
}

/** Comparing a hidden string with another type fails whatever the string is. */
function mustFail([a, b]: readonly Value[]): boolean {
  return [a, b].every((value) => !isNil(value) && typeOf(value) !== 'unknown') && family(a) !== family(b);
}

function comparison(compare: (a: Value, b: Value) => boolean): Definition {
  return define(['a any', 'b any'], 'bool', compare, { tolerates: mustFail });
}

function position(key: Value, end: number): number {
  if (!isInt(key)) return fail(`A position must be an integer, not ${typeOf(key)}.`);
  return key.value >= 0n && key.value < end ? Number(key.value) : fail('The index is out of range.');
}

function element(item: Value, key: Value): Value {
  if (typeof item === 'string') return int(item.charCodeAt(position(key, item.length)), 'uint8');
  if (isList(item)) return item.items[position(key, item.items.length)];
  if (!isMap(item)) return fail(`Cannot index a value of type ${typeOf(item)}.`);
  if (typeof key !== 'string') return fail(`A key must be a string, not ${typeOf(key)}.`);
  return item.entries.get(key) ?? (isDict(item) ? null : '');
}

function length(item: Value): number {
  if (typeof item === 'string') return item.length;
  if (isList(item)) return item.items.length;
  return isMap(item) ? item.entries.size : fail(`A value of type ${typeOf(item)} has no length.`);
}

/** Without Sprig, which replaces this function, strings are all that can be sliced. */
function sliceString(text: Value, bounds: readonly Value[]): Bytes {
  if (typeof text !== 'string' || bounds.length > 2) return fail('slice takes a string and up to two positions.');
  const [start = 0, end = text.length] = bounds.map((bound) => position(bound, text.length + 1));
  return start <= end ? text.slice(start, end) : fail('The index is out of range.');
}

function escapeJs(rune: Bytes): Bytes {
  if ('\\\'"'.includes(rune)) return `\\${rune}`;
  const isSafe = rune.length > 1 ? isPrintable(rune) : rune >= ' ' && !'<>&='.includes(rune);
  return isSafe ? rune : `\\u${hex(codePoint(rune), 4).toUpperCase()}`;
}

function escaper(escape: (text: Bytes) => Bytes): Definition {
  return define(['values ...any'], 'string', (values) => escape(sprint(values.map((value) => value ?? '<no value>'))));
}

// The evaluator runs `and` and `or` itself, because they stop before evaluating every argument.
const shortCircuit = define(['first any', 'others ...any'], 'any', (first) => first);

export const builtins: Family = {
  and: shortCircuit,
  or: shortCircuit,
  not: define(['value any'], 'bool', (value) => !truth(value), byEmptiness),
  eq: define(
    ['a any', 'others ...any'],
    'bool',
    (a, others) => (others.length > 0 ? others.some((b) => equal(a, b)) : fail('eq needs something to compare with.')),
    { tolerates: mustFail },
  ),
  ne: comparison((a, b) => !equal(a, b)),
  lt: comparison(less),
  le: comparison((a, b) => less(a, b) || equal(a, b)),
  gt: comparison((a, b) => !less(a, b) && !equal(a, b)),
  ge: comparison((a, b) => !less(a, b)),
  len: define(['value any'], 'int', (value) => int(length(value)), shallow),
  index: define(
    ['collection any', 'keys ...any'],
    'any',
    (item, keys) => (isNil(item) ? fail('Cannot index a missing value.') : keys.reduce(element, item)),
    { tolerates: (values) => values.length <= 2 && !values.some(isUnknown) },
  ),
  slice: define(['text any', 'bounds ...any'], 'string', sliceString),
  call: define(['function any', 'arguments ...any'], 'any', () => fail('call needs a function value.'), shallow),
  print: define(['values ...any'], 'string', sprint),
  println: define(['values ...any'], 'string', (values) => `${values.map(show).join(' ')}\n`),
  printf: define(['format string', 'values ...any'], 'string', sprintf),
  html: escaper((text) => text.replace(/[^\w ]/g, (byte) => htmlEscapes[byte] ?? byte)),
  js: escaper((text) => runes(text).map(escapeJs).join('')),
  urlquery: escaper((text) => percentEncode(text, '').replaceAll('%20', '+')),
};
