// Who can open a secret in git. It uses ready keys only, so it never prompts, starts a program or connects.
import type { Holders, KeyHolder } from '../../protection/scheme';
import type { Workspace } from '../../workspace/workspace';
import type { GitAccess, Holder } from './model';
import type { Places } from './places';
import type { Holding, Protection } from './secrets';

type State = GitAccess['state'];

/** A secret is as open as the most open of its parts. */
const MOST_OPEN_FIRST: readonly State[] = ['clear', 'open', 'unknown', 'closed'];

export function schemeOf({ protections }: Holding): string {
  return protections[0]?.scheme.name ?? 'not encrypted';
}

export async function stateOf(workspace: Workspace, { protections }: Holding): Promise<State> {
  const states = await Promise.all(protections.map((protection) => stateUnder(workspace, protection)));
  return MOST_OPEN_FIRST.find((state) => states.includes(state)) ?? 'clear';
}

async function stateUnder(workspace: Workspace, { scheme, envelope, document, root }: Protection): Promise<State> {
  const { keyring, host } = workspace;
  const values = envelope.values.filter((value) => value.encrypted && value.root === (root ?? value.root));
  if (values.length === 0) return 'clear';
  const [revealed] = (await envelope.reveal(values.slice(0, 1), keyring.ready)).values;
  if (revealed?.failure?.kind !== 'no-key') return 'open';
  const elsewhere = scheme.wholeFile?.mayOpenElsewhere(workspace, document, root);
  return keyring.locked || !host.trusted || (elsewhere ?? keyring.withholdsRsaKeys) ? 'unknown' : 'closed';
}

export async function gitAccessOf(workspace: Workspace, secret: Holding, places: Places): Promise<GitAccess> {
  const { protections, document, span } = secret;
  const state = await stateOf(workspace, secret);
  const all = await Promise.all(protections.map((one) => one.scheme.holders(workspace, one.document, one.root)));
  const { groups, threshold } = joined(all);
  // An offset within base64 is no place in the file.
  const isEmbedded = protections.some((one) => one.document !== document);
  const placed = ({ yours = state === 'open', source, ...holder }: KeyHolder): Holder => ({
    ...holder,
    yours,
    source: source && places.of(isEmbedded ? { ...source, start: span.start } : source),
  });
  return { state, groups: groups.map((group) => group.map(placed)), threshold };
}

/** Where the parts have different keys, everyone who holds one of them is named. */
function joined(all: readonly Holders[]): Holders {
  const idsOf = ({ groups, threshold }: Holders): string =>
    JSON.stringify([threshold, groups.map((group) => group.map(({ id }) => id))]);
  if (new Set(all.map(idsOf)).size <= 1) return all[0] ?? { groups: [], threshold: 0 };
  const byId = new Map(all.flatMap(({ groups }) => groups.flat()).map((holder) => [holder.id, holder]));
  return { groups: [[...byId.values()]], threshold: 1 };
}
