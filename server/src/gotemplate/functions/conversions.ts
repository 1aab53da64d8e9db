import { unmodelled } from '../runtime/faults';
import { isInt, type Value } from '../runtime/values';
import { fitsInt64, parseFloat64, parseInteger } from '../syntax/literals';

/** Longer numerals are slow to parse, and no template means them. */
export function numeral(text: string): string {
  return text.length > 1000 ? unmodelled() : text;
}

/** Sprig's lenient conversion: what is not a number is zero. */
export function toInt64(value: Value): bigint {
  if (isInt(value)) return value.value;
  if (typeof value === 'number') return Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : unmodelled();
  if (typeof value !== 'string') return value === true ? 1n : 0n;
  const parsed = parseInteger(numeral(value).replace(/\.0+$/, '')) ?? 0n;
  return fitsInt64(parsed) ? parsed : 0n;
}

export function toFloat64(value: Value): number {
  if (typeof value === 'number') return value;
  if (typeof value !== 'string') return Number(toInt64(value));
  return /^[+-]?(?:inf|nan|0x)/i.test(value) ? unmodelled() : (parseFloat64(numeral(value)) ?? 0);
}
