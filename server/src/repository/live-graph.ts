// Keeps the graph in step with edits. It is built when first asked for, and again only after an edit that matters.
import { basename, isInside } from '../paths';
import type { Files } from './files';
import { buildGraphInSteps, type Graph, SummaryCache } from './graph';
import { PROJECT_CONFIG_NAME } from './project-config';
import type { Steps } from './steps';

interface Snapshot {
  readonly graph: Graph;
  readonly listing: ReadonlySet<string>;
}

/** The files that one edit touched, and those that depended on them before it. */
interface Impact {
  readonly files: Set<string>;
  readonly dependants: Set<string>;
}

export class LiveGraph {
  private readonly cache = new SummaryCache();
  private snapshot: Snapshot | undefined;
  /** The update that is under way. Edits that arrive meanwhile are left for the next one. */
  private updating: Steps | undefined;
  private readonly edited = new Set<string>();
  private readonly impacts = new Map<string, Impact>();

  constructor(
    private readonly files: Files,
    private readonly isIgnored: (path: string) => boolean,
  ) {}

  get exists(): boolean {
    return this.snapshot !== undefined || this.updating !== undefined;
  }

  /** Something at or below `path` may differ now. */
  touch(path: string): void {
    if (this.exists) this.edited.add(path);
  }

  current(): Graph {
    while (this.advance());
    return (this.snapshot as Snapshot).graph;
  }

  /** Takes one small step towards a graph that is up to date; false when it is. */
  advance(): boolean {
    if (this.snapshot && !this.updating && this.edited.size === 0) return false;
    if (this.files.advanceListing()) return true;
    const steps = this.updating ?? this.update();
    this.updating = undefined;
    if (!steps.next().done) this.updating = steps;
    return true;
  }

  private *update(): Steps {
    const before = this.snapshot;
    const changed = before && [...this.edited].filter((path) => this.noteImpact(before, path));
    this.edited.clear();
    if (before && changed?.length === 0) return;
    // Should the build throw, the next question starts afresh instead of getting a stale answer.
    this.snapshot = undefined;
    const listing = this.files.paths();
    const graph = yield* buildGraphInSteps(this.files, { isIgnored: this.isIgnored, cache: this.cache, changed });
    this.snapshot = { graph, listing };
    // Rules ask for all of these at once.
    for (const applier of graph.appliers) {
      yield;
      graph.placementsIn(applier);
    }
    yield;
    if (before && changed) this.noteRerouted(before.graph, graph, changed);
  }

  /** The files whose findings may have changed through the edits to `path` since this was last asked. */
  takeAffected(path: string): string[] {
    const isFirst = !this.exists;
    const graph = this.current();
    const impact = this.impacts.get(path);
    this.impacts.delete(path);
    const files = isFirst ? [path] : [...(impact?.files ?? [])];
    return [...(impact?.dependants ?? []), ...dependantsOf(graph, files)];
  }

  /** A new kustomization file, for one, cuts off files that nothing ties to it in either graph. */
  private noteRerouted(before: Graph, after: Graph, changed: readonly string[]): void {
    const files = difference(routesOf(before), routesOf(after)).map((route) => route.slice(0, route.indexOf('\0')));
    // All of the edits are asked about, so one of them can carry these.
    const impact = this.impacts.get(changed[0] ?? '');
    for (const file of files) impact?.files.add(file);
    for (const file of dependantsOf(before, [...new Set(files)])) impact?.dependants.add(file);
  }

  /** False when the edit leaves the graph as it is. */
  private noteImpact({ graph, listing }: Snapshot, path: string): boolean {
    const now = this.files.paths();
    const files = new Set(now === listing ? [] : difference(listing, now));
    if (basename(path) === PROJECT_CONFIG_NAME) now.forEach((file) => files.add(file));
    else if (listing.has(path) || graph.appliersUsing(path).length > 0) {
      if (this.cache.refresh(this.files, path) !== 'same') files.add(path);
    } else if (graph.mentions(path)) files.add(path);
    else if (now !== listing) for (const file of now) if (isInside(path, file)) files.add(file);
    if (files.size === 0) return false;
    const impact = this.impacts.get(path) ?? { files: new Set(), dependants: new Set() };
    files.forEach((file) => impact.files.add(file));
    dependantsOf(graph, [...files]).forEach((file) => impact.dependants.add(file));
    this.impacts.set(path, impact);
    return true;
  }
}

// Past this many files, as after a checkout, asking about each costs more than checking everything.
const MANY_FILES = 50;

function dependantsOf(graph: Graph, files: readonly string[]): string[] {
  if (files.length <= MANY_FILES) return files.flatMap((file) => [...graph.affectedBy(file)]);
  return graph.appliers.flatMap(({ origin, uses }) => [origin.file, ...uses.map(({ file }) => file)]);
}

/** Each file, with each way in which a build takes it or starts from it. */
function routesOf({ appliers }: Graph): Set<string> {
  return new Set(
    appliers.flatMap(({ cluster, namespace, name, origin, uses }) =>
      [{ file: origin.file, role: 'start' }, ...uses].map(({ file, role }) =>
        [file, role, cluster?.name, namespace, name].join('\0'),
      ),
    ),
  );
}

function difference(a: ReadonlySet<string>, b: ReadonlySet<string>): string[] {
  return [...[...a].filter((one) => !b.has(one)), ...[...b].filter((one) => !a.has(one))];
}
