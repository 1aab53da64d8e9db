// `patches`, and the two fields that came before it.
import { startsWithPath, textAt } from '../../document';
import { VALUES } from '../sift';
import type { Build } from './build';
import {
  describeObject,
  fieldsAt,
  idOf,
  isTrue,
  type List,
  mapping,
  NAME,
  NAMESPACE,
  type Origin,
  originAt,
  scalar,
  settingAt,
  unpack,
  type Value,
  valueAt,
  withValue,
} from '../../kubernetes';
import { jsonPatch, strategicMerge, type Writes } from './merge';
import type { BuiltObject, Role, Step, Unknown } from '../model';
import { answersTo, changeObject, isEncrypted, withDoubt } from '../object';
import { compilePattern, compileTarget } from './selector';
import { isEmpty } from '../summary';

type Selects = (object: BuiltObject) => boolean;
type Cause = Pick<Step, 'origin' | 'source'>;

export function applyPatch(build: Build, folder: string, entry: Value, role: Role): void {
  const path = entry.kind === 'scalar' ? entry : settingAt(entry, 'path');
  const reference = path ?? settingAt(entry, 'patch');
  if (!reference) return;
  const loaded = build.load(folder, reference, role, !path || /\n|^\{/.test(path.value));
  const target = valueAt(entry, 'target');
  const selects = target?.kind === 'map' ? compileTarget(target) : undefined;
  if ('reason' in loaded) return build.doubt(loaded, [], selects);
  if (target?.kind === 'map' && !selects) {
    const unknown = build.unknown('unmodelled', target.span, 'What this target selects is not known.');
    const isKind = compilePattern(textAt(target, 'kind') ?? '');
    return build.doubt(unknown, [], ({ kind }) => isKind?.(kind) ?? true);
  }
  for (const [document, patch] of loaded.documents.entries()) {
    if (isEmpty(patch)) continue;
    if (patch.kind === 'scalar') {
      build.doubt(build.unknown('unreadable', patch.span, 'This patch is encrypted or is not YAML.'), [], selects);
    }
    const source =
      loaded.file === undefined ? undefined : { file: loaded.file, document, encrypted: isEncrypted(patch) };
    const cause = { origin: reference.span, source };
    if (patch.kind === 'list' && selects) applyOperations(build, patch, selects, cause);
    else if (patch.kind === 'list') build.refuse(reference.span, 'A JSON patch needs a target. Add one.');
    // Flux decrypts a file under `patches` before the build, so its metadata never reaches the target.
    const clear = role === 'patch' && source?.encrypted ? withValue(patch, ['sops'], undefined) : patch;
    if (clear?.kind !== 'map') continue;
    for (const { value: one } of unpack<Value>(clear)) {
      const copied = selects || role === 'legacy-patch' ? withTextMetadata(one) : one;
      applyMerge(build, copied, entry, selects ?? ownTarget(build, one, reference.span), cause);
    }
  }
}

/**
 * With a target, and under `patchesStrategicMerge`, kustomize copies a patch's labels and annotations as text. A null
 * then deletes nothing: it becomes the text that it was written as.
 */
function withTextMetadata(patch: Value): Value {
  return ['labels', 'annotations'].reduce((result, field) => {
    const pairs = valueAt(result, 'metadata', field);
    const entries = fieldsAt(pairs).map(({ key, value }) => ({
      key,
      value: value.kind === 'scalar' ? scalar(value.value, value.span) : value,
    }));
    return (
      withValue(result, ['metadata', field], pairs && entries.length > 0 ? mapping(pairs.span, entries) : undefined) ??
      result
    );
  }, patch);
}

/** Unlike a `target`, which may select nothing, the patch's own name must find exactly one object. */
function ownTarget(build: Build, patch: Value, entry: Origin): Selects {
  const identity = idOf(patch);
  if (identity.name.startsWith('ENC[') || identity.kind.startsWith('ENC[')) {
    const unknown = build.unknown('unreadable', patch.span, 'The name of the object that this patches is encrypted.');
    build.doubt(unknown, [], ({ kind }) => kind === identity.kind || identity.kind.startsWith('ENC['));
  }
  const selects: Selects = (object) => answersTo(object, identity);
  const found = build.objects.filter(selects).length;
  if (found > 1 && build.isComplete())
    build.refuse(entry, `Several objects are, or once were, ${describeObject(identity)}. Give this patch a target.`);
  if (identity.kind && identity.name && found === 0 && build.isComplete()) {
    const near = build.objects.find(({ kind, name }) => kind === identity.kind && name === identity.name);
    const remedy = near ? 'Give it the apiVersion and namespace of that object' : 'Correct its name, or take it out';
    const message = `This patch is for ${describeObject(identity)}, which is not in the build. ${remedy}.`;
    build.refuse(entry, message, { origin: originAt((near ?? { value: patch }).value, ...NAME), message: 'The name' });
  }
  return selects;
}

function applyOperations(build: Build, operations: List, selects: Selects, cause: Cause): void {
  let failure: Unknown | undefined;
  build.objects = build.objects.map((selected) => {
    if (!selects(selected)) return selected;
    const object = build.whole(selected);
    const writes: Writes = { wrote: [], removed: [] };
    const value =
      build.fileTree.spend(1) && withAnnotations(object.value, (one) => jsonPatch(one, operations.items, writes));
    if (value) return changeObject(object, value, { kind: 'json-patch', ...cause, ...writes });
    if (!failure && !object.workload && !cause.source?.encrypted && build.isComplete() && build.fileTree.spend(1))
      build.refuse(cause.origin, `A path of this patch does not exist in ${describeObject(object)}. Correct it.`);
    failure ??= build.unknown('unmodelled', operations.span, 'This patch does not apply to its target.');
    return withDoubt(object, [], failure);
  });
}

/** kustomize keeps annotations of its own on each object while it builds, so a JSON patch always finds that map. */
function withAnnotations(value: Value, change: (value: Value) => Value | undefined): Value | undefined {
  const path = ['metadata', 'annotations'];
  if (fieldsAt(value, ...path).length > 0) return change(value);
  const changed = change(withValue(value, path, mapping(value.span)) ?? value);
  return changed && fieldsAt(changed, ...path).length === 0 ? withValue(changed, path, undefined) : changed;
}

function applyMerge(build: Build, patch: Value, entry: Value, selects: Selects, cause: Cause): void {
  const kept = [
    ['apiVersion'],
    NAMESPACE,
    ...(isTrue(entry, 'options', 'allowKindChange') ? [] : [['kind']]),
    ...(isTrue(entry, 'options', 'allowNameChange') ? [] : [NAME]),
  ];
  const objects: BuiltObject[] = [];
  for (const selected of build.objects) {
    if (!selects(selected)) {
      objects.push(selected);
      continue;
    }
    // Many clusters patch the settings of every release, and not its values.
    const object = selected.workload === 'sifted' && !valueAt(patch, ...VALUES) ? selected : build.whole(selected);
    const writes: Writes = { wrote: [], removed: [] };
    const isBuiltIn = !object.group.includes('.') || object.group.endsWith('.k8s.io');
    let value = strategicMerge(object.value, patch, isBuiltIn, writes);
    if (!value) continue;
    for (const path of kept) value = withValue(value, path, valueAt(object.value, ...path));
    const wrote = writes.wrote.filter((path) => !kept.some((one) => startsWithPath(path, one)));
    objects.push(changeObject(object, value ?? object.value, { kind: 'patch', ...cause, ...writes, wrote }));
  }
  build.objects = objects;
}
