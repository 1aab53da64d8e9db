// Walks our tree and a schema together, which keeps spans and lets a value be of a known type but unknown.
import {
  type Entry,
  formatPath,
  isNull,
  mergedEntriesOf,
  type Node,
  type Path,
  resolveAlias,
  type ScalarNode,
  type Span,
} from '../../document';
import type { Schemas } from './catalog';
import { type Fault, scalarFault, typeFault, typesOf } from './scalar';
import { propertyOf, type Schema } from './schema';
import { nearMiss } from './spelling';
import {
  encryptedType,
  fieldAt,
  hasVariable,
  hidesSomething,
  type Reader,
  readingsOf,
  realItemsOf,
  scalarOf,
} from './value';

export interface ValidateOptions {
  /** For a patch, or an object that patches will complete: nothing is required, and `$patch` directives pass. */
  readonly partial?: boolean;
  /** Who reads the YAML first. When that is not known, whatever either reader gets through passes. */
  readonly reader?: Reader;
}

export interface SchemaProblem {
  readonly kind: 'unknown-field' | 'missing-field' | Fault['kind'];
  /** As written: an encrypted comment counts as a list item. For a missing field, the path that it would have. */
  readonly path: Path;
  readonly span: Span;
  /** Names fields, but never quotes a value. */
  readonly message: string;
  /** The known field or value that this is a near miss of. A fix puts it in place of `span`. */
  readonly suggestion?: string;
  /** False when a newer Kubernetes than the bundled one may accept it. */
  readonly certain: boolean;
}

export interface Place {
  readonly schemas: Schemas;
  readonly options: ValidateOptions;
  readonly path: Path;
  /** Where to point for a map or a list: at its key, rather than at all its lines. */
  readonly anchor: Span;
  /** Go decodes this part into a type of its own, where null is a zero value. */
  readonly builtIn: boolean;
  /** Inside `anyOf` and its like: the schema that has this node's defaults. */
  readonly shape: Schema | undefined;
}

const DIRECTIVE = /^\$(patch$|retainKeys$|setElementOrder\/|deleteFromPrimitiveList\/)/;
/** Their fields have not changed in years, so an unknown one is not a new one. */
const SETTLED = new Set(['core.v1.Secret', 'core.v1.ConfigMap', 'meta.v1.ObjectMeta']);

export function check(node: Node, reference: Schema, outer: Place): SchemaProblem[] {
  if (hasVariable(node)) return [];
  const schema = outer.schemas.resolve(reference);
  const place = reference.ref && !outer.builtIn ? { ...outer, builtIn: true } : outer;
  const target = resolveAlias(node);
  if (isNull(target)) return checkNullItem(schema, place);
  const wrongType =
    target.kind === 'scalar' ? undefined : typeFault(schema, target.kind === 'map' ? 'object' : 'array');
  if (wrongType) return [problem(place, 'type', wrongType.predicate)];
  const problems =
    target.kind === 'scalar'
      ? checkScalar(target, schema, place, node.span)
      : target.kind === 'list'
        ? checkList(target, schema, place)
        : checkMap(target, schema, place, !place.builtIn || SETTLED.has(reference.ref ?? ''));
  return problems.length > 0 ? problems : checkBranches(node, schema, place);
}

function problem({ path, anchor }: Place, kind: SchemaProblem['kind'], predicate: string): SchemaProblem {
  return { kind, path, span: anchor, message: `${formatPath(path) || 'The object'} ${predicate}.`, certain: true };
}

function below({ schemas, options, path, builtIn, shape }: Place, step: string | number, anchor: Span): Place {
  const inner = shape && (typeof step === 'number' ? shape.items : (propertyOf(shape, step) ?? shape.values));
  return { schemas, options, path: [...path, step], anchor, builtIn, shape: inner };
}

/** A null field is dropped, but a null item stays in its list. */
function checkNullItem(schema: Schema, place: Place): SchemaProblem[] {
  const passes = place.builtIn ? !schema.required || place.options.partial : schema.nullable || schema.defaulted;
  return passes ? [] : [problem(place, 'type', 'is empty; fill the item in or remove it')];
}

function checkScalar(scalar: ScalarNode, schema: Schema, place: Place, span: Span): SchemaProblem[] {
  const { path, options, builtIn } = place;
  const readings = readingsOf(scalar, options.reader);
  // kustomize turns an object's own annotations into strings, though not its labels.
  if (path.length === 3 && path[0] === 'metadata' && path[1] === 'annotations' && options.reader !== 'kubectl')
    return [];
  if (builtIn && schema.enum && readings[0]?.value === '') return [];
  const faults = readings.map((reading) => scalarFault(schema, reading, place.schemas.matches));
  const [fault] = faults;
  if (!fault || faults.includes(undefined)) return [];
  const { kind, predicate, suggestion } = fault;
  const advice = kind === 'type' ? typeAdvice(scalar, schema) : '';
  const certain = kind !== 'enum' || !builtIn || suggestion !== undefined;
  return [{ ...problem(place, kind, predicate + advice), span, suggestion, certain }];
}

function typeAdvice(scalar: ScalarNode, schema: Schema): string {
  const types = typesOf(schema) ?? [];
  if (types.includes('array')) return '; start each item with "- "';
  if (types.includes('object')) return '';
  if (encryptedType(scalar)) return `; encrypt it again ${types.includes('string') ? 'in' : 'without'} quotes`;
  if (types.includes('string')) return '; put it in quotes';
  const [unquoted] = readingsOf({ ...scalar, style: 'plain' }, 'kustomize');
  return /^(single|double)$/.test(scalar.style) && types.includes(unquoted?.type ?? '') ? '; remove the quotes' : '';
}

function checkList(list: Node, schema: Schema, place: Place): SchemaProblem[] {
  const { items: itemSchema, uniqueBy } = schema;
  const seen = new Set<string>();
  const items = realItemsOf(list);
  const problems = items.flatMap(([index, item]) => {
    const inner = below(place, index, mergedEntriesOf(item)[0]?.key.span ?? item.span);
    const identity = uniqueBy && identityOf(item, uniqueBy, itemSchema ?? {});
    if (identity && seen.has(identity)) {
      const what = uniqueBy.length > 0 ? `the ${uniqueBy.join(' and ')} of ` : '';
      return [problem(inner, 'value', `repeats ${what}an earlier item; remove or change one`)];
    }
    if (identity) seen.add(identity);
    return itemSchema ? check(item, itemSchema, inner) : [];
  });
  return [...checkCount(items.length, schema.minItems, schema.maxItems, 'item', place), ...problems];
}

/** Undefined when a part of it is not known. */
function identityOf(item: Node, keys: readonly string[], schema: Schema): string | undefined {
  const parts = (keys.length > 0 ? keys : [undefined]).map((key) => {
    const node = key === undefined ? item : fieldAt(item, key);
    if (node) return hasVariable(node) ? undefined : scalarOf(node);
    return propertyOf(schema, key ?? '')?.samples?.[0];
  });
  return parts.includes(undefined) ? undefined : JSON.stringify(parts);
}

function checkCount(count: number, least = 0, most = Infinity, noun: string, place: Place): SchemaProblem[] {
  const amount = (limit: number): string => `${limit} ${noun}${limit === 1 ? '' : 's'}`;
  if (count > most) return [problem(place, 'value', `must have at most ${amount(most)}`)];
  return count < least && !place.options.partial
    ? [problem(place, 'value', `must have at least ${amount(least)}`)]
    : [];
}

function checkMap(map: Node, schema: Schema, place: Place, isSettled: boolean): SchemaProblem[] {
  const { partial } = place.options;
  // Whoever decrypts takes the block off, unless the kind has a field for it.
  const isSetAside = place.path.length === 0 && !propertyOf(schema, 'sops');
  const entries = mergedEntriesOf(map).filter(
    ({ key }) => !(key.value === 'sops' && isSetAside) && !(partial && DIRECTIVE.test(key.value)),
  );
  const problems: SchemaProblem[] = [];
  for (const { key, value } of entries) {
    const property = propertyOf(schema, key.value) ?? schema.values;
    if (property ? isNull(value) || isPlainlyText(value, property) : schema.open === true || hasVariable(key)) continue;
    const inner = below(place, key.value, key.span);
    const found = property ? check(value, property, inner) : unknownField(key.value, map, schema, inner, isSettled);
    for (const one of found) problems.push(one);
  }
  if (!schema.required && schema.minProperties === undefined && schema.maxProperties === undefined) return problems;

  const shape = place.shape ?? schema;
  const isKept = ({ key, value }: Entry): boolean =>
    !isNull(value) || (propertyOf(shape, key.value) ?? shape.values)?.nullable === true;
  const defaulted = Object.entries(shape.properties ?? {}).filter(([, property]) => property.defaulted);
  const present = new Set([...entries.filter(isKept).map(({ key }) => key.value), ...defaulted.map(([name]) => name)]);
  const misspelt = problems.filter(({ path }) => path.length === place.path.length + 1).map((one) => one.suggestion);
  const missing = (partial || entries.some(({ key }) => hasVariable(key)) ? [] : (schema.required ?? []))
    .filter((name) => !present.has(name) && !misspelt.includes(name))
    .map((name) => problem(below(place, name, place.anchor), 'missing-field', 'is required; add it'));
  return [
    ...checkCount(present.size, schema.minProperties, schema.maxProperties, 'key', place),
    ...missing,
    ...problems,
  ];
}

/** Most values that are checked are encrypted strings, of which there is only the type to judge. */
function isPlainlyText(value: Node, schema: Schema): boolean {
  return schema.type === 'string' && !hasBranches(schema) && encryptedType(value) === 'str';
}

function unknownField(name: string, map: Node, schema: Schema, place: Place, isSettled: boolean): SchemaProblem[] {
  const known = Object.entries(schema.properties ?? {});
  const suggestion = nearMiss(
    name,
    known.map(([one]) => one).filter((one) => !fieldAt(map, one)),
  );
  if (suggestion) return [{ ...problem(place, 'unknown-field', `is not a field; write ${suggestion}`), suggestion }];
  if (schema.open) return [];
  const [home] = known.find(([one, child]) => one !== 'status' && propertyOf(place.schemas.resolve(child), name)) ?? [];
  const where = isSettled ? '' : ` in Kubernetes ${place.schemas.kubernetesVersion}`;
  const advice = home ? `it may belong under ${home}` : 'check its indentation, or remove it';
  return [{ ...problem(place, 'unknown-field', `is not a field${where}; ${advice}`), certain: isSettled }];
}

function hasBranches({ allOf, anyOf, oneOf, not }: Schema): boolean {
  return Boolean(allOf?.length || anyOf?.length || oneOf?.length || not);
}

function checkBranches(node: Node, schema: Schema, outer: Place): SchemaProblem[] {
  if (!hasBranches(schema)) return [];
  const { allOf = [], anyOf = [], oneOf = [], not } = schema;
  const place = { ...outer, shape: outer.shape ?? schema };
  const run = (branch: Schema): SchemaProblem[] => check(node, branch, place);
  const passing = (branches: readonly Schema[]): number => branches.filter((one) => run(one).length === 0).length;
  const problems = allOf.flatMap(run);
  if (problems.length > 0) return problems;
  for (const branches of [anyOf, oneOf]) {
    if (branches.length === 0 || passing(branches) > 0) continue;
    const needs = new Set(branches.flatMap((one) => run(one)[0]?.message ?? []));
    const none = problem(place, 'value', 'fits none of the forms that its CRD allows');
    return [{ ...none, message: `${none.message} ${[...needs].join(' Or: ')}` }];
  }
  // What is unknown or left out passes every branch, so it cannot be blamed for passing too many.
  if (place.options.partial || hidesSomething(node)) return [];
  if (passing(oneOf) > 1) {
    const names = new Set(oneOf.flatMap((one) => (run(one).length === 0 ? (one.required ?? []) : [])));
    const advice = names.size > 1 ? `; keep one of ${[...names].join(', ')}` : '';
    return [problem(place, 'value', `fits several forms of which its CRD allows only one${advice}`)];
  }
  return not && passing([not]) > 0 ? [problem(place, 'value', 'has a form that its CRD rules out')] : [];
}
