// Types scalars as go-yaml does. sops, kustomize and Flux all use it, and neither mode of the `yaml` package agrees.
import { decodeBase64 } from '../bytes';
import type { Format, ScalarNode } from './model';
import { isNullWord } from './query';

type TypedScalar =
  | { readonly type: 'null' }
  | { readonly type: 'str'; readonly value: string }
  | { readonly type: 'binary'; readonly value: Buffer }
  | { readonly type: 'bool'; readonly value: boolean }
  | { readonly type: 'int'; readonly value: bigint }
  | { readonly type: 'float'; readonly value: number }
  /** RFC 3339, as Go prints it. */
  | { readonly type: 'time'; readonly value: string }
  /** The text does not fit its tag. */
  | { readonly type: 'invalid' };

const NULL = { type: 'null' } as const;
const INVALID = { type: 'invalid' } as const;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?$/;
const MONTH_DAYS = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const TIME = /^(\d{4})-(\d\d?)-(\d\d?)(?:([Tt]| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,](\d+))?(Z|[-+]\d\d:\d\d)?)?$/;

export function typeOf(scalar: ScalarNode, format: Format = 'yaml'): TypedScalar {
  const { value, style, tag } = scalar;
  if (tag) return typeTagged(value, tag.name.replace(/^!<tag:yaml\.org,2002:(\w+)>$/, '!!$1'));
  if (style !== 'plain') return { type: 'str', value };
  if (format !== 'yaml' && /^[-\d]/.test(value)) return { type: 'float', value: Number(value) };
  return typePlain(value);
}

export function typePlain(text: string): TypedScalar {
  if (isNullWord(text)) return NULL;
  if (text.length <= 5 && /^(true|True|TRUE|false|False|FALSE)$/.test(text))
    return { type: 'bool', value: /^t/i.test(text) };
  return (/^[-+.\d]/.test(text) ? typeNumeric(text) : undefined) ?? { type: 'str', value: text };
}

/** Words that YAML 1.1 reads as booleans. sops does not, but kubectl and kubeseal do. */
export function isLegacyBoolean(text: string): boolean {
  return /^([yYnN]|yes|Yes|YES|no|No|NO|on|On|ON|off|Off|OFF)$/.test(text);
}

function typeTagged(text: string, tag: string): TypedScalar {
  if (tag === '!!binary') {
    const value = decodeBase64(text);
    return value ? { type: 'binary', value } : INVALID;
  }
  const wanted = /^!!(null|bool|int|float|time(?=stamp$))(?:stamp)?$/.exec(tag)?.[1];
  if (!wanted) return { type: 'str', value: text };
  const typed = typePlain(text);
  if (wanted === 'float' && typed.type === 'int') return { type: 'float', value: Number(typed.value) };
  return typed.type === wanted ? typed : INVALID;
}

function typeNumeric(text: string): TypedScalar | undefined {
  if (/^[-+]?\.(inf|Inf|INF)$/.test(text)) return { type: 'float', value: text.startsWith('-') ? -Infinity : Infinity };
  if (/^\.(nan|NaN|NAN)$/.test(text)) return { type: 'float', value: NaN };
  const digits = text.replaceAll('_', '');
  if (text.startsWith('.')) return /(?<!\d)_|_(?!\d)/.test(text) ? undefined : float(digits);
  const time = parseTime(text);
  if (time !== undefined) return { type: 'time', value: time };
  const integer = parseInteger(digits);
  return integer === undefined ? float(digits) : { type: 'int', value: integer };
}

function float(text: string): TypedScalar | undefined {
  return FLOAT.test(text) && Number.isFinite(Number(text)) ? { type: 'float', value: Number(text) } : undefined;
}

/** Within int64, or uint64 when there is no sign. */
function parseInteger(text: string): bigint | undefined {
  // Go also takes a sign after these two prefixes.
  const signFirst = text.replace(/^(0[ob])([-+])/, '$2$1');
  const match = /^([-+]?)(0x[\da-f]+|0o[0-7]+|0b[01]+|0[0-7]*|[1-9]\d*)$/i.exec(signFirst);
  if (!match || text.length > 100) return undefined;
  const [, sign, digits = ''] = match;
  const magnitude = BigInt(digits.replace(/^0(?=\d)/, '0o'));
  const value = sign === '-' ? -magnitude : magnitude;
  return value >= -(2n ** 63n) && value < 2n ** (sign ? 63n : 64n) ? value : undefined;
}

/** A YAML timestamp in Go's RFC 3339 form, or undefined when the text is not one. */
export function parseTime(text: string): string | undefined {
  const match = TIME.exec(text);
  if (!match) return undefined;
  const [, year = '', month = '', day = '', separator, hour = '0', minute = '0', second = '0', fraction, zone] = match;
  if (separator !== undefined && /t/i.test(separator) !== (zone !== undefined)) return undefined;
  if (+day < 1 || +day > daysIn(+year, +month) || +hour > 23 || +minute > 59 || +second > 59) return undefined;
  const two = (field: string): string => field.padStart(2, '0');
  const stamp = `${year}-${two(month)}-${two(day)}T${two(hour)}:${two(minute)}:${two(second)}`;
  if (zone && (Number(zone.slice(1, 3)) > 24 || Number(zone.slice(4)) > 60)) return undefined;
  const nanoseconds = (fraction ?? '').slice(0, 9).replace(/0+$/, '');
  return stamp + (nanoseconds && `.${nanoseconds}`) + (!zone || zone.endsWith('00:00') ? 'Z' : zone);
}

/** 0 when there is no such month. */
function daysIn(year: number, month: number): number {
  const isLeap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  return month === 2 && isLeap ? 29 : (MONTH_DAYS[month - 1] ?? 0);
}
