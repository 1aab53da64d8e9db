import { setImmediate as breathe } from 'node:timers/promises';
import { groupBy } from '../../collections';
import type { Placement } from '../../deploy';
import { rootAt } from '../../document';
import { relative } from '../../paths';
import type { SecretEntry } from '../../protocol';
import { resourceTypesOf, scopesOf } from '../../analysis/access';
import type { ResourceType } from '../../kubernetes/rbac';
import type { Target } from '../../workspace/action';
import { filesToCheck } from '../check';
import type { Workspace } from '../../workspace/workspace';
import { landingsOf } from './destinations';
import { gitAccessOf, schemeOf, stateOf } from './in-git';
import type { NameFile, SecretAccess } from './model';
import { Places } from './places';
import { type Holding, placementsOf, secretsIn } from './secrets';
import { unreadIn } from './unread';
import { usersOf } from './users';

export async function accessReport(
  workspace: Workspace,
  paths: readonly string[],
  nameFile: NameFile,
): Promise<SecretAccess[]> {
  const places = new Places(workspace, nameFile);
  const types = await resourceTypesOf([]);
  const report: SecretAccess[] = [];
  for (const secret of secretsBelow(workspace, paths)) report.push(await accessOf(workspace, secret, types, places));
  return report;
}

/** The secret with the `id` that the argument gives, else the one under the cursor, else the file's first. */
export async function accessAt(
  workspace: Workspace,
  { path, spans, argument }: Target,
  nameFile: NameFile,
): Promise<(SecretAccess & { readonly id: string }) | undefined> {
  const secrets = secretsIn(workspace, path);
  const identityOf = ({ kind, namespace, name }: Holding): string => JSON.stringify([kind, namespace, name]);
  // A file's only secret stays the same one when it is renamed.
  const alone = secrets.length === 1 ? 'only ' : '';
  const secret = argument
    ? secrets.find((one) => argument.endsWith(identityOf(one)) || (alone && argument.startsWith(alone)))
    : (secrets.find(({ document, root }) => root === rootAt(document, spans[0]?.start ?? 0)) ?? secrets[0]);
  if (!secret) return undefined;
  const access = await accessOf(workspace, secret, await resourceTypesOf([]), new Places(workspace, nameFile));
  return { ...access, id: alone + identityOf(secret) };
}

/** For the tree. It works out no readers, so it stays quick. */
export async function listSecrets(workspace: Workspace, nameFile: NameFile): Promise<SecretEntry[]> {
  const places = new Places(workspace, nameFile);
  const entries: SecretEntry[] = [];
  const folders = workspace.folders.filter((folder) => workspace.host.stat(folder));
  for (const secret of secretsBelow(workspace, folders)) {
    // Hovers and diagnostics must not wait for a large repository's list.
    await breathe();
    const file = secret.document.path;
    const repository = workspace.repositoryOf(file);
    const common = {
      scheme: schemeOf(secret),
      path: relative(repository.root, file),
      source: places.of({ file, start: secret.span.start }),
      lastLine: places.of({ file, start: secret.span.end }).line,
      state: await stateOf(workspace, secret),
    };
    const placements = placementsOf(workspace, secret);
    const placeOf = (placement: Placement | undefined): Pick<SecretEntry, 'name' | 'namespace' | 'cluster'> => ({
      name: placement?.name ?? secret.name,
      namespace: (placement ?? secret).namespace,
      cluster: placement && scopesOf(repository).of(placement.applier).cluster,
    });
    const alike = groupBy(placements.length > 0 ? placements : [undefined], (one) => JSON.stringify(placeOf(one)));
    for (const same of alike.values()) {
      const usedBy = distinct(same.flatMap((placement) => usersOf(workspace, secret, placement, places)));
      entries.push({ ...common, ...placeOf(same[0]), usedBy });
    }
  }
  return entries;
}

function* secretsBelow(workspace: Workspace, paths: readonly string[]): Iterable<Holding> {
  for (const file of new Set(paths.flatMap((path) => filesToCheck(workspace, path)))) yield* secretsIn(workspace, file);
}

async function accessOf(
  workspace: Workspace,
  secret: Holding,
  types: readonly ResourceType[],
  places: Places,
): Promise<SecretAccess> {
  const { document, kind, name, span } = secret;
  const git = await gitAccessOf(workspace, secret, places);
  const placements = placementsOf(workspace, secret);
  const landings = (placements.length > 0 ? placements : kind === 'File' ? [] : [undefined]).flatMap((placement) =>
    landingsOf(workspace, secret, placement, types, places),
  );
  const unread = unreadIn(workspace.repositoryOf(document.path));
  const limits = distinct([...landings.flatMap((landing) => landing.limits), ...unread]);
  return {
    kind,
    name,
    path: relative(workspace.repositoryOf(document.path).root, document.path),
    source: places.of({ file: document.path, start: span.start }),
    scheme: schemeOf(secret),
    git,
    destinations: distinct(landings.map(({ destination }) => destination)),
    limits: landings.length > 0 ? limits : [{ message: 'Nothing in the repository applies this file to a cluster.' }],
  };
}

function distinct<Item>(items: readonly Item[]): Item[] {
  return items.length < 2 ? [...items] : [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}
