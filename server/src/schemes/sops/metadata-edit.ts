// Writing the `sops` block.
import {
  type Address,
  type Content,
  type Document,
  entriesOf,
  entrySpan,
  insertEntries,
  lineStart,
  type MapNode,
  removeEntry,
  removeLines,
  setValue,
  type TextEdit,
} from '../../document';
import { RECIPIENT_TYPES, type WrappedKey } from '../../keys';
import { flatten } from './flatten';
import { type Block, DOTENV_PREFIX, type Metadata } from './metadata';

/** The release whose files ours are tested against. sops requires the field. */
const SOPS_VERSION = '3.13.1';
const UNSIGNED = 'unsigned';

export type Protection = Pick<Metadata, 'groups' | 'threshold' | 'selector' | 'macOnlyEncrypted'>;

/** Adds a block to a document that has none. Its MAC is a placeholder until the file is signed. */
export function addBlock(document: Document, root: MapNode, protection: Protection): TextEdit[] {
  const { format } = document;
  const metadata = metadataContent(protection);
  const block = new Map([['sops', format === 'ini' ? flatten(metadata, '') : metadata]]);
  const entries = format === 'dotenv' ? flatten(metadata, DOTENV_PREFIX) : block;
  return insertEntries(document, root, entries, { belowComments: true });
}

function metadataContent({ groups, threshold, selector, macOnlyEncrypted }: Protection): Map<string, Content> {
  const [only] = groups;
  const fields: [string, Content][] =
    only && groups.length === 1
      ? keyLists(only)
      : [
          ['key_groups', groups.map((group) => new Map(keyLists(group)))],
          ['shamir_threshold', { literal: String(threshold) }],
        ];
  if (macOnlyEncrypted) fields.push(['mac_only_encrypted', { literal: 'true' }]);
  fields.push(
    [selector.field, selector.pattern],
    ['lastmodified', UNSIGNED],
    ['mac', UNSIGNED],
    ['version', SOPS_VERSION],
  );
  return alphabetical(fields);
}

function keyLists(group: readonly WrappedKey[]): [string, Content][] {
  return RECIPIENT_TYPES.flatMap((type): [string, Content][] => {
    const keys = group.filter((key) => key.type === type);
    return keys.length > 0 ? [[type, keys.map(({ fields }) => alphabetical([...fields]))]] : [];
  });
}

// sops writes them so, and a later edit with it then moves no line.
function alphabetical(fields: [string, Content][]): Map<string, Content> {
  return new Map(fields.sort(([a], [b]) => (a < b ? -1 : 1)));
}

export function fieldAddress({ format }: Document, root: number, field: string): Address {
  return { root, path: format === 'dotenv' ? [DOTENV_PREFIX + field] : ['sops', field] };
}

export function setField(document: Document, blocks: readonly Block[], field: string, value: string): TextEdit[] {
  return blocks.flatMap(({ root }) => setValue(document, fieldAddress(document, root, field), value));
}

export function removeBlock(document: Document, { root, entries }: Block): TextEdit[] {
  const { text, format } = document;
  const [first, last] = [entries[0], entries.at(-1)];
  if (!first || !last) return [];
  if (format === 'ini') {
    // Takes the blank line that sets the section apart with it.
    const start = lineStart(text, first.key.span.start);
    const blank = /\n(\r?\n)$/.exec(text.slice(Math.max(0, start - 3), start))?.[1] ?? '';
    return [removeLines(text, { start: start - blank.length, end: first.value.span.end })];
  }
  if (format !== 'dotenv') return removeEntry(document, { root, path: ['sops'] });
  const whole = { start: first.key.span.start, end: last.value.span.end };
  const inside = entriesOf(document.roots[root]).filter(
    ({ key }) => key.span.start >= whole.start && key.span.start < whole.end,
  );
  const contiguous =
    inside.length === entries.length &&
    !document.comments.some(({ span }) => span.start > whole.start && span.start < whole.end);
  return contiguous ? [removeLines(text, whole)] : entries.map((entry) => ({ span: entrySpan(entry), text: '' }));
}
