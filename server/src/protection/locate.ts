// From the KEY and --doc that a person typed to a place in a file.
import { type Address, type Document, isBlankYaml, isNull, lookupMerged, noSuchKey } from '../document';
import { nameOf, namespaceOf } from '../kubernetes';
import { UserError } from '../user-error';
import { listOf } from '../workspace/action';
import { resolvePlainKey } from './plain-key';
import { envelopesIn } from './schemes';
import type { Workspace } from '../workspace/workspace';

export interface KeyReference {
  readonly key: string;
  /** A document's name or 0-based index. */
  readonly doc?: string;
  /** The document's index, where it is already known. */
  readonly root?: number;
}

/** With `mayCreate`, a key that no document has goes to the only one that has its parent. */
export function locate(workspace: Workspace, document: Document, reference: KeyReference, mayCreate = false): Address {
  const { key } = reference;
  const owners = new Map(
    envelopesIn(workspace, document).flatMap(({ scheme, envelope }) => envelope.roots.map((root) => [root, scheme])),
  );
  const candidates = (mayCreate && isBlankYaml(document) ? [0] : chosenRoots(document, reference)).map((root) => ({
    root,
    path: owners.get(root)?.resolveKey(document, root, key) ?? resolvePlainKey(document, root, key),
  }));
  const existing = candidates.filter((address) => lookupMerged(document, address));
  const withParent = candidates.filter(({ root, path }) => lookupMerged(document, { root, path: path.slice(0, -1) }));
  const matches =
    [existing, ...(mayCreate ? [withParent, candidates] : [])].find((addresses) => addresses.length > 0) ?? [];
  const [only, second] = matches;
  if (!only) throw noSuchKey(candidates[0]?.path ?? [key]);
  if (!second) return only;
  const names = matches.map(({ root }) => `${root} (${nameOf(document.roots[root]) ?? 'no name'})`);
  throw new UserError('ambiguous', `${key} fits several documents: ${listOf(names)}.`, 'Pick one with --doc.');
}

function chosenRoots({ roots }: Document, { doc, root: known }: KeyReference): number[] {
  if (known !== undefined) return [known];
  const all = [...roots.entries()].filter(([, node]) => !isNull(node));
  if (doc === undefined) return all.map(([root]) => root);
  const named = all.filter(([, node]) => doc === nameOf(node) || doc === `${namespaceOf(node)}/${nameOf(node)}`);
  const chosen = named.length > 0 ? named : all.filter(([root]) => String(root) === doc);
  if (chosen.length > 0) return chosen.map(([root]) => root);
  throw new UserError(
    'no-such-document',
    `There is no document ${doc}.`,
    'Give its metadata.name, or its index from 0.',
  );
}
