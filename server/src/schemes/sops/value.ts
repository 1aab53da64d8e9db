// A value as sops encrypts and hashes it: a type, and the bytes that Go would print.
import { type Content, type Format, parseTime, type ScalarNode, typeOf } from '../../document';
import { Plaintext } from '../../keys';

export const VALUE_TYPES = ['str', 'int', 'float', 'bool', 'time', 'comment', 'bytes'] as const;
export type ValueType = (typeof VALUE_TYPES)[number];

export interface SopsValue {
  readonly type: ValueType;
  readonly plaintext: Plaintext;
}

export function valueOf(type: ValueType, content: string | Uint8Array): SopsValue {
  return { type, plaintext: new Plaintext(content) };
}

const EMPTY = valueOf('str', '');

export function sameValue(a: SopsValue, b: SopsValue): boolean {
  return a.type === b.type && a.plaintext.equals(b.plaintext);
}

/** Null adds nothing to the MAC, like the empty string. Undefined for what sops cannot read. */
export function clearValue(scalar: ScalarNode, format: Format): SopsValue | undefined {
  const typed = typeOf(scalar, format);
  switch (typed.type) {
    case 'null':
      return EMPTY;
    case 'str':
    case 'time':
      return valueOf(typed.type, typed.value);
    case 'binary':
      return valueOf('str', typed.value);
    case 'bool':
      return valueOf('bool', typed.value ? 'True' : 'False');
    case 'int':
      return typed.value < 2n ** 63n ? valueOf('int', String(typed.value)) : undefined;
    case 'float':
      return valueOf('float', formatFloat(typed.value));
    case 'invalid':
      return undefined;
  }
}

/** sops parses what it decrypts and prints it again before hashing. Undefined when the bytes are not of that type. */
export function decryptedValue(type: ValueType, bytes: Buffer): SopsValue | undefined {
  if (type === 'str' || type === 'comment' || type === 'bytes') return valueOf(type, bytes);
  const text = canonical(type, bytes.toString());
  return text === undefined ? undefined : valueOf(type, text);
}

function canonical(type: 'int' | 'float' | 'bool' | 'time', text: string): string | undefined {
  switch (type) {
    case 'int':
      return /^[-+]?\d{1,19}$/.test(text) ? String(BigInt(text)) : undefined;
    case 'float':
      if (/^([-+]Inf|NaN)$/.test(text)) return text;
      return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) ? formatFloat(Number(text)) : undefined;
    case 'bool':
      if (/^(1|t|true)$/i.test(text)) return 'True';
      return /^(0|f|false)$/i.test(text) ? 'False' : undefined;
    case 'time':
      return parseTime(text);
  }
}

/** The shortest digits that give the number back, and never an exponent. */
export function formatFloat(number: number): string {
  if (!Number.isFinite(number)) return Number.isNaN(number) ? 'NaN' : `${number > 0 ? '+' : '-'}Inf`;
  const sign = number < 0 || Object.is(number, -0) ? '-' : '';
  const [mantissa = '', exponent] = Math.abs(number).toExponential().split('e');
  const digits = mantissa.replace('.', '');
  const point = Number(exponent) + 1;
  if (point <= 0) return `${sign}0.${'0'.repeat(-point)}${digits}`;
  return (
    sign + (point >= digits.length ? digits.padEnd(point, '0') : `${digits.slice(0, point)}.${digits.slice(point)}`)
  );
}

/** The value as a person would write it: `true`, not Go's `True`. */
export function displayed({ type, plaintext }: SopsValue): Plaintext {
  return type === 'bool' ? new Plaintext(plaintext.bytes().toString().toLowerCase()) : plaintext;
}

/** What to write in a file of that format for it to be read back as this value; undefined when nothing is. */
export function contentOf(value: SopsValue, format: Format): Content | undefined {
  const text = displayed(value).text();
  if (text === undefined) {
    return format === 'yaml' ? { literal: `!!binary ${value.plaintext.bytes().toString('base64')}` } : undefined;
  }
  if (value.type === 'int' || value.type === 'bool') return { literal: text };
  if (value.type === 'time') return format === 'yaml' ? { literal: text } : text;
  if (value.type !== 'float') return text;
  const special = { '+Inf': '.inf', '-Inf': '-.inf', NaN: '.nan' }[text];
  if (format !== 'yaml') return special ? undefined : { literal: text };
  return { literal: special ?? (text.includes('.') ? text : `${text}.0`) };
}
