// A description of a configuration file. One table drives its checks, completion, hover help and JSON schema.
import { distance } from 'fastest-levenshtein';
import {
  isNull,
  itemsOf,
  mergedEntriesOf,
  type Node,
  type Path,
  resolveAlias,
  type ScalarNode,
  type Span,
  typeOf,
} from '../document';

export interface Shape {
  readonly doc: string;
  /** A map with these keys. */
  readonly fields?: Readonly<Record<string, Shape>>;
  /** A map with any keys. */
  readonly values?: Shape;
  /** A list. */
  readonly items?: Shape;
  /** A scalar. With `items` too, either form is allowed. */
  readonly scalar?: 'string' | 'boolean' | 'integer' | readonly string[];
}

export type Mismatch =
  | { readonly kind: 'unknown'; readonly path: Path; readonly key: ScalarNode; readonly suggestion: string | undefined }
  | { readonly kind: 'type'; readonly path: Path; readonly span: Span; readonly expected: string };

export function shapeAt(shape: Shape | undefined, path: Path): Shape | undefined {
  return path.reduce((current, step) => {
    if (typeof step === 'number') return current?.items;
    return current?.fields && Object.hasOwn(current.fields, step) ? current.fields[step] : current?.values;
  }, shape);
}

export function* mismatches(source: Node, shape: Shape, path: Path = []): Generator<Mismatch> {
  const node = resolveAlias(source);
  if (isNull(node)) return;
  if (node.kind === 'list' && shape.items) {
    for (const [index, item] of itemsOf(node).entries()) yield* mismatches(item, shape.items, [...path, index]);
  } else if (node.kind === 'map' && (shape.fields ?? shape.values)) {
    for (const { key, value } of mergedEntriesOf(node)) {
      const inner = shapeAt(shape, [key.value]);
      if (inner) yield* mismatches(value, inner, [...path, key.value]);
      else yield { kind: 'unknown', path, key, suggestion: closestName(key.value, Object.keys(shape.fields ?? {})) };
    }
  } else if (node.kind !== 'scalar' || !fitsScalar(node, shape.scalar)) {
    yield { kind: 'type', path, span: source.span, expected: describeShape(shape) };
  }
}

function fitsScalar(node: ScalarNode, scalar: Shape['scalar']): boolean {
  if (scalar === 'boolean') return /^(true|false|yes|no|on|off|y|n)$/i.test(node.value);
  if (scalar === 'integer') return typeOf(node).type === 'int';
  return scalar === 'string' || (scalar?.includes(node.value) ?? false);
}

function describeShape({ items, scalar }: Shape): string {
  const names = { string: 'text', boolean: 'true or false', integer: 'a whole number' };
  const single = typeof scalar === 'string' ? names[scalar] : scalar && `one of ${scalar.join(', ')}`;
  return [single, items && 'a list'].filter(Boolean).join(' or ') || 'a map';
}

/** The known name that `name` is probably a misspelling of. */
export function closestName(name: string, known: readonly string[]): string | undefined {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_]/g, '');
  const ranked = known.map((candidate) => ({ candidate, steps: distance(plain(name), plain(candidate)) }));
  const [best] = ranked.sort((a, b) => a.steps - b.steps);
  return best && best.steps <= Math.min(2, Math.floor(name.length / 3)) ? best.candidate : undefined;
}
