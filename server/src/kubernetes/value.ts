// The document tree without aliases, where each span also names its file. The queries of `document` work on it.
// Values are immutable, so objects built from one base share all that no overlay changed.
import {
  entryOf,
  mergedEntriesOf,
  type Node,
  follow,
  type Path,
  resolveAlias,
  type ScalarNode,
  type Span,
  textAt,
} from '../document';

export interface Origin extends Span {
  readonly file: string;
}

export type Value = Scalar | Mapping | List;

export interface Scalar extends ScalarNode {
  readonly span: Origin;
  /** Generated from a file that is encrypted or was not read; `value` is then empty. */
  readonly opaque?: true;
}

export interface Field {
  readonly key: Scalar;
  readonly value: Value;
}

export interface Mapping {
  readonly kind: 'map';
  readonly span: Origin;
  readonly flow: boolean;
  readonly entries: readonly Field[];
}

export interface List {
  readonly kind: 'list';
  readonly span: Origin;
  readonly flow: boolean;
  readonly items: readonly Value[];
}

type Locate = (span: Span) => Origin;

// This runs for every node of every manifest, where spreading costs several times as much as naming the fields.
export function toValue(source: Node, locate: Locate): Value {
  const node = resolveAlias(source);
  if (node.kind === 'scalar') return toScalar(node, locate);
  const span = locate(node.span);
  if (node.kind === 'list')
    return { kind: 'list', span, flow: node.flow, items: node.items.map((item) => toValue(item, locate)) };
  const entries = mergedEntriesOf(node).map(({ key, value }) => ({
    key: toScalar(key, locate),
    value: toValue(value, locate),
  }));
  return { kind: 'map', span, flow: node.flow, entries };
}

function toScalar({ span, value, style, tag }: ScalarNode, locate: Locate): Scalar {
  const located: Scalar = { kind: 'scalar', span: locate(span), value, style };
  return tag ? { tag, ...located } : located;
}

export function scalar(value: string, span: Origin): Scalar {
  return { kind: 'scalar', span, value, style: 'double' };
}

export function mapping(span: Origin, entries: readonly Field[] = []): Mapping {
  return { kind: 'map', span, flow: false, entries };
}

export function startOf(file: string): Origin {
  return { file, start: 0, end: 0 };
}

export function valueAt(value: Value | undefined, ...path: Path): Value | undefined {
  return follow(value, path) as Value | undefined;
}

export function fieldsAt(value: Value | undefined, ...path: Path): readonly Field[] {
  const found = follow(value, path) as Value | undefined;
  return found?.kind === 'map' ? found.entries : [];
}

export function listAt(value: Value | undefined, ...path: Path): readonly Value[] {
  const found = follow(value, path) as Value | undefined;
  return found?.kind === 'list' ? found.items : [];
}

/** A list's items or a map's values, each with the step that leads to it. */
export function childrenOf(value: Value): (readonly [string | number, Value])[] {
  if (value.kind === 'scalar') return [];
  return value.kind === 'list' ? [...value.items.entries()] : value.entries.map(({ key, value }) => [key.value, value]);
}

/** The scalar, unless it is null or empty, which kustomize and Flux take as not set. */
export function settingAt(value: Value | undefined, ...path: Path): Scalar | undefined {
  const found = follow(value, path) as Value | undefined;
  return found?.kind === 'scalar' && textAt(found) ? found : undefined;
}

export function settingsAt(value: Value | undefined, ...path: Path): Scalar[] {
  return listAt(value, ...path).flatMap((item) => settingAt(item) ?? []);
}

/** Where a finding about `path` belongs: on its scalar, else on its key, else on the nearest parent that exists. */
export function originAt(value: Value, ...path: Path): Origin {
  let origin = value.span;
  let current = value;
  for (const step of path) {
    const next = valueAt(current, step);
    if (!next) break;
    const key = typeof step === 'string' && next.kind !== 'scalar' ? entryOf(current, step)?.key : undefined;
    origin = (key as Scalar | undefined)?.span ?? next.span;
    current = next;
  }
  return origin;
}

/** A copy with `path` set, creating the maps on the way, or with it removed when `next` is undefined. */
export function withValue(value: Value | undefined, path: Path, next: Value | undefined): Value | undefined {
  const [step, ...rest] = path;
  if (step === undefined) return next;
  const old = valueAt(value, step);
  const child = withValue(old, rest, next);
  if (child === old) return value;
  if (typeof step === 'number') {
    if (value?.kind !== 'list') return value;
    return { ...value, items: child ? value.items.toSpliced(step, 1, child) : value.items.toSpliced(step, 1) };
  }
  if (!child)
    return (
      value &&
      mapping(
        value.span,
        fieldsAt(value).filter(({ key }) => key.value !== step),
      )
    );
  const map = value?.kind === 'map' ? value : mapping(child.span);
  const entries = old
    ? map.entries.map((field) => (field.key.value === step ? { key: field.key, value: child } : field))
    : [...map.entries, { key: scalar(step, child.span), value: child }];
  return { ...map, entries };
}

/** Changes scalar values, and keeps each branch in which none changed. */
export function mapScalars(value: Value, change: (text: string) => string): Value {
  if (value.kind === 'scalar') {
    const text = change(value.value);
    return text === value.value ? value : { ...value, value: text };
  }
  if (value.kind === 'list') {
    const items = value.items.map((item) => mapScalars(item, change));
    return items.every((item, at) => item === value.items[at]) ? value : { ...value, items };
  }
  const entries = value.entries.map((field) => {
    const changed = mapScalars(field.value, change);
    return changed === field.value ? field : { key: field.key, value: changed };
  });
  return entries.every((field, at) => field === value.entries[at]) ? value : { ...value, entries };
}

/** Builds a map from the settings that are present, by dotted path. */
export function assemble(span: Origin, settings: Readonly<Record<string, Value | string | undefined>>): Value {
  let result: Value = mapping(span);
  for (const [path, setting] of Object.entries(settings)) {
    const value = typeof setting === 'string' ? scalar(setting, span) : setting;
    if (value) result = withValue(result, path.split('.'), value) ?? result;
  }
  return result;
}
