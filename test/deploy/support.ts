import { stringify } from 'yaml';
import { Files } from '../../server/src/repository/files';
import { buildGraph, gitRemotes } from '../../server/src/deploy/build-graph';
import { FileTree } from '../../server/src/deploy/file-tree';
import { Builds } from '../../server/src/deploy/flux/reuse';
import { SummaryCache } from '../../server/src/deploy/summary';
import { finish } from '../../server/src/repository/steps';
import { memoryHost } from '../support/memory-host';

export const CIPHERTEXT = 'ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]';
export const DECRYPTION = { decryption: { provider: 'sops' } };

/** A string is the text itself, an array is several documents. */
export function toText(content) {
  return typeof content === 'string'
    ? content
    : [content]
        .flat()
        .map((one) => stringify(one, { lineWidth: 0 }))
        .join('---\n');
}

export function manifest(apiVersion, kind, name, { namespace, labels, annotations, ...rest } = {}) {
  return { apiVersion, kind, metadata: { name, namespace, labels, annotations }, ...rest };
}

export function secret(name, fields = {}) {
  return manifest('v1', 'Secret', name, { stringData: { password: CIPHERTEXT }, sops: { mac: CIPHERTEXT }, ...fields });
}

export function flux(name, path, spec = {}, metadata = {}) {
  return manifest('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, {
    namespace: 'flux-system',
    ...metadata,
    spec: { path, sourceRef: { kind: 'GitRepository', name: 'flux-system' }, ...spec },
  });
}

export function gitRepository(name, url, spec = {}) {
  const fields = { namespace: 'flux-system', spec: { url, ref: { branch: 'main' }, ...spec } };
  return manifest('source.toolkit.fluxcd.io/v1', 'GitRepository', name, fields);
}

export function bootstrap(cluster = 'prod', { spec, source, kustomization } = {}) {
  return {
    [`clusters/${cluster}/flux-system/gotk-sync.yaml`]: [
      gitRepository('flux-system', 'ssh://git@git.example.org/platform/fleet.git', source),
      flux('flux-system', `./clusters/${cluster}`, spec),
    ],
    [`clusters/${cluster}/flux-system/kustomization.yaml`]: { resources: ['gotk-sync.yaml'], ...kustomization },
  };
}

export function graphOfFiles(files, { cache = new SummaryCache(), changed, ...given } = {}) {
  const fileTree = new FileTree(files, cache, changed && new Set(changed));
  const usual = { isIgnored: () => false, listedSources: () => [], remotes: gitRemotes(files), builds: new Builds() };
  const graph = finish(buildGraph(fileTree, { ...usual, ...given }));
  fileTree.dropUnusedSummaries();
  return graph;
}

export function graphOf(contents, options = {}) {
  const host = memoryHost(
    Object.fromEntries(Object.entries(contents).map(([path, one]) => [`/repo/${path}`, toText(one)])),
  );
  const files = new Files('/repo', host);
  const graph = graphOfFiles(files, options);
  const placements = (path) => graph.placementsOf(`/repo/${path}`);
  return {
    graph,
    files,
    host,
    placements,
    applier: (name) => graph.appliers.find((applier) => applier.name === name),
    reasons: () => graph.unknowns().map(({ reason }) => reason),
    /** `cluster applier namespace/name decryption` for each placement. */
    fates: (path) =>
      placements(path).map(
        ({ cluster, applier, namespace, name, decryption }) =>
          `${cluster?.name ?? '-'} ${applier.name} ${namespace ?? '?'}/${name ?? '?'} ${decryption}`,
      ),
    quote: ({ file, start, end }) => `${file.slice('/repo/'.length)}: ${host.disk.get(file).slice(start, end)}`,
  };
}
