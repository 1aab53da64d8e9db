// Where an object asks for variables.
import { remember } from '../../../collections';
import type { Path } from '../../../document';
import type { Scalar, Value } from '../../../kubernetes';
import { mayBeSubstituted } from './fill';

/** A key or a value that may be substituted. */
export interface Place {
  readonly scalar: Scalar;
  readonly path: Path;
  readonly isKey: boolean;
}

const known = new WeakMap<Value, readonly Place[]>();

/** In the order of the file. */
export function placesIn(root: Value): readonly Place[] {
  return remember(known, root, () => search(root, [], []).slice());
}

function search(value: Value, path: Path[number][], found: Place[], isKey = false): Place[] {
  if (value.kind === 'scalar') {
    if (mayBeSubstituted(value.value)) found.push({ scalar: value, path: path.slice(), isKey });
    return found;
  }
  (value.kind === 'map' ? value.entries : value.items).forEach((member, at) => {
    path.push('key' in member ? member.key.value : at);
    if ('key' in member) search(member.key, path, found, true);
    search('key' in member ? member.value : member, path, found);
    path.pop();
  });
  return found;
}
