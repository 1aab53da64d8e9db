import { expect, it } from 'vitest';
import { parse, scalarAt, typeOf } from '../../server/src/document';

const typed = (source) => typeOf(scalarAt(parse('a.yaml', `a: ${source}\n`).roots[0], 'a'));

it.each([
  ['null', undefined, ['', '~', 'null', 'NULL', '!!null ""']],
  ['bool', true, ['true', 'True', 'TRUE']],
  ['int', 511n, ['0777', '0o777', '511', '+511', '!!int "511"']],
  ['int', 31n, ['0x1F', '0X1f', '3_1', '0b11111']],
  ['int', -7n, ['-0x7', '0o-7']],
  ['int', 9007199254740993n, ['9007199254740993']],
  ['float', 89, ['089', '89.', '8.9e1', '.89e2', '!!float 89']],
  ['float', 2 ** 64, ['18446744073709551616']],
  ['float', 1e21, ['1e21']],
  ['float', -Infinity, ['-.inf']],
  ['float', NaN, ['.NaN']],
  ['time', '2024-01-02T00:00:00Z', ['2024-01-02', '2024-1-2']],
  ['time', '2024-01-02T03:04:05Z', ['2024-01-02 03:04:05', '2024-01-02t3:4:5.000Z']],
  ['time', '2024-01-02T03:04:05.123456789+01:00', ['2024-01-02T03:04:05,1234567891+01:00']],
  ['str', '12', ['"12"', "'12'", '!!str 12', '!own 12', '|-\n  12']],
  ['binary', Buffer.from('hi'), ['!!binary aGk=', '!!binary |\n  aG\n  k=']],
  ['invalid', undefined, ['!!int x', '!!binary "?"', '!!timestamp x']],
])('types as %s %s', (type, value, sources) => {
  for (const source of sources) expect(typed(source), source).toEqual({ type, value });
});

it.each(['yes', 'on', 'y', '1:30', '1e999', '2024-01-02T03:04:05', '2024-02-30', '-.nan', '._1', '1.2.3', 'tRUE'])(
  'leaves %s a string',
  (value) => expect(typed(value)).toEqual({ type: 'str', value }),
);

it('takes every JSON number for a float', () => {
  expect(typeOf(scalarAt(parse('a.json', '[10]').roots[0], 0), 'json')).toEqual({ type: 'float', value: 10 });
});
