// The little that every scheme needs to know about Kubernetes objects.
import { type Document, entryOf, type Node, type Path, textAt } from '../document';
import { UserError } from '../user-error';

export const SECRET_FIELDS = ['data', 'stringData'] as const;
export const IDENTITY_FIELDS = ['apiVersion', 'kind', 'metadata'] as const;

export function isManifest(root: Node | undefined): boolean {
  return textAt(root, 'apiVersion') !== undefined && textAt(root, 'kind') !== undefined;
}

/** Only a document's own kind counts: references and templates mention `kind: Secret` too. */
export function isSecret(root: Node | undefined): boolean {
  return textAt(root, 'kind') === 'Secret' && (textAt(root, 'apiVersion') ?? 'v1') === 'v1';
}

export function nameOf(root: Node | undefined): string | undefined {
  return textAt(root, 'metadata', 'name');
}

export function namespaceOf(root: Node | undefined): string | undefined {
  return textAt(root, 'metadata', 'namespace');
}

/** True for `data` and `stringData` themselves, in a kind whose values there must be strings. */
export function isStringMap(root: Node | undefined, path: Path): boolean {
  const kind = textAt(root, 'kind') ?? '';
  // sops encrypts the kind too when it is given no selector.
  const known = kind === 'Secret' || kind === 'ConfigMap' || (kind.startsWith('ENC[') && !!entryOf(root, 'metadata'));
  return known && path.length === 1 && SECRET_FIELDS.some((field) => field === path[0]);
}

/** True for a value that Kubernetes wants in base64. */
export function isBase64Value(document: Document, root: number, path: Path): boolean {
  return path.length === 2 && path[0] === 'data' && isSecret(document.roots[root]);
}

export function isSecretKey(key: string): boolean {
  return /^(?!\.(\.|$))[-._a-zA-Z0-9]{1,253}$/.test(key);
}

/** A key such as `.dockerconfigjson`, which is no key path; unlike `.data.password`, which is jq's form of one. */
export function isDotFileKey(key: string): boolean {
  return isSecretKey(key) && /^\.(?!(data|stringData|metadata|spec|type)(\.|$))/.test(key);
}

export function requireSecretKey(key: string): string {
  if (isSecretKey(key)) return key;
  throw new UserError('bad-name', 'That cannot be a key of a Secret.', 'Use letters, digits, "-", "_" and ".".');
}

/** Kubernetes reads YAML 1.1. */
export function isTrue(node: Node | undefined): boolean {
  return /^(true|yes|on|y)$/i.test(textAt(node) ?? '');
}
