import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import * as doc from '../../server/src/document';
import { runs } from '../support/runs';
import { awkward, content, dataOf, dataOfContent, mutated, placesOf, yamlText } from './generate';

const mapOf = (keys, values) =>
  fc.array(fc.tuple(keys, values), { minLength: 1, maxLength: 3 }).map((pairs) => new Map(pairs));
const saved = (texts) =>
  fc
    .tuple(texts, fc.boolean(), fc.boolean())
    .map(([text, crlf, open]) => (open ? text.trimEnd() : text).replaceAll('\n', crlf ? '\r\n' : '\n'));
const linesOf = (...lines) => fc.shuffledSubarray(lines, { minLength: 1 }).map((some) => `${some.join('\n')}\n`);
const iniLines = linesOf('a = 1', 'b: "q" ; note1', '# note2', '', 'c=', 'd = """x\ny"""', '  e = `;`', 'f = x\\\n y');
// A CR that ends a dotenv line is read as part of the line break.
const dotenvValue = awkward.filter((text) => !text.endsWith('\r'));

const FORMATS = {
  yaml: { texts: yamlText, values: content, files: content, count: 500 },
  json: {
    texts: saved(
      fc
        .tuple(fc.dictionary(awkward, fc.jsonValue({ maxDepth: 2 }), { maxKeys: 3 }), fc.constantFrom('', '  ', '\t'))
        .map(([value, step]) => `${JSON.stringify(value, null, step)}\n`),
    ),
    values: content,
    files: content,
    count: 150,
  },
  dotenv: {
    texts: saved(linesOf('A=1', 'B=', '# note1', '', 'C="q" # x', 'export D=a\\nb')),
    values: dotenvValue,
    files: mapOf(awkward, dotenvValue),
    count: 150,
  },
  ini: {
    texts: saved(
      fc.tuple(iniLines, iniLines, iniLines).map(([top, one, two]) => `${top}[one] ; note3\n${one}[two]\n${two}`),
    ),
    values: awkward,
    files: mapOf(awkward, mapOf(awkward, awkward)),
    count: 150,
  },
};

describe.each(Object.entries(FORMATS))('%s', (format, { texts, values, files, count }) => {
  const read = (text) => doc.parse('file', text, { format });
  const data = (node) => dataOf(node, (scalar) => doc.typeOf(scalar, format).type === 'str');
  const isFlat = format === 'dotenv' || format === 'ini';

  /** Skips the case when the edit is refused for a reason that the format can have. */
  function unlessRefused(make) {
    try {
      return make();
    } catch (error) {
      fc.pre(!['key-exists', isFlat ? 'format-limit' : 'alias'].includes(error.code));
      throw error;
    }
  }

  /** `change` gives the edits, the span that they may touch, and a model: the same change made to a copy of the tree. */
  function check(wanted, change) {
    const property = fc.property(texts, fc.nat(), awkward, values, (text, choice, name, value) => {
      const document = read(text);
      expect(document.problems).toEqual([]);
      const places = placesOf(document).filter(wanted);
      fc.pre(places.length > 0);
      const place = places[choice % places.length];
      const copy = { roots: structuredClone(document.roots) };
      const parent = doc.lookup(copy, { root: place.root, path: place.path.slice(0, -1) });
      const twin = {
        parent,
        node: doc.lookup(copy, place),
        entry: parent.entries?.find(({ key }) => key.value === place.path.at(-1)),
      };
      const { edits, zone, drops } = unlessRefused(() => change({ document, place, twin, name, value }));

      const after = read(doc.applyEdits(text, edits));
      const context = JSON.stringify([place.path, after.text]);
      expect(after.problems, context).toEqual([]);
      expect(after.roots.map(data), context).toEqual(copy.roots.map(data));
      const kept = document.comments.filter(({ span }) => !drops || span.end <= drops.start || span.start > drops.end);
      for (const { span } of kept) expect(after.text, context).toContain(text.slice(span.start, span.end));
      expect(after.text.startsWith(text.slice(0, zone.start)), context).toBe(true);
      expect(after.text.endsWith(text.slice(zone.end)), context).toBe(true);
      if (!isFlat && text.includes('\r\n')) expect(after.text, context).not.toMatch(/[^\r]\n/);
    });
    fc.assert(property, runs(count));
  }

  const nodeOf = (value) => {
    if (value instanceof Map)
      return {
        kind: 'map',
        entries: [...value].map(([key, inner]) => ({ key: { value: key }, value: nodeOf(inner) })),
      };
    if (Array.isArray(value)) return { kind: 'list', items: value.map(nodeOf) };
    return { kind: 'scalar', tag: undefined, value: value.literal ?? value, style: value.literal ? 'plain' : 'double' };
  };
  const lines = (text, start, end) => ({ start: doc.lineStart(text, start), end: doc.lineEnd(text, end) });

  it('setValue changes one value, and its aliases with it', () => {
    check(
      ({ path }) => path.length > (format === 'ini' ? 1 : 0),
      ({ document, place, twin, value }) => {
        const { kind, span, flow } = place.node;
        Object.assign(twin.node, nodeOf(value));
        const drops =
          kind === 'map' || kind === 'list'
            ? { ...span, end: flow ? span.end - 1 : doc.lineEnd(document.text, span.end) }
            : undefined;
        const zone = lines(document.text, twin.entry?.key.span.end ?? span.start, span.end);
        return { edits: doc.setValue(document, place, value), zone, drops };
      },
    );
  });

  it('insertEntries and insertItem add to the end', () => {
    check(
      ({ node }) => node.kind === 'map' || node.kind === 'list',
      ({ document, place: { node, path }, twin, name, value }) => {
        fc.pre(!doc.entryOf(node, name));
        const added = new Map([[name, format === 'ini' && path.length === 0 ? new Map([['key', value]]) : value]]);
        if (node.kind === 'list') twin.node.items.push(nodeOf(value));
        else twin.node.entries.push(...nodeOf(added).entries);
        const edits =
          node.kind === 'list' ? doc.insertItem(document, node, value) : doc.insertEntries(document, node, added);
        if (node.span.end < document.text.length)
          expect(edits.map(({ span }) => span.end - span.start)).toEqual(edits.map(() => 0));
        return { edits, zone: lines(document.text, node.span.start, node.span.end) };
      },
    );
  });

  it('removeEntry removes one member', () => {
    check(
      // The unnamed first section of an INI file goes with its last key.
      ({ path }) => path.length > 0 && path[0] !== doc.DEFAULT_SECTION,
      ({ document, place, twin: { parent, entry } }) => {
        const { text } = document;
        const edits = doc.removeEntry(document, place);
        const above = parent.items?.[place.path.at(-1) - 1]?.span.end ?? parent.span.start;
        const drops = {
          start: entry?.key.span.start ?? (parent.flow ? place.node.span.start : above),
          end: doc.lineEnd(text, place.node.span.end),
        };
        const members = parent.entries ?? parent.items;
        members.splice(entry ? members.indexOf(entry) : place.path.at(-1), 1);
        const holder = doc.lookup(document, {
          root: place.root,
          path: place.path.slice(0, members.length > 0 ? -1 : -2),
        });
        const last = doc.nextLineStart(text, parent.span.end);
        const end = last + text.slice(last).search(/\S|$/);
        return { edits, drops, zone: { start: Math.max(0, doc.lineStart(text, holder.span.start) - 2), end } };
      },
    );
  });

  it('renameKey changes only the key', () => {
    check(
      ({ path }) => typeof path.at(-1) === 'string',
      ({ document, place, twin: { entry }, name }) => {
        entry.key.value = name;
        return { edits: doc.renameKey(document, place, name), zone: entry.key.span };
      },
    );
  });

  it('renderFile is read back as it was given', () => {
    const property = fc.property(files, (value) => {
      const document = read(unlessRefused(() => doc.renderFile(value, format)));
      expect(document.problems).toEqual([]);
      expect(document.roots.map(data)).toEqual([dataOfContent(value)]);
    });
    fc.assert(property, runs(count));
  });

  it('damaged text gives spans in range and problems that quote nothing', () => {
    const property = fc.property(mutated(texts), (text) => {
      const document = read(text);
      const nodes = placesOf(document).flatMap(({ node }) => [node, ...(node.entries ?? []).map(({ key }) => key)]);
      const spans = [...nodes, ...document.comments, ...document.problems].map(({ span }) => span);
      expect(spans.filter(({ start, end }) => !(start >= 0 && start <= end && end <= text.length))).toEqual([]);
      for (const { message } of document.problems) expect(message).not.toMatch(/\d|word|note|🔑|cannot be parsed/u);
    });
    fc.assert(property, runs(count * 2));
  });
});

it('editsBetween gives ordered edits that lead to the new text and split no character', () => {
  const pairs = yamlText.chain((text) => fc.tuple(fc.constant(text), fc.oneof(mutated(fc.constant(text)), yamlText)));
  const property = fc.property(pairs, ([before, after]) => {
    const edits = doc.editsBetween(before, after);
    expect(doc.applyEdits(before, edits)).toBe(after);
    expect(edits).toEqual(doc.sortEdits(edits));
    for (const { span } of edits) expect(before.slice(0, span.start)).not.toMatch(/[\ud800-\udbff\r]$/);
    expect(doc.editsBetween(before, before)).toEqual([]);
  });
  fc.assert(property, runs(300));
});
