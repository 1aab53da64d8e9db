// Rewriting the wrapped keys in a `sops` block. An entry that stays keeps its bytes.
import {
  applyEdits,
  type Content,
  type Document,
  entriesOf,
  type Entry,
  insertAt,
  insertItem,
  itemsOf,
  lineEnd,
  lineEnding,
  lookup,
  type Node,
  nodeAt,
  type Path,
  removeEntry,
  renderFlatValue,
  reparse,
  setValue,
  textAt,
  type TextEdit,
} from '../../document';
import { RECIPIENT_TYPES, type WrappedKey } from '../../keys';
import { flatten } from './flatten';
import { blockOf, DOTENV_PREFIX } from './metadata';
import type { KeyGroups } from './recipients';

type Step = (document: Document, root: number) => TextEdit[];

const GROUPS = 'key_groups';
const THRESHOLD = 'shamir_threshold';

/** The document with these wrapped keys in the block of each of `roots`. */
export function withWrappedKeys(document: Document, roots: readonly number[], keys: KeyGroups<WrappedKey>): Document {
  const isFlat = document.format === 'dotenv' || document.format === 'ini';
  return (isFlat ? flatSteps(keys) : nestedSteps(keys)).reduce((current, step) => {
    const edits = roots.flatMap((root) => step(current, root));
    return edits.length > 0 ? reparse(current, applyEdits(current.text, edits)) : current;
  }, document);
}

/** One step for each list, since edits to neighbouring lists could overlap. */
function nestedSteps({ groups, threshold }: KeyGroups<WrappedKey>): Step[] {
  const [only = []] = groups;
  if (groups.length === 1) return [...listSteps(['sops'], only), dropping(GROUPS), droppingThreshold];
  const regroup: Step = (document, root) => {
    const address = { root, path: ['sops', GROUPS] };
    const fits = itemsOf(lookup(document, address)).length === groups.length;
    return fits ? [] : setValue(document, address, groups.map(listsOf));
  };
  const setThreshold: Step = (document, root) => {
    const address = { root, path: ['sops', THRESHOLD] };
    const written = Number(textAt(lookup(document, address))) || groups.length;
    const isThere = lookup(document, address) !== undefined;
    return isThere && written === threshold ? [] : setValue(document, address, { literal: String(threshold) });
  };
  const inGroups = groups.flatMap((group, index) => listSteps(['sops', GROUPS, index], group));
  return [regroup, ...inGroups, setThreshold, ...listSteps(['sops'], [])];
}

function dropping(field: string): Step {
  return (document, root) => {
    const address = { root, path: ['sops', field] };
    return lookup(document, address) ? removeEntry(document, address) : [];
  };
}

function droppingThreshold(document: Document, root: number): TextEdit[] {
  const threshold = Number(textAt(document.roots[root], 'sops', THRESHOLD));
  return threshold > 1 ? dropping(THRESHOLD)(document, root) : [];
}

/** Filled lists come first, so that a group is never empty on the way. */
function listSteps(parent: Path, group: readonly WrappedKey[]): Step[] {
  const lists = RECIPIENT_TYPES.map((name) => ({ name, keys: group.filter(({ type }) => type === name) }));
  return lists
    .toSorted((a, b) => b.keys.length - a.keys.length)
    .map(({ name, keys }) => (document, root) => {
      const address = { root, path: [...parent, name] };
      const list = lookup(document, address);
      const items = itemsOf(list);
      if (keys.length === 0) return items.length > 0 ? removeEntry(document, address) : [];
      const contents = keys.map((key) => entryContent(key, items[0]));
      const grows = items.length > 0 && items.every((item, index) => textAt(item, 'enc') === keys[index]?.enc);
      if (!grows || list?.kind !== 'list') return setValue(document, address, contents);
      return contents.slice(items.length).flatMap((content) => insertItem(document, list, content));
    });
}

function listsOf(group: readonly WrappedKey[]): Map<string, Content> {
  const types = RECIPIENT_TYPES.filter((name) => group.some(({ type }) => type === name)).sort();
  return new Map(
    types.map((name) => [name, group.filter(({ type }) => type === name).map((key) => entryContent(key))]),
  );
}

/** The order of fields differs between releases of sops, so it is taken from a neighbour. */
function entryContent({ fields }: WrappedKey, neighbour?: Node): Content {
  const order = new Set([...entriesOf(neighbour).map(({ key }) => key.value), ...[...fields.keys()].sort()]);
  return new Map([...order].flatMap((name) => (fields.has(name) ? [[name, fields.get(name) as Content]] : [])));
}

function flatSteps({ groups, threshold }: KeyGroups<WrappedKey>): Step[] {
  const [only = []] = groups;
  const grouped = new Map<string, Content>([
    [GROUPS, groups.map(listsOf)],
    [THRESHOLD, { literal: String(threshold) }],
  ]);
  const wantedIn = (document: Document): Map<string, Content> =>
    flatten(groups.length === 1 ? listsOf(only) : grouped, prefixOf(document));
  const write: Step = (document, root) => {
    const entries = flatKeyEntries(document, root);
    const last = entries.findLast(({ key }) => !key.value.endsWith(THRESHOLD)) as Entry;
    return [...wantedIn(document)].flatMap(([name, content]) => {
      const old = textAt(entries.find(({ key }) => key.value === name)?.value);
      if (old === undefined) return [lineAfter(document, last, name, content)];
      return old.replaceAll('\\n', '\n') === content
        ? []
        : setValue(document, { root, path: flatPath(document, name) }, content);
    });
  };
  const prune: Step = (document, root) => {
    const wanted = wantedIn(document);
    const stale = flatKeyEntries(document, root).filter(
      ({ key, value }) => !wanted.has(key.value) && (key.value.includes('__') || Number(textAt(value)) > 1),
    );
    // A line goes with the line break before it, which also suits a last line that has none.
    return stale.map(({ key, value }) => {
      const start = document.text.lastIndexOf('\n', key.span.start);
      const from = document.text[start - 1] === '\r' ? start - 1 : start;
      return { span: { start: Math.max(0, from), end: lineEnd(document.text, value.span.end) }, text: '' };
    });
  };
  return [write, prune];
}

function prefixOf({ format }: Document): string {
  return format === 'dotenv' ? DOTENV_PREFIX : '';
}

function flatPath({ format }: Document, name: string): Path {
  return format === 'dotenv' ? [name] : ['sops', name];
}

function flatKeyEntries(document: Document, root: number): Entry[] {
  const entries =
    document.format === 'dotenv' ? blockOf(document, root)?.entries : entriesOf(nodeAt(document.roots[root], 'sops'));
  const fields: readonly string[] = [...RECIPIENT_TYPES, GROUPS, THRESHOLD];
  const fieldOf = ({ key }: Entry): string => key.value.slice(prefixOf(document).length).replace(/__.*/, '');
  return (entries ?? []).filter((entry) => fields.includes(fieldOf(entry)));
}

function lineAfter({ text, format }: Document, { value }: Entry, name: string, content: Content): TextEdit {
  const line = name + (format === 'ini' ? ' = ' : '=') + renderFlatValue(content, format);
  return insertAt(lineEnd(text, value.span.end), lineEnding(text) + line);
}
