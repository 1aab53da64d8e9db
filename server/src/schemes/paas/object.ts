// Finding Paas and PaasNS objects, and the places in them that hold secrets.
import { remember } from '../../collections';
import {
  ByDocument,
  type Document,
  entriesOf,
  type Entry,
  entryOf,
  itemsOf,
  type Node,
  type Path,
  scalarAt,
  type ScalarNode,
  textAt,
} from '../../document';
import { isTrue, objectOf } from '../../kubernetes';
import type { ProtectedValue } from '../scheme';
import { mayBeRemnant, stateOf, type ValueState } from './state';

export const PAAS_GROUP = 'cpet.belastingdienst.nl';
export const PAAS_TYPES = { group: PAAS_GROUP, kinds: ['Paas', 'PaasNS'], versions: ['v1alpha2', 'v1alpha1'] } as const;
export const SECRET_FIELD_NAMES = ['secrets', 'sshSecrets'] as const;
export type FieldName = (typeof SECRET_FIELD_NAMES)[number];

export interface PaasObject {
  readonly document: Document;
  readonly root: number;
  /** The misspelling `PaasNs` is taken as `PaasNS`. */
  readonly kind: 'Paas' | 'PaasNS';
  readonly version: string;
  readonly name: string | undefined;
  readonly namespace: string | undefined;
  /** A PaasNS's `spec.paas`. */
  readonly statedOwner: string | undefined;
  /** The field that this API version reads. */
  readonly field: FieldName;
  /** `spec` comes first. */
  readonly levels: readonly [Level, ...Level[]];
  readonly secrets: readonly PaasSecret[];
}

/** A place that can have secrets of its own: `spec`, a capability or a namespace. */
export interface Level {
  readonly kind: 'spec' | 'capability' | 'namespace';
  /** The capability's or the namespace's. */
  readonly name: string;
  /** None for a namespace of v1alpha1, which is only a name in a list. */
  readonly path: Path | undefined;
  readonly entry: Entry | undefined;
  readonly enabled: boolean;
  /** The secret fields that it has, under either name. */
  readonly fields: readonly Entry[];
  readonly secrets: readonly PaasSecret[];
}

export interface PaasSecret extends ProtectedValue {
  readonly url: string;
  readonly key: ScalarNode;
  /** Where the text is written, which for an alias is its anchor. */
  readonly scalar: ScalarNode;
  readonly text: string;
  readonly state: ValueState;
  /** Under the other API version's field, where the operator does not look. */
  readonly misplaced: boolean;
}

const found = new ByDocument<PaasObject[]>();

/** Gives the same objects for the same document. */
export function paasObjectsIn(document: Document): readonly PaasObject[] {
  return remember(found, document, () => document.roots.flatMap((_, root) => readObject(document, root) ?? []));
}

/** Every ciphertext of a file, or of none. */
export function paasTextsIn(document: Document | undefined): string[] {
  const secrets = (document ? paasObjectsIn(document) : []).flatMap((object) => object.secrets);
  return secrets.flatMap(({ state, text }) => (state === 'ciphertext' ? text : []));
}

export function isPaasObject(node: Node | undefined): boolean {
  const { kind, group } = objectOf(node);
  return /^Paas(N[Ss])?$/.test(kind) && group === PAAS_GROUP;
}

function readObject(document: Document, root: number): PaasObject | undefined {
  if (!isPaasObject(document.roots[root])) return undefined;
  const { version, kind: written, name, namespace, value: node } = objectOf(document.roots[root]);
  const kind = written === 'Paas' ? 'Paas' : 'PaasNS';
  const legacy = version === 'v1alpha1';
  const field = legacy ? 'sshSecrets' : 'secrets';
  const inSops = entryOf(node, 'sops') !== undefined;
  const level = (levelKind: Level['kind'], name: string, path?: Path, entry?: Entry): Level => {
    const fields = SECRET_FIELD_NAMES.flatMap((fieldName) => entryOf(entry?.value, fieldName) ?? []);
    const secrets = fields.flatMap(({ key, value }) =>
      entriesOf(value).flatMap(
        (one) => readSecret(one, root, [...(path ?? []), key.value], key.value !== field, inSops) ?? [],
      ),
    );
    const enabled = !legacy || levelKind !== 'capability' || isTrue(entryOf(entry?.value, 'enabled')?.value);
    return { kind: levelKind, name, path, entry, enabled, fields, secrets };
  };

  const spec = entryOf(node, 'spec');
  const section = (name: string): Node | undefined => (kind === 'Paas' ? entryOf(spec?.value, name)?.value : undefined);
  const levelsIn = (name: string, levelKind: Level['kind']): Level[] =>
    entriesOf(section(name)).map((one) => level(levelKind, one.key.value, ['spec', name, one.key.value], one));
  const levels: PaasObject['levels'] = [
    level('spec', '', ['spec'], spec),
    ...levelsIn('capabilities', 'capability'),
    ...levelsIn('namespaces', 'namespace'),
    ...itemsOf(section('namespaces')).map((item) => level('namespace', textAt(item) ?? '')),
  ];
  return {
    document,
    root,
    kind,
    version,
    name: name || undefined,
    namespace,
    statedOwner: textAt(spec?.value, 'paas') || undefined,
    field,
    levels,
    secrets: levels.flatMap(({ secrets }) => secrets).sort((a, b) => a.span.start - b.span.start),
  };
}

function readSecret(
  { key, value }: Entry,
  root: number,
  parent: Path,
  misplaced: boolean,
  inSops: boolean,
): PaasSecret | undefined {
  const scalar = scalarAt(value);
  // `$patch` is an instruction to kustomize.
  if (!scalar || key.value === '$patch') return undefined;
  const text = textAt(scalar) ?? '';
  const state = inSops ? 'deferred' : stateOf(text);
  const encrypted = state !== 'clear' && state !== 'deferred';
  const doubtful = state === 'deferred' || (state === 'clear' && mayBeRemnant(text));
  const url = key.value;
  return {
    root,
    path: [...parent, url],
    span: value.span,
    encrypted,
    doubtful,
    url,
    key,
    scalar,
    text,
    state,
    misplaced,
  };
}

/** For messages: "the capability argocd". */
export function describeLevel(object: PaasObject, { kind, name }: Level): string {
  return kind === 'spec' ? `the ${object.kind} ${object.name ?? ''}`.trim() : `the ${kind} ${name}`;
}
