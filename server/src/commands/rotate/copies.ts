// Finding the other places in a repository that hold a value, under any key name and in any scheme.
import { type Address, addressId, type Document, formatPath, lookup, resolveAlias } from '../../document';
import type { Keys, Plaintext } from '../../keys';
import { relative } from '../../paths';
import { holdsSignedCiphertext, mentionsScheme } from '../../protection/schemes';
import { isOurFile } from '../../rules/shared/broken-files';
import { UserError } from '../../user-error';
import type { Workspace } from '../../workspace/workspace';
import { mayHoldCiphertext, nestedFilesIn } from '../nested-files';
import { type OpenValue, openValues } from '../open-values';
import { encryptedFiles } from '../rekey/encrypted-files';

// Shorter text turns up inside other values by chance.
const SHORTEST_EMBEDDED = 8;

export interface Place extends OpenValue {
  readonly document: Document;
  /** For a nested file, where it stands. */
  readonly within?: string;
}

export interface Search {
  readonly places: readonly Place[];
  /** Those inside another object, which can only be read. */
  readonly nested: readonly Place[];
  /** The files that were not searched, or only in part. */
  readonly closed: readonly string[];
}

/** Every encrypted value of the repository that `keys` open. A value with aliases counts once. */
export async function allValues(workspace: Workspace, root: string, keys: Keys): Promise<Search> {
  const places: Place[] = [];
  const nested: Place[] = [];
  const closed = new Set<string>();
  const placesIn = async (document: Document): Promise<Place[]> => {
    const { values, failure } = await openValues(workspace, document, keys).catch((error: unknown) => {
      if (!(error instanceof UserError) || error.code === 'cancelled') throw error;
      return { values: [], failure: error };
    });
    if (failure) closed.add(document.path);
    const written = new Map(values.toReversed().map((one) => [writtenAt(document, one.address), one]));
    return [...written.values()].reverse().map((one) => ({ ...one, document }));
  };
  for await (const saved of encryptedFiles(workspace, [root], mayHoldCiphertext)) {
    const document = workspace.peek(saved.path) ?? saved;
    const { path, text, problems } = document;
    if (problems.length > 0) {
      if (text === '' || holdsSignedCiphertext(text) || (mentionsScheme(text) && isOurFile(document))) closed.add(path);
      continue;
    }
    places.push(...(await placesIn(document)));
    for (const { document: inner, within } of nestedFilesIn(workspace, document)) {
      if (inner.problems.length > 0) closed.add(path);
      else nested.push(...(await placesIn(inner)).map((place) => ({ ...place, within })));
    }
  }
  return { places, nested, closed: [...closed] };
}

function writtenAt(document: Document, address: Address): unknown {
  const node = lookup(document, address);
  return node ? resolveAlias(node) : addressId(address);
}

export function isAt(place: Place, path: string, address: Address): boolean {
  return (
    place.document.path === path && writtenAt(place.document, place.address) === writtenAt(place.document, address)
  );
}

/** As in a connection string or a registry login. */
export function embeds({ plaintext }: Place, value: Plaintext): boolean {
  return (
    value.length >= SHORTEST_EMBEDDED && plaintext.length > value.length && plaintext.bytes().includes(value.bytes())
  );
}

export function describePlace(root: string, { document, address, within }: Place): string {
  const where = within ? ` (in ${within})` : document.roots.length > 1 ? ` (document ${address.root})` : '';
  return `${relative(root, document.path)} ${formatPath(address.path)}${where}`;
}
