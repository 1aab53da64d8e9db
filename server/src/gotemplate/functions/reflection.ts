import { unmodelled } from '../runtime/faults';
import { isList, isMap, isNil, sortedEntries, typeOf, type Value } from '../runtime/values';
import { define, shallow, type Family } from './define';
import { show } from './format';

/** A text that is equal for two values exactly when Go finds them deeply equal. */
export function identity(value: Value): string {
  if (Number.isNaN(value)) unmodelled();
  if (!isList(value) && !isMap(value)) {
    const text = show(value === 0 ? 0 : value);
    return `${typeOf(value)} ${text.length} ${text}`;
  }
  const parts = isList(value) ? value.items : sortedEntries(value).flat();
  return `${value.type}${value.isNil ? ' nil' : ''}(${parts.map(identity).join()})`;
}

const kindOf = (value: Value): string =>
  isNil(value) ? 'invalid' : isList(value) || isMap(value) ? value.kind : typeOf(value);
const typeIs = define(['type string', 'value any'], 'bool', (type, value) => type === typeOf(value), shallow);

export const reflection: Family = {
  typeOf: define(['value any'], 'string', typeOf, shallow),
  typeIs,
  // The two differ only for pointers, which no template can make.
  typeIsLike: typeIs,
  kindOf: define(['value any'], 'string', kindOf, shallow),
  kindIs: define(['kind string', 'value any'], 'bool', (kind, value) => kind === kindOf(value), shallow),
  deepEqual: define(['a any', 'b any'], 'bool', (a, b) => identity(a) === identity(b)),
};
