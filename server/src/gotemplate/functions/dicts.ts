import type { Bytes } from '../bytes';
import { checkDepth } from '../runtime/budget';
import { fail, unmodelled } from '../runtime/faults';
import { dict, isDict, isList, isMap, isNil, isUnknown, list, truth, typeOf, unpreviewable } from '../runtime/values';
import type { Dict, List, Value } from '../runtime/values';
import { define, shallow, withMustForms, type Call, type Definition, type Family } from './define';
import { show } from './format';

const mutates = 'map[string]interface {}';

function pairs(values: readonly Value[]): Dict {
  const entry = (key: Value, n: number): [Bytes, Value] => [
    show(key),
    2 * n + 1 < values.length ? values[2 * n + 1] : '',
  ];
  return dict(values.filter((_, n) => n % 2 === 0).map(entry));
}

function set(target: Dict, key: Bytes, value: Value): Dict {
  if (target.isNil) fail('Cannot set a key in a missing dict.');
  target.entries.set(key, value ?? null);
  return target;
}

function unset(target: Dict, key: Bytes): Dict {
  target.entries.delete(key);
  return target;
}

function filtered(keep: boolean): Definition {
  const run = ({ entries }: Dict, keys: readonly Bytes[], { budget }: Call): Dict => {
    budget.spend(entries.size);
    const named = new Set(keys);
    return dict([...entries].filter(([key]) => named.has(key) === keep));
  };
  return define(['dict dict', 'keys ...string'], 'dict', run, shallow);
}

/** Go walks a map in random order, so such a list is known only once it is sorted. */
function inMapOrder(name: string, sources: readonly Dict[], items: List): Value {
  return sources.every(({ entries }) => entries.size < 2) ? items : { ...unpreviewable(name), unordered: items };
}

function dig(values: readonly Value[]): Value {
  const keys = values.slice(0, -2);
  let current = values.at(-1);
  if (keys.length === 0 || !keys.every((key) => typeof key === 'string'))
    return fail('dig takes keys, a default and a dict.');
  for (const key of keys) {
    if (!isDict(current)) return fail(`dig expects a dict, not ${typeOf(current)}.`);
    if (!current.entries.has(key)) return values.at(-2);
    current = current.entries.get(key);
  }
  return current;
}

function mergeInto(target: Dict, source: Dict, overwrite: boolean, call: Call, depth = 0): void {
  checkDepth(depth);
  call.budget.spend(source.entries.size);
  if (target.isNil) unmodelled();
  for (const [key, value] of [...source.entries]) {
    const old = target.entries.get(key);
    const hasContainer = [old, value].some((one) => isList(one) || isMap(one));
    if (isDict(old) && isDict(value)) mergeInto(old, value, overwrite, call, depth + 1);
    else if (old !== undefined && hasContainer && (isMap(old) || typeOf(old) !== typeOf(value))) unmodelled();
    else if (overwrite || (!isNil(value) && !truth(old))) target.entries.set(key, value);
  }
}

function merger(overwrite: boolean): Definition {
  const run = (target: Dict, sources: readonly Dict[], call: Call): Dict => {
    sources.forEach((source) => mergeInto(target, source, overwrite, call));
    return target;
  };
  return define(['target dict', 'sources ...dict'], 'dict', run, { mutates });
}

function copy(value: Value): Value {
  if (isList(value)) return { ...value, items: value.items.map(copy) };
  return isMap(value)
    ? { ...value, entries: new Map([...value.entries].map(([key, item]) => [key, copy(item)])) }
    : value;
}

export const dicts: Family = {
  dict: define(['keysAndValues ...any'], 'dict', pairs, {
    tolerates: (values) => values.every((value, n) => n % 2 === 1 || typeof value === 'string'),
  }),
  get: define(
    ['dict dict', 'key string'],
    'any',
    ({ entries }, key) => (entries.has(key) ? entries.get(key) : ''),
    shallow,
  ),
  set: define(['dict dict', 'key string', 'value any'], 'dict', set, {
    mutates,
    tolerates: (values) => !values.slice(0, 2).some(isUnknown),
  }),
  unset: define(['dict dict', 'key string'], 'dict', unset, { ...shallow, mutates }),
  hasKey: define(['dict dict', 'key string'], 'bool', ({ entries }, key) => entries.has(key), shallow),
  pluck: define(
    ['key string', 'dicts ...dict'],
    'list',
    (key, sources) => list(sources.filter(({ entries }) => entries.has(key)).map(({ entries }) => entries.get(key))),
    shallow,
  ),
  keys: define(
    ['dicts ...dict'],
    '[]string',
    (sources, { budget }) => {
      sources.forEach(({ entries }) => budget.spend(entries.size));
      return inMapOrder(
        'keys',
        sources,
        list(
          sources.flatMap(({ entries }) => [...entries.keys()]),
          '[]string',
        ),
      );
    },
    shallow,
  ),
  values: define(['dict dict'], 'list', (source) => {
    const items = [...source.entries.values()];
    return items.length > 1 && items.some((item) => isList(item) || isMap(item))
      ? unmodelled()
      : inMapOrder('values', [source], list(items));
  }),
  pick: filtered(true),
  omit: filtered(false),
  dig: define(['keysDefaultAndDict ...any'], 'any', dig),
  ...withMustForms({
    merge: merger(false),
    mergeOverwrite: merger(true),
    deepCopy: define(['value any'], 'any', (value) =>
      isNil(value) ? fail('Cannot copy a missing value.') : copy(value),
    ),
  }),
};
