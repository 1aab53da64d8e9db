import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { applyEdits, parse, scalarAt } from '../../../server/src/document';
import { TemplateSource } from '../../../server/src/schemes/sealed';
import { runs } from '../../support/runs';

const text = fc.array(
  fc.constantFrom('a', 'word', ' ', '  ', '\n', '\t', '"', "'", '\\', 'é', '😀', '\x07', '#', '{{'),
  { maxLength: 30 },
);
const style = fc.constantFrom('PLAIN', 'QUOTE_SINGLE', 'QUOTE_DOUBLE', 'BLOCK_LITERAL', 'BLOCK_FOLDED');
const valueOf = (source) => scalarAt(parse('/a.yaml', source).roots[0], 'data', 'key');

test('a place in a template is found in the file, however the scalar is written', () => {
  const property = fc.property(
    text,
    text,
    style,
    fc.constantFrom('\n', '\r\n'),
    (head, tail, defaultStringType, newline) => {
      const [before, after] = [head.join(''), tail.join('')];
      const options = { defaultStringType, defaultKeyType: 'PLAIN', lineWidth: 20, minContentWidth: 10 };
      const file = stringify({ data: { key: `${before}Z${after}` } }, options).replaceAll('\n', newline);
      const scalar = valueOf(file);
      const start = scalar.value.indexOf('Z');
      const source = new TemplateSource(file, scalar);
      expect(source.toTemplate(file.indexOf('Z') + 1)).toBe(start + 1);
      const edit = source.replace({ start, end: start + 1 }, 'x"y');
      expect(valueOf(applyEdits(file, [edit])).value).toBe(scalar.value.replace('Z', 'x"y'));
    },
  );
  fc.assert(property, runs(500));
});
