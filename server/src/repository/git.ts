// Read-only questions to git. Only plumbing is used, which runs none of a repository's hooks, filters or drivers.
import { createHash } from 'node:crypto';
import { type Document, parse } from '../document';
import { decodeText, encodeText } from '../encoding';
import type { Host, RunOptions } from '../host/host';
import { relative } from '../paths';
import { UserError } from '../user-error';

const HEAD_LIFETIME_MS = 5000;

/** git's output, or undefined when it fails or cannot be run. It never fetches. */
export async function git(
  host: Host,
  folder: string,
  args: readonly string[],
  options: RunOptions = {},
): Promise<Buffer | undefined> {
  const safe = ['-c', 'core.fsmonitor=false', '-c', 'protocol.allow=never', '--literal-pathspecs', '-C', folder];
  const environment = {
    GIT_NO_LAZY_FETCH: '1',
    GIT_ALLOW_PROTOCOL: '',
    GIT_OPTIONAL_LOCKS: '0',
    ...options.environment,
  };
  try {
    const { status, stdout } = await host.run('git', [...safe, ...args], { ...options, environment });
    return status === 0 ? stdout : undefined;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

export function parseBytes(path: string, bytes: Uint8Array): Document {
  const { text, encoding } = decodeText(bytes);
  return parse(path, text, { encoding });
}

/** The files of HEAD. One listing serves them all, and a file is fetched only when it differs. */
export class Head {
  private listing: { time: number; blobs: Promise<Map<string, string>> } | undefined;
  private last: { id: string; document: Document } | undefined;

  constructor(
    private readonly host: Host,
    private readonly root: string,
  ) {}

  /** Undefined when the file is new, or git cannot say. */
  async versionOf(current: Document): Promise<Document | undefined> {
    const id = (await this.blobs()).get(relative(this.root, current.path));
    if (id === undefined) return undefined;
    if (id === blobId(encodeText(current), id.length)) return current;
    if (this.last?.id === id && this.last.document.path === current.path) return this.last.document;
    const bytes = await git(this.host, this.root, ['cat-file', 'blob', id]);
    this.last = bytes && { id, document: parseBytes(current.path, bytes) };
    return this.last?.document;
  }

  private blobs(): Promise<Map<string, string>> {
    const time = this.host.now().getTime();
    if (!this.listing || time - this.listing.time > HEAD_LIFETIME_MS) this.listing = { time, blobs: this.list() };
    return this.listing.blobs;
  }

  private async list(): Promise<Map<string, string>> {
    const output =
      this.host.stat(`${this.root}/.git`) && (await git(this.host, this.root, ['ls-tree', '-r', '-z', 'HEAD']));
    const rows = String(output ?? '').matchAll(/\d+ blob (\w+)\t([^\0]+)\0/g);
    return new Map([...rows].map(([, id = '', path = '']) => [path, id]));
  }
}

export function blobId(bytes: Buffer, length: number): string {
  return createHash(length === 40 ? 'sha1' : 'sha256')
    .update(`blob ${bytes.length}\0`)
    .update(bytes)
    .digest('hex');
}
