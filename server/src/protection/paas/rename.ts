// A value opens under its Paas's name only, so a new name needs new ciphertext.
import { together } from '../../advice';
import { type Document, formatPath, setValue, type TextEdit, touches } from '../../document';
import { basename, relative } from '../../paths';
import { editFile } from '../../repository';
import { bindingOf, formerNameOf, membersOf, rivalNamed } from '../../analysis/paas';
import { ciphertextsPatchedInto } from '../../analysis/patched-ciphertexts';
import {
  ciphertextEdits,
  encryptFor,
  type NewCiphertext,
  openText,
  type PaasObject,
  type PaasSecret,
  rsaKeysOf,
  writtenPlaces,
} from '../../schemes/paas';
import { checkBy, UserError } from '../../user-error';
import { askText, countOf, listOf, type Outcome, requireTrust, type Target } from '../../workspace/action';
import type { Workspace } from '../../workspace/workspace';
import { ownerName, requirePaasName } from './encryptor';
import { KEY_ADVICE, objectNear } from './open';

/** Rename Paas. After a rename by hand, `argument` is the old name and nothing is asked. */
export async function renamePaas(workspace: Workspace, { path, spans, argument }: Target): Promise<Outcome> {
  const paas = objectNear(workspace.document(path), spans[0]?.start);
  if (paas.kind !== 'Paas') throw new UserError('not-paas', 'This is a PaasNS.', 'Rename the Paas that owns it.');
  if (argument !== undefined) return move(workspace, paas, argument, paas.name ?? '');
  // Nobody should think of a name for a rename that cannot be done.
  requireOwnName(workspace, paas);
  const { name } = paas;
  if (name !== undefined && !(await renamedByHand(workspace, paas)))
    await rebound(workspace, family(workspace, paas, [name]), ({ secrets }) => secrets, name, name);
  const question = {
    message: 'New name of the Paas',
    unattended: 'Use `keyloupe rename FILE metadata.name NAME`.',
    check: checkBy((answer) => requireFreeName(workspace, paas, answer)),
  };
  return renamePaasTo(workspace, paas, await askText(workspace, question, paas.name));
}

/** Given the name that it has already, it finishes a rename by hand. */
export async function renamePaasTo(workspace: Workspace, paas: PaasObject, name: string): Promise<Outcome> {
  const from = name === paas.name ? await renamedByHand(workspace, paas) : paas.name;
  if (from === undefined) return { changes: [], notes: ['There is nothing to rename.'] };
  return move(workspace, paas, from, name);
}

/** The name that it had in the last commit, if that was another. */
async function renamedByHand(workspace: Workspace, paas: PaasObject): Promise<string | undefined> {
  const { document } = paas;
  return formerNameOf(paas, await workspace.repositoryOf(document.path).head.versionOf(document));
}

function requireOwnName(workspace: Workspace, paas: PaasObject): void {
  if (bindingOf(workspace.repositoryOf(paas.document.path), paas).accepted.every((name) => name === paas.name)) return;
  const remedy = 'Rename it by hand, then use the quick fix on each value.';
  throw new UserError('overlay', 'An overlay gives this Paas another name, which its values are bound to.', remedy);
}

function requireNoPatchedValue(workspace: Workspace, objects: readonly PaasObject[]): void {
  for (const { document, root } of objects) {
    const repository = workspace.repositoryOf(document.path);
    const patched = ciphertextsPatchedInto(repository, document.path, root).find(
      ({ file }) => !objects.some((object) => object.document.path === file),
    );
    if (!patched) continue;
    const message = `${relative(repository.root, patched.file)} patches in a value that is encrypted for the old name.`;
    throw new UserError('overlay', message, 'Rename it by hand, then use the quick fix on each value.');
  }
}

function requireFreeName(workspace: Workspace, paas: PaasObject, name: string): void {
  const repository = workspace.repositoryOf(paas.document.path);
  const rival = requirePaasName(name) !== paas.name && rivalNamed(repository, paas, name);
  if (!rival) return;
  const message = `${relative(repository.root, rival.document.path)} already has a Paas called ${name}.`;
  throw new UserError('name-taken', message, 'Choose another name.');
}

function family(workspace: Workspace, paas: PaasObject, names: readonly string[]): PaasObject[] {
  const repository = workspace.repositoryOf(paas.document.path);
  return [paas, ...new Set(names.flatMap((name) => membersOf(repository, paas, name)))];
}

async function move(workspace: Workspace, paas: PaasObject, from: string, to: string): Promise<Outcome> {
  requireOwnName(workspace, paas);
  requireFreeName(workspace, paas, to);
  const objects = family(workspace, paas, [from, to]);
  if (paas.name !== to) requireNoPatchedValue(workspace, objects);
  const values = await rebound(workspace, objects, (object) => object.secrets, from, to);
  const changes = [...new Set(objects.map(({ document }) => document))].flatMap((document) => {
    const names = objects.flatMap((object) => (object.document === document ? nameEdits(object, from, to) : []));
    const edits = [...names, ...ciphertextEdits(workspace.document(document.path), values.get(document) ?? [])];
    return edits.length > 0 ? editFile(document, edits) : [];
  });
  const count = countOf([...values.values()].flat().length, 'value');
  const files = listOf(changes.map(({ path }) => basename(path)));
  return { changes, notes: [`Encrypted ${count} for the Paas ${to}.${files && ` Changed ${files}.`}`] };
}

/** A PaasNS follows its Paas, since the namespace that it stands in is named after that. */
function nameEdits(
  { document, root, kind, name, namespace, statedOwner }: PaasObject,
  from: string,
  to: string,
): TextEdit[] {
  const set = (value: string, ...path: string[]): TextEdit[] => setValue(document, { root, path }, value);
  if (kind === 'Paas') return name === to ? [] : set(to, 'metadata', 'name');
  const hasMoved = to.length > from.length && namespace?.startsWith(`${to}-`);
  return [
    ...(namespace?.startsWith(`${from}-`) && !hasMoved
      ? set(to + namespace.slice(from.length), 'metadata', 'namespace')
      : []),
    ...(statedOwner === from ? set(to, 'spec', 'paas') : []),
  ];
}

/** The quick fix for one value that was encrypted for the Paas named in `argument`. */
export async function rebindPaasValue(workspace: Workspace, { path, spans, argument = '' }: Target): Promise<Outcome> {
  const document = workspace.document(path);
  const offset = spans[0]?.start ?? 0;
  const object = objectNear(document, offset);
  const chosen = (): PaasSecret[] => object.secrets.filter(({ span }) => touches(span, offset));
  const values = await rebound(workspace, [object], chosen, argument, await ownerName(workspace, object));
  return { changes: [editFile(document, ciphertextEdits(document, values.get(document) ?? []))] };
}

/** Each value stays under the key that it has. All of them open, or nothing changes. */
async function rebound(
  workspace: Workspace,
  objects: readonly PaasObject[],
  secretsOf: (object: PaasObject) => readonly PaasSecret[],
  from: string,
  to: string,
): Promise<Map<Document, NewCiphertext[]>> {
  requireTrust(workspace);
  const keys = await rsaKeysOf(workspace.keyring.interactive);
  const values = new Map<Document, NewCiphertext[]>();
  const closed: string[] = [];
  for (const object of objects) {
    const { document } = object;
    const own = values.get(document) ?? [];
    values.set(document, own);
    for (const { secret, address } of writtenPlaces(document, secretsOf(object))) {
      if (!secret.encrypted) continue;
      const opened = openText(secret.text, { accepted: [from, to], complete: true }, keys);
      if (opened.failure) closed.push(`${formatPath(secret.path)} in ${basename(document.path)}`);
      else if (opened.key && opened.paas !== to)
        own.push({ address, ciphertext: encryptFor(opened.key, to, opened.plaintext) });
    }
  }
  if (closed.length === 0) return values;
  throw new UserError(
    'no-key',
    `None of your keys opens these for the Paas ${from}: ${listOf(closed)}.`,
    together(KEY_ADVICE, 'Without it, change the name by hand and set each value again.'),
  );
}
