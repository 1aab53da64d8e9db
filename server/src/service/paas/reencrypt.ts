// Moving a file's values to a new key of the operator.
import { createPublicKey } from 'node:crypto';
import type { Address, Document } from '../../document';
import type { Keys } from '../../keys';
import { editFile, type FileChange } from '../../repository';
import {
  ciphertextEdits,
  encryptFor,
  type NewCiphertext,
  paasObjectsIn,
  rsaKeysOf,
  writtenPlaces,
} from '../../schemes/paas';
import type { Workspace } from '../workspace';
import { explain, opener } from './open';
import { readPublicKey } from './public-key';

export interface Reencrypted {
  /** Empty when no value changed. */
  readonly changes: readonly FileChange[];
  readonly reencrypted: readonly Address[];
  /** Already under the new key, which only its private half can show. */
  readonly current: readonly Address[];
  /** Left as they were. `reason` is a sentence with no secret in it. */
  readonly failed: readonly (Address & { readonly reason: string })[];
}

/** Every value at every level, for the same Paas as before. Throws only when the public key cannot be used. */
export async function reencryptDocument(
  workspace: Workspace,
  document: Document,
  publicKeyPath: string,
  keys: Keys,
): Promise<Reencrypted> {
  const publicKey = readPublicKey(workspace, publicKeyPath);
  const privateKeys = await rsaKeysOf(keys);
  const values: NewCiphertext[] = [];
  const current: Address[] = [];
  const failed: (Address & { reason: string })[] = [];
  for (const object of paasObjectsIn(document)) {
    const open = opener(workspace, object, privateKeys);
    for (const { secret, address } of writtenPlaces(document, object.secrets)) {
      const place = { root: secret.root, path: secret.path };
      if (secret.state === 'deferred') continue;
      const opened = open(secret);
      if (opened.failure) failed.push({ ...place, reason: explain(workspace, object, opened.failure) });
      else if (!opened.key || opened.paas === undefined) failed.push({ ...place, reason: 'It is not encrypted.' });
      else if (createPublicKey(opened.key).equals(publicKey)) current.push(place);
      else values.push({ address, ciphertext: encryptFor(publicKey, opened.paas, opened.plaintext) });
    }
  }
  return {
    changes: values.length > 0 ? [editFile(document, ciphertextEdits(document, values))] : [],
    reencrypted: values.map(({ address: { root, path } }) => ({ root, path })),
    current,
    failed,
  };
}
