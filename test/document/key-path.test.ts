import fc from 'fast-check';
import { expect, it } from 'vitest';
import { formatPath, parse, resolveKeyPath } from '../../server/src/document';
import { UserError } from '../../server/src/user-error';
import { runs } from '../support/runs';
import { awkward, placesOf, yamlText } from './generate';

const [root] = parse('a.yaml', 'data: {tls.crt: x}\nhosts: [{name: x}]\na.b: {c: x}\n').roots;
const resolve = (key) => resolveKeyPath(root, key, (path) => path.join() === 'data');

it.each([
  ['data.tls.crt', ['data', 'tls.crt']],
  ['data.tls.key', ['data', 'tls.key']],
  ['hosts[0].name', ['hosts', 0, 'name']],
  ['hosts.0.name', ['hosts', 0, 'name']],
  ['a.b.c', ['a.b', 'c']],
  ['new.list[0].key', ['new', 'list', 0, 'key']],
  ['["data"]["a\\"b"]', ['data', 'a"b']],
  ["['hosts'][1]", ['hosts', 1]],
  ['data["x y"]', ['data', 'x y']],
])('resolves %s', (key, path) => expect(resolve(key)).toEqual(path));

it.each(['', '["open', '["a"]x', 'x..y', '["\\q"]', 'x.'.repeat(50_000)])('refuses bad key path %#', (key) => {
  expect(() => resolve(key)).toThrow(UserError);
});

it('finds every node again by its printed path', () => {
  const property = fc.property(yamlText, (text) => {
    const document = parse('a.yaml', text);
    for (const { root, path } of placesOf(document).filter(({ path }) => path.length > 0)) {
      expect(resolveKeyPath(document.roots[root], formatPath(path), () => false)).toEqual(path);
    }
  });
  fc.assert(property, runs(100));
});

it('gives a path or a UserError for any text', () => {
  const piece = fc.oneof(awkward, fc.constantFrom('data', 'hosts', '.', '[0]', '["', '"]'));
  const property = fc.property(fc.array(piece), (pieces) => {
    let path;
    try {
      path = resolve(pieces.join(''));
    } catch (error) {
      expect(error).toBeInstanceOf(UserError);
      return;
    }
    expect(path.length).toBeGreaterThan(0);
  });
  fc.assert(property, runs(1000));
});
