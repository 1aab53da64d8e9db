// Changing single entries of a SealedSecret.
import { type Address, type Document, formatPath, removeEntry, renameKey, rootAt, type TextEdit } from '../../document';
import { keyReferences } from '../../gotemplate';
import { Plaintext } from '../../keys';
import { editFile } from '../../repository';
import { isSecret, requireSecretKey, SECRET_FIELDS } from '../../kubernetes';
import {
  ENCRYPTED_DATA,
  keyUnder,
  type Item,
  itemsAt,
  parseTemplate,
  readersOf,
  referenceTo,
  sealedSecretsIn,
  TEMPLATE_DATA,
  TemplateSource,
  valuesOfSecret,
  withNotedBinding,
  withScope,
} from '../../schemes/sealed';
import { UserError } from '../../user-error';
import { askNewValue, listOf, type Outcome, type Target } from '../../workspace/action';
import type { PlacedValue } from '../scheme';
import type { Workspace } from '../../workspace/workspace';
import type { SealOptions } from './options';
import { requireCertificate } from './certificates';
import { Draft } from './draft';
import { sealInto, sealSecret } from './seal';

export async function setSealed(
  workspace: Workspace,
  document: Document,
  { root, path }: Address,
  value: Plaintext,
  options: SealOptions,
): Promise<Outcome> {
  const draft = new Draft(workspace, document, options);
  const node = document.roots[root];
  const secret = sealedSecretsIn(document).find((one) => one.root === root);
  const maps = secret ? [ENCRYPTED_DATA] : isSecret(node) ? SECRET_FIELDS.map((field) => [field]) : [];
  const key = maps.map((map) => keyUnder(map, path)).find(Boolean);
  if (key === undefined) {
    const hint = 'Only the values of a Secret are sealed. Edit anything else in the file.';
    throw new UserError('bad-key-path', `${formatPath(path)} would stay readable.`, hint);
  }
  if (secret) {
    await sealInto(draft, secret, new Map([[key, value]]), options);
  } else {
    await sealSecret(draft, root, valuesOfSecret(node).set(requireSecretKey(key), value), options);
  }
  return draft.outcome();
}

export async function sealAll(
  workspace: Workspace,
  document: Document,
  values: readonly PlacedValue[],
  options: SealOptions,
): Promise<Outcome> {
  const draft = new Draft(workspace, document, options);
  for (const { root, binding: written } of sealedSecretsIn(document)) {
    const own = values.filter(({ address }) => address.root === root);
    const binding = await draft.bind(root, options.scope);
    if (options.scope && options.scope !== written.scope)
      draft.document = withScope(draft.document, root, options.scope);
    await draft.seal(
      root,
      binding,
      new Map(own.map(({ address, plaintext }) => [String(address.path.at(-1)), plaintext])),
    );
    draft.document = withNotedBinding(draft.document, root, binding);
  }
  return draft.outcome();
}

/** For the key that a template reads and does not have. */
export async function addSealedValue(workspace: Workspace, { path, spans, argument = '' }: Target): Promise<Outcome> {
  const document = workspace.document(path);
  const address = {
    root: rootAt(document, spans[0]?.start ?? 0),
    path: [...ENCRYPTED_DATA, requireSecretKey(argument)],
  };
  requireCertificate(workspace, path);
  const question = { message: `Value for ${argument}`, unattended: 'Use `keyloupe set`.' };
  const value = await askNewValue(workspace, argument, question);
  return setSealed(workspace, document, address, new Plaintext(value), {});
}

export function unsetSealed(document: Document, address: Address): Outcome {
  const key = requireEntry(address);
  const readers = readersOf(itemsAt(document.roots[address.root], TEMPLATE_DATA), key, undefined).filter(
    (reader) => reader !== keyUnder(TEMPLATE_DATA, address.path),
  );
  const notes = readers.length > 0 ? [`Warning: ${key} is still read by ${listOf(readers)} in template.data.`] : [];
  return { changes: [editFile(document, removeEntry(document, address))], notes };
}

/** A key is not bound to its value, so this needs no certificate. The templates follow the new name. */
export function renameSealed(document: Document, address: Address, name: string): Outcome {
  const old = requireEntry(address);
  const edits = renameKey(document, address, requireSecretKey(name));
  const templates = itemsAt(document.roots[address.root], TEMPLATE_DATA);
  const written = new Map(templates.map((item) => [item.scalar, item]));
  const references = [...written.values()].flatMap((item) => renameReferences(document, item, old, name));
  return { changes: [editFile(document, [...edits, ...references])] };
}

function renameReferences({ text }: Document, item: Item, old: string, name: string): TextEdit[] {
  const parsed = parseTemplate(item, undefined);
  const source = new TemplateSource(text, item.scalar);
  return (parsed.ok ? keyReferences(parsed.template) : [])
    .filter(({ key, rest }) => key === old && rest.length === 0)
    .map(({ form, span, keySpan }) =>
      form === 'index'
        ? source.replace(keySpan, name)
        : source.replace(span, referenceTo(name, item.scalar.value, span)),
    );
}

function requireEntry({ path }: Address): string {
  const key = keyUnder(ENCRYPTED_DATA, path) ?? keyUnder(TEMPLATE_DATA, path);
  if (key !== undefined) return key;
  throw new UserError('bad-key-path', `${formatPath(path)} is not a value of the Secret.`, 'Edit it in the file.');
}
