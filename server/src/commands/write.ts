// Changing encrypted files. Each finds the place and the scheme, and leaves the rest to that scheme.
import { type Address, type Document, formatPath, lookup, rootAt, type Span, textAt } from '../document';
import { Plaintext } from '../keys';
import { isStringMap, requireSecretKey, SECRET_FIELDS } from '../kubernetes';
import { isConfigFile } from '../repository';
import { checkBy, UserError } from '../user-error';
import { askSecret, askText, choose, type Outcome, type Target, type WriteOptions } from '../workspace/action';
import { type KeyReference, locate } from '../protection/locate';
import { findOwner, ownerOf, refuseProtectedItems, requireKeyToWrite, valueAt, writerFor } from '../protection/schemes';
import { selectedLeaves } from '../protection/selection';
import { refuseClearLeftover } from '../protection/written-elsewhere';
import type { Workspace } from '../workspace/workspace';
import { confirmRemovals, lostUses } from './keys-in-use';
import { describeSet, meantValue } from './given-value';
import { noteOnCopies } from './rotate/remaining';

/** With no selection, everything in the file that should be encrypted. */
export async function encrypt(
  workspace: Workspace,
  path: string,
  selection: readonly Span[] | undefined,
  options: WriteOptions,
): Promise<Outcome> {
  if (isConfigFile(path)) throw new UserError('unwritable', 'This is a configuration file.', 'It must stay readable.');
  const document = workspace.document(path);
  const root = selection?.[0] && rootAt(document, selection[0].start);
  return (await writerFor(workspace, document, root, options)).encrypt(workspace, document, selection, options);
}

/** `read` is called once the key is known to make sense, so that nobody types a password in vain. */
export async function setValue(
  workspace: Workspace,
  path: string,
  reference: KeyReference,
  read: (name: string) => Promise<Plaintext>,
  options: WriteOptions,
): Promise<Outcome> {
  const document = workspace.document(path);
  if (!findOwner(workspace, document)) refuseProtectedItems(document);
  const address = locate(workspace, document, reference, true);
  const scheme = await writerFor(workspace, document, address.root, options);
  const destination = { document, address, scheme: scheme.id };
  const value = await meantValue(workspace, destination, await read(formatPath(address.path)), options);
  const outcome = await scheme.set(workspace, document, address, value, options);
  const changed = outcome.changes.find((change) => change.path === path);
  if (changed) refuseClearLeftover(document, address, value, changed);
  const done = changed ? describeSet(destination) : `${formatPath(address.path)} has that value already.`;
  const copies = changed ? await noteOnCopies(workspace, document, address, value) : [];
  return { ...outcome, notes: [...(outcome.notes ?? []), done, ...copies] };
}

export async function unsetValue(
  workspace: Workspace,
  path: string,
  reference: KeyReference,
  options: WriteOptions,
): Promise<Outcome> {
  const document = workspace.document(path);
  const address = locate(workspace, document, reference);
  const outcome = await ownerOf(workspace, document, address.root).unset(workspace, document, address, options);
  return confirmRemovals(workspace, path, outcome, options);
}

export async function renameValue(
  workspace: Workspace,
  path: string,
  reference: KeyReference,
  name: string,
  options: WriteOptions,
): Promise<Outcome> {
  const document = workspace.document(path);
  const address = locate(workspace, document, reference);
  const outcome = await ownerOf(workspace, document, address.root).rename(workspace, document, address, name, options);
  const broken = lostUses(workspace, path, outcome).map((lost) => ({
    text: `Warning: ${lost} That breaks now.`,
    cli: 'Change it too, or rename the key back and pass --with-uses.',
  }));
  return { ...outcome, notes: [...(outcome.notes ?? []), ...broken] };
}

export async function askValue(workspace: Workspace, name: string): Promise<Plaintext> {
  return new Plaintext(
    await askSecret(workspace, { message: `Value for ${name}`, unattended: 'Pipe it to standard input.' }),
  );
}

export async function setValueAt(workspace: Workspace, target: Target): Promise<Outcome> {
  return setValue(
    workspace,
    target.path,
    await referenceAt(workspace, target),
    (name) => askValue(workspace, name),
    {},
  );
}

/** What an editor's command is to set: the value under the cursor, or else a key that it asks for. */
export async function referenceAt(workspace: Workspace, { path, spans, argument }: Target): Promise<KeyReference> {
  const document = workspace.document(path);
  const offset = spans[0]?.start ?? 0;
  const adding = argument === 'new';
  const under = adding ? undefined : valueAt(workspace, document, offset)?.value;
  const nearby = adding ? undefined : selectedLeaves(document, [{ start: offset, end: offset }])[0];
  const root = under?.root ?? rootAt(document, offset);
  await requireKeyToWrite(workspace, document, root);
  const question = {
    message: 'Key to set, such as password or stringData.password',
    unattended: 'Use `keyloupe set`.',
    check: checkBy((key) => requireSettable(workspace, document, { key, root })),
  };
  const key = under
    ? under.path.map((step) => `[${JSON.stringify(step)}]`).join('')
    : await askText(workspace, question, nearby && formatPath(nearby.path));
  const replaced = under ? undefined : replacedBy(document, locate(workspace, document, { key, root }, true));
  if (replaced && replaced.path.join() !== nearby?.path.join()) {
    const message = `${formatPath(replaced.path)} has a value already.`;
    await choose(workspace, { message, unattended: question.unattended }, ['Replace']);
  }
  return { key, root };
}

function requireSettable(workspace: Workspace, document: Document, reference: KeyReference): void {
  if (reference.key === '') throw new UserError('usage', 'The key is empty.', 'Give its name.');
  const address = locate(workspace, document, reference, true);
  const { root, path } = address;
  const name = String(path.at(-1));
  const isOfSecret = isStringMap(document.roots[root], path.slice(0, -1)) || path.at(-2) === 'encryptedData';
  if (isOfSecret && !lookup(document, address) && !name.includes('$')) requireSecretKey(name);
}

/** The value that a new one takes the place of. In a Secret, a key is the same under `data` and `stringData`. */
function replacedBy(document: Document, { root, path }: Address): Address | undefined {
  const isOfSecret = isStringMap(document.roots[root], path.slice(0, -1));
  const paths = isOfSecret ? SECRET_FIELDS.map((field) => path.with(0, field)) : [path];
  return paths.map((one) => ({ root, path: one })).find((address) => textAt(lookup(document, address)));
}
