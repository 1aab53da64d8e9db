// The values of a file that Flux's postBuild rewrites, and what it makes of each.
import { remember } from '../../collections';
import {
  type Applier,
  type BuiltObject,
  fill,
  type Filled,
  lookupIn,
  mayBeSubstituted,
  referencesIn,
  type Variable,
  variablesFor,
} from '../../deploy';
import type { Path } from '../../document';
import { placesIn } from '../../deploy/flux/substitution/places';
import { childrenOf, type Origin, originAt, type Scalar, type Value } from '../../kubernetes';
import type { Related, RuleContext } from '../rule';
import { graphFor, relatedAt } from './flux';
import { mayBeOverwritten } from './overlays';

export interface Substituted {
  readonly applier: Applier;
  readonly object: BuiltObject;
  readonly path: Path;
  readonly span: Origin;
  readonly filled: Filled;
  /** The defined variables that it asks for, by name. */
  readonly used: ReadonlyMap<string, Variable>;
}

const found = new WeakMap<RuleContext, Substituted[]>();

export function substitutedIn(context: RuleContext): Substituted[] {
  return remember(found, context, () => [...findSubstituted(context)]);
}

/** The variables' definitions, or else the place that turns substitution on. */
export function causesOf({ used, applier }: Substituted): Related[] {
  if (used.size > 0) return [...used.values()].map(({ origin }) => relatedAt(origin, 'Filled in from here'));
  const origin = applier.object ? originAt(applier.object.value, 'spec', 'postBuild') : applier.origin;
  return [relatedAt(origin, 'Substitution is turned on here')];
}

function* findSubstituted(context: RuleContext): Generator<Substituted> {
  const { path: file, text: source } = context.document;
  const decrypted = new Map<string, string>();
  for (const [{ scalar, state }, { plaintext }] of context.opened.flatMap(({ values }) => [...values])) {
    const text = state === 'encrypted' && plaintext.bytes().includes('$') ? plaintext.bytes().toString() : '';
    if (mayBeSubstituted(text)) decrypted.set(scalar.value, text);
  }
  const graph = decrypted.size > 0 || mayBeSubstituted(source) ? graphFor(context) : undefined;
  const seen = new Map<Applier, Set<BuiltObject>>();
  for (const { object, applier } of graph ? [...graph.objectsFrom(file), ...graph.placementsOf(file)] : []) {
    const own = remember(seen, applier, () => new Set<BuiltObject>());
    const variables = object && !own.has(object) && variablesFor(applier, object);
    if (!variables || mayBeOverwritten(object, ['metadata', 'annotations'])) continue;
    own.add(object);
    const lookup = lookupIn(variables, (variable) => context.variables.get(variable)?.text());
    for (const [path, { span, value }] of scalarsIn(object.unsubstituted ?? object.value, decrypted.size > 0)) {
      const text = (applier.decrypts ? decrypted.get(value) : undefined) ?? value;
      if (span.file !== file || !mayBeSubstituted(text) || mayBeOverwritten(object, path)) continue;
      const filled = fill(text, lookup, typeof path.at(-1) === 'number');
      const used = new Map<string, Variable>();
      for (const { name } of referencesIn(text)) {
        const variable = variables.values.get(name);
        if (variable) used.set(name, variable);
      }
      yield { applier, object, path, span, filled, used };
    }
  }
}

/** Only those that have a dollar in them, or with `withCiphertext` may have once they are decrypted. */
function scalarsIn(object: Value, withCiphertext: boolean): [Path, Scalar][] {
  if (withCiphertext) return allScalarsIn(object, []);
  return placesIn(object).flatMap(({ path, scalar, isKey }): [Path, Scalar][] => (isKey ? [] : [[path, scalar]]));
}

function allScalarsIn(value: Value, path: Path): [Path, Scalar][] {
  if (value.kind === 'scalar') return [[path, value]];
  return childrenOf(value).flatMap(([step, child]) => allScalarsIn(child, [...path, step]));
}
