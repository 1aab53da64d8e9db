import { type Document, DEFAULT_SECTION, entryOf, nodeAt, type Path, resolveKeyPath } from '../document';
import { isSecret, isStringMap, SECRET_FIELDS } from '../schemes/manifest';

/** In a Secret, a bare name is one of its values; in INI, a key of the default section. */
export function resolvePlainKey({ roots, format }: Document, root: number, key: string): Path {
  const node = roots[root];
  const isFlat = (path: Path): boolean =>
    format === 'dotenv' || (format === 'ini' && path.length === 1) || isStringMap(node, path);
  const path = resolveKeyPath(node, key, isFlat);
  if (key.startsWith('[') || nodeAt(node, ...path)) return path;
  if (format === 'ini' && path.length === 1) return [DEFAULT_SECTION, key];
  if (!isSecret(node) || /^(apiVersion|kind|metadata|type|immutable|data|stringData|sops)$/.test(String(path[0])))
    return path;
  const field =
    SECRET_FIELDS.findLast((name) => nodeAt(node, name, key)) ?? SECRET_FIELDS.findLast((name) => entryOf(node, name));
  return [field ?? 'stringData', key];
}
