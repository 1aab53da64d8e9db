// Reading the `sops` block.
import {
  type Document,
  entriesOf,
  type Entry,
  entryOf,
  entrySpan,
  type Format,
  itemsOf,
  type Node,
  nodeAt,
  parseTime,
  scalarAt,
  type Span,
  textAt,
  type TextEdit,
  typeOf,
} from '../../document';
import { type Fields, RECIPIENT_TYPES, type WrappedKey } from '../../keys';
import { closestName } from '../shape';
import { type Ciphertext, parseCiphertext } from './ciphertext';
import { unflatten } from './flatten';
import { type KeyGroups, recipientOf } from './recipients';
import { DEFAULT_SELECTOR, type Selector, SELECTOR_FIELDS } from './selector';

export const DOTENV_PREFIX = 'sops_';

/** Where one YAML document, or a file of another format, keeps its metadata. */
export interface Block {
  readonly root: number;
  /** The top-level entries that make it up: one, or in dotenv many. */
  readonly entries: readonly Entry[];
  /** Its first key, for findings about the whole block. */
  readonly heading: Span;
  /** The same nested map in every format. */
  readonly tree: Node;
}

export interface Metadata extends KeyGroups<WrappedKey> {
  readonly selector: Selector;
  readonly macOnlyEncrypted: boolean;
  readonly mac: Ciphertext | undefined;
  /** `lastmodified` as Go prints it, which is what the MAC is bound to. */
  readonly signedAt: string | undefined;
  /** The block's end is missing, and with it perhaps the selector, so which values belong in clear is not known. */
  readonly cutShort: boolean;
  /** Each makes sops refuse the file. */
  readonly problems: readonly MetadataProblem[];
}

export interface MetadataProblem {
  readonly span: Span;
  readonly message: string;
  readonly fix?: { readonly title: string; readonly edit: TextEdit };
}

export function isMetadataKey(format: Format, name: string): boolean {
  return format === 'dotenv' ? name.startsWith(DOTENV_PREFIX) : name === 'sops';
}

/** Undefined when there is none. Helm values and the like have a `sops` key of their own, which is not one. */
export function blockOf(document: Document, root: number): Block | undefined {
  const { format, roots } = document;
  const entries = entriesOf(roots[root]).filter(({ key }) => isMetadataKey(format, key.value));
  const [first] = entries;
  if (!first) return undefined;
  let tree = first.value;
  if (format === 'dotenv') tree = unflatten(entries, DOTENV_PREFIX, entrySpan(first));
  if (format === 'ini') tree = unflatten(entriesOf(tree), '', entrySpan(first));
  const isMetadata = entryOf(tree, 'mac') ?? entryOf(tree, 'lastmodified') ?? document.text.includes('ENC[AES256_GCM,');
  return isMetadata && entriesOf(tree).length > 0 ? { root, entries, heading: first.key.span, tree } : undefined;
}

export function readMetadata({ text }: Document, { tree, heading }: Block): Metadata {
  const problems: MetadataProblem[] = [];
  const complain = (node: Node | undefined, message: string): void => {
    problems.push({ span: node?.span ?? heading, message });
  };
  const requireQuotes = (owner: Node, field: string): void => {
    const scalar = scalarAt(owner, field);
    if (!scalar || typeOf(scalar).type !== 'time') return;
    const edit = { span: scalar.span, text: `"${text.slice(scalar.span.start, scalar.span.end)}"` };
    const message = `sops refuses a ${field} that is not quoted; a formatter probably dropped the quotes.`;
    problems.push({ span: scalar.span, message, fix: { title: `Quote ${field}`, edit } });
  };

  const missing = ['mac', 'lastmodified', 'version'].filter((field) => !textAt(tree, field));
  const misspelt = entriesOf(tree).find(({ key }) => (closestName(key.value, missing) ?? key.value) !== key.value);
  if (missing.length > 0) {
    const advice = misspelt
      ? `Correct the spelling of ${misspelt.key.value}.`
      : 'If the file was cut short, restore it from git.';
    complain(undefined, `The sops block has no ${missing.join(' or ')}. ${advice}`);
  }
  // sops writes the version last.
  const cutShort = missing.includes('version') && !(misspelt && closestName(misspelt.key.value, ['version']));
  const mac = parseCiphertext(textAt(tree, 'mac') ?? '');
  if (!mac && !missing.includes('mac')) complain(nodeAt(tree, 'mac'), 'The MAC is broken. Restore it from git.');
  const lastModified = textAt(tree, 'lastmodified');
  const signedAt = lastModified?.includes('T') ? parseTime(lastModified)?.replace(/\.\d+/, '') : undefined;
  if (lastModified && !signedAt) complain(nodeAt(tree, 'lastmodified'), 'This is not a time. Restore it from git.');
  requireQuotes(tree, 'lastmodified');

  const [selector = DEFAULT_SELECTOR, second] = selectorsIn(tree);
  if (second)
    complain(nodeAt(tree, second.field), `sops allows one selector; remove ${second.field} or ${selector.field}.`);

  const readGroup = (group: Node): WrappedKey[] =>
    RECIPIENT_TYPES.flatMap((type) =>
      itemsOf(nodeAt(group, type)).map((item) => {
        const enc = textAt(item, 'enc') ?? '';
        requireQuotes(item, 'created_at');
        return { enc, ...recipientOf(type, fieldsOf(item)) };
      }),
    );
  const flat = readGroup(tree);
  const groups = flat.length > 0 ? [flat] : itemsOf(nodeAt(tree, 'key_groups')).map(readGroup);
  const threshold = groups.length > 1 ? Number(textAt(tree, 'shamir_threshold')) || groups.length : 1;
  if (groups.filter((group) => group.some(({ enc }) => enc !== '')).length < threshold) {
    complain(
      undefined,
      'The sops block lacks the encrypted data key, so nobody can open the file. Restore it from git.',
    );
  }

  const macOnlyEncrypted = /^true$/i.test(textAt(tree, 'mac_only_encrypted') ?? '');
  return { groups, threshold, selector, macOnlyEncrypted, mac, signedAt, cutShort, problems };
}

/** The selectors that are set in a metadata block or a creation rule. */
export function selectorsIn(node: Node): Selector[] {
  return SELECTOR_FIELDS.flatMap((field) => {
    const pattern = textAt(node, field);
    return pattern ? [{ field, pattern }] : [];
  });
}

export function fieldsOf(node: Node): Fields {
  const texts = (map: Node): [string, string][] =>
    entriesOf(map).map(({ key, value }) => [key.value, textAt(value) ?? '']);
  return new Map<string, string | Map<string, string>>(
    entriesOf(node).flatMap(({ key, value }): [string, string | Map<string, string>][] => {
      const text = textAt(value);
      if (text !== undefined) return [[key.value, text]];
      return entriesOf(value).length > 0 ? [[key.value, new Map(texts(value))]] : [];
    }),
  );
}
