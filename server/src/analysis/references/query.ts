// Builds the index, and again when the graph or a file that it read has changed.
import { type BuiltObject, GRAPH, type Graph, objectsWrittenIn } from '../../deploy';
import { isKustomizationFile, mayRefer, type Query, type Repository } from '../../repository';
import type { Steps } from '../../repository/steps';
import { affectedBetween } from './affected';
import { chartReferencesIn } from './chart-values';
import { secretsMadeBy } from './makers';
import type { MadeSecret, Site, Use } from './model';
import { secretsMadeByPaas } from './paas';
import { Reader } from './reader';
import { Makers, SecretIndex } from './secret-index';
import { sitesOf } from './sites';
import { follow, usesBy } from './uses';
import { Variables } from './variables';

interface Snapshot {
  readonly index: SecretIndex;
  readonly graph: Graph;
  /** By file, the objects that no build takes. */
  readonly loose: ReadonlyMap<string, readonly BuiltObject[]>;
  readonly read: ReadonlySet<string>;
}

export const SECRET_INDEX: Query<Snapshot> = function* (repository, { before, changed, affect }) {
  const { graph } = yield* repository.store.steps(GRAPH);
  const loose = new Map<string, readonly BuiltObject[]>();
  let isStale = graph !== before?.graph || [...changed].some((path) => before.read.has(path));
  for (const path of repository.files.paths()) {
    if (!/\.(ya?ml|json)$/.test(path) || graph.appliersUsing(path).length > 0) continue;
    const known = before?.loose.get(path);
    const objects = known && !changed.has(path) ? known : looseObjectsIn(repository, path);
    loose.set(path, objects);
    isStale ||= objects !== known && objects.length + (known?.length ?? 0) > 0;
    yield;
  }
  if (before && !isStale) return before;

  const reader = new Reader(repository);
  const sites = sitesOf(repository, graph, [...loose.values()].flat());
  const makers = new Makers(yield* secretsIn(repository, sites));
  const index = new SecretIndex(makers, yield* usesIn(sites, makers, reader));
  if (before) affect(affectedBetween(before.index, index));
  return { index, graph, loose, read: reader.paths };
};

/** The same object is returned until an edit matters. The first call builds the graph. */
export function secretIndexOf(repository: Repository): SecretIndex {
  return repository.store.get(SECRET_INDEX).index;
}

function looseObjectsIn(repository: Repository, path: string): BuiltObject[] {
  const text = isKustomizationFile(path) ? '' : (repository.files.text(path) ?? '');
  const mayMatter = /\bapiVersion["']?\s*:/.test(text) && (mayRefer(text) || /Paas|ConfigMap|cert-manager/.test(text));
  const document = mayMatter ? repository.documentToCheck(path) : undefined;
  return document ? objectsWrittenIn(document).filter(({ version }) => version !== '') : [];
}

function* secretsIn(repository: Repository, sites: readonly Site[]): Steps<MadeSecret[]> {
  const secrets: MadeSecret[] = [];
  for (const site of sites) {
    for (const { object, applier } of site.objects) {
      for (const made of [...secretsMadeBy(object), ...secretsMadeByPaas(repository, object)])
        secrets.push({ applier, site, ...made });
    }
    yield;
  }
  return secrets;
}

function* usesIn(sites: readonly Site[], makers: Makers, reader: Reader): Steps<Use[]> {
  const variables = new Variables(sites, makers, reader.text);
  const uses: Use[] = [];
  for (const site of sites) {
    for (const placed of site.objects) {
      for (const use of [...usesBy(placed, site, makers.named), ...variables.usesBy(placed, site)]) uses.push(use);
      yield;
    }
    for (const chart of chartReferencesIn(site, reader)) {
      uses.push(...follow(chart.references, chart, site, makers.named));
      yield;
    }
  }
  return uses;
}
