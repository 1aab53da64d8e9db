// One Flux Kustomization, in the controller's order of work.
import { type Path, textAt } from '../../document';
import { relative, resolve } from '../../paths';
import type { Steps } from '../../repository/steps';
import { type Excludes, scanFolder } from './artifact';
import { Build } from '../kustomize/build';
import { type Context, resultOf } from '../context';
import type { Applier, BuiltObject, Cluster, Source, Variables } from '../model';
import type { Built } from './reuse';
import { doubtAbout, isImplied } from '../object';
import { assemble, isTrue, NAME, NAMESPACE, originAt, settingAt, type Value, valueAt } from '../../kubernetes';
import { GIT, pathOf, referenceOf } from '../sources/reference';
import { addMetadata } from '../kustomize/transformers';
import { substitute, variablesOf } from './variables';

/** For each field of the spec, its name in a kustomization file and what it can change in an object. */
const OVERRIDES: readonly (readonly [string, string, Path])[] = [
  ['targetNamespace', 'namespace', NAMESPACE],
  ['namePrefix', 'namePrefix', NAME],
  ['nameSuffix', 'nameSuffix', NAME],
  ['components', 'components', []],
  ['patches', 'patches', []],
  ['patchesJson6902', 'patchesJson6902', []],
];

const LINKED = 'is reached by a symbolic link, and Flux leaves links out when it packs a source. Name its real path.';
const UNTRACKED = 'is ignored by git, so Flux does not get it. Encrypt it, and take it out of .gitignore.';
const IGNORED = "is left out by the source's ignore patterns. Correct .sourceignore or spec.ignore.";

export function* applyFlux(
  context: Context,
  object: BuiltObject,
  cluster: Cluster,
  parent: Applier | undefined,
): Steps<Applier> {
  const find = context.finder(cluster);
  const source = context.sources.ofKustomization(object, parent, find);
  const built = yield* buildOnce(context, object, source, cluster);
  const destination = destinationOf(context, object, cluster);
  // A Kustomization may itself supply the ConfigMap that it reads.
  context.publish(destination, built.objects);
  const variables = variablesOf(object, find);
  const objects = afterBuild(built, object, variables);
  context.publish(destination, objects);
  const { kind, folder, uses, unknowns, problems } = built;
  const provider = ['spec', 'decryption', 'provider'];
  return {
    name: object.name,
    namespace: object.namespace,
    origin: originAt(object.value, ...NAME),
    object,
    implied: isImplied(object),
    parent,
    cluster,
    destination,
    source,
    folder,
    decrypts: doubtAbout(object, ...provider) ? undefined : textAt(object.value, ...provider) === 'sops',
    variables,
    kind,
    objects,
    uses,
    unknowns,
    problems,
  };
}

function buildOnce(context: Context, object: BuiltObject, source: Source, cluster: Cluster): Steps<Built> {
  function* work(): Steps<Built> {
    const { build, folder } = yield* buildPath(context, object, source);
    return { folder, finished: undefined, ...resultOf('flux', build) };
  }
  if (source.kind !== 'local' || source.cut) return work();
  const ignore = textAt(source.object?.value, 'spec', 'ignore');
  return context.builds.get([cluster.name, source.root, ignore, object.value, object.doubts], work);
}

/** Puts in the variables and the common metadata. */
function afterBuild(built: Built, object: BuiltObject, variables: Variables | undefined): readonly BuiltObject[] {
  const texts = [...(variables?.values ?? [])].map(([name, { text }]) => [name, text]);
  const print = JSON.stringify([variables?.active, variables?.complete, texts]);
  if (built.finished?.variables === print) return built.finished.objects;
  let objects = variables ? built.objects.map((one) => substitute(one, variables, object)) : built.objects;
  for (const kind of ['labels', 'annotations'] as const) {
    const pairs = valueAt(object.value, 'spec', 'commonMetadata', kind);
    if (pairs) objects = objects.map((one) => addMetadata(one, kind, pairs));
  }
  built.finished = { variables: print, objects };
  return objects;
}

function* buildPath(context: Context, object: BuiltObject, source: Source): Steps<{ build: Build; folder?: string }> {
  const { fileTree } = context;
  const unfollowed = new Build(fileTree);
  const doubt = source.kind === 'local' ? doubtAbout(object, 'spec', 'path') : source.unknown;
  if (doubt) unfollowed.unknowns.add(doubt);
  if (doubt || source.kind !== 'local') return { build: unfollowed };
  const origin = originAt(object.value, 'spec', 'path');
  const folder = source.cut?.folder ?? resolve(source.root, pathOf(object));
  if (fileTree.kindOf(folder) !== 'directory') {
    unfollowed.missing(folder, origin);
    return { build: unfollowed };
  }
  const isIgnored = context.excludes(source.root, textAt(source.object?.value, 'spec', 'ignore') ?? '');
  const excludes: Excludes = (file) => isIgnored(file) || source.cut?.holds(file) === false;
  const overrides = overridesOf(context, object, folder);
  const build = yield* context.kustomize.run({
    folder,
    origin,
    overrides,
    scan: () => scanFolder(fileTree, folder, (file) => excludes(file) || fileTree.isLinked(file)),
  });
  yield* dropUnpacked(build, excludes, referenceOf(object).kind === GIT);
  // Flux writes the kustomization at the top anew, from the fields that it knows.
  const top = fileTree.kustomizationIn(folder);
  for (const problem of build.problems)
    if (problem.kind === 'loose' && problem.file === top) build.problems.delete(problem);
  for (const [field, , path] of OVERRIDES) {
    const unknown = doubtAbout(object, 'spec', field);
    if (unknown) build.doubt(unknown, path);
  }
  return { build, folder };
}

function overridesOf(context: Context, object: BuiltObject, folder: string): Value {
  const spec = valueAt(object.value, 'spec');
  const fields = Object.fromEntries(OVERRIDES.map(([field, name]) => [name, valueAt(spec, field)]));
  if (fields.components?.kind === 'list' && isTrue(spec, 'ignoreMissingComponents')) {
    const items = fields.components.items.filter((item) => {
      const path = textAt(item) ?? '';
      return path.includes('${') || context.fileTree.kindOf(resolve(folder, path));
    });
    fields.components = { ...fields.components, items };
  }
  return assemble(object.value.span, fields);
}

/** Deals with the files that are on the disk, but not in the artifact from which Flux builds. */
function* dropUnpacked(build: Build, excludes: Excludes, isFromGit: boolean): Steps {
  const { fileTree } = build;
  const [unpacked, dropped] = [new Set<string>(), new Set<string>()];
  for (const [key, { file, origin }] of build.uses) {
    yield;
    const isIgnored = excludes(file);
    const cause = isIgnored
      ? IGNORED
      : fileTree.isLinked(file)
        ? LINKED
        : isFromGit && fileTree.isUncommittable(file) && UNTRACKED;
    if (!cause) continue;
    const message = `${relative(fileTree.root, file)} ${cause}`;
    // What a kustomization that is left out names is no further fault.
    if (!unpacked.has(origin.file)) build.problems.add({ kind: 'excluded', file, origin, message });
    unpacked.add(file);
    // The others are still meant for this cluster.
    if (!isIgnored) continue;
    dropped.add(file);
    build.uses.delete(key);
  }
  if (dropped.size > 0) build.objects = build.objects.filter(({ source }) => !dropped.has(source.file));
}

function destinationOf(context: Context, object: BuiltObject, cluster: Cluster): Cluster {
  const kubeConfig = valueAt(object.value, 'spec', 'kubeConfig');
  const remote = settingAt(kubeConfig, 'secretRef', 'name') ?? settingAt(kubeConfig, 'configMapRef', 'name');
  return remote ? context.cluster(`${cluster.name} > ${object.namespace ?? 'default'}/${remote.value}`) : cluster;
}
