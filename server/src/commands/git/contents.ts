// The blobs behind a listing of git's index or of a commit.
import { LIMITS } from '../../document';
import type { Host } from '../../host/host';
import { git, mayBeText } from '../../repository';
import { LARGE_FILE } from '../../repository/binary';
import { readBlobs } from '../../repository/revisions';
import type { IndexEntry } from './index-host';

export interface Row {
  readonly name: string;
  readonly id: string;
  readonly kind: IndexEntry['kind'];
  /** The working copy is the same, so a large file can be left there, where only its start may be needed. */
  readonly isOnDisk?: boolean;
}

export type Content = Pick<IndexEntry, 'size' | 'bytes'>;

export function kindOfMode(mode: string): IndexEntry['kind'] {
  return mode === '120000' ? 'link' : mode === '160000' ? 'submodule' : 'file';
}

/** The fields of a listing made with -z, or undefined when git fails. */
export async function listedBy(host: Host, root: string, ...args: string[]): Promise<string[] | undefined> {
  return fieldsOf(await git(host, root, args));
}

/**
 * The same for a comparison with the working tree. git would pass a freshly written file through its filter to tell
 * whether it changed, so each filter is switched off. Such a file then counts as changed.
 */
export async function differingOnDisk(host: Host, root: string, ...args: string[]): Promise<string[] | undefined> {
  const names = (await listedBy(host, root, 'config', '-z', '--name-only', '--get-regexp', '^filter\\.')) ?? [];
  const environment: Record<string, string> = { GIT_CONFIG_COUNT: String(names.length) };
  for (const [index, name] of names.entries()) {
    environment[`GIT_CONFIG_KEY_${index}`] = name;
    environment[`GIT_CONFIG_VALUE_${index}`] = '';
  }
  return fieldsOf(await git(host, root, args, { environment }));
}

function fieldsOf(listing: Buffer | undefined): string[] | undefined {
  return listing?.toString().split('\0').filter(Boolean);
}

/** By name. A partial clone may lack some blobs, and we never fetch. */
export async function contentsOf(host: Host, root: string, rows: readonly Row[]): Promise<Map<string, Content>> {
  const input = rows.map(({ id }) => `${id}\n`).join('');
  const checked = input && (await git(host, root, ['cat-file', '--batch-check'], { input }));
  const found = String(checked ?? '').matchAll(/^(\w+) blob (\d+)$/gm);
  const sizes = new Map([...found].map(([, id, size]) => [id, Number(size)]));
  const present = rows.filter(({ id }) => sizes.has(id));
  const isRead = ({ name, id, kind, isOnDisk }: Row): boolean =>
    kind === 'link' || (mayBeText(name) && (sizes.get(id) ?? 0) <= (isOnDisk ? LARGE_FILE : LIMITS.fileBytes));
  const blobs = await readBlobs(
    host,
    root,
    present.filter(isRead).map(({ id }) => id),
  );
  return new Map(present.map(({ name, id }) => [name, { size: sizes.get(id), bytes: blobs.get(id) }]));
}
