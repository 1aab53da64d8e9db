import { fail } from '../runtime/faults';
import { truth } from '../runtime/values';
import { byEmptiness, define, type Family } from './define';

export const defaults: Family = {
  default: define(['fallback any', 'value ...any'], 'any', (fallback, [value]) => (truth(value) ? value : fallback), {
    tolerates: ([, value]) => truth(value) !== undefined,
  }),
  empty: define(['value any'], 'bool', (value) => !truth(value), byEmptiness),
  coalesce: define(['values ...any'], 'any', (values) => values.find(truth), byEmptiness),
  all: define(['values ...any'], 'bool', (values) => values.every(truth), byEmptiness),
  any: define(['values ...any'], 'bool', (values) => values.some(truth), byEmptiness),
  ternary: define(
    ['ifTrue any', 'ifFalse any', 'condition bool'],
    'any',
    (yes, no, condition) => (condition ? yes : no),
    {
      tolerates: ([, , condition]) => typeof condition === 'boolean',
    },
  ),
  // The template's own message is left out: it may hold a secret.
  fail: define(['message string'], 'string', () => fail('The template calls fail.'), { tolerates: () => true }),
};
