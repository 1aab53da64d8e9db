import { URI } from 'vscode-uri';

/** Undefined for anything but a file: previews, diffs and untitled documents are not ours to read. */
export function pathOf(uri: string): string | undefined {
  const { scheme, authority, path } = URI.parse(uri);
  if (scheme !== 'file') return undefined;
  const local = authority && authority !== 'localhost' ? `//${authority}${path}` : path;
  return local.replace(/^\/([A-Za-z]):/, (_, drive: string) => `${drive.toLowerCase()}:`).replace(/(?<=[^/:])\/$/, '');
}

export function uriOf(path: string): string {
  return URI.file(path).toString();
}
