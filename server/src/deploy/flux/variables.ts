// Flux's postBuild: which variables a Kustomization has, and what they make of an object.
import { type Path, textAt } from '../../document';
import { fieldsAt, isSecretKind, listAt, originAt, type Scalar, toValue, type Value, valueAt } from '../../kubernetes';
import { followsName } from '../kustomize/name-references';
import type { Applier, BuiltObject, Variable, Variables } from '../model';
import { changeObject, doubtAbout, optsOut } from '../object';
import type { Lookup } from './substitution/evaluate';
import { fill, fillInPart, mayBeSubstituted } from './substitution/fill';
import { placesIn } from './substitution/places';

/** With `isHashed`, the object is one to whose name kustomize appends a hash. */
export type FindObject = (
  kind: string,
  namespace: string | undefined,
  name: string,
  isHashed?: boolean,
) => BuiltObject | undefined;

const SOURCES = ['spec', 'postBuild', 'substituteFrom'];

export function variablesOf(kustomization: BuiltObject, find: FindObject): Variables | undefined {
  const postBuild = valueAt(kustomization.value, 'spec', 'postBuild');
  const isDoubtful = doubtAbout(kustomization, 'spec', 'postBuild') !== undefined;
  if (!postBuild && !isDoubtful) return undefined;
  const values = new Map<string, Variable>();
  let complete = !isDoubtful;
  for (const [at, reference] of listAt(kustomization.value, ...SOURCES).entries()) {
    const [kind = '', name = ''] = [textAt(reference, 'kind'), textAt(reference, 'name')];
    const holder = find(kind, kustomization.namespace, name, followsName(kustomization, [...SOURCES, at, 'name']));
    if (!holder || doubtAbout(holder, 'data')) {
      complete = false;
      // What cannot be seen may override all that came before it.
      for (const [key, { origin }] of values) values.set(key, { text: undefined, origin });
      continue;
    }
    for (const { key, value } of [...fieldsAt(holder.value, 'data'), ...fieldsAt(holder.value, 'stringData')]) {
      // A Secret's values stay out even when they are in clear: names end up in messages.
      const isClear = !isSecretKind(holder) && value.kind === 'scalar' && !value.opaque;
      const text = isClear && !value.value.startsWith('ENC[') ? value.value : undefined;
      values.set(key.value, { text, origin: key.span, holder });
    }
  }
  for (const { key, value } of fieldsAt(postBuild, 'substitute')) {
    values.set(key.value, { text: textAt(value) ?? '', origin: key.span });
  }
  for (const [name, { origin }] of isDoubtful ? values : []) {
    if (doubtAbout(kustomization, 'spec', 'postBuild', 'substitute', name))
      values.set(name, { text: undefined, origin });
  }
  const isActive = values.size > 0 || textAt(postBuild, 'substituteStrategy') === 'Always';
  return { active: isActive || (complete ? false : undefined), complete, values };
}

/** The variables that are certain to be put into this object, if any are. */
export function variablesFor(applier: Applier | undefined, object: BuiltObject): Variables | undefined {
  return applier?.variables?.active && !optsOut(object, 'substitute') ? applier.variables : undefined;
}

/**
 * `opened` gives what a key has made of a variable from a Secret. One that is unset and has no default counts as not
 * known, since it is empty before Flux 2.9 and an error from then on.
 */
export function lookupIn(variables: Variables, opened?: (variable: Variable) => string | undefined): Lookup {
  return (name, hasDefault) => {
    const variable = variables.values.get(name);
    if (variable) return (variable.text ?? opened?.(variable))?.replaceAll('\n', '');
    return variables.complete && hasDefault ? '' : undefined;
  };
}

/** What cannot be resolved stays as written, which is how `doubtAbout` knows. */
export function substitute(object: BuiltObject, variables: Variables, kustomization: BuiltObject): BuiltObject {
  if (!variables.active || placesIn(object.value).length === 0 || optsOut(object, 'substitute')) return object;
  const { value, wrote } = filledIn(object.value, lookupIn(variables));
  if (wrote.length === 0) return object;
  const origin = originAt(kustomization.value, 'spec', 'postBuild');
  return { ...changeObject(object, value, { kind: 'substitution', origin, wrote }), unsubstituted: object.value };
}

function filledIn(root: Value, lookup: Lookup): { value: Value; wrote: Path[] } {
  const wrote: Path[] = [];
  const path: Path[number][] = [];
  const inScalar = (scalar: Scalar): Value => {
    if (!mayBeSubstituted(scalar.value)) return scalar;
    const filled = fill(scalar.value, lookup, typeof path.at(-1) === 'number');
    const text = filled.outcome === 'unknown' ? fillInPart(scalar.value, lookup) : scalar.value;
    if (filled.outcome !== 'value' && text === scalar.value) return scalar;
    wrote.push([...path]);
    return filled.outcome === 'value' ? toValue(filled.node, () => scalar.span) : { ...scalar, value: text };
  };
  const below = (step: Path[number], value: Value): Value => {
    path.push(step);
    const result = within(value);
    path.pop();
    return result;
  };
  const within = (value: Value): Value => {
    if (value.kind === 'scalar') return inScalar(value);
    const before = wrote.length;
    if (value.kind === 'list') {
      const items = value.items.map((item, at) => below(at, item));
      return wrote.length === before ? value : { ...value, items };
    }
    const entries = value.entries.map((field) => {
      const key = below(field.key.value, field.key);
      const value = below(field.key.value, field.value);
      return key === field.key && value === field.value
        ? field
        : { key: key.kind === 'scalar' ? key : field.key, value };
    });
    return wrote.length === before ? value : { ...value, entries };
  };
  return { value: within(root), wrote };
}
