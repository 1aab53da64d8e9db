// A Secret becomes a SealedSecret where it stands, so that its comments and the rest of the file stay.
import { decodeBase64 } from '../../bytes';
import {
  carryingComments,
  type Content,
  type Document,
  entriesOf,
  type Entry,
  entryOf,
  indentOfLine,
  isFilled,
  isNull,
  layoutOf,
  lookup,
  mergedEntriesOf,
  type Node,
  nodeAt,
  type Path,
  resolveAlias,
  setValue,
  textAt,
  typeOf,
  yamlString,
} from '../../document';
import { Plaintext } from '../../keys';
import { UserError } from '../../user-error';
import { IDENTITY_FIELDS, isTrue, objectOf, requireSecretKey, SECRET_FIELDS } from '../../kubernetes';
import { type Binding, scopeAnnotation, WIDE_SCOPES } from './binding';
import { ENCRYPTED_DATA, TEMPLATE } from './resource';
import { contentOf, edited, withNotedBinding, without, withScope, withValue } from './rewrite';

// Each holds a copy of the whole Secret, values included.
const PLAINTEXT_ANNOTATIONS = [
  'kubectl.kubernetes.io/last-applied-configuration',
  'kubecfg.ksonnet.io/last-applied-configuration',
  'kapp.k14s.io/original',
];
const KNOWN_FIELDS: readonly string[] = [...IDENTITY_FIELDS, ...SECRET_FIELDS, 'type', 'immutable'];

/** What a Secret holds. `stringData` wins, and its text counts as typed: `0042` is not 34. */
export function valuesOfSecret(secret: Node | undefined): Map<string, Plaintext> {
  const stray = entriesOf(secret).find(({ key }) => !KNOWN_FIELDS.includes(key.value));
  if (stray) throw unsealable(`A Secret has no field ${stray.key.value}, and it would stay readable.`);
  const values = new Map<string, Plaintext>();
  for (const field of SECRET_FIELDS) {
    const map = nodeAt(secret, field);
    if (map && !isNull(map) && resolveAlias(map).kind !== 'map') throw unsealable(`${field} is not a map.`);
    for (const { key, value } of mergedEntriesOf(map)) {
      const scalar = resolveAlias(value);
      if (scalar.kind !== 'scalar') throw unsealable(`${field}.${key.value} is not text.`);
      const typed = typeOf(scalar);
      const text = typed.type === 'binary' ? typed.value.toString('latin1') : (textAt(scalar) ?? '');
      const bytes = field === 'data' ? decodeBase64(text) : typed.type === 'binary' ? typed.value : text;
      if (bytes === undefined)
        throw unsealable(`data.${key.value} is not base64; plain text belongs under stringData.`);
      values.set(requireSecretKey(key.value), new Plaintext(bytes));
    }
  }
  return values;
}

/** `ciphertexts` has one for each key of the Secret, sealed for `binding`. */
export function convertSecret(
  document: Document,
  root: number,
  ciphertexts: ReadonlyMap<string, string>,
  binding: Binding,
): Document {
  const kept = SECRET_FIELDS.findLast((field) => canStay(document, document.roots[root], field));
  const move = (path: Path): Path | undefined => {
    const [field, key] = path;
    if (SECRET_FIELDS.some((name) => name === field))
      return field === kept ? undefined : [...ENCRYPTED_DATA, ...path.slice(1)];
    const stays =
      field === 'metadata'
        ? [undefined, 'name', 'namespace'].includes(key as string)
        : field !== 'type' && field !== 'immutable';
    return stays ? undefined : [...TEMPLATE, ...path];
  };
  return carryingComments(document, root, move, (bare) => rewritten(bare, root, kept, ciphertexts, binding));
}

/** `kept` is the field whose lines become those of `encryptedData`. */
function rewritten(
  document: Document,
  root: number,
  kept: string | undefined,
  ciphertexts: ReadonlyMap<string, string>,
  binding: Binding,
): Document {
  const secret = document.roots[root];
  const at = (...path: readonly (string | number)[]): { root: number; path: typeof path } => ({ root, path });
  const moved = entriesOf(nodeAt(secret, 'metadata'))
    .filter(({ key }) => key.value !== 'name' && key.value !== 'namespace')
    .map(({ key }) => at('metadata', key.value));

  let next = [...moved, at('type'), at('immutable')].reduce(without, document);
  const { value: merged, name, namespace } = objectOf(secret);
  // A merge key that gave these has gone with the rest.
  for (const [field, text] of Object.entries({ name, namespace }))
    if (text && !lookup(next, at('metadata', field))) next = withValue(next, at('metadata', field), text);
  next = withValue(withValue(next, at('apiVersion'), 'bitnami.com/v1alpha1'), at('kind'), 'SealedSecret');
  const staying = new Set(kept && entriesOf(nodeAt(secret, kept)).map(({ key }) => key.value));
  if (kept) {
    const edits = [...staying].flatMap((key) => setValue(next, at(kept, key), ciphertexts.get(key) ?? ''));
    next = nestUnderSpec(edited(next, edits), root, kept);
    for (const [key, text] of ciphertexts)
      if (!staying.has(key)) next = withValue(next, at(...ENCRYPTED_DATA, key), text);
  } else {
    next = withValue(next, at(...ENCRYPTED_DATA), ciphertexts);
  }
  next = SECRET_FIELDS.map((field) => at(field)).reduce(without, next);
  next = withValue(next, at(...TEMPLATE), templateOf(merged, binding));
  return withNotedBinding(withScope(next, root, binding.scope), root, binding);
}

/** A block map whose keys kubectl, which reads YAML 1.1, takes as they are written. */
function canStay({ format }: Document, secret: Node | undefined, field: string): boolean {
  const map = nodeAt(secret, field);
  const isSafe = ({ key }: Entry): boolean => key.style !== 'plain' || yamlString(key.value, false) === key.value;
  return format === 'yaml' && map?.kind === 'map' && !map.flow && map.entries.every(isSafe);
}

function nestUnderSpec(document: Document, root: number, field: string): Document {
  const { key, value } = entryOf(document.roots[root], field) as Entry;
  const { newline, step } = layoutOf(document);
  const indent = indentOfLine(document.text, key.span.start);
  const body = document.text.slice(key.span.end, value.span.end).replace(/\n(?![\r\n])/g, `\n${step}`);
  const span = { start: key.span.start, end: value.span.end };
  return edited(document, [{ span, text: `spec:${newline}${indent}${step}encryptedData${body}` }]);
}

function templateOf(secret: Node | undefined, { scope }: Binding): Content {
  const dropped = [...PLAINTEXT_ANNOTATIONS, ...WIDE_SCOPES.map(scopeAnnotation)];
  const annotations = new Map(
    entriesOf(nodeAt(secret, 'metadata', 'annotations'))
      .filter(({ key }) => !dropped.includes(key.value))
      .map(({ key, value }) => [key.value, contentOf(value)]),
  );
  if (scope !== 'strict') annotations.set(scopeAnnotation(scope), 'true');

  const metadata = new Map<string, Content>();
  for (const field of ['name', 'namespace', 'labels', 'annotations', 'finalizers']) {
    const node = nodeAt(secret, 'metadata', field);
    const content = field === 'annotations' ? annotations : node && !isNull(node) && contentOf(node);
    if (content && (typeof content === 'string' || isFilled(content))) metadata.set(field, content);
  }
  const template = new Map<string, Content>([['metadata', metadata]]);
  const type = textAt(secret, 'type');
  if (type) template.set('type', type);
  if (isTrue(nodeAt(secret, 'immutable'))) template.set('immutable', { literal: 'true' });
  return template;
}

function unsealable(message: string): UserError {
  return new UserError('unsealable', message, 'Correct the Secret, and seal it again.');
}
