// What the appliers of one graph share while it is built.
import { remember } from '../collections';
import { relative } from '../paths';
import { artifactFilter, type Excludes } from './flux/artifact';
import type { Build } from './kustomize/build';
import type { Kustomize } from './kustomize/kustomize';
import type { Applier, BuiltObject, Cluster } from './model';
import { artifactsOf } from './sources/artifact-generator';
import type { Sources } from './sources/sources';
import type { Builds } from './flux/reuse';
import type { FindObject } from './flux/variables';
import type { FileTree } from './file-tree';

const REFERENCED_KINDS = new Set(['ConfigMap', 'Secret', 'GitRepository', 'OCIRepository', 'Bucket']);

export class Context {
  private readonly clusters = new Map<string, Cluster>();
  private readonly visible = new Map<string, BuiltObject>();
  private readonly filters = new Map<string, Excludes>();

  constructor(
    readonly fileTree: FileTree,
    readonly kustomize: Kustomize,
    readonly sources: Sources,
    readonly builds: Builds,
  ) {}

  cluster(name: string, folder?: string): Cluster {
    return remember(this.clusters, name, () => ({ name, folder }));
  }

  clusterAt(folder: string): Cluster {
    return this.cluster(relative(this.fileTree.root, folder) || '.', folder);
  }

  /** Makes objects known to the Kustomizations that refer to them. */
  publish(cluster: Cluster, objects: readonly BuiltObject[]): void {
    for (const object of objects) {
      for (const [name, generator] of object.kind === 'ArtifactGenerator' ? artifactsOf(this.fileTree, object) : [])
        this.visible.set(`${cluster.name} ExternalArtifact ${object.namespace} ${name} false`, generator);
      const { kind, namespace, name, hashSuffix } = object;
      if (REFERENCED_KINDS.has(kind))
        this.visible.set(`${cluster.name} ${kind} ${namespace} ${name} ${hashSuffix}`, object);
    }
  }

  finder(cluster: Cluster): FindObject {
    return (kind, namespace, name, isHashed = false) =>
      this.visible.get(`${cluster.name} ${kind} ${namespace} ${name} ${isHashed}`);
  }

  excludes(root: string, specIgnore: string): Excludes {
    return remember(this.filters, `${root}\n${specIgnore}`, () => artifactFilter(this.fileTree, root, specIgnore));
  }
}

type Result = Pick<Applier, 'kind' | 'objects' | 'uses' | 'unknowns' | 'problems'>;

/** Others may be set up to run plugins, and Argo CD passes over a file that is no manifest. */
export function resultOf(kind: Applier['kind'], { objects, uses, unknowns, problems }: Build): Result {
  const failing = [...problems].filter((one) => kind === 'flux' || (one.kind !== 'plugin' && !one.scanned));
  return { kind, objects, uses: [...uses.values()], unknowns: [...unknowns], problems: failing };
}
