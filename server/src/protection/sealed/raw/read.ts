// Finding and opening the raw values of a file.
import { groupBy, remember } from '../../../collections';
import {
  type Address,
  addressId,
  applyEdits,
  ByDocument,
  type Document,
  formatPath,
  lookup,
  setValue,
  textAt,
} from '../../../document';
import { type Keys, Plaintext } from '../../../keys';
import type { Envelope, ProtectedValue, Revealed } from '../../../schemes/scheme';
import {
  describeBinding,
  openingOf,
  plaintextLength,
  type RawValue,
  rawValuesIn,
  SCOPES,
  type Surroundings,
  unseal,
  type Unsealed,
} from '../../../schemes/sealed';
import { readsBytes } from '../../../advice';
import { UserError } from '../../../user-error';
import { countOf } from '../../../workspace/action';
import type { Workspace } from '../../../workspace/workspace';
import type { Details, ReadOptions } from '../../scheme';
import { isSopsContent } from '../surroundings';
import { searchBinding } from './binding';

const NAME_IT = 'Name its Secret in a comment in this file, as namespace/name.';

const envelopes = new ByDocument<readonly Envelope[]>();

export function rawEnvelopes(workspace: Workspace, document: Document): readonly Envelope[] {
  return remember(envelopes, document, () =>
    [...groupBy(ownValues(document), ({ root }) => root)].map(([root, values]) => ({
      scheme: 'sealed',
      roots: [root],
      values,
      loose: true,
      reveal: async (wanted, keys) => ({ values: await openRaw(workspace, document, wanted, keys) }),
    })),
  );
}

export function ownValues(document: Document): RawValue[] {
  return rawValuesIn(document).filter(({ root }) => !isSopsContent(document, root));
}

export function rawValueAt(document: Document, address: Address): RawValue | undefined {
  return rawValuesIn(document).find((value) => addressId(value) === addressId(address));
}

export function openRaw(
  workspace: Workspace,
  document: Document,
  wanted: readonly Address[],
  keys: Keys,
): Promise<Unsealed[]> {
  const items = wanted.map((one) => ({ key: formatPath(one.path), ciphertext: rawValueAt(document, one)?.ciphertext }));
  const surroundings = (): Surroundings => ({
    expected: SCOPES.map((scope) => ({ scope, name: undefined, namespace: undefined })),
    hints: () => Promise.resolve([]),
    search: (isLabel) => searchBinding(workspace, document, isLabel),
  });
  return unseal(items, surroundings, keys);
}

export async function getRaw(
  workspace: Workspace,
  document: Document,
  address: Address,
  { keys }: ReadOptions,
): Promise<Plaintext> {
  const text = textAt(lookup(document, address));
  if (text === undefined)
    throw new UserError('bad-key-path', `${formatPath(address.path)} is not a single value.`, 'Name a key below it.');
  const [unsealed] = rawValueAt(document, address) ? await openRaw(workspace, document, [address], keys) : [];
  if (!unsealed?.failure) return unsealed?.plaintext ?? new Plaintext(text);
  const { kind, message, awaitsBinding } = unsealed.failure;
  const needsKey = {
    text: "It takes the controller's private key.",
    cli: 'Pass it with --key.',
    commands: ['importKey'],
  };
  throw new UserError(kind, message, kind === 'damaged' ? 'Set it again.' : awaitsBinding ? NAME_IT : needsKey);
}

/** The file with each value in the place of its ciphertext. */
export async function decryptRaw(workspace: Workspace, document: Document, options: ReadOptions): Promise<Plaintext> {
  if ((options.outputType ?? document.format) !== document.format)
    throw new UserError('usage', 'Helm values decrypt to their own format.', 'Leave --output-type out.');
  const edits = [];
  for (const value of ownValues(document)) {
    const text = (await getRaw(workspace, document, value, options)).text();
    if (text === undefined) throw new UserError('binary', `${value.name} is binary data.`, readsBytes('get'));
    edits.push(...setValue(document, value, text));
  }
  return new Plaintext(applyEdits(document.text, edits));
}

export function rawDetails(
  { keyring }: Workspace,
  document: Document,
  value: ProtectedValue,
  revealed: Revealed,
): Details {
  const opening = openingOf(revealed);
  if (opening) return { facts: [`Sealed for ${describeBinding(opening.binding)} with ${opening.keyId}.`] };
  const { ciphertext } = rawValueAt(document, value) as RawValue;
  const size = `${countOf(plaintextLength(ciphertext), 'byte')}, sealed with a ${ciphertext.block.length * 8}-bit key`;
  const { failure } = revealed as Unsealed;
  const reading = failure?.awaitsBinding
    ? `Your key fits, but the files do not show which name and namespace it is for. ${NAME_IT}`
    : keyring.locked
      ? 'Your keys are locked.'
      : "Reading it takes the controller's private key.";
  const facts = failure?.kind === 'damaged' ? [] : [`${size}, for a SealedSecret that a chart makes.`, reading];
  return { facts, offers: [{ title: 'Change', command: 'setValue', span: value.span }] };
}
