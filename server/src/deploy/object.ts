// Making, changing and questioning one built object.
import { type Document, type Node, type Path, type Span, startsWithPath, textAt } from '../document';
import type { BuiltObject, DocumentSource, FinalIdentity, Step, Unknown } from './model';
import {
  idOf,
  isList,
  NAME,
  NAMESPACE,
  type ObjectId,
  type Origin,
  originAt,
  settingAt,
  toValue,
  unpack,
  type Value,
  withValue,
} from '../kubernetes';

export const FLUX_GROUP = 'kustomize.toolkit.fluxcd.io';

// kustomize takes every kind that it does not know for namespaced.
const CLUSTER_SCOPED = new Set(
  `Namespace Node PersistentVolume ComponentStatus ClusterRole ClusterRoleBinding CustomResourceDefinition APIService
  MutatingWebhookConfiguration ValidatingWebhookConfiguration StorageClass CSIDriver CSINode VolumeAttachment
  PriorityClass RuntimeClass IngressClass PodSecurityPolicy CertificateSigningRequest FlowSchema
  PriorityLevelConfiguration`.split(/\s+/),
);

/** The objects of one YAML document, before any build has changed them. */
export function objectsOf(root: Value, file: string, document: number): BuiltObject[] {
  return unpack(root)
    .filter(({ value }) => isResource(value))
    .map(({ value }) => {
      const listed = value !== root && isEncrypted(root) && !isEncrypted(value);
      return createObject(value, { file, document, encrypted: listed || isEncrypted(value), listed });
    });
}

/** The same for a file that nothing builds. */
export function objectsWrittenIn({ path, roots, problems }: Document): BuiltObject[] {
  const locate = ({ start, end }: Span): Origin => ({ file: path, start, end });
  return problems.length > 0 ? [] : roots.flatMap((root, at) => objectsOf(toValue(root, locate), path, at));
}

/** Whether kustomize takes it. */
export function isResource(value: Value): boolean {
  const { kind, name } = idOf(value);
  return isList(value) || (kind !== '' && name !== '');
}

export function isEncrypted(value: Node): boolean {
  return textAt(value, 'sops', 'mac') !== undefined;
}

/** The patch that gave a `sops` block to an object which was written without one. */
export function stepBringingSops({ source, value, trail }: BuiltObject): Step | undefined {
  if (source.encrypted || trail.length === 0 || !isEncrypted(value)) return undefined;
  return trail.findLast(({ wrote }) => wrote.some(([field]) => field === 'sops'));
}

export function createObject(value: Value, source: DocumentSource): BuiltObject {
  const { group, version, kind, name, namespace } = idOf(value);
  return {
    group,
    version,
    kind,
    name,
    namespace,
    value,
    source,
    namedAt: originAt(value, ...NAME),
    hashSuffix: false,
    trail: [],
    formerly: [],
    doubts: [],
    // A spread that adds a field gives each object a hidden class of its own in Node 20, which slows every reader.
    inputs: undefined,
    workload: undefined,
    unsubstituted: undefined,
  };
}

export function changeObject(object: BuiltObject, value: Value, step: Step): BuiltObject {
  const identity = idOf(value);
  const { group, version, kind, name, namespace } = object;
  const renamed = identity.name !== name || identity.namespace !== namespace || identity.kind !== kind;
  const formerly = renamed ? [...object.formerly, { group, version, kind, name, namespace }] : object.formerly;
  return { ...object, ...identity, value, formerly, trail: [...object.trail, step] };
}

export function setField(object: BuiltObject, path: Path, next: Value, kind: Step['kind']): BuiltObject {
  const step = { kind, origin: next.span, wrote: [path] };
  return changeObject(object, withValue(object.value, path, next) ?? object.value, step);
}

export function withDoubt(object: BuiltObject, path: Path, unknown: Unknown): BuiltObject {
  const isKnown = object.doubts.some((doubt) => startsWithPath(path, doubt.path));
  return isKnown ? object : { ...object, doubts: [...object.doubts, { path, unknown }] };
}

/** Why the value at `path` cannot be relied on, if so. Ask before reporting a field as wrong or as absent. */
export function doubtAbout(object: BuiltObject, ...path: Path): Unknown | undefined {
  const doubt = object.doubts.find((one) => startsWithPath(path, one.path) || startsWithPath(one.path, path));
  if (doubt) return doubt.unknown;
  const setting = settingAt(object.value, ...path);
  if (setting?.value.startsWith('ENC[')) {
    return { reason: 'unreadable', origin: setting.span, message: 'This value is encrypted.' };
  }
  if (!setting || !isTemplated(setting.value)) return undefined;
  const message = 'This depends on a variable whose value the repository does not show.';
  return { reason: 'unresolved-variable', origin: setting.span, message };
}

/** Whether a variable of Flux, Argo CD or the Flux Operator is left in the text. */
export function isTemplated(text: string): boolean {
  return /[${]\{|<<.*>>/.test(text);
}

export function finalIdentity(object: BuiltObject): FinalIdentity {
  const [kind, name, namespace] = [['kind'], NAME, NAMESPACE].map((path) => doubtAbout(object, ...path));
  return {
    kind: kind ? undefined : object.kind,
    name: name ? undefined : object.name,
    namespace: namespace ? undefined : object.namespace,
    hashSuffix: object.hashSuffix,
    unknown: kind ?? name ?? namespace,
  };
}

export function isClusterScoped({ kind, group }: ObjectId): boolean {
  return CLUSTER_SCOPED.has(kind) && (!group.includes('.') || group.endsWith('.k8s.io'));
}

export function effectiveNamespace(identity: ObjectId): string {
  return isClusterScoped(identity) ? '' : (identity.namespace ?? 'default');
}

/** Whether the object has, or ever had, this identity. */
export function answersTo(object: BuiltObject, wanted: ObjectId): boolean {
  const matches = (identity: ObjectId): boolean =>
    identity.name === wanted.name &&
    identity.kind === wanted.kind &&
    identity.group === wanted.group &&
    identity.version === wanted.version &&
    effectiveNamespace(identity) === effectiveNamespace(wanted);
  return matches(object) || object.formerly.some(matches);
}

export function isFluxKustomization({ kind, group }: ObjectId): boolean {
  return kind === 'Kustomization' && group === FLUX_GROUP;
}

export function isArgoApplication({ kind, group }: ObjectId): boolean {
  return group === 'argoproj.io' && (kind === 'Application' || kind === 'ApplicationSet');
}

/** Flux's opt-out, which is a label or an annotation for substitution and only an annotation for decryption. */
export function optsOut(object: BuiltObject, of: 'decrypt' | 'substitute'): boolean {
  const setting = (place: string): string | undefined => textAt(object.value, 'metadata', place, `${FLUX_GROUP}/${of}`);
  // Only for decryption does Flux take any letter case.
  if (of === 'decrypt') return setting('annotations')?.toLowerCase() === 'disabled';
  return setting('annotations') === 'disabled' || setting('labels') === 'disabled';
}

/** What an operator, a chart or a bootstrap makes stands in no document. */
export function isImplied({ source }: BuiltObject): boolean {
  return source.document < 0;
}
