import fc from 'fast-check';
import { expect, test } from 'vitest';
import { completionAt, keyReferences, parse } from '../../server/src/gotemplate/index';
import { runs } from '../support/runs';
import { callOf, implemented, probe, program, soup, values } from './generators';
import { run } from './preview';

const call = fc.oneof(...implemented.map(callOf)).map(probe);
const damaged = fc
  .tuple(program, fc.nat(300), fc.nat(9), soup)
  .map(([text, at, cut, extra]) => text.slice(0, at) + extra.slice(2, cut) + text.slice(at + cut));

test('any text gives a result or a problem with a span inside it', () => {
  const property = fc.property(fc.oneof(soup, damaged, call), fc.nat(), (source, position) => {
    const parsed = parse(source);
    const spans = [
      run(source, values).problem?.span,
      completionAt(source, position % (source.length + 1))?.prefix,
      ...(parsed.ok ? keyReferences(parsed.template).map(({ span }) => span) : []),
    ];
    expect(
      spans.filter((span) => span && !(0 <= span.start && span.start <= span.end && span.end <= source.length)),
    ).toEqual([]);
  });
  fc.assert(property, runs(1000));
});

test('what a preview shows with values hidden is true of the real output', () => {
  const hiding = fc.subarray(Object.keys(values), { minLength: 1 });
  const property = fc.property(fc.oneof(program, call), hiding, fc.boolean(), (source, keys, withLength) => {
    const real = run(source, values);
    fc.pre(real.ok && real.segments.every(({ kind }) => kind === 'text'));
    const masks = keys.map((key) => [
      key,
      { hidden: true, length: withLength ? Buffer.from(values[key]).length : undefined },
    ]);
    const { segments } = run(source, { ...values, ...Object.fromEntries(masks) });
    const output = Buffer.concat(real.segments.map(({ bytes }) => bytes));
    let offset = 0;
    let afterGap = false;
    for (const [n, segment] of segments.entries()) {
      const isGap = segment.kind !== 'text' && segment.kind !== 'hidden';
      if (!isGap) {
        const bytes = Buffer.from(segment.bytes ?? values[segment.key]);
        const found = output.indexOf(bytes, offset);
        expect(found, `segment ${n}`).toBeGreaterThanOrEqual(offset);
        if (!afterGap) expect(found).toBe(offset);
        offset = found + bytes.length;
      }
      afterGap ||= isGap;
    }
    if (!afterGap) expect(offset).toBe(output.length);
  });
  fc.assert(property, runs(1000));
});
