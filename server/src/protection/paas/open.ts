// The objects of a file, and their values opened with the user's keys.
import type { KeyObject } from 'node:crypto';
import { remember } from '../../collections';
import { type Address, addressId, ByDocument, type Document, formatPath, rootAt } from '../../document';
import { type Keys, Plaintext } from '../../keys';
import { basename } from '../../paths';
import { bindingOf, namesAround } from '../../analysis/paas';
import {
  nameWithDigest,
  type Opened,
  openText,
  type PaasFailure,
  type PaasObject,
  paasObjectsIn,
  type PaasSecret,
  rsaKeysOf,
} from '../../schemes/paas';
import type { Envelope } from '../../schemes/scheme';
import type { Advice } from '../../advice';
import { UserError } from '../../user-error';
import type { Workspace } from '../../workspace/workspace';

export const KEY_ADVICE: Advice = {
  cli: "Give the operator's private key with --key.",
  editor: "Import the operator's private key, or list it in the setting keyloupe.keyFiles.",
  commands: ['importKey', 'showKeys'],
};

const envelopes = new ByDocument<readonly Envelope[]>();

export function paasEnvelopes(workspace: Workspace, document: Document): readonly Envelope[] {
  return remember(envelopes, document, () =>
    paasObjectsIn(document).map((object): Envelope => ({
      scheme: 'paas',
      roots: [object.root],
      values: object.secrets,
      async reveal(wanted, keys) {
        const open = opener(workspace, object, await rsaKeysOf(keys));
        return { values: wanted.map((value) => open(value as PaasSecret)) };
      },
    })),
  );
}

/** A value that is not encrypted opens as itself. */
export function opener(
  workspace: Workspace,
  object: PaasObject,
  keys: readonly KeyObject[],
): (secret: PaasSecret) => Opened {
  // With no key the name does not matter, and finding it reads the repository.
  const needsName = keys.length > 0 && object.secrets.length > 0;
  const binding = needsName ? bindingOf(workspace.repositoryOf(object.document.path), object) : undefined;
  const names = binding?.complete === false ? { ...binding, accepted: guesses(workspace, object, binding) } : binding;
  return (secret) =>
    secret.encrypted
      ? openText(secret.text, names ?? { accepted: [], complete: false }, keys)
      : { plaintext: new Plaintext(secret.text) };
}

/** Where the files do not say which Paas it is, any name that they mention will do. */
function guesses(workspace: Workspace, object: PaasObject, { accepted }: { accepted: readonly string[] }): string[] {
  return [...accepted, ...namesAround(workspace.repositoryOf(object.document.path), [object])];
}

export async function requirePlaintext(
  workspace: Workspace,
  object: PaasObject,
  secret: PaasSecret,
  keys: Keys,
): Promise<Plaintext> {
  const { plaintext, failure } = opener(workspace, object, await rsaKeysOf(keys))(secret);
  if (plaintext) return plaintext;
  const message = `${formatPath(secret.path)} does not decrypt. ${explain(workspace, object, failure)}`;
  if (failure.kind === 'no-key') throw new UserError('no-key', message, KEY_ADVICE);
  throw new UserError('undecryptable', message, 'Set it again, or restore it from git.');
}

/** The failure's message, with the other Paas's name where the repository has it. */
export function explain(workspace: Workspace, object: PaasObject, { message, otherName }: PaasFailure): string {
  const repository = workspace.repositoryOf(object.document.path);
  const name = otherName && nameWithDigest(namesAround(repository, [object]), otherName);
  return name ? `This value was encrypted for the Paas ${name}.` : message;
}

export function objectAt(document: Document, root: number): PaasObject {
  const object = paasObjectsIn(document).find((one) => one.root === root);
  if (object) return object;
  const message = `That part of ${basename(document.path)} is not a Paas or a PaasNS.`;
  throw new UserError('not-paas', message, 'To encrypt another kind of object, give it a file of its own.');
}

/** The object at a cursor, or the file's only one. */
export function objectNear(document: Document, offset = 0): PaasObject {
  const [only, second] = paasObjectsIn(document);
  return only && !second ? only : objectAt(document, rootAt(document, offset));
}

export function secretAt(object: PaasObject, address: Address): PaasSecret | undefined {
  return object.secrets.find((secret) => addressId(secret) === addressId(address));
}

export function notASecret({ field }: PaasObject, { path }: Address): UserError {
  const hint = `Secrets stand under spec.${field}, or under the ${field} of a capability or a namespace, by URL.`;
  return new UserError('bad-key-path', `The operator decrypts nothing at ${formatPath(path)}.`, hint);
}
