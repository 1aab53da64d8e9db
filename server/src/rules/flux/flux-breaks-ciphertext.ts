import { remember } from '../../collections';
import { formatPath, nodeAt, type Path, startsWithPath, textAt } from '../../document';
import { isKustomizationFile, type Repository } from '../../repository';
import { builtLeaves, builtSelector, clearPathsIn } from '../../analysis/built-leaves';
import { sopsFileOf } from '../../analysis/cluster-keys';
import { type BuiltObject, type Graph, perGraph, type Placement, type Step, stepBringingSops } from '../../deploy';
import { describeObject, type Origin, originAt, SECRET_FIELDS, settingAt, valueAt } from '../../kubernetes';
import { bindingOf, isPending, sopsFilesIn, type SopsLeaf } from '../../schemes/sops';
import type { Report, Rule, RuleContext } from '../rule';
import { graphFor, isForFlux, merged, nameWithCluster, relatedAt } from '../shared/flux';
import { mayBeOverwritten } from '../shared/overlays';

export const rule: Rule = {
  id: 'flux-breaks-ciphertext',
  severity: 'error',
  summary: 'A patch, a replacement, a merge or a comment selector leaves an object that Flux cannot decrypt.',
  doc: `Flux decrypts a resource after the build. Namespaces, prefixes, labels and annotations are safe, but these are not:

- A patch or a replacement that puts a value where the selector expects ciphertext. That includes an encrypted file under \`patches\`, which is plaintext by then and so needs a target that is not encrypted.
- An encrypted patch that is inline or under \`patchesStrategicMerge\`, on an object with values in clear. Its \`sops\` block then covers those too.
- A patch that moves a ciphertext to another key, or merges two encrypted objects.
- A replacement that copies an encrypted value into another object, which gets the ciphertext.
- A generator with \`behavior: merge\` over an encrypted object, which drops its \`sops\` block and all of its \`stringData\`.
- \`encrypted_comment_regex\` and \`unencrypted_comment_regex\`, since the build drops comments.

Put the overlay's values in a Secret of their own, or give the overlay its own copy of the file.`,
  *check(context) {
    const { document, repository } = context;
    yield* commentSelectors(context);
    const mayChangeOthers = isKustomizationFile(document.path) || /\bpatch/.test(document.text);
    const graph = mayChangeOthers ? graphFor(context) : undefined;
    const here = (graph && changedObjects(graph).get(document.path)) ?? [];
    const faults = here.flatMap((placement) => [...faultsOf(repository, placement), ...clearUnderPatch(placement)]);
    if (graph && document.text.includes('replacements')) faults.push(...copiedCiphertexts(graph, document.path));
    yield* merged(faults.filter(({ span }) => span.file === document.path));
  },
};

function isDecryptedAfterBuild(placement: Placement): boolean {
  const { decryption, role } = placement;
  return decryption === 'flux' && (role === 'resource' || role === 'legacy-patch') && isForFlux(placement);
}

function* commentSelectors(context: RuleContext): Generator<Report> {
  for (const { metadata, blocks, leaves } of sopsFilesIn(context.document)) {
    const { field } = metadata.selector;
    const isLeft = field === 'encrypted_comment_regex';
    const isAffected = ({ state, selected }: SopsLeaf): boolean =>
      isLeft ? state === 'encrypted' : state === 'clear' && !selected;
    if (!field.includes('comment') || !leaves.some(isAffected)) continue;
    const placement = graphFor(context)?.placementsOf(context.document.path).find(isDecryptedAfterBuild);
    if (!placement) continue;
    const effect = isLeft ? 'the cluster gets the ciphertext as the value' : 'decryption fails';
    yield {
      span: nodeAt(blocks[0].tree, field)?.span ?? blocks[0].heading,
      message: `The build drops comments before Flux decrypts, so with ${field} ${effect}. Encrypt the file with encrypted_regex.`,
      related: [relatedAt(placement.applier.origin, `The Kustomization ${placement.applier.name}`)],
    };
  }
}

/** An encrypted object that gets one is judged with its other values. */
function copiedCiphertexts(graph: Graph, file: string): (Report & { span: Origin })[] {
  const objects = graph.appliersUsing(file).flatMap(({ kind, objects }) => (kind === 'flux' ? objects : []));
  return objects.flatMap((object) =>
    object.trail.flatMap(({ kind, origin, wrote: [path] }) => {
      const copy = kind === 'replacement' && path && !object.source.encrypted && settingAt(object.value, ...path);
      if (!copy || !copy.value.includes('ENC[AES256_GCM,')) return [];
      if (graph.placementsOf(copy.span.file).some(({ role }) => role === 'patch')) return [];
      const message = `Flux decrypts after the build, so this gives ${describeObject(object)} a ciphertext. Refer to the Secret instead, or use postBuild.`;
      return { span: origin, message };
    }),
  );
}

/** Flux adds a Kustomization's commonMetadata and variables only after it has decrypted. */
function changesContent({ kind, origin }: Step): boolean {
  if (kind === 'labels' || kind === 'annotations') return isKustomizationFile(origin.file);
  return kind === 'patch' || kind === 'json-patch' || kind === 'generator-merge' || kind === 'replacement';
}

/** By each file that changes them. */
const changedObjects = perGraph((graph: Graph) => {
  const byFile = new Map<string, Placement[]>();
  const placements = graph.appliers.filter(({ decrypts }) => decrypts).flatMap((one) => graph.placementsIn(one));
  for (const placement of placements.filter(isDecryptedAfterBuild)) {
    const files = new Set(placement.object?.trail.filter(changesContent).map(({ origin }) => origin.file));
    for (const file of files) remember(byFile, file, () => []).push(placement);
  }
  return byFile;
});

function faultsOf(repository: Repository, placement: Placement): (Report & { span: Origin })[] {
  const { object, file, applier } = placement;
  const written = sopsFileOf(repository.files, placement);
  if (!object || !written || placement.role !== 'resource' || mayBeOverwritten(object, ['sops'])) return [];
  const selector = builtSelector(object);
  if (selector?.field.includes('comment')) return [];
  const steps = object.trail.filter(changesContent);
  const lastStep = (path: Path): Step | undefined =>
    steps.findLast(({ wrote, removed = [] }) =>
      [...wrote, ...removed].some((one) => startsWithPath(path, one) || startsWithPath(one, path)),
    );
  const bindings = new Map(written.leaves.map(({ scalar, path }) => [scalar.value, bindingOf(path)]));
  const hasOtherKey = selector !== undefined && !sharesDataKey(object, written.metadata.groups.flat());

  const faultOf = (leaf: SopsLeaf): [Step | undefined, string] | undefined => {
    const name = formatPath(leaf.path);
    const own = leaf.state === 'encrypted' ? bindings.get(leaf.scalar.value) : undefined;
    if (own !== undefined) {
      if (!selector)
        return [lastStep(['sops']), `This drops the sops block, so the cluster gets the ciphertext of ${name}.`];
      if (hasOtherKey)
        return [
          lastStep(['sops']),
          `This merges two encrypted objects, and ${name} does not open with the other's key.`,
        ];
      if (own === bindingOf(leaf.path)) return undefined;
      return [
        lastStep(leaf.path),
        `This moves a ciphertext to ${name}, but it opens only under the key that it was encrypted for.`,
      ];
    }
    const step = lastStep(leaf.path);
    const isDecryptedPatch =
      leaf.selected &&
      leaf.state === 'encrypted' &&
      step?.source?.encrypted &&
      !step.wrote.some(([field]) => field === 'sops');
    if (!selector || !(isPending(leaf) || isDecryptedPatch)) return undefined;
    const how = isDecryptedPatch ? 'This patch is decrypted before the build, and so puts' : 'This puts';
    return [step, `${how} clear text at ${name}, where Flux expects ciphertext and fails.`];
  };

  const found = builtLeaves(object.value, selector).map((leaf) =>
    mayBeOverwritten(object, leaf.path) ? undefined : faultOf(leaf),
  );
  const faults = new Map<Step, Report & { span: Origin }>();
  for (const fault of [...found, lostInMerge(placement, object, written.leaves)]) {
    const [step, fact] = fault ?? [];
    if (!step || faults.has(step)) continue;
    const related = [
      relatedAt({ file, ...written.blocks[0].heading }, 'The encrypted object'),
      relatedAt(applier.origin, `The Kustomization ${nameWithCluster(applier)}`),
    ];
    faults.set(step, { span: step.origin, message: `${fact} Keep such values in a Secret of their own.`, related });
  }
  return [...faults.values()];
}

function clearUnderPatch({ object, applier }: Placement): (Report & { span: Origin })[] {
  const step = object && stepBringingSops(object);
  if (!step || mayBeOverwritten(object, ['sops'])) return [];
  const path = clearPathsIn(object).find((one) => !mayBeOverwritten(object, one));
  if (!path) return [];
  const message = `This patch makes Flux decrypt ${describeObject(object)}, which fails on the clear text at ${formatPath(path)}. Put the patch in a file under patches, which is decrypted before the build.`;
  const related = [
    relatedAt(originAt(object.value, ...path), 'The clear value'),
    relatedAt(applier.origin, `The Kustomization ${nameWithCluster(applier)}`),
  ];
  return [{ span: step.origin, message, related }];
}

/** kustomize merges only `data`, and the build succeeds without the rest. */
function lostInMerge(
  { document }: Placement,
  object: BuiltObject,
  leaves: readonly SopsLeaf[],
): [Step, string] | undefined {
  const step = object.trail.find(
    ({ kind, removed = [] }) => kind === 'generator-merge' && removed.some(([field]) => field === 'stringData'),
  );
  const isLost = ({ root, state, path }: SopsLeaf): boolean =>
    root === document &&
    state === 'encrypted' &&
    path[0] === 'stringData' &&
    !SECRET_FIELDS.some(
      (field) => valueAt(object.value, field, String(path[1])) ?? mayBeOverwritten(object, [field, ...path.slice(1)]),
    );
  const lost = step && leaves.find(isLost);
  return lost && [step, `This merge drops stringData, so the cluster's Secret has no ${lost.path[1]}.`];
}

/** A copy of an encrypted file keeps its data key, however its values are edited. */
function sharesDataKey({ value }: BuiltObject, keys: readonly { enc: string }[]): boolean {
  const block = valueAt(value, 'sops');
  const texts = block ? builtLeaves(block).map(({ scalar }) => textAt(scalar)) : [];
  return keys.some(({ enc }) => texts.includes(enc));
}
