// Follows Flux Kustomizations, Argo CD Applications and kustomize files to the objects that a cluster gets, with the
// origin of every field. It needs no key, runs nothing and downloads nothing: what the files cannot show is unknown.
export { sourcesOf } from './argo/application';
export { DEFAULT_PATTERNS } from './flux/artifact';
export { type EmbeddedFile, embeddedFilesIn, embeddedFilesWrittenIn } from './embedded';
export { fill, type Filled, fillInPart, mayBeSubstituted } from './flux/substitution/fill';
export { hasDefault, isVariableName, referencesIn } from './flux/substitution/parse';
export { lookupIn, variablesFor } from './flux/variables';
export { type AppliedObject, chainOf, Graph, perGraph } from './graph';
export { GRAPH, graphOf, isBuilt, isWorthFollowing, SECRET_FILES } from './graph-query';
export { generatorFormat } from './kustomize/generators';
export { secretHash } from './kustomize/hash';
export { followsName } from './kustomize/name-references';
export type * from './model';
export {
  createObject,
  doubtAbout,
  finalIdentity,
  FLUX_GROUP,
  isFluxKustomization,
  objectsWrittenIn,
  optsOut,
  stepBringingSops,
} from './object';
export { concernsSecrets } from './secret-builds';
export { sourceNameOf } from './sources/sources';
export { detectSops, parseInline } from './summary';
