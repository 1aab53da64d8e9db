import { decode, encode, hex, isInvalidRune, runes, type Bytes } from '../bytes';
import { checkDepth, checkSize } from '../runtime/budget';
import { fail, unmodelled } from '../runtime/faults';
import { dict, isList, isMap, isNil, list, sortedEntries, type Value } from '../runtime/values';
import { define, withMustForms, type Family } from './define';
import { show } from './format';

interface Style {
  readonly escapeHtml: boolean;
  /** The line break and indentation of the current level, or nothing for compact output. */
  readonly newline: string;
}

function quote(text: Bytes, { escapeHtml }: Style): Bytes {
  const escaped = runes(text).map((rune) => {
    if (isInvalidRune(rune)) return '\\ufffd';
    if (rune === '\xe2\x80\xa8' || rune === '\xe2\x80\xa9' || (escapeHtml && '<>&'.includes(rune))) {
      return `\\u${hex(decode(rune).charCodeAt(0), 4)}`;
    }
    return rune.length > 1 ? rune : JSON.stringify(rune).slice(1, -1);
  });
  return `"${escaped.join('')}"`;
}

function stringify(value: Value, style: Style): Bytes {
  if (typeof value === 'string') return quote(value, style);
  if (typeof value === 'number')
    return Object.is(value, -0) ? '-0' : Number.isFinite(value) ? String(value) : unmodelled();
  if (!isList(value) && !isMap(value)) return isNil(value) ? 'null' : show(value);
  if (value.isNil) return 'null';
  const inner = { ...style, newline: style.newline && `${style.newline}  ` };
  const colon = style.newline ? ': ' : ':';
  const parts = isList(value)
    ? value.items.map((item) => stringify(item, inner))
    : sortedEntries(value).map(([key, item]) => quote(key, style) + colon + stringify(item, inner));
  const body = parts.length > 0 ? inner.newline + parts.join(`,${inner.newline}`) + style.newline : '';
  checkSize(body.length);
  return isList(value) ? `[${body}]` : `{${body}}`;
}

function fromNative(native: unknown, depth: number): Value {
  checkDepth(depth);
  if (typeof native === 'string') return encode(native);
  if (typeof native === 'number') return Number.isFinite(native) ? native : unmodelled();
  if (Array.isArray(native)) return list(native.map((item) => fromNative(item, depth + 1)));
  if (typeof native !== 'object' || native === null) return native as boolean | null;
  return dict(Object.entries(native).map(([key, item]) => [encode(key), fromNative(item, depth + 1)]));
}

function parseJson(text: Bytes, whenInvalid: () => Value): Value {
  try {
    return fromNative(JSON.parse(decode(text)), 0);
  } catch (error) {
    if (error instanceof SyntaxError) return whenInvalid();
    throw error;
  }
}

export const json: Family = {
  fromJson: define(['text string'], 'any', (text) => parseJson(text, () => null)),
  mustFromJson: define(['text string'], 'any', (text) => parseJson(text, () => fail('The text is not valid JSON.'))),
  ...withMustForms({
    toJson: define(['value any'], 'string', (value) => stringify(value, { escapeHtml: true, newline: '' })),
    toPrettyJson: define(['value any'], 'string', (value) => stringify(value, { escapeHtml: true, newline: '\n' })),
    toRawJson: define(['value any'], 'string', (value) => stringify(value, { escapeHtml: false, newline: '' })),
  }),
};
