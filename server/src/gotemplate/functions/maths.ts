import { fail, unmodelled } from '../runtime/faults';
import { int, list, type Value } from '../runtime/values';
import { fitsInt64 } from '../syntax/literals';
import { numeral, toFloat64, toInt64 } from './conversions';
import { define, type Call, type Definition, type Family } from './define';
import { show } from './format';

/** An exact decimal: Sprig's float arithmetic makes 0.1 + 0.2 equal 0.3. */
interface Decimal {
  readonly digits: bigint;
  readonly exponent: number;
}

const int64 = (value: bigint): Value => int(value, 'int64');
const nonZero = (divisor: bigint): bigint => (divisor === 0n ? fail('Division by zero.') : divisor);
const magnitude = (value: bigint): bigint => (value < 0n ? -value : value);
const scaled = ({ digits, exponent }: Decimal, to: number): bigint => digits * 10n ** BigInt(exponent - to);

function toDecimal(value: Value): Decimal {
  const float = toFloat64(value);
  if (!Number.isFinite(float)) unmodelled();
  const [mantissa = '', exponent] = float.toExponential().split('e');
  return {
    digits: BigInt(mantissa.replace('.', '')),
    exponent: Number(exponent) - (mantissa.split('.')[1]?.length ?? 0),
  };
}

function sum(a: Decimal, b: Decimal): Decimal {
  const exponent = Math.min(a.exponent, b.exponent);
  return { digits: scaled(a, exponent) + scaled(b, exponent), exponent };
}

/** To 16 places, with halves rounded away from zero. */
function quotient(a: Decimal, b: Decimal): Decimal {
  const common = Math.min(a.exponent, b.exponent);
  const [top, bottom] = [scaled(a, common - 16), nonZero(scaled(b, common))];
  const size = (2n * magnitude(top) + magnitude(bottom)) / (2n * magnitude(bottom));
  return { digits: top < 0n === bottom < 0n ? size : -size, exponent: -16 };
}

function foldDecimals(first: Value, others: readonly Value[], step: (a: Decimal, b: Decimal) => Decimal): number {
  if (others.length > 100) unmodelled();
  const { digits, exponent } = others.map(toDecimal).reduce(step, toDecimal(first));
  return Number(`${digits}e${exponent}`);
}

function decimals(step: (a: Decimal, b: Decimal) => Decimal): Definition {
  return define(['first any', 'others ...any'], 'float64', (first, others) => foldDecimals(first, others, step));
}

function integers(step: (a: bigint, b: bigint) => bigint): Definition {
  return define(['first any', 'others ...any'], 'int64', (first, others) =>
    int64(others.map(toInt64).reduce((a, b) => BigInt.asIntN(64, step(a, b)), toInt64(first))),
  );
}

function floats(pick: (a: number, b: number) => number): Definition {
  return define(['first any', 'others ...any'], 'float64', (first, others) =>
    others.map(toFloat64).reduce((a, b) => pick(a, b), toFloat64(first)),
  );
}

function binary(operate: (a: bigint, b: bigint) => bigint): Definition {
  return define(['a any', 'b any'], 'int64', (a, b) => int64(operate(toInt64(a), toInt64(b))));
}

function round(value: Value, places: number, [threshold = 0.5]: readonly number[]): number {
  if (places < 0 || places > 22) unmodelled();
  const scale = Number(`1e${places}`);
  const shifted = scale * toFloat64(value);
  return (shifted % 1 >= threshold ? Math.ceil(shifted) : Math.floor(shifted)) / scale;
}

function atoi(text: string): Value {
  // Go gives up at the digit that overflows, before it sees whether the rest is valid.
  if (/^[+-]?\d{19}/.test(text) && !(/^[+-]?\d+$/.test(text) && fitsInt64(BigInt(numeral(text))))) unmodelled();
  return int(/^[+-]?\d+$/.test(text) ? BigInt(text) : 0n);
}

function fromOctal(value: Value): Value {
  const [, sign, digits] = /^([+-]?)([0-7]+)$/.exec(show(value)) ?? [];
  const parsed = BigInt(`0o${numeral(digits ?? '0')}`) * (sign === '-' ? -1n : 1n);
  return int64(fitsInt64(parsed) ? parsed : 0n);
}

function steps(start: number, stop: number, step: number, { budget }: Call): number[] {
  const length = step === 0 ? 0 : Math.max(0, Math.ceil((stop - start) / step));
  budget.spend(length);
  return Array.from({ length }, (_, n) => start + n * step);
}

function sequence(bounds: readonly number[], call: Call): string {
  const [start = 1, step] = bounds.slice(0, -1);
  const end = bounds.at(-1);
  if (end === undefined || bounds.length > 3) return '';
  const direction = end < start ? -1 : 1;
  return steps(start, end + direction, step ?? direction, call).join(' ');
}

const intList = (numbers: readonly number[]): Value =>
  list(
    numbers.map((n) => int(n)),
    '[]int',
  );
const max = integers((a, b) => (a > b ? a : b));

export const maths: Family = {
  int: define(['value any'], 'int', (value) => int(toInt64(value))),
  int64: define(['value any'], 'int64', (value) => int64(toInt64(value))),
  float64: define(['value any'], 'float64', toFloat64),
  atoi: define(['text string'], 'int', atoi),
  toDecimal: define(['octal any'], 'int64', fromOctal),
  add: define(['values ...any'], 'int64', (values) => int64(values.map(toInt64).reduce((a, b) => a + b, 0n))),
  add1: define(['value any'], 'int64', (value) => int64(toInt64(value) + 1n)),
  sub: binary((a, b) => a - b),
  div: binary((a, b) => a / nonZero(b)),
  mod: binary((a, b) => a % nonZero(b)),
  mul: integers((a, b) => a * b),
  max,
  biggest: max,
  min: integers((a, b) => (a < b ? a : b)),
  addf: define(['values ...any'], 'float64', (values) => foldDecimals(0, values, sum)),
  add1f: define(['value any'], 'float64', (value) => foldDecimals(value, [1], sum)),
  subf: decimals((a, b) => sum(a, { ...b, digits: -b.digits })),
  mulf: decimals((a, b) => ({ digits: a.digits * b.digits, exponent: a.exponent + b.exponent })),
  divf: decimals(quotient),
  maxf: floats(Math.max),
  minf: floats(Math.min),
  ceil: define(['value any'], 'float64', (value) => Math.ceil(toFloat64(value))),
  floor: define(['value any'], 'float64', (value) => Math.floor(toFloat64(value))),
  round: define(['value any', 'places int', 'threshold ...float'], 'float64', round),
  until: define(['count int'], '[]int', (count, call) => intList(steps(0, count, Math.sign(count), call))),
  untilStep: define(['start int', 'stop int', 'step int'], '[]int', (...args) => intList(steps(...args))),
  seq: define(['bounds ...int'], 'string', sequence),
};
