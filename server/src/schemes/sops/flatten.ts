// dotenv and INI have no nesting, so sops spells metadata paths out: `age__list_0__map_enc`.
import { groupBy } from '../../collections';
import { type Content, type Entry, isList, isMap, type Node, type Span } from '../../document';

interface Flat {
  readonly steps: readonly string[];
  readonly entry: Entry;
}

/** Rebuilds the nested tree. Scalars keep their place in the file, with `\n` read as a line feed. */
export function unflatten(entries: readonly Entry[], prefix: string, span: Span): Node {
  const flats = entries.map((entry) => ({
    steps: `map_${entry.key.value.slice(prefix.length)}`.split(/__(?=list_\d|map_)/, 16),
    entry,
  }));
  return build(flats, 0, span);
}

function build(flats: readonly Flat[], depth: number, span: Span): Node {
  const leaf = flats.findLast(({ steps }) => steps.length === depth)?.entry.value;
  if (leaf?.kind === 'scalar') return { ...leaf, value: leaf.value.replaceAll('\\n', '\n') };
  const groups = groupBy(flats, ({ steps }) => steps[depth] ?? '');
  const children = [...groups].map(([step, group]) => {
    const { key } = group[0].entry;
    return { key: { ...key, value: step.replace(/^(map|list)_/, '') }, value: build(group, depth + 1, key.span) };
  });
  if (!flats[0]?.steps[depth]?.startsWith('list_')) return { kind: 'map', span, flow: false, entries: children };
  const items = children.sort((a, b) => Number(a.key.value) - Number(b.key.value)).map(({ value }) => value);
  return { kind: 'list', span, flow: false, items };
}

/** In INI, line feeds end up in triple quotes, which every release reads; 3.13.0 and 3.13.1 do not read `\n`. */
export function flatten(metadata: ReadonlyMap<string, Content>, prefix: string): Map<string, Content> {
  const flat = new Map<string, Content>();
  const add = (name: string, content: Content): void => {
    if (isMap(content)) content.forEach((child, key) => add(`${name}__map_${key}`, child));
    else if (isList(content)) content.forEach((child, index) => add(`${name}__list_${index}`, child));
    else flat.set(name, content);
  };
  metadata.forEach((content, key) => add(prefix + key, content));
  return flat;
}
