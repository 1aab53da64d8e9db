// The committed versions of files, across merges and renames. A few runs of git serve any number of files.
import { groupBy } from '../collections';
import type { Host } from '../host/host';
import { relative, resolve } from '../paths';
import { git } from './git';

const NAMES_PER_RUN = 150;
const MAX_RENAMES = 10;

export interface Version {
  readonly blob: string;
  /** When it was written. Unknown for the oldest commit of a shallow clone. */
  readonly time: Date | undefined;
  /** What it was made from: none for a new file, and two after a merge. */
  readonly parents: readonly Version[];
}

interface Change {
  readonly commit: string;
  readonly time: Date | undefined;
  /** Its place in the log, the newest first. */
  readonly order: number;
  readonly name: string;
  readonly blob: string;
  readonly before: readonly string[];
}

/** For each of the files that HEAD has, its version there. Empty when git cannot say. */
export async function historyOf(host: Host, root: string, paths: readonly string[]): Promise<Map<string, Version>> {
  const heads = new Map<string, Version>();
  if (!host.stat(resolve(root, '.git'))) return heads;
  const ask: Ask = async (args, lines) =>
    String((await git(host, root, args, { input: lines?.join('\n').concat('\n') })) ?? '');
  for (let at = 0; at < paths.length; at += NAMES_PER_RUN) {
    const names = paths.slice(at, at + NAMES_PER_RUN).map((path) => relative(root, path));
    for (const [name, version] of await headsOf(ask, names)) heads.set(resolve(root, name), version);
  }
  return heads;
}

/** A version and those before it, the nearest first. */
export function ancestryOf(head: Version | undefined, most: number): Version[] {
  const found = new Set(head ? [head] : []);
  for (const { parents } of found) if (found.size < most) parents.forEach((parent) => found.add(parent));
  return [...found];
}

type Ask = (args: readonly string[], lines?: readonly string[]) => Promise<string>;

async function headsOf(ask: Ask, names: readonly string[]): Promise<Map<string, Version>> {
  const tree = [...(await ask(['ls-tree', '-z', 'HEAD', '--', ...names])).matchAll(/ blob (\w+)\t([^\0]+)/g)];
  const changes = new Map<string, Change[]>();
  const origins = new Map<Change, { name: string; blob: string }>();
  let open = tree.map(([, , name = '']) => name);
  for (let round = 0; round <= MAX_RENAMES && open.length > 0; round++) {
    const found = await changesTo(ask, open);
    for (const [name, own] of groupBy(found, (change) => change.name)) changes.set(name, own);
    const renamed = await renamesAmong(ask, found);
    renamed.forEach((origin, change) => origins.set(change, origin));
    open = [...new Set([...renamed.values()].map(({ name }) => name))].filter((name) => !changes.has(name));
  }

  const versions = new Map<Change, Version & { parents: Version[] }>();
  for (const change of [...changes.values()].flat())
    versions.set(change, { blob: change.blob, time: change.time, parents: [] });
  const find = (name: string, blob: string, after = -1): Version[] => {
    const change = changes.get(name)?.find((one) => one.blob === blob && one.order > after);
    return [change && versions.get(change)].flatMap((version) => version ?? []);
  };
  for (const [change, { parents }] of versions) {
    const origin = origins.get(change);
    // The old name may have come back later, with the same content.
    const removal = origin && changes.get(origin.name)?.find(({ commit }) => commit === change.commit);
    if (origin) parents.push(...find(origin.name, origin.blob, removal?.order));
    else parents.push(...change.before.flatMap((blob) => find(change.name, blob, change.order)));
  }
  return new Map(tree.flatMap(([, blob = '', name = '']) => find(name, blob).map((version) => [name, version])));
}

async function changesTo(ask: Ask, names: readonly string[]): Promise<Change[]> {
  const log = await ask([
    'rev-list',
    '--topo-order',
    '--no-commit-header',
    '--format=%H %at %P',
    'HEAD',
    '--',
    ...names,
  ]);
  const commits = new Map(
    [...log.matchAll(/^(\w+) (\d+) (\w?)/gm)].map(([, id = '', seconds, parent], order) => [
      id,
      { order, time: new Date(Number(seconds) * 1000), isFirst: !parent },
    ]),
  );
  if (commits.size === 0) return [];
  const [raw, shallow] = await Promise.all([
    ask(
      ['diff-tree', '--stdin', '-r', '-z', '-c', '--raw', '--no-abbrev', '--root', '--no-renames', '--', ...names],
      [...commits.keys()],
    ),
    ask(['rev-parse', '--is-shallow-repository']),
  ]);
  return rowsOf(raw).flatMap(({ commit, blobs, names: [name = ''] }) => {
    const found = commits.get(commit);
    if (!found) return [];
    const time = found.isFirst && shallow.startsWith('true') ? undefined : found.time;
    const before = blobs.slice(0, -1).filter((blob) => /[^0]/.test(blob));
    return { commit, time, order: found.order, name, blob: blobs.at(-1) ?? '', before };
  });
}

/** Where each file came from that seemed new. git finds that out only when it sees the whole commit. */
async function renamesAmong(
  ask: Ask,
  changes: readonly Change[],
): Promise<Map<Change, { name: string; blob: string }>> {
  const added = new Map(
    changes.filter(({ before }) => before.length === 0).map((one) => [`${one.commit} ${one.name}`, one]),
  );
  const commits = [...new Set([...added.values()].map(({ commit }) => commit))];
  const raw =
    commits.length > 0 ? await ask(['diff-tree', '--stdin', '-r', '-z', '-M', '--diff-filter=R'], commits) : '';
  return new Map(
    rowsOf(raw).flatMap(({ commit, blobs: [blob = ''], names: [name = '', target] }) => {
      const change = added.get(`${commit} ${target}`);
      return change ? [[change, { name, blob }]] : [];
    }),
  );
}

/** diff-tree prints a commit's id, and then for each file its modes, blobs and status, and its one or two names. */
function rowsOf(raw: string): { commit: string; blobs: string[]; names: string[] }[] {
  const fields = raw.split('\0');
  const rows = [];
  let commit = '';
  for (let at = 0; at < fields.length;) {
    const field = fields[at++] ?? '';
    const count = field.startsWith(':') ? 1 + Number(/ R\d+$/.test(field)) : 0;
    if (count === 0) commit = field.trim();
    else rows.push({ commit, blobs: field.match(/\b[\da-f]{40,}/g) ?? [], names: fields.slice(at, (at += count)) });
  }
  return rows;
}
