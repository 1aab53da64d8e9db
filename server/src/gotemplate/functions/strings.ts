import { decode, encode, isSpace, runes, type Bytes } from '../bytes';
import { checkSize } from '../runtime/budget';
import { fail, unmodelled } from '../runtime/faults';
import { dict, isList, isNil, isUnknown, list, type Value } from '../runtime/values';
import { define, type Call, type Family } from './define';
import { goQuote, show } from './format';

const present = (values: readonly Value[]): Bytes[] => values.filter((value) => !isNil(value)).map(show);
const toStrings = (value: Value): Bytes[] => present(isList(value) ? value.items : [value]);
const numbered = (parts: readonly Bytes[]): Value =>
  dict(
    parts.map((part, n) => [`_${n}`, part]),
    'map[string]string',
  );

/** A search may compare much of the part at every position. */
function payForSearch(part: Bytes, text: Bytes, { budget }: Call): void {
  budget.spend((part.length * Math.max(0, text.length - part.length)) / 1024);
}

function contains(part: Bytes, text: Bytes, call: Call): boolean {
  payForSearch(part, text, call);
  return text.includes(part);
}

function split(separator: Bytes, text: Bytes, call: Call): Bytes[] {
  payForSearch(separator, text, call);
  const parts = separator === '' ? runes(text) : text.split(separator);
  call.budget.spend(parts.length);
  return parts;
}

function join(parts: readonly Bytes[], separator: Bytes): Bytes {
  checkSize((parts.length - 1) * separator.length);
  return parts.join(separator);
}

function splitN(separator: Bytes, count: number, text: Bytes, call: Call): Bytes[] {
  const parts = count === 0 ? [] : split(separator, text, call);
  if (count < 0 || parts.length <= count) return parts;
  return [...parts.slice(0, count - 1), parts.slice(count - 1).join(separator)];
}

function repeat(count: number, text: Bytes): Bytes {
  if (count < 0) fail('The count is negative.');
  checkSize(count * text.length);
  return text.repeat(count);
}

function indent(width: number, text: Bytes): Bytes {
  const padding = repeat(width, ' ');
  return padding + join(text.split('\n'), `\n${padding}`);
}

function trimWhere(text: Bytes, unwanted: (character: string) => boolean): Bytes {
  const all = runes(text);
  const kept = (rune: Bytes): boolean => !unwanted(decode(rune));
  return all.slice(Math.max(0, all.findIndex(kept)), all.findLastIndex(kept) + 1).join('');
}

function substring(start: number, end: number, text: Bytes): Bytes {
  const [from, to] = start < 0 ? [0, end] : [start, end < 0 ? text.length : Math.min(end, text.length)];
  return from <= to && to <= text.length ? text.slice(from, to) : fail('The substring is out of range.');
}

function abbreviate(offset: number, width: number, text: Bytes): Bytes {
  if (width < (offset > 0 ? 7 : 4) || text.length <= width) return text;
  const room = width - 3;
  const start = Math.min(offset, text.length - room);
  if (start <= 4) return `${text.slice(0, room)}...`;
  return `...${abbreviate(0, room, text.slice(start))}`;
}

function wrap(wanted: number, text: Bytes, breakWords: boolean): Bytes[] {
  const width = Math.max(1, wanted);
  const lines: Bytes[] = [];
  let start = 0;
  while (text.length - start > width) {
    const space = text.slice(start, start + width + 1).lastIndexOf(' ');
    if (text[start] === ' ') start++;
    else if (space < 0 && breakWords) lines.push(text.slice(start, (start += width)));
    else {
      const end = space < 0 ? text.indexOf(' ', start + width) : start + space;
      if (end < 0) break;
      lines.push(text.slice(start, end));
      start = end + 1;
    }
  }
  return [...lines, text.slice(start)];
}

function sortAlpha(value: Value): Value {
  const items = isUnknown(value) ? value.unordered : value;
  if (!isList(items)) return list([show(items)], '[]string');
  if (items !== value || items.type !== '[]string') return list(toStrings(items).sort(), '[]string');
  // Sprig sorts a list of strings in place.
  if (items.isShared) unmodelled();
  items.items.sort();
  return items;
}

const trimAll = define(['characters string', 'text string'], 'string', (characters, text) => {
  const unwanted = new Set(decode(characters));
  return trimWhere(text, (character) => unwanted.has(character));
});

export const strings: Family = {
  hello: define([], 'string', () => 'Hello!'),
  trim: define(['text string'], 'string', (text) => trimWhere(text, isSpace)),
  trimAll,
  trimall: trimAll,
  trimPrefix: define(['prefix string', 'text string'], 'string', (prefix, text) =>
    text.startsWith(prefix) ? text.slice(prefix.length) : text,
  ),
  trimSuffix: define(['suffix string', 'text string'], 'string', (suffix, text) =>
    text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
  ),
  contains: define(['part string', 'text string'], 'bool', contains),
  hasPrefix: define(['prefix string', 'text string'], 'bool', (prefix, text) => text.startsWith(prefix)),
  hasSuffix: define(['suffix string', 'text string'], 'bool', (suffix, text) => text.endsWith(suffix)),
  repeat: define(['count int', 'text string'], 'string', repeat),
  substr: define(['start int', 'end int', 'text string'], 'string', substring),
  trunc: define(['length int', 'text string'], 'string', (length, text) =>
    length < 0 ? text.slice(length) : text.slice(0, length),
  ),
  abbrev: define(['width int', 'text string'], 'string', (width, text) => abbreviate(0, width, text)),
  abbrevboth: define(['offset int', 'width int', 'text string'], 'string', abbreviate),
  // Sprig reads these two byte by byte and writes each byte as a character, which garbles all but ASCII.
  nospace: define(['text string'], 'string', (text) =>
    isSpace(text) ? encode(text.replace(/\p{White_Space}/gu, '')) : text,
  ),
  initials: define(['text string'], 'string', (text) =>
    encode(
      text
        .split(/\p{White_Space}/u)
        .map((word) => word.charAt(0))
        .join(''),
    ),
  ),
  wrap: define(['width int', 'text string'], 'string', (width, text) => wrap(width, text, false).join('\n')),
  wrapWith: define(['width int', 'separator string', 'text string'], 'string', (width, separator, text) =>
    join(wrap(width, text, true), separator || '\n'),
  ),
  quote: define(['values ...any'], 'string', (values) => present(values).map(goQuote).join(' ')),
  squote: define(['values ...any'], 'string', (values) =>
    present(values)
      .map((text) => `'${text}'`)
      .join(' '),
  ),
  cat: define(['values ...any'], 'string', (values) => present(values).join(' ')),
  indent: define(['width int', 'text string'], 'string', indent),
  nindent: define(['width int', 'text string'], 'string', (width, text) => `\n${indent(width, text)}`),
  replace: define(['old string', 'new string', 'text string'], 'string', (old, replacement, text, call) =>
    join(old === '' ? ['', ...runes(text), ''] : split(old, text, call), replacement),
  ),
  plural: define(['one string', 'many string', 'count int'], 'string', (one, many, count) =>
    count === 1 ? one : many,
  ),
  toString: define(['value any'], 'string', show),
  toStrings: define(['list any'], '[]string', (value) =>
    isList(value) && value.type === '[]string' ? value : list(toStrings(value), '[]string'),
  ),
  join: define(['separator string', 'list any'], 'string', (separator, value) => join(toStrings(value), separator)),
  split: define(['separator string', 'text string'], 'map', (separator, text, call) =>
    numbered(split(separator, text, call)),
  ),
  splitn: define(['separator string', 'count int', 'text string'], 'map', (separator, count, text, call) =>
    numbered(splitN(separator, count, text, call)),
  ),
  splitList: define(['separator string', 'text string'], '[]string', (separator, text, call) =>
    list(split(separator, text, call), '[]string'),
  ),
  sortAlpha: define(['list any'], '[]string', sortAlpha, {
    mutates: '[]string',
    tolerates: ([value]) => isUnknown(value) && value.unordered !== undefined,
  }),
};
