// The files as one build of the graph sees them: each is read at most once.
import { remember } from '../collections';
import { ancestors, basename, dirname, isInside, resolve } from '../paths';
import type { Files } from '../repository/files';
import { KUSTOMIZATION_NAMES } from '../repository/relevance';
import type { Depth, Summary, SummaryCache } from './summary';

// Counted in objects and files handled. It ends repositories whose overlays multiply, in a few seconds.
const BASE_BUDGET = 300_000;
const BUDGET_PER_FILE = 300;

export class FileTree {
  readonly root: string;
  readonly paths: ReadonlySet<string>;
  private readonly folders = new Map<string, string[]>();
  private readonly seen = new Map<Depth, Set<string>>();
  private budget: number;

  constructor(
    private readonly files: Files,
    private readonly cache: SummaryCache,
    private readonly changed: ReadonlySet<string> | undefined,
  ) {
    this.root = files.root;
    this.paths = files.paths();
    this.budget = BASE_BUDGET + BUDGET_PER_FILE * this.paths.size;
    this.folders.set(this.root, []);
    for (const path of this.paths) this.register(path);
  }

  summary(path: string, depth: Depth): Summary {
    const seen = remember(this.seen, depth, () => new Set<string>());
    // The store sets a changed folder out into its files, but only into those that are listed.
    const places = this.paths.has(path) ? [path] : [...ancestors(path)];
    const trusted = seen.has(path) || (this.changed && !places.some((one) => this.changed?.has(one)));
    seen.add(path);
    return this.cache.get(this.files, path, depth, trusted);
  }

  /** The text of a file that has been parsed. */
  readonly textOf = (path: string): string =>
    this.summary(path, this.seen.get('whole')?.has(path) ? 'whole' : 'manifest').text;

  kindOf(path: string): 'file' | 'directory' | undefined {
    if (this.paths.has(path)) return 'file';
    return this.folders.has(path) ? 'directory' : this.files.kindOf(path);
  }

  childrenOf(folder: string): readonly string[] {
    return this.folders.get(folder) ?? [];
  }

  allFolders(): Iterable<string> {
    return this.folders.keys();
  }

  kustomizationIn(folder: string): string | undefined {
    return this.kustomizationsIn(folder)[0];
  }

  kustomizationsIn(folder: string): string[] {
    const candidates = KUSTOMIZATION_NAMES.map((name) => `${folder.replace(/\/$/, '')}/${name}`);
    // A linked folder is not in the listing.
    const isListed = this.folders.has(folder);
    return candidates.filter((path) => (isListed ? this.paths.has(path) : this.files.kindOf(path) === 'file'));
  }

  /** Whether the path is a symbolic link, or leads through one. */
  isLinked(path: string): boolean {
    return this.files.isLinked(path);
  }

  /** Whether it is on the disk only, since git ignores it. An archive does not show what git tracked. */
  isUncommittable(path: string): boolean {
    if (this.paths.has(path) || !this.files.kindOf(resolve(this.root, '.git'))) return false;
    return !path.includes('/node_modules/') && !this.mayBeLeftOut(path) && this.files.saved(path) !== undefined;
  }

  /** Whether git may have a file there which this checkout lacks. */
  mayBeLeftOut(path: string): boolean {
    const configs = ['.git/config', '.git/config.worktree'].map((name) => this.files.text(resolve(this.root, name)));
    if (configs.some((text) => /^[ \t]*sparseCheckout *= *true/im.test(text ?? ''))) return true;
    const modules = this.summary(resolve(this.root, '.gitmodules'), 'text').text;
    const folders = [...modules.matchAll(/^[ \t]*path *= *(.*\S)/gm)].map(([, one = '']) => resolve(this.root, one));
    return folders.some((folder) => isInside(folder, path));
  }

  isHelmTemplate(path: string): boolean {
    return (
      path.includes('/templates/') &&
      [...path.matchAll(/\/templates(?=\/)/g)].some(({ index }) => this.isChart(path.slice(0, index)))
    );
  }

  isChart(folder: string): boolean {
    return this.paths.has(resolve(folder, 'Chart.yaml'));
  }

  pathsNamed(name: string): string[] {
    return [...this.paths].filter((path) => basename(path) === name);
  }

  /** False once the budget is used up. */
  spend(work: number): boolean {
    this.budget -= work;
    return this.budget > 0;
  }

  dropUnusedSummaries(): void {
    this.cache.retain(this.paths, (path, depth) => this.seen.get(depth)?.has(path) === true);
  }

  private register(path: string): void {
    const parent = dirname(path);
    if (!this.folders.has(parent)) {
      this.folders.set(parent, []);
      this.register(parent);
    }
    this.folders.get(parent)?.push(path);
  }
}
