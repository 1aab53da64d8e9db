import { encode, runes, toBuffer, type Bytes } from '../bytes';
import { checkSize } from '../runtime/budget';
import { unmodelled } from '../runtime/faults';
import { isInt, isList, isMap, isNil, typeOf, type Value } from '../runtime/values';
import { goQuote, shortestFloat, show, showItems } from './format';

interface Directive {
  readonly flags: string;
  readonly width: number;
  readonly precision?: number;
  readonly verb: string;
}

const radixes: Partial<Record<string, number>> = { v: 10, d: 10, b: 2, o: 8, x: 16, X: 16 };

export function sprintf(format: Bytes, values: readonly Value[]): Bytes {
  let used = 0;
  let size = 0;
  const expand = (_: string, flags: string, width: string, digits: string | undefined, verb: string): Bytes => {
    const precision = digits === undefined ? undefined : Number(digits);
    checkSize(Number(width) + (precision ?? 0));
    if (!/[a-zA-Z%]/.test(verb) || /[pw]/.test(verb) || flags.includes('#')) unmodelled();
    if (Math.max(Number(width), precision ?? 0) > 1e6) unmodelled();
    if (verb === '%') return '%';
    if (used >= values.length) return `%!${verb}(MISSING)`;
    const directive = {
      flags: verb === 'v' ? flags.replaceAll('+', '') : flags,
      width: Number(width),
      precision,
      verb,
    };
    const formatOne = (value: Value): Bytes => {
      if (isList(value) || isMap(value)) return showItems(value, (item) => (isNil(item) ? '<nil>' : formatOne(item)));
      const text = scalar(value, directive) ?? mismatch(value, directive);
      checkSize((size += text.length));
      return text;
    };
    const value = values[used++];
    if (verb === 'T' && isNil(value)) return pad('<nil>', directive);
    return formatOne(verb === 'T' ? typeOf(value) : value);
  };
  const text = format.replace(/%([-+# 0]*)(\d*)(?:\.(\d*))?([^]?)/g, expand);
  const extra = values.slice(used).map((value) => (isNil(value) ? '<nil>' : `${typeOf(value)}=${show(value)}`));
  return extra.length > 0 ? `${text}%!(EXTRA ${extra.join(', ')})` : text;
}

function mismatch(value: Value, directive: Directive): Bytes {
  const shown = isNil(value) ? '<nil>' : `${typeOf(value)}=${scalar(value, { ...directive, verb: 'v' })}`;
  return `%!${directive.verb}(${shown})`;
}

/** Undefined if the verb does not apply to the value's type. */
function scalar(value: Value, directive: Directive): Bytes | undefined {
  const { verb } = directive;
  if (typeof value === 'string') return formatString(value, directive);
  if (typeof value === 'number') return formatFloat(value, directive);
  if (isInt(value)) return formatInteger(value.value, directive);
  return verb === 'v' || (verb === 't' && !isNil(value)) ? pad(show(value), directive) : undefined;
}

function pad(text: Bytes, { flags, width }: Directive): Bytes {
  const missing = width === 0 ? 0 : Math.max(0, width - runes(text).length);
  return flags.includes('-') ? text + ' '.repeat(missing) : (flags.includes('0') ? '0' : ' ').repeat(missing) + text;
}

function padNumber(negative: boolean, digits: string, { flags, width }: Directive, zeros = true): Bytes {
  const sign = negative ? '-' : flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '';
  if (flags.includes('-')) return (sign + digits).padEnd(width);
  return zeros && flags.includes('0')
    ? sign + digits.padStart(width - sign.length, '0')
    : (sign + digits).padStart(width);
}

function formatString(text: Bytes, directive: Directive): Bytes | undefined {
  const { verb, flags, precision } = directive;
  if (verb === 'x' || verb === 'X') {
    if (flags.includes(' ')) unmodelled();
    const digits = toBuffer(text.slice(0, precision)).toString('hex');
    return pad(verb === 'X' ? digits.toUpperCase() : digits, directive);
  }
  const cut = precision === undefined ? text : runes(text).slice(0, precision).join('');
  if (verb === 'q') return flags.includes('+') ? unmodelled() : pad(goQuote(cut), directive);
  return 'svT'.includes(verb) ? pad(cut, directive) : undefined;
}

function formatInteger(value: bigint, directive: Directive): Bytes | undefined {
  const { verb, precision } = directive;
  if (verb === 'c' && value >= 0n && value < 0xd800n) return pad(encode(String.fromCharCode(Number(value))), directive);
  if ('cqUO'.includes(verb) || (precision === 0 && value === 0n)) unmodelled();
  const radix = radixes[verb];
  if (!radix) return undefined;
  const digits = (value < 0n ? -value : value).toString(radix).padStart(precision ?? 0, '0');
  return padNumber(value < 0n, verb === 'X' ? digits.toUpperCase() : digits, directive, precision === undefined);
}

function formatFloat(value: number, directive: Directive): Bytes | undefined {
  const { verb, precision } = directive;
  if (!'vbgGeEfFxX'.includes(verb)) return undefined;
  const size = Math.abs(value);
  const negative = value < 0 || Object.is(value, -0);
  if (!(size < 1e21))
    return verb === 'v' && !directive.flags && !directive.width && precision === undefined ? show(value) : unmodelled();
  if (verb === 'f' || verb === 'F') return padNumber(negative, fixed(size, precision ?? 6), directive);
  return 'vg'.includes(verb) && precision === undefined
    ? padNumber(negative, shortestFloat(size), directive)
    : unmodelled();
}

/** toFixed rounds an exact tie up, and Go rounds it to even. */
function fixed(size: number, places: number): string {
  if (places > 20) unmodelled();
  const [, kept, last] = new RegExp(`^(\\d+\\.\\d{${places}})(50*)$`).exec(size.toFixed(100)) ?? [];
  const down = kept?.replace(/\.$/, '');
  return last && down && /[02468]$/.test(down) ? down : size.toFixed(places);
}
