// After one value is changed: its copies that still have the old one.
import type { Advice } from '../../advice';
import type { Address, Document } from '../../document';
import type { Plaintext } from '../../keys';
import { resolve } from '../../paths';
import { isHarmless } from '../../schemes/secret-content';
import { listOf } from '../../workspace/action';
import type { Workspace } from '../../workspace/workspace';
import { openValues } from '../open-values';
import { allValues, describePlace, embeds, isAt } from './copies';

const ROOT_MARKS = ['.git', '.sops.yaml', '.keyloupe.yaml'];

/** Uses only the keys that are at hand, and asks nothing. `document` is as it was before the change. */
export async function noteOnCopies(
  workspace: Workspace,
  document: Document,
  address: Address,
  value: Plaintext,
): Promise<Advice[]> {
  const { root } = workspace.repositoryOf(document.path);
  // Any other folder may be a whole home directory.
  if (!ROOT_MARKS.some((name) => workspace.host.stat(resolve(root, name)))) return [];
  const keys = workspace.keyring.ready;
  const { values } = await openValues(workspace, document, keys);
  const old = values.find((one) => isAt({ ...one, document }, document.path, address))?.plaintext;
  if (!old || old.equals(value) || isHarmless(String(address.path.at(-1)), old.text() ?? 'binary')) return [];
  const { places, nested } = await allValues(workspace, root, keys);
  const others = places.filter((one) => !isAt(one, document.path, address));
  const copies = others.filter(({ plaintext }) => plaintext.equals(old));
  const byHand = [
    ...nested.filter(({ plaintext }) => plaintext.equals(old)),
    ...[...others, ...nested].filter((one) => embeds(one, old)),
  ];
  const names = [...copies, ...byHand].map((one) => describePlace(root, one));
  if (names.length === 0) return [];
  const text = `The old value is still in ${listOf(names)}.`;
  const cli = 'To change its copies too, set the same value with --everywhere.';
  return [
    copies.length > 0 ? { text, cli, editor: 'Change Everywhere, with the same value, changes its copies too.' } : text,
  ];
}
