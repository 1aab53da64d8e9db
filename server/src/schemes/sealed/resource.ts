// A SealedSecret's parts, read without a key.
import {
  entriesOf,
  isLegacyBoolean,
  isNull,
  type Node,
  nodeAt,
  type Path,
  resolveAlias,
  type ScalarNode,
  type Span,
  startsWithPath,
  textAt,
} from '../../document';
import { objectOf } from '../../kubernetes';
import { UserError } from '../../user-error';
import { type Binding, bindingOf } from './binding';
import { type Ciphertext, readCiphertext } from './ciphertext';

export const SEALED_TYPES = { group: 'bitnami.com', kinds: ['SealedSecret'], versions: ['v1alpha1'] } as const;
export const ENCRYPTED_DATA: Path = ['spec', 'encryptedData'];
export const TEMPLATE: Path = ['spec', 'template'];
export const TEMPLATE_DATA: Path = [...TEMPLATE, 'data'];
export const TEMPLATE_STRING_DATA: Path = [...TEMPLATE, 'stringData'];

export interface Item {
  readonly key: string;
  readonly keySpan: Span;
  readonly keyScalar: ScalarNode;
  /** Where the value is written, or its alias. */
  readonly span: Span;
  readonly scalar: ScalarNode;
  /** Undefined for null. */
  readonly text: string | undefined;
}

export interface SealedItem extends Item {
  /** Undefined when the text is not a possible ciphertext. */
  readonly ciphertext: Ciphertext | undefined;
}

export interface SealedSecret {
  /** With merge keys applied. */
  readonly node: Node;
  /** As the document itself says, before any overlay. */
  readonly binding: Binding;
  readonly sealed: readonly SealedItem[];
  readonly templates: readonly Item[];
}

export function isSealedSecret(node: Node | undefined): node is Node {
  const { kind, group } = objectOf(node);
  return kind === 'SealedSecret' && group === SEALED_TYPES.group;
}

export function readSealedSecret(written: Node): SealedSecret {
  const node = objectOf(written).value;
  // A null never reaches the controller, and in a patch it removes the key.
  const sealed = itemsAt(node, ENCRYPTED_DATA)
    .filter(({ scalar }) => !isNull(scalar))
    .map((item) => ({ ...item, ciphertext: readCiphertext(item.scalar.value) }));
  return { node, binding: bindingOf(node), sealed, templates: itemsAt(node, TEMPLATE_DATA) };
}

/** The scalar entries of a map. */
export function itemsAt(node: Node | undefined, path: Path): Item[] {
  return entriesOf(nodeAt(objectOf(node).value, ...path)).flatMap(({ key, value }) => {
    const scalar = resolveAlias(value);
    // `$patch` is an instruction to kustomize.
    if (scalar.kind !== 'scalar' || key.value === '$patch') return [];
    return { key: key.value, keySpan: key.span, keyScalar: key, span: value.span, scalar, text: textAt(scalar) };
  });
}

export function keyUnder(map: Path, path: Path): string | undefined {
  return path.length === map.length + 1 && startsWithPath(path, map) ? String(path.at(-1)) : undefined;
}

/** The name and scope that kubeseal notes under the template. The controller does not read them. */
export function notedBinding({ node }: SealedSecret): Binding {
  return bindingOf(nodeAt(node, ...TEMPLATE));
}

/** The deprecated form, in which one ciphertext holds a whole Secret. */
export function hasLegacyData({ node }: SealedSecret): boolean {
  return Boolean(textAt(node, 'spec', 'data'));
}

export function refuseLegacyData(secret: SealedSecret): void {
  if (!hasLegacyData(secret)) return;
  const hint = 'Export its Secret from the cluster, and seal that again.';
  throw new UserError('unsupported', 'This SealedSecret uses the deprecated spec.data.', hint);
}

/** kubectl and kubeseal read YAML 1.1, where an unquoted `on` or `no` is a boolean. */
export function readsAsBoolean({ style, tag, value }: ScalarNode): boolean {
  return style === 'plain' && !tag && isLegacyBoolean(value);
}
