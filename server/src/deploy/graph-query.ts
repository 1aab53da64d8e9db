// A repository's graph. It is built when first asked for, and again only after an edit that matters.
import { difference } from '../collections';
import { textAt } from '../document';
import { basename } from '../paths';
import {
  bearsOnSecrets,
  factsOfFiles,
  type Files,
  isKustomizationFile,
  mayHoldSecrets,
  PROJECT_CONFIG_NAME,
  type Query,
  type Repository,
} from '../repository';
import type { Steps } from '../repository/steps';
import { buildGraph, gitRemotes } from './build-graph';
import { FileTree } from './file-tree';
import { Builds } from './flux/reuse';
import type { Graph } from './graph';
import { concernsSecrets } from './secret-builds';
import { SummaryCache } from './summary';

interface Snapshot {
  readonly graph: Graph;
  readonly cache: SummaryCache;
  readonly builds: Builds;
  readonly listing: ReadonlySet<string>;
  readonly remotes: readonly string[];
}

// Past this many files, as after a checkout, asking about each costs more than checking everything.
const MANY_FILES = 50;

export const GRAPH: Query<Snapshot> = function* (repository, { before, changed, affect }) {
  const { files, isIgnored } = repository;
  const [listing, remotes] = [files.paths(), gitRemotes(files)];
  const differing = before ? filesThatDiffer(files, changed, before, remotes) : [...changed];
  if (before && differing.length === 0) return before;
  const cache = before?.cache ?? new SummaryCache();
  const listedSources = (path: string): string[] =>
    repository
      .config(path)
      .listed('sources')
      .flatMap(({ node }) => textAt(node) ?? []);
  const isOnlyEdited = before?.listing === listing && differing.every((path) => isPlainInput(listing, path));
  const builds = isOnlyEdited ? before.builds.without(changed) : new Builds();
  const fileTree = new FileTree(files, cache, before && changed);
  const graph = yield* buildGraph(fileTree, { isIgnored, listedSources, remotes, builds });
  // A build that is taken over reads nothing, and still needs its summaries to notice the next edit.
  if (!isOnlyEdited) fileTree.dropUnusedSummaries();
  yield* graph.prepare();
  // A new kustomization file, for one, cuts off files that nothing ties to it in either graph.
  const routes = before ? difference(yield* routesOf(before.graph), yield* routesOf(graph)) : [];
  const touched = [...new Set([...differing, ...routes.map((route) => route.slice(0, route.indexOf('\0')))])];
  // With no earlier graph, files were checked without one for as long as there was no secret and no RBAC.
  for (const one of before ? [before.graph, graph] : [graph]) {
    affect(dependantsOf(one, touched));
    yield;
  }
  return { graph, cache, builds, listing, remotes };
};

/** Only the builds that list such a file depend on it. */
function isPlainInput(listing: ReadonlySet<string>, path: string): boolean {
  return listing.has(path) && !isKustomizationFile(path) && !basename(path).startsWith('.');
}

/** Many repositories have kustomizations, but no secret and no Flux. With the first, every file is judged anew. */
export const SECRET_FILES = factsOfFiles(
  ({ files }, path) => (mayHoldSecrets(path) && bearsOnSecrets(files.text(path) ?? '')) || undefined,
  (repository, differing, all) => (differing.length === all.size ? repository.candidates(repository.root) : []),
);

/**
 * Where each file goes. The first call reads every manifest, so ask only once a file has proved to need it. The same
 * object is returned until an edit matters, which makes it a key for caches.
 */
export function graphOf(repository: Repository): Graph {
  return repository.store.get(GRAPH).graph;
}

/** False when neither this text nor any file has to do with secrets, so that their rules can do without the graph. */
export function isWorthFollowing({ store }: Repository, text: string): boolean {
  return store.has(GRAPH) || bearsOnSecrets(text) || store.get(SECRET_FILES).size > 0;
}

/** Whether Flux, Argo CD or a kustomization takes the file as a manifest, before anything decrypts it. */
export function isBuilt(repository: Repository, path: string): boolean {
  const appliers = graphOf(repository).appliersUsing(path);
  return appliers.some(({ uses }) => uses.some(({ file, role }) => file === path && role === 'resource'));
}

/** Empty when the changes leave the graph as it is. */
function filesThatDiffer(
  files: Files,
  changed: ReadonlySet<string>,
  before: Snapshot,
  remotes: readonly string[],
): string[] {
  const { graph, cache, listing } = before;
  const now = files.paths();
  const isReconfigured =
    String(remotes) !== String(before.remotes) || [...changed].some((path) => basename(path) === PROJECT_CONFIG_NAME);
  if (isReconfigured) return [...now, ...changed];
  return [...changed].filter((path) => {
    if (listing.has(path) !== now.has(path)) return true;
    return listing.has(path) || graph.appliersUsing(path).length > 0
      ? cache.refresh(files, path)
      : graph.mentions(path);
  });
}

function dependantsOf(graph: Graph, files: readonly string[]): string[] {
  if (files.length <= MANY_FILES) return files.flatMap((file) => [...graph.affectedBy(file)]);
  return graph.appliers.flatMap(({ origin, uses }) => [origin.file, ...uses.map(({ file }) => file)]);
}

/** Each file, with each way in which a build takes it or starts from it. */
function* routesOf(graph: Graph): Steps<Set<string>> {
  const routes = new Set<string>();
  for (const applier of graph.appliers) {
    const { cluster, namespace, name, origin, uses } = applier;
    // All the files of a build are judged anew once it has to do with secrets.
    const start = { file: origin.file, role: concernsSecrets(graph, applier) ? 'start of ours' : 'start' };
    for (const { file, role } of [start, ...uses]) {
      routes.add([file, role, cluster?.name, namespace, name].join('\0'));
      yield;
    }
  }
  return routes;
}
