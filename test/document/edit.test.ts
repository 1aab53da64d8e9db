import { describe, expect, it } from 'vitest';
import * as doc from '../../server/src/document';

const map = (object) => new Map(Object.entries(object));

function edited(change, format, text, path, argument) {
  return doc.applyEdits(text, change(doc.parse('file', text, { format }), { root: 0, path }, argument));
}

describe('setValue', () => {
  it.each([
    ['yaml', 'a: 1 # c\nb: 2\n', ['a'], 'yes', 'a: "yes" # c\nb: 2\n'],
    ['yaml', "a: 'x'\n", ['a'], "it's", "a: 'it''s'\n"],
    ['yaml', 'a: # c\n', ['a'], 'x', 'a: x # c\n'],
    ['yaml', 'a: !!int &n 1\nb: *n\n', ['a'], 'x', 'a: &n x\nb: *n\n'],
    ['yaml', 'a: &n # c\n  b: 1 # of b\nd: *n\n', ['a'], 'x', 'a: &n x # c\nd: *n\n'],
    ['yaml', 'a: 1\r\nb: 2\r\n', ['a'], 'x\ny\n', 'a: |\r\n  x\r\n  y\r\nb: 2\r\n'],
    ['yaml', 'a: 1', ['a'], 'x\ny\n', 'a: "x\\ny\\n"'],
    ['yaml', 'a: 1\n    # deep\n', ['b'], 'x\ny', 'a: 1\nb: "x\\ny"\n    # deep\n'],
    ['yaml', 'a: | # c\n  x\nb: 1\n', ['a'], 'y', 'a: "y" # c\nb: 1\n'],
    ['yaml', 'a: |\n  x', ['b'], 'z', 'a: |-\n  x\nb: z'],
    ['yaml', 'm:\n    k: v\na: {} # c\n', ['a', 'b', 'c'], 'x', 'm:\n    k: v\na: # c\n    b:\n        c: x\n'],
    ['yaml', 'a:\n  !!merge <<: {}\n', ['a', 'b'], 'x', 'a:\n  !!merge <<: {}\n  b: x\n'],
    ['yaml', 'a:\n- x\n', ['a', 0], map({ b: 'c', d: 'e' }), 'a:\n- b: c\n  d: e\n'],
    ['yaml', 'a: {b}\n', ['a', 'b'], 'ENC[x,y]', 'a: {b: "ENC[x,y]"}\n'],
    ['yaml', 'a: [b: c]\n', ['a', 0, 'd'], 'e', 'a: [{b: c, d: e}]\n'],
    ['yaml', 'a: [\n  b # c\n]\n', ['a', 1], 'd', 'a: [\n  b, # c\n  d\n]\n'],
    ['json', '{\n\t"a": 1\n}\n', ['b'], map({ c: 'd' }), '{\n\t"a": 1,\n\t"b": {\n\t\t"c": "d"\n\t}\n}\n'],
    ['json', '{\n  "a": 1\n}', ['a'], ['x'], '{\n  "a": [\n    "x"\n  ]\n}'],
    ['dotenv', 'A=1\r\n# c', ['B'], 'x\ny', 'A=1\r\n# c\r\nB=x\\ny'],
    ['ini', '[s]\na=1 ; c\n\n[t]\n', ['s', 'b'], 'x;y', '[s]\na=1 ; c\nb=`x;y`\n\n[t]\n'],
  ])('%s: %j at %j', (format, text, path, value, expected) => {
    expect(edited(doc.setValue, format, text, path, value)).toBe(expected);
  });
});

describe('removeEntry', () => {
  it.each([
    ['yaml', '# top\na: 1 # of a\nb: 2\n', ['a'], '# top\nb: 2\n'],
    ['yaml', 'a: 1\r\nb: 2', ['b'], 'a: 1'],
    ['yaml', 'a: # c\n  b: 1\n', ['a', 'b'], 'a: {} # c\n'],
    ['yaml', '- a: 1\n  b: 2\n', [0, 'a'], '- b: 2\n'],
    ['yaml', 'a: |\n  x\nb: 1', ['b'], 'a: |\n  x\n'],
    ['yaml', 'a: |\n  x\nb: 1\n  # deep\n', ['b'], 'a: |\n  x\n# deep\n'],
    ['yaml', 'a: [\n  x, # of x\n  z # of z\n]\n', ['a', 1], 'a: [\n  x # of x\n]\n'],
    ['yaml', 'a: [!!str x, z]\n', ['a', 0], 'a: [z]\n'],
    ['json', '{\n\t"a": 1,\n\t"b": 2\n}\n', ['b'], '{\n\t"a": 1\n}\n'],
    ['dotenv', 'A=1\nB=2\n', ['A'], 'B=2\n'],
    ['ini', '[s]\na = 1\n[t]\nb = 2\n', ['s'], '[t]\nb = 2\n'],
  ])('%s: %j at %j', (format, text, path, expected) => {
    expect(edited(doc.removeEntry, format, text, path)).toBe(expected);
  });
});

it('renameKey quotes only where it must', () => {
  expect(edited(doc.renameKey, 'yaml', 'a: 1 # c\n', ['a'], 'tls.crt')).toBe('tls.crt: 1 # c\n');
  expect(edited(doc.renameKey, 'yaml', 'a: 1\n', ['a'], '007')).toBe('"007": 1\n');
});

it.each([
  ['alias', doc.removeEntry, 'yaml', 'a: &n 1\nb: *n\n', ['a']],
  ['alias', doc.setValue, 'yaml', 'a: [&n 1]\nb: *n\n', ['a'], 'x'],
  ['alias', doc.setValue, 'yaml', 'a: &n {k: 1}\nb: *n\n', ['b', 'k'], 'x'],
  ['bad-key-path', doc.setValue, 'yaml', 'a: 1\n', ['a', 'b'], 'x'],
  ['no-such-key', doc.removeEntry, 'yaml', 'a: 1\n', ['b']],
  ['key-exists', doc.renameKey, 'json', '{"a": 1, "b": 2}', ['a'], 'b'],
  ['format-limit', doc.setValue, 'dotenv', 'A=1\n', ['A'], 'C:\\new'],
  ['format-limit', doc.setValue, 'ini', '[s]\na = 1\n', ['s'], 'x'],
])('refuses with %s (case %#)', (code, ...edit) => {
  expect(() => edited(...edit)).toThrow(expect.objectContaining({ code }));
});

it('editsBetween touches only what differs', () => {
  expect(doc.editsBetween('a: 1\nb: 2\nc: 3\n', 'a: 9\nb: 2\nc: 3\nd: 4\n')).toEqual([
    { span: { start: 3, end: 4 }, text: '9' },
    { span: { start: 15, end: 15 }, text: 'd: 4\n' },
  ]);
});
