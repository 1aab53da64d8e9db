// The places in an object that name a Secret.
import { remember } from '../../collections';
import { type Path, textAt } from '../../document';
import { isTrue, type KubeObject } from '../object';
import { childrenOf, fieldsAt, listAt, type Scalar, settingAt, type Value, valueAt } from '../value';
import type { Reference } from './model';
import { scalarIn, type Shaped, shapedReferences } from './shapes';
import { NEVER_REFER, type Row, TABLE } from './table';

export type * from './model';

type Subject = KubeObject<Value>;

const ROWS = new Map(
  Object.entries(TABLE).flatMap(([types, rows]) => {
    const [group, kinds = ''] = types.split('/');
    return kinds.split(' ').map((kind) => [`${group}/${kind}`, rows] as const);
  }),
);

const known = new WeakMap<Subject, readonly Reference[]>();

export function referencesOf(object: Subject): readonly Reference[] {
  return remember(known, object, () => {
    const rows = ROWS.get(`${object.group}/${object.kind}`);
    const found = rows ? byRows(object, rows) : NEVER_REFER.test(object.kind) ? [] : byShape(object);
    return found.concat(object.kind === 'HelmRelease' ? inValues(object) : []);
  });
}

function byRows(object: Subject, rows: readonly Row[]): Reference[] {
  const found: Reference[] = [];
  for (const row of rows) {
    const isNew = ({ holder }: Reference): boolean => !row.anywhere || !found.some((one) => one.holder === holder);
    found.push(...byRow(object, row).filter(isNew));
  }
  return found;
}

function byRow(object: Subject, row: Row): Reference[] {
  const common = (holder: Value): Pick<Reference, 'namespace' | 'inIssuerNamespace' | 'strayNamespace'> => {
    const written = settingAt(holder, 'namespace');
    if (row.namespace === 'field') return { namespace: namespaceFor(object, holder) };
    if (row.namespace === 'issuer') return { namespace: undefined, inIssuerNamespace: true, strayNamespace: written };
    return { namespace: object.namespace, strayNamespace: row.optional ? undefined : written };
  };
  return expand(object.value, row.at.split('.'), []).flatMap(({ value: holder, path }): Reference[] => {
    const { purpose, defaultKey, name: field = 'name' } = row;
    if (row.anywhere) {
      return shapedReferences(holder, path).map((one) => {
        // A webhook's settings follow no schema.
        if (one.path.includes('webhook')) return fromShape(one, writtenNamespace(one.holder));
        const evidence = one.evidence === 'shape' ? 'kind' : 'guess';
        return { ...one, ...common(one.holder), purpose, evidence, optional: false };
      });
    }
    const name = scalarIn(holder, field);
    const kind = textAt(holder, 'kind') ?? (row.kind === 'implied' ? 'Secret' : undefined);
    if (!name || (row.kind && kind !== 'Secret')) return [];
    const optional = row.optional ?? isTrue(holder, 'optional');
    const needs = row.needs?.(object.value);
    const reference = { name, path: [...path, field], holder, purpose, defaultKey, needs, optional, ...common(holder) };
    const keys = (row.key ? expand(holder, row.key.split('.'), []) : []).flatMap(({ value }) =>
      value.kind === 'scalar' ? [value] : [],
    );
    if (keys.length > 0) return keys.map((key) => ({ key, evidence: 'kind', ...reference }));
    const mounted = field === 'secretName' && purpose === 'files' ? subPathsOf(object.value, path) : [];
    return [
      { evidence: 'kind', ...reference },
      ...mounted.map((key) => ({ key, evidence: 'shape' as const, ...reference })),
    ];
  });
}

/** A mount of one file of a Secret's volume names a key. The pod starts without it, with a folder in its place. */
function subPathsOf(object: Value, secret: Path): Scalar[] {
  const [volume, pod] = [valueAt(object, ...secret.slice(0, -1)), valueAt(object, ...secret.slice(0, -3))];
  return ['containers', 'initContainers']
    .flatMap((list) => listAt(pod, list).flatMap((container) => listAt(container, 'volumeMounts')))
    .flatMap((mount) => (textAt(mount, 'name') === textAt(volume, 'name') && settingAt(mount, 'subPath')) || []);
}

function byShape(object: Subject): Reference[] {
  return fieldsAt(object.value)
    .filter(({ key }) => !/^(metadata|status|sops)$/.test(key.value))
    .flatMap(({ key, value }) => shapedReferences(value, [key.value]))
    .map((one) => fromShape(one, namespaceFor(object, one.holder)));
}

/** A chart's objects land in the release's target namespace. */
function inValues({ value, namespace }: Subject): Reference[] {
  const target = settingAt(value, 'spec', 'targetNamespace')?.value ?? namespace;
  return referencesInValues(valueAt(value, 'spec', 'values'), target);
}

/** The paths are those that the values would have in a HelmRelease. */
export function referencesInValues(values: Value | undefined, namespace: string | undefined): Reference[] {
  return shapedReferences(values, ['spec', 'values']).map((one) =>
    fromShape(one, writtenNamespace(one.holder) ?? namespace),
  );
}

function fromShape(one: Shaped, namespace: string | undefined): Reference {
  return { namespace, optional: one.isOff || isTrue(one.holder, 'optional'), ...one };
}

/** kustomize gives a namespace even to the cluster's own kinds, when it does not know them. */
function namespaceFor({ kind, namespace }: Subject, holder: Value): string | undefined {
  const isUnplaced = /^Cluster\w|^(Application(Set)?|PersistentVolume|StorageClass|Bundle)$/.test(kind);
  return writtenNamespace(holder) ?? (isUnplaced ? undefined : namespace);
}

function writtenNamespace(holder: Value): string | undefined {
  return (settingAt(holder, 'namespace') ?? settingAt(holder, 'secretNamespace'))?.value;
}

function expand(value: Value | undefined, steps: readonly string[], path: Path): { value: Value; path: Path }[] {
  const [step, ...rest] = steps;
  if (!value || step === undefined) return value ? [{ value, path }] : [];
  const next = step === '*' ? childrenOf(value) : [[step, valueAt(value, step)] as const];
  return next.flatMap(([taken, child]) => expand(child, rest, [...path, taken]));
}
