// Generators of awkward strings and of YAML in every style, and the tree as plain data to compare.
import fc from 'fast-check';

const PIECES = [
  ...['a', 'word', ' ', '  ', '\n', '\n\n', '\r\n', '\t', ': ', ':', ' #', '#', ';', '"', "'", '`', '"""', '\\', '\\n'],
  ...['-', '- ', '---', '...', '? ', ',', '[', ']', '{', '}', '&a', '*a', '!', '|', '>', '%', '@', '=', '<<', '~'],
  ...['null', 'yes', '0123', '1e3', '2024-01-02', 'é', '🔑', '\x7f', '\x85', '\xa0', '\u2028', '\ufeff', '\x1b'],
];

export const awkward = fc.array(fc.constantFrom(...PIECES), { maxLength: 4 }).map((pieces) => pieces.join(''));

export const { content } = fc.letrec((tie) => ({
  content: fc.oneof(
    { maxDepth: 2 },
    { arbitrary: awkward, weight: 3 },
    fc.constantFrom('one\ntwo\n', 'one\n two', { literal: '5' }, { literal: 'true' }),
    fc.array(tie('content'), { maxLength: 2 }),
    fc.array(fc.tuple(awkward, tie('content')), { maxLength: 2 }).map((pairs) => new Map(pairs)),
  ),
}));

/** `pick` chooses among its arguments. Drawing from a list of numbers lets a failure shrink. */
function chosen(build) {
  return fc.array(fc.nat(999), { minLength: 0, maxLength: 250, size: 'max' }).map((numbers) => {
    let at = 0;
    return build((...options) => options[(numbers[at++] ?? 0) % options.length]);
  });
}

/** Valid YAML in which every key, comment and anchor has a name of its own. */
export const yamlText = chosen((pick) => {
  let serial = 0;
  const anchors = [];
  const pad = (column) => ' '.repeat(column);
  const some = (make) => Array.from({ length: pick(1, 2, 3) }, (_, at) => make(at));
  const note = () => pick('', '', '', ' ', ` # note${serial++}`, `  #note${serial++}, &x`);
  const gap = (column) => pick('', '', '', '', '\n', `${pad(pick(column, 0))}#note${serial++}\n`);
  const key = () =>
    pick('', '', '', '', '', '!!str ') + pick('k$', 'k$', '"k $"', "'k:$'", 'k.$/x').replace('$', serial++);
  const anchored = (make) => {
    if (pick(0, 0, 0, 0, 1) === 0) return make('');
    const name = `a${serial++}`;
    const text = make(` &${name}`);
    anchors.push(name);
    return text;
  };
  const word = () =>
    pick('v', 'two words', '12', '~', 'a#b', 'http://h', '-x', '"q"', '"e\\n\\u00e9\\""', "'it''s'", '""', '🔑');
  const flow = (column, depth) => {
    const isMap = pick(false, true);
    const member = () =>
      (isMap ? `${key()}: ` : '') +
      anchored((anchor) => `${anchor} ${depth > 0 && pick(0, 1) ? flow(column, depth - 1) : word()}`).trim();
    const members = pick(1, 1, 0) ? some(member) : [];
    const [open, close] = isMap ? '{}' : '[]';
    if (pick(1, 1, 0)) return open + members.join(', ') + close;
    const lines = members.map(
      (one, at) =>
        `${pad(pick(column + 2, column + 2, 0))}${one}${at < members.length - 1 ? ',' : pick('', ',')}${note()}\n`,
    );
    return `${open}${note()}\n${lines.join('')}${pad(pick(column, 0))}${close}`;
  };
  const blockScalar = (column) => {
    const header = pick('|', '>', '|-', '>-', '|+', '|2', '>+2');
    const lines = some(() => pick('text', '# text', 'a: b', '  deep', '\ttab', '', '  ')).map(
      (line) => line && pad(column + 2) + line,
    );
    return ` ${header}${note()}\n${pick('', '', '\n')}${pad(column + 2)}first\n${[...lines, `${pad(column + 2)}last`].join('\n')}\n`;
  };
  const value = (column, depth, isItem) => {
    const kind = pick(
      'word',
      'word',
      'empty',
      'flow',
      'block',
      'folded',
      'below',
      'alias',
      ...(depth > 0 ? ['map', 'map', 'map', 'list', 'list'] : []),
    );
    if (kind === 'alias' && anchors.length > 0) return ` *${pick(...anchors)}${note()}\n`;
    if (isItem && (kind === 'map' || kind === 'list') && pick(1, 1, 0))
      return ` ${collection(kind, column + 2, depth - 1, true)}`;
    return anchored((anchor) => {
      if (kind === 'empty') return `${anchor}${note()}\n`;
      if (kind === 'flow') return `${anchor} ${flow(column, 1)}${note()}\n`;
      if (kind === 'block') return anchor + blockScalar(column);
      if (kind === 'below') return `${anchor}${note()}\n${gap(column)}${pad(column + 2)}${word()}\n`;
      if (kind === 'folded') {
        const quote = pick('', '"', "'");
        const indent = pad(quote ? pick(column + 2, 0) : column + 1);
        return `${anchor} ${quote}one${pick('', ' ', '\n', '\\')}\n${indent}two${quote}${note()}\n`;
      }
      if (kind === 'map' || kind === 'list') {
        const step = kind === 'list' && !isItem ? pick(0, 2) : pick(2, 4);
        return `${anchor}${note()}\n${collection(kind, column + step, depth - 1, false)}`;
      }
      const properties = pick(anchor, anchor, anchor, `${anchor} !!str`, ` !own${anchor}`);
      return `${properties} ${word()}${note()}\n${pick('', '', '', `${pad(column + 4)}# note${serial++}\n`)}`;
    });
  };
  const collection = (kind, column, depth, compact) =>
    some(
      (at) =>
        (compact && at === 0 ? '' : gap(column) + pad(column)) +
        (kind === 'map' ? `${key()}:` : '-') +
        value(column, depth, kind === 'list'),
    ).join('');

  const documents = Array.from({ length: pick(1, 1, 2) }, () =>
    collection(pick('map', 'map', 'map', 'list'), 0, 2, false),
  );
  const text = pick('', '', '---\n') + documents.join(pick('---\n', '--- # next\n', '...\n---\n', '---\n---\n'));
  return (pick(0, 0, 1) ? text.replace(/\n$/, '') : text).replaceAll('\n', pick('\n', '\n', '\r\n'));
});

/** `texts` with a few pieces put in or cut out. */
export function mutated(texts) {
  const change = fc.tuple(fc.nat(9999), fc.constantFrom(0, 0, 1, 2, 7), fc.constantFrom('', '', ' ', '\n', ...PIECES));
  return fc.tuple(texts, fc.array(change, { minLength: 1, maxLength: 3 })).map(([text, changes]) =>
    changes.reduce((result, [place, cut, piece]) => {
      const at = place % (result.length + 1);
      return result.slice(0, at) + piece + result.slice(at + cut);
    }, text),
  );
}

/** A node as `Content`, except that a map is `{ pairs }`, so that order counts. */
export function dataOf(node, isString) {
  if (node.kind === 'alias') return dataOf(node.target, isString);
  if (node.kind === 'list') return node.items.map((item) => dataOf(item, isString));
  if (node.kind === 'map') return { pairs: node.entries.map(({ key, value }) => [key.value, dataOf(value, isString)]) };
  return isString(node) ? node.value : { literal: node.value };
}

export function dataOfContent(value) {
  if (value instanceof Map) return { pairs: [...value].map(([key, inner]) => [key, dataOfContent(inner)]) };
  return Array.isArray(value) ? value.map(dataOfContent) : value;
}

/** Every node as written, with its address. */
export function placesOf(document) {
  const visit = (node, root, path) => [
    { node, root, path },
    ...(node.items ?? []).flatMap((item, at) => visit(item, root, [...path, at])),
    ...(node.entries ?? []).flatMap(({ key, value }) => visit(value, root, [...path, key.value])),
  ];
  return document.roots.flatMap((node, root) => visit(node, root, []));
}
