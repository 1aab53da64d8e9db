import { fail, unmodelled } from '../runtime/faults';
import { isList, isNil, isUnknown, list, nilList, truth, typeOf, type List, type Value } from '../runtime/values';
import { toInt64 } from './conversions';
import { define, shallow, withMustForms, type Definition, type Family } from './define';
import { identity } from './reflection';

const asList = (value: Value): List => (isList(value) ? value : fail(`Expected a list, not ${typeOf(value)}.`));
const itemsOf = (value: Value): Value[] => asList(value).items;

function part(start: number, end?: number): Definition {
  return define(
    ['list any'],
    'list',
    (value) => (itemsOf(value).length > 0 ? list(itemsOf(value).slice(start, end)) : nilList()),
    shallow,
  );
}

function extend(add: (items: readonly Value[], item: Value) => Value[]): Definition {
  return define(['list any', 'item any'], 'list', (value, item) => list(add(itemsOf(value), item)), {
    tolerates: ([value]) => !isUnknown(value),
  });
}

function slice(value: Value, bounds: readonly Value[]): Value {
  const { items, type } = asList(value);
  if (items.length === 0) return null;
  const [start = 0, end = items.length] = bounds.slice(0, 2).map((bound) => Number(toInt64(bound)));
  if (start < 0 || start > end) fail('The index is out of range.');
  // Go allows a slice up to the list's capacity, which depends on how it was allocated.
  if (end > items.length) unmodelled();
  asList(value).isShared = true;
  return { ...list(items.slice(start, end), type), isShared: true };
}

function chunk(size: number, value: Value): Value {
  const items = itemsOf(value);
  if (size < 1) unmodelled();
  const chunks = Array.from({ length: Math.ceil(items.length / size) }, (_, n) =>
    list(items.slice(n * size, (n + 1) * size)),
  );
  return list(chunks, '[][]interface {}');
}

function without(value: Value, unwanted: readonly Value[]): Value {
  const dropped = new Set(unwanted.map(identity));
  return list(itemsOf(value).filter((item) => !dropped.has(identity(item))));
}

function unique(value: Value): Value {
  const seen = new Set<string>();
  return list(itemsOf(value).filter((item) => seen.size < seen.add(identity(item)).size));
}

const listOf = define(['items ...any'], 'list', (items) => list(items), { tolerates: () => true });
const append = extend((items, item) => [...items, item]);

export const lists: Family = {
  list: listOf,
  tuple: listOf,
  concat: define(['lists ...any'], 'list', (values) => {
    const items = values.flatMap(itemsOf);
    return items.length > 0 ? list(items) : nilList();
  }),
  ...withMustForms({
    append,
    push: append,
    prepend: extend((items, item) => [item, ...items]),
    first: define(['list any'], 'any', (value) => itemsOf(value)[0], shallow),
    last: define(['list any'], 'any', (value) => itemsOf(value).at(-1), shallow),
    rest: part(1),
    initial: part(0, -1),
    reverse: define(['list any'], 'list', (value) => list(itemsOf(value).toReversed()), shallow),
    compact: define(['list any'], 'list', (value) => list(itemsOf(value).filter(truth))),
    uniq: define(['list any'], 'list', unique),
    without: define(['list any', 'items ...any'], 'list', without),
    has: define(
      ['item any', 'list any'],
      'bool',
      (item, value) => !isNil(value) && itemsOf(value).map(identity).includes(identity(item)),
    ),
    slice: define(['list any', 'bounds ...any'], 'list', slice, shallow),
    chunk: define(['size int', 'list any'], 'list', chunk, shallow),
  }),
};
