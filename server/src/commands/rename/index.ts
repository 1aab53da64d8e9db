// Renaming a Secret or one of its keys together with what asks for it. It is done whole, or refused.
import { secretIndexOf, symbolAt } from '../../analysis/references';
import { type Document, entryOf, formatPath, lookup } from '../../document';
import { requireName, requireSecretKey } from '../../kubernetes';
import { type KeyReference, locate } from '../../protection/locate';
import { UserError } from '../../user-error';
import type { Outcome, WriteOptions } from '../../workspace/action';
import type { Workspace } from '../../workspace/workspace';
import { Draft } from './draft';
import { familyOf, writtenName } from './family';
import { filesSubstitutedFrom, renameInEncryptedValues } from './hidden-variables';
import { remarksOn, requireRenamable } from './obstacles';
import { factsOf, requireFacts, requireNoNewError } from './verify';

export { writtenName } from './family';

/** `offset` is on the name or key, at its definition or at any use. */
export async function renameWithUses(
  workspace: Workspace,
  path: string,
  offset: number,
  name: string,
  options: WriteOptions,
): Promise<Outcome> {
  const draft = new Draft(workspace.fork(), options);
  const repository = draft.workspace.repositoryOf(path);
  const index = secretIndexOf(repository);
  const symbol = symbolAt(index, draft.workspace.document(path), offset);
  if (!symbol) throw new UserError('usage', "This is not a Secret's name or key.", { cli: 'Leave --with-uses out.' });
  const old = writtenName(draft.workspace, symbol);
  if (name === old) return { changes: [] };
  if (symbol.key === undefined) requireName('name', name);
  else requireSecretKey(name);

  const family = familyOf(draft.workspace, index, symbol, old);
  requireRenamable(draft.workspace, index, family, name);
  const notes = remarksOn(draft.workspace, index, family, name);
  const expected = factsOf(repository, { family, name });
  const substituted = filesSubstitutedFrom(repository, family);
  await draft.rename(family, name);
  await renameInEncryptedValues(draft, substituted, old, name);
  requireFacts(repository, expected);
  const changes = draft.changes();
  const changed = changes.map((change) => change.path);
  const warnings = await requireNoNewError(workspace.fork(), draft.workspace, changed);
  return { changes, notes: [...notes, ...draft.notes, ...warnings] };
}

/** For the CLI's KEY, where `metadata.name` stands for the Secret itself. */
export function renameEntryWithUses(
  workspace: Workspace,
  path: string,
  reference: KeyReference,
  name: string,
  options: WriteOptions,
): Promise<Outcome> {
  const document = workspace.document(path);
  return renameWithUses(workspace, path, offsetOf(workspace, document, reference), name, options);
}

function offsetOf(workspace: Workspace, document: Document, reference: KeyReference): number {
  const { root, path } = locate(workspace, document, reference);
  const entry = entryOf(lookup(document, { root, path: path.slice(0, -1) }), String(path.at(-1)));
  const node = formatPath(path) === 'metadata.name' ? entry?.value : entry?.key;
  // Past any quote.
  return node ? node.span.start + 1 : -1;
}
