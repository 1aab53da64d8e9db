import { codePoint, hex, isInvalidRune, isPrintable, type Bytes, runes } from '../bytes';
import { unmodelled } from '../runtime/faults';
import { isInt, isList, isMap, isNil, isUnknown, sortedEntries, type Value } from '../runtime/values';

/** A value as Go's `%v` prints it. */
export function show(value: Value): Bytes {
  if (isNil(value)) return '<nil>';
  if (isUnknown(value)) return unmodelled();
  if (isInt(value)) return String(value.value);
  if (typeof value === 'object') return showItems(value, show);
  return typeof value === 'number' ? shortestFloat(value) : String(value);
}

export function showItems(container: Value, showOne: (item: Value) => Bytes): Bytes {
  if (isList(container)) return `[${container.items.map((item) => showOne(item)).join(' ')}]`;
  const entries = isMap(container) ? sortedEntries(container) : [];
  return `map[${entries.map(([key, item]) => `${showOne(key)}:${showOne(item)}`).join(' ')}]`;
}

export function shortestFloat(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'NaN' : value > 0 ? '+Inf' : '-Inf';
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  const size = Math.abs(value);
  return size >= 1e-4 && size < 1e6 ? String(value) : value.toExponential().replace(/(?<=e[+-])\d$/, '0$&');
}

/** Go's Sprint puts a space only between operands of which neither is a string. */
export function sprint(values: readonly Value[]): Bytes {
  const spaced = (position: number): boolean =>
    position > 0 && typeof values[position] !== 'string' && typeof values[position - 1] !== 'string';
  return values.map((value, position) => (spaced(position) ? ' ' : '') + show(value)).join('');
}

export function goQuote(text: Bytes): Bytes {
  return `"${runes(text).map(escapeRune).join('')}"`;
}

function escapeRune(rune: Bytes): Bytes {
  const named = '\x07\b\f\n\r\t\v"\\'.indexOf(rune);
  if (named >= 0) return `\\${'abfnrtv"\\'.charAt(named)}`;
  if (!isInvalidRune(rune) && isPrintable(rune)) return rune;
  if (rune.length === 1) return `\\x${hex(rune.charCodeAt(0), 2)}`;
  const code = codePoint(rune);
  return code < 0x10000 ? `\\u${hex(code, 4)}` : `\\U${hex(code, 8)}`;
}
