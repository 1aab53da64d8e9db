// Every Paas and PaasNS of a repository, by the Paas names that it is or may belong to.
import { remember } from '../../collections';
import { formatOfName } from '../../document';
import { type Facts, factsOfFiles, type Repository } from '../../repository';
import { PAAS_GROUP, type PaasObject, paasObjectsIn } from '../../schemes/paas';

type Catalog = Facts<readonly PaasObject[]>;

export const PAASES = factsOfFiles(
  ({ files, isIgnored }, path) => {
    const isManifest = /^(yaml|json)$/.test(formatOfName(path));
    const document = isManifest && files.document(path, (text) => text.includes(PAAS_GROUP) && !isIgnored(path));
    return document ? paasObjectsIn(document) : undefined;
  },
  (_, differing, catalog) => {
    const under = (name: string): PaasObject[] => byName(catalog).get(name) ?? [];
    const isOrphan = (object: PaasObject): boolean =>
      object.kind === 'PaasNS' && !namesIn(object).some((name) => under(name).some(({ kind }) => kind === 'Paas'));
    // It may belong to any Paas that was renamed since the last commit.
    if (differing.flat().some(isOrphan)) return catalog.keys();
    return [...new Set(differing.flat().flatMap(namesIn))].flatMap(under).map(({ document }) => document.path);
  },
);

const indexes = new WeakMap<Catalog, Map<string, PaasObject[]>>();

/** Every Paas of that name, or every PaasNS that may belong to one. */
export function paasesUnder({ store }: Repository, name: string, kind: PaasObject['kind']): PaasObject[] {
  return (byName(store.get(PAASES)).get(name) ?? []).filter((object) => object.kind === kind);
}

/** Every name that is, or may be, a Paas's. */
export function paasNames({ store }: Repository): string[] {
  return [...byName(store.get(PAASES)).keys()];
}

/** `a-b-c` gives `a-b` and `a`: a Paas's namespaces are named `PAAS-…`. */
export function prefixesOf(namespace = ''): string[] {
  return [...namespace.matchAll(/(?<=.)-(?=.)/g)].map(({ index }) => namespace.slice(0, index)).reverse();
}

function byName(catalog: Catalog): Map<string, PaasObject[]> {
  return remember(indexes, catalog, () => {
    const index = new Map<string, PaasObject[]>();
    for (const object of [...catalog.values()].flat())
      for (const name of namesIn(object)) remember(index, name, (): PaasObject[] => []).push(object);
    return index;
  });
}

function namesIn({ kind, name, namespace, statedOwner }: PaasObject): string[] {
  const names = kind === 'Paas' ? [name] : [statedOwner, ...prefixesOf(namespace)];
  return [...new Set(names)].filter((one) => one !== undefined);
}
