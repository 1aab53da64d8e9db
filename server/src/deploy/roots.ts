// Finds where the clusters start. A Kustomization counts as its parent builds it, so what is written in a file is a
// root only when nothing else applies that file.
import { textAt } from '../document';
import { startOf } from '../kubernetes';
import { basename, dirname, relative, resolve } from '../paths';
import { isKustomizationFile } from '../repository/relevance';
import type { Steps } from '../repository/steps';
import { Context } from './context';
import type { FileTree } from './file-tree';
import { objectsMadeBy, operatorSync, placeholderRoot } from './flux/implied';
import type { Builds } from './flux/reuse';
import { Forest } from './forest';
import { Kustomize } from './kustomize/kustomize';
import type { Applier, BuiltObject } from './model';
import { isArgoApplication, isFluxKustomization, objectsOf } from './object';
import { Evidence } from './sources/evidence';
import { foldersAbove } from './sources/layout';
import { GIT, pathOf, referenceOf, repositoryOf } from './sources/reference';
import { type ListedSources, Sources } from './sources/sources';
import { isAmongRoots } from './switched-off';

const GITOPS_GROUP = /fluxcd|argoproj/;

export interface Surroundings {
  /** Nothing starts from an ignored file, but it is still followed when a live one includes it. */
  readonly isIgnored: (path: string) => boolean;
  /** The URLs of this repository. */
  readonly remotes: readonly string[];
  readonly listedSources: ListedSources;
  readonly builds: Builds;
}

export function* findAppliers(
  fileTree: FileTree,
  { isIgnored, remotes, listedSources, builds }: Surroundings,
): Steps<Applier[]> {
  const files = yield* manifestFiles(fileTree, isIgnored);
  const written = yield* gitOpsObjectsIn(fileTree, files);
  const kustomize = new Kustomize(fileTree);
  const kustomizations = files.filter(
    (file) => isKustomizationFile(file) && fileTree.kustomizationIn(dirname(file)) === file,
  );
  const included = new Set<string>();
  const patched: BuiltObject[] = [];
  for (const file of kustomizations) {
    const { uses, objects } = yield* kustomize.base(dirname(file), startOf(file));
    for (const use of uses.values()) if (use.file !== file) included.add(use.file);
    // A root's own path is often patched in for each cluster.
    patched.push(...objects.filter((one) => isPatchedBy(one, dirname(file))));
    yield;
  }
  const known = [...written, ...patched];
  const evidence = new Evidence(fileTree, kustomize, known, remotes);
  const context = new Context(fileTree, kustomize, new Sources(fileTree, evidence, listedSources), builds);
  yield* evidence.survey();
  const implied = [
    ...known.flatMap((object) => operatorRoot(context, object)),
    ...placeholders(context, written, files),
  ];

  const forest = new Forest(context);
  const starts = (one: BuiltObject): boolean => isFluxKustomization(one) && referenceOf(one).name !== '';
  const selfApplying: [BuiltObject, string][] = [];
  for (const object of known.filter(starts)) {
    const root = yield* evidence.selfApplyingRoot(object);
    if (root && object.name === referenceOf(object).name) yield* forest.addBootstrap(object, root);
    else if (root && (yield* evidence.appliesOwnSource(object))) selfApplying.push([object, root]);
  }
  for (const [object, root] of implied) yield* forest.addBootstrap(object, root);
  for (const [object, root] of selfApplying)
    if (!forest.reaches(object.source.file) || patched.includes(object)) yield* forest.addBootstrap(object, root);

  const declared = written.filter((one) => (isArgoApplication(one) || starts(one)) && !included.has(one.source.file));
  const overlays = kustomizations.filter((file) => isOverlay(fileTree, file));
  // Those that lie where roots do come first: what they pass over is switched off.
  for (const isFirst of [true, false]) {
    const isDue = (file: string): boolean => isAmongRoots(fileTree, file) === isFirst;
    yield* forest.addDeclared(declared.filter(({ source }) => isDue(source.file)));
    for (const file of overlays) if (!included.has(file) && isDue(file)) yield* forest.addKustomization(file);
  }
  // What is left lies in a cycle, or below a component that nothing uses.
  for (const file of overlays) yield* forest.addKustomization(file);
  return forest.appliers();
}

function isPatchedBy(object: BuiltObject, folder: string): boolean {
  const isRootKind = isFluxKustomization(object) || object.kind === 'FluxInstance';
  const setsPath = object.trail.some(
    ({ origin, wrote }) => dirname(origin.file) === folder && wrote.some((path) => path.at(-1) === 'path'),
  );
  return isRootKind && setsPath;
}

function operatorRoot({ fileTree, sources }: Context, instance: BuiltObject): [BuiltObject, string][] {
  const [source, object] = operatorSync(fileTree, instance) ?? [];
  if (!source || !object) return [];
  const path = pathOf(object);
  const pushed = source.kind === GIT ? fileTree.root : sources.evidence.pushedFolder(repositoryOf(source) ?? '');
  const candidates = pushed ? [pushed] : path === '' ? [] : foldersAbove(fileTree, instance.source.file);
  const root = candidates.find((folder) => fileTree.kindOf(resolve(folder, path)) === 'directory');
  if (!root) return [];
  sources.settle(object, root, source);
  return [[object, root]];
}

function placeholders(
  { fileTree: { root }, sources }: Context,
  written: readonly BuiltObject[],
  files: readonly string[],
): [BuiltObject, string][] {
  const declaring = new Set(written.filter(isFluxKustomization).map(({ source }) => dirname(source.file)));
  return files
    .filter((file) => basename(file) === 'gotk-sync.yaml' && !declaring.has(dirname(file)))
    .map((file) => {
      const object = placeholderRoot(startOf(file), relative(root, dirname(dirname(file))));
      sources.settle(object, root);
      return [object, root];
    });
}

/** The shallowest first. */
function* manifestFiles(fileTree: FileTree, isIgnored: (path: string) => boolean): Steps<string[]> {
  const found: { path: string; depth: number }[] = [];
  for (const path of fileTree.paths) {
    const isManifest = (/\.ya?ml$/.test(path) || isKustomizationFile(path)) && !fileTree.isHelmTemplate(path);
    if (isManifest && !isIgnored(path)) found.push({ path, depth: path.split('/').length });
    yield;
  }
  return found.sort((a, b) => a.depth - b.depth).map(({ path }) => path);
}

/** The objects of Flux and Argo CD, as they are written, and those that they make. */
function* gitOpsObjectsIn(fileTree: FileTree, files: readonly string[]): Steps<BuiltObject[]> {
  const written: BuiltObject[] = [];
  for (const file of files) {
    yield;
    const isKustomization = isKustomizationFile(file);
    if (!isKustomization && !GITOPS_GROUP.test(fileTree.summary(file, 'glance').text)) continue;
    const { documents } = fileTree.summary(file, isKustomization ? 'whole' : 'manifest');
    for (const object of documents.flatMap((root, document) => objectsOf(root, file, document)))
      if (GITOPS_GROUP.test(object.group)) written.push(object, ...objectsMadeBy(fileTree, object));
  }
  return written;
}

/** Not a component, nor a Flux Kustomization in a file of kustomize's name. */
function isOverlay(fileTree: FileTree, file: string): boolean {
  const [root] = fileTree.summary(file, 'whole').documents;
  return textAt(root, 'kind') !== 'Component' && !textAt(root, 'apiVersion')?.includes('fluxcd');
}
