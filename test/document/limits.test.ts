import { describe, expect, it } from 'vitest';
import { entriesOf, LIMITS, mergedEntriesOf, nodeAt, parse } from '../../server/src/document';

const lines = (count, line) => Array.from({ length: count }, (_, at) => `${line(at)}\n`).join('');
const kinds = (name, text) => parse(name, text).problems.map(({ kind }) => kind);
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

// A directive makes the scanner give up.
describe.each([
  ['the scanner', ''],
  ['the yaml package', '%YAML 1.1\n---\n'],
])('%s', (_, head) => {
  it.each([
    ['nested brackets', nested(100_000)],
    ['nested dashes', `${'- '.repeat(100_000)}x`],
    ['nested maps', lines(300, (at) => `${' '.repeat(at)}a:`)],
    ['depth through aliases', `a0: &a0 x\n${lines(300, (at) => `a${at + 1}: &a${at + 1} [*a${at}]`)}`],
    ['an alias bomb', `a0: &a0 x\n${lines(40, (at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`)}`],
    ['a merge bomb', `a0: &a0 {k: v}\n${lines(40, (at) => `a${at + 1}: &a${at + 1} {<<: [*a${at}, *a${at}]}`)}`],
    ['a long value repeated', `a: &a ${'x'.repeat(100_000)}\nb:\n${lines(1000, () => '- *a')}`],
    ['a huge flow list', `[${'1,'.repeat(LIMITS.nodes + 1)}]`],
  ])('refuses %s', (_, text) => expect(kinds('a.yaml', head + text)).toEqual(['limit']));

  it('reads up to the depth limit', () => {
    expect(kinds('a.yaml', head + nested(LIMITS.depth + 1))).toEqual([]);
    expect(kinds('a.yaml', head + nested(LIMITS.depth + 2))).toEqual(['limit']);
  });

  it('reads 5,000 uses of an anchor', () => {
    const [root] = parse('a.yaml', `${head}a: &a {k: v}\n${lines(5000, (at) => `b${at}: {<<: *a}`)}`).roots;
    expect(mergedEntriesOf(nodeAt(root, 'b4999')).map(({ key }) => key.value)).toEqual(['k']);
  });

  it('reads 2 MB of schema', () => {
    const field = (at) => `field${at}:\n  description: ${'Some words. '.repeat(12)}\n  type: string`;
    expect(entriesOf(parse('a.yaml', head + lines(11_000, field)).roots[0])).toHaveLength(11_000);
  });

  it('forms no cycle from an anchor that names itself', () => {
    expect(kinds('a.yaml', `${head}a: &a [*a]`)).toEqual(['syntax']);
  });
});

it('points at the fault in a file too large for the slow parser', () => {
  const good = `a: ${'x'.repeat(LIMITS.unusualYamlBytes)}\n`;
  expect(kinds('a.yaml', good)).toEqual([]);
  expect(parse('a.yaml', `${good}\tb: 1`).problems).toMatchObject([{ kind: 'limit', span: { start: good.length } }]);
});

it.each([
  ['a.json', nested(100_000)],
  ['a.json', `[${'1,'.repeat(LIMITS.nodes)}1]`],
  ['a.env', 'A=\n'.repeat(LIMITS.nodes)],
  ['a.ini', 'a=\n'.repeat(LIMITS.nodes)],
])('refuses too much in %s (case %#)', (name, text) => expect(kinds(name, text)).toEqual(['limit']));

it.each(['a.yaml', 'a.json', 'a.env', 'a.ini'])('caps the problems of %s', (name) => {
  expect(kinds(name, `[${', ,\n'.repeat(1000)}`)).toHaveLength(LIMITS.problems);
});
