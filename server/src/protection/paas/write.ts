// Encrypting values in place, and setting, removing and renaming one.
import {
  type Address,
  addressId,
  type Document,
  formatPath,
  removeEntry,
  renameKey,
  setValue,
  type Span,
  startsWithPath,
} from '../../document';
import { Plaintext } from '../../keys';
import { editFile } from '../../repository';
import { refuseListed } from '../../repository/listed';
import { refuseMisreadSecrets } from '../../schemes/misread';
import {
  ciphertextEdits,
  inspectSshKey,
  isPaasObject,
  mayBeRemnant,
  type NewCiphertext,
  type PaasObject,
  paasObjectsIn,
  type PaasSecret,
  paasTextsIn,
  writtenPlaces,
} from '../../schemes/paas';
import { UserError } from '../../user-error';
import { choose, type Outcome, type WriteOptions } from '../../workspace/action';
import { confirmNotRemnants } from '../remnant';
import type { PlacedValue } from '../scheme';
import { selectedLeaves } from '../selection';
import type { Workspace } from '../../workspace/workspace';
import { writtenElsewhere } from '../written-elsewhere';
import { encryptorFor } from './encryptor';
import { notASecret, objectAt, secretAt } from './open';
import { renamePaasTo } from './rename';

interface NewValue extends PlacedValue {
  readonly object: PaasObject;
}

export async function encryptPaas(
  workspace: Workspace,
  document: Document,
  selection: readonly Span[] | undefined,
  options: WriteOptions,
): Promise<Outcome> {
  if (!selection) refuseListed(document, isPaasObject);
  const objects = paasObjectsIn(document);
  if (objects.length === 0)
    throw new UserError('not-paas', 'This file holds no Paas and no PaasNS.', 'Leave the --paas flags out.');
  for (const { root } of objects) refuseMisreadSecrets(document, root);
  const all = objects.flatMap(({ secrets }) => secrets);
  const wanted = new Set(selection ? await selectedSecrets(workspace, document, selection) : unencrypted(all));
  if (wanted.size === 0) return { changes: [], notes: ['There is nothing to encrypt.'] };
  const starts = new Set(all.map(({ span }) => span.start));
  const borrowed = [...wanted].find(({ scalar }) => !starts.has(scalar.span.start));
  if (borrowed) throw writtenElsewhere(borrowed.path);
  const earlier = paasTextsIn(await workspace.repositoryOf(document.path).head.versionOf(document));
  const doubtful = [...wanted].filter(({ state, text }) => state === 'clear' && mayBeRemnant(text, earlier));
  await confirmNotRemnants(
    workspace,
    doubtful.map(({ path }) => formatPath(path)),
  );
  const values = objects.flatMap((object) =>
    writtenPlaces(
      document,
      object.secrets.filter((secret) => wanted.has(secret)),
    ).map(({ secret, address }) => ({ object, address, plaintext: new Plaintext(secret.text) })),
  );
  return writeValues(workspace, document, values, options);
}

/** Success must mean that the whole file is fit to commit, so a damaged value stops it. */
function unencrypted(secrets: readonly PaasSecret[]): PaasSecret[] {
  const broken = secrets.find(isBroken);
  if (!broken) return secrets.filter(({ state }) => state === 'clear');
  const message = `${formatPath(broken.path)} is a damaged ciphertext, not a clear value.`;
  throw new UserError('damaged', message, 'Restore it from git, or set it again.');
}

function isBroken({ state }: PaasSecret): boolean {
  return state === 'bad-base64' || state === 'partial-block';
}

async function selectedSecrets(
  workspace: Workspace,
  document: Document,
  selection: readonly Span[],
): Promise<PaasSecret[]> {
  const leaves = selectedLeaves(document, selection);
  const scalars = new Set(leaves.map(({ scalar }) => scalar));
  const selected = paasObjectsIn(document).flatMap(({ secrets }) =>
    secrets.filter(({ scalar }) => scalars.has(scalar)),
  );
  if (selected.length === 0) {
    const [leaf] = leaves;
    if (leaf) throw notASecret(objectAt(document, leaf.root), leaf);
    throw new UserError(
      'nothing-selected',
      'There is no value here.',
      'Select the text of a secret, or use Set Value.',
    );
  }
  const clear = selected.filter(({ state }) => state === 'clear');
  const doubtful = selected.filter((secret) => isBroken(secret) || secret.state === 'deferred');
  if (clear.length > 0 || !doubtful[0]) return clear;
  const message = `${formatPath(doubtful[0].path)} looks like a damaged ciphertext or a placeholder. Encrypt that text as it stands?`;
  await choose(workspace, { message, unattended: 'Use `keyloupe set`.' }, ['Encrypt']);
  return doubtful;
}

export async function setPaas(
  workspace: Workspace,
  document: Document,
  address: Address,
  plaintext: Plaintext,
  options: WriteOptions,
): Promise<Outcome> {
  const object = objectAt(document, address.root);
  if (!secretAt(object, address) && !isPlaceForSecret(object, address)) throw notASecret(object, address);
  if (plaintext.length === 0)
    throw new UserError('empty', 'The value is empty.', 'Give the SSH private key, or remove the entry with `unset`.');
  return writeValues(workspace, document, [{ object, address, plaintext }], options);
}

export function setAllInPaas(
  workspace: Workspace,
  document: Document,
  values: readonly PlacedValue[],
  options: WriteOptions,
): Promise<Outcome> {
  const plaintexts = new Map(values.map(({ address, plaintext }) => [addressId(address), plaintext]));
  const placed = paasObjectsIn(document).flatMap((object) =>
    writtenPlaces(document, object.secrets).flatMap(({ secret, address }) => {
      const plaintext = plaintexts.get(addressId({ root: object.root, path: secret.path }));
      return plaintext ? { object, address, plaintext } : [];
    }),
  );
  return writeValues(workspace, document, placed, options);
}

/** The capability or namespace must exist: a slip in its name would otherwise ask the operator for a new one. */
function isPlaceForSecret({ levels, field }: PaasObject, { path }: Address): boolean {
  return levels.some(
    (level) =>
      level.path &&
      path.length === level.path.length + 2 &&
      startsWithPath(path, [...level.path, field]) &&
      typeof path.at(-1) === 'string',
  );
}

async function writeValues(
  workspace: Workspace,
  document: Document,
  values: readonly NewValue[],
  options: WriteOptions,
): Promise<Outcome> {
  // A place that cannot be written to is refused before a secret is sent anywhere.
  for (const { address } of values) setValue(document, address, '');
  const ciphertexts: NewCiphertext[] = [];
  const notes = new Set<string>();
  for (const object of new Set(values.map((value) => value.object))) {
    const encryptor = await encryptorFor(workspace, object, options);
    encryptor.notes.forEach((note) => notes.add(note));
    for (const { address, plaintext } of values.filter((value) => value.object === object)) {
      const { problem } = inspectSshKey(plaintext);
      if (problem) notes.add(`${formatPath(address.path)}: ${problem}`);
      const ciphertext = await encryptor.encrypt(plaintext).catch((error: unknown) => {
        throw problem && error instanceof UserError
          ? new UserError(error.code, `${error.message} ${problem}`, error.remedy)
          : error;
      });
      ciphertexts.push({ address, ciphertext });
    }
  }
  return { changes: [editFile(document, ciphertextEdits(document, ciphertexts))], notes: [...notes] };
}

export function unsetPaas(_: Workspace, document: Document, address: Address): Promise<Outcome> {
  return Promise.resolve({ changes: [editFile(document, removeEntry(document, address))] });
}

/** A URL is not part of the cipher, so its value stays. `metadata.name` renames the Paas itself. */
export function renameInPaas(
  workspace: Workspace,
  document: Document,
  address: Address,
  name: string,
): Promise<Outcome> {
  const object = objectAt(document, address.root);
  if (object.kind === 'Paas' && formatPath(address.path) === 'metadata.name')
    return renamePaasTo(workspace, object, name);
  return Promise.resolve({ changes: [editFile(document, renameKey(document, address, name))] });
}
