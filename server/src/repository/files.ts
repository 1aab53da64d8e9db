import { type Document, formatOfName, LIMITS, parse } from '../document';
import { type DecodedText, decodeText } from '../encoding';
import type { Host } from '../host/host';
import { isInside, relative, resolve } from '../paths';
import { attempt, UserError } from '../user-error';
import { LARGE_FILE, startOfLargeBinary } from './binary';
import { excludeFilesOf } from './excludes';
import { trackedFiles } from './git-index';
import type { Steps } from './steps';
import { walk } from './walk';

const CACHED_CHARACTERS = 24 * 1024 * 1024;
// A tree is many times the size of its text. A check of more files than have room gains nothing from keeping any,
// and one that is dropped at once costs the garbage collector least.
const ROOM_FOR_TREES = 4000;
const RECENT_TREES = 3;
const SMALL_TEXT = 8 * 1024;

/** The files below one root. Open buffers override the disk, and no path or link leads a read outside the root. */
export class Files {
  private readonly buffers = new Map<string, DecodedText>();
  private readonly planned = new Map<string, DecodedText>();
  /** A listed file that nobody has wanted parsed is kept as text, since several searches look at each. */
  private readonly documents = new Map<string, Document | DecodedText>();
  private cachedCharacters = 0;
  /** The closed files that are kept parsed, the least recently used first. */
  private readonly trees = new Set<string>();
  private isLarge = false;
  private listing: Set<string> | undefined;
  /** What the listing found with no link on the way. The first read trusts that, which saves a third of its cost. */
  private readonly linkFree = new Set<string>();
  private links: ReadonlySet<string> = new Set();
  private closed: readonly string[] = [];
  private excludeFiles: readonly string[] = [];
  private walking: Steps | undefined;
  private readonly realRoot: string;

  constructor(
    readonly root: string,
    private readonly host: Host,
  ) {
    this.realRoot = host.realPath(root) ?? root;
  }

  /** Every file on disk that git tracks, or would. */
  paths(): ReadonlySet<string> {
    while (this.advanceListing());
    return this.listing as Set<string>;
  }

  /** The folders that cannot be listed, and whose files `paths()` therefore lacks. */
  closedFolders(): readonly string[] {
    this.paths();
    return this.closed;
  }

  /** Takes one small step towards `paths()`; false when they are known. */
  advanceListing(): boolean {
    if (this.listing) return false;
    const steps = this.walking ?? this.list();
    this.walking = undefined;
    if (!steps.next().done) this.walking = steps;
    return true;
  }

  private *list(): Steps {
    const listing = new Set<string>();
    const links = new Set<string>();
    const closed: string[] = [];
    const tops = new Set<string>();
    const folders = new Set([this.root]);
    for (const folder of folders) {
      const found: string[] = [];
      for (const { path, kind } of walk(this.host, folder)) {
        if (kind === 'closed') closed.push(path);
        else if (kind === 'repository') found.push(path);
        else listing.add(path);
        if (kind === 'file') this.linkFree.add(path);
        if (kind === 'link') links.add(path);
        yield;
      }
      for (const top of found) tops.add(top);
      // What git tracks counts although a pattern hides it, be it a file or a submodule.
      for (const path of found.flatMap((top) => trackedFiles(this.host, top))) {
        if (listing.has(path) || tops.has(path) || path.includes('/node_modules/') || !this.contains(path)) continue;
        const isLinkFree = this.host.realPath(path) === this.realRoot + path.slice(this.root.length);
        if (this.host.stat(path)?.kind === 'file') listing.add(path);
        else if (isLinkFree && this.host.stat(`${path}/.git`)) folders.add(path);
      }
    }
    for (const path of this.planned.keys()) listing.add(path);
    this.listing = listing;
    this.isLarge = [...listing].filter((path) => formatOfName(path) !== 'binary').length > ROOM_FOR_TREES;
    this.closed = closed;
    this.links = links;
    this.excludeFiles = [...tops].flatMap((top) => excludeFilesOf(this.host, top));
  }

  /** Whether the path is a symbolic link, or leads through one. */
  isLinked(path: string): boolean {
    if (this.paths().has(path)) return this.links.has(path);
    const real = this.host.realPath(path);
    return real !== undefined && real !== resolve(this.realRoot, relative(this.root, path));
  }

  kindOf(path: string): 'file' | 'directory' | undefined {
    if (this.buffers.has(path) || this.planned.has(path)) return 'file';
    const kind = this.contains(path) ? this.host.stat(path)?.kind : undefined;
    return kind === 'other' ? undefined : kind;
  }

  /** Undefined when there is no such file. Throws a UserError when it is too large or cannot be read. */
  read(path: string): DecodedText | undefined {
    const known = this.planned.get(path) ?? this.buffers.get(path) ?? this.documents.get(path);
    if (known) return known;
    const status = isInside(this.root, path) ? this.host.stat(path) : undefined;
    if (status?.kind === 'directory' && this.contains(path) && !this.host.listDirectory(path)) {
      const hint = 'Check that you may read it, or list it under ignore in .keyloupe.yaml.';
      throw new UserError('unreadable', 'This folder cannot be listed, so its files were not looked at.', hint);
    }
    if (status?.kind !== 'file' || !(this.linkFree.delete(path) || this.contains(path))) return undefined;
    if (status.size > LIMITS.fileBytes) {
      const message = `It is larger than ${LIMITS.fileBytes / 2 ** 20} MiB, which is Keyloupe's limit.`;
      throw new UserError('too-large', message, 'Split it, or list it under ignore in .keyloupe.yaml.');
    }
    const bytes = this.host.readFile(path);
    return bytes && decodeText(bytes);
  }

  /**
   * Never throws: a file that cannot be read comes back empty, with a problem. With `isWanted`, a file that it
   * turns down is not parsed, which is most of the cost.
   */
  document(path: string, isWanted?: (text: string) => boolean): Document | undefined {
    const known = this.documents.get(path);
    let document = known && isParsed(known) ? known : undefined;
    try {
      const start = !known && isWanted ? this.startOfLargeBinary(path) : undefined;
      if (start !== undefined && isWanted?.(start) === false) return undefined;
      const source = known ?? this.read(path);
      if (!source) return undefined;
      if (isWanted?.(source.text) === false) {
        if (!known && source.text.length <= SMALL_TEXT && this.listing?.has(path)) this.remember(path, source);
        return undefined;
      }
      document ??= isParsed(source) ? source : parse(path, source.text, { encoding: source.encoding });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      document = unreadable(path, error);
    }
    this.remember(path, document);
    return document;
  }

  /** Undefined when the file is missing or cannot be read. It is not parsed. */
  text(path: string): string | undefined {
    let found = this.documents.get(path)?.text;
    if (found) return found;
    this.document(path, (text) => {
      found = text;
      return false;
    });
    return found;
  }

  /** The same with its encoding, for a search of its text. Undefined for a binary file too. */
  content(path: string): DecodedText | undefined {
    const isLargeBinary = !this.documents.has(path) && attempt(() => this.startOfLargeBinary(path)) !== undefined;
    const content = isLargeBinary ? undefined : attempt(() => this.read(path));
    return content?.text.includes('\0') ? undefined : content;
  }

  /** Sets an open buffer's content, or with none goes back to the disk. */
  setBuffer(path: string, content: DecodedText | undefined): void {
    if (content) this.buffers.set(path, content);
    else this.buffers.delete(path);
    this.forget(path);
  }

  /** Lets a file count as already written, or with no content takes that back. */
  setPlanned(path: string, content: DecodedText | undefined): void {
    if (content) this.planned.set(path, content);
    else this.planned.delete(path);
    this.listing = this.walking = undefined;
    this.forget(path);
  }

  /** The file as it is saved, whatever an open buffer holds. */
  saved(path: string): Document | undefined {
    return new Files(this.root, this.host).document(path);
  }

  /** Something at or below `path` was created, changed or deleted. */
  changedOnDisk(path: string): void {
    // The index of a worktree lies outside it, and so does the user's own ignore file.
    const isGits = /\/\.git\/.*\/index$/.test(path) || this.excludeFiles.includes(path);
    if (!isInside(this.root, path) && !isInside(path, this.root) && !isGits) return;
    const isListed = this.listing?.has(path) && !this.links.has(path);
    const edited = isListed && this.host.stat(path)?.kind === 'file' && !path.endsWith('/.gitignore');
    this.linkFree.delete(path);
    if (edited) return this.forget(path);
    this.linkFree.clear();
    this.listing = this.walking = undefined;
    for (const known of [...this.documents.keys()]) if (isInside(path, known)) this.forget(known);
  }

  /** Its start stands for all of it. One that is over the limit is left to `read`, which says so. */
  private startOfLargeBinary(path: string): string | undefined {
    if (formatOfName(path) !== 'binary' || this.buffers.has(path) || !isInside(this.root, path)) return undefined;
    const size = this.host.stat(path)?.size ?? 0;
    if (size < LARGE_FILE || size > LIMITS.fileBytes || !this.contains(path)) return undefined;
    return startOfLargeBinary(this.host, path);
  }

  private contains(path: string): boolean {
    const real = isInside(this.root, path) ? this.host.realPath(path) : undefined;
    return real !== undefined && isInside(this.realRoot, real);
  }

  private remember(path: string, content: Document | DecodedText): void {
    this.forget(path);
    this.documents.set(path, content);
    this.cachedCharacters += content.text.length;
    if (isParsed(content) && content.problems.length === 0 && !this.buffers.has(path)) this.trees.add(path);
    if (this.isLarge && this.trees.size > RECENT_TREES) this.dropOldestTree();
    if (this.cachedCharacters <= CACHED_CHARACTERS) return;
    for (const oldest of this.documents.keys()) {
      if (this.cachedCharacters <= CACHED_CHARACTERS || oldest === path) break;
      this.forget(oldest);
    }
  }

  private dropOldestTree(): void {
    const [path = ''] = this.trees;
    const { text, encoding } = this.documents.get(path) as DecodedText;
    this.documents.set(path, { text, encoding });
    this.trees.delete(path);
  }

  private forget(path: string): void {
    this.trees.delete(path);
    this.cachedCharacters -= this.documents.get(path)?.text.length ?? 0;
    this.documents.delete(path);
  }
}

function isParsed(content: DecodedText): content is Document {
  return 'roots' in content;
}

function unreadable(path: string, error: UserError): Document {
  const problem = { kind: 'limit', span: { start: 0, end: 0 }, message: error.explain('editor') } as const;
  return {
    path,
    text: '',
    encoding: 'utf-8',
    format: formatOfName(path),
    roots: [],
    comments: [],
    problems: [problem],
  };
}
