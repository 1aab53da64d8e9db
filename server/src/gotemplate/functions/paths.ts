import { posix } from 'node:path';
import type { Bytes } from '../bytes';
import { define, type Family } from './define';

const clean = (path: Bytes): Bytes => posix.normalize(path).replace(/(?<=[^])\/$/, '');
const lastElement = (path: Bytes): Bytes => path.slice(path.lastIndexOf('/') + 1);

const base = define(['path string'], 'string', (path) =>
  path === '' ? '.' : (path.split('/').findLast(Boolean) ?? '/'),
);
const dir = define(['path string'], 'string', (path) => clean(path.slice(0, path.lastIndexOf('/') + 1)));
const ext = define(['path string'], 'string', (path) =>
  lastElement(path).includes('.') ? path.slice(path.lastIndexOf('.')) : '',
);
const cleanPath = define(['path string'], 'string', clean);
const isAbs = define(['path string'], 'bool', (path) => path.startsWith('/'));

// The controller runs on Linux, where the os forms are the same.
export const paths: Family = {
  base,
  dir,
  ext,
  clean: cleanPath,
  isAbs,
  osBase: base,
  osDir: dir,
  osExt: ext,
  osClean: cleanPath,
  osIsAbs: isAbs,
};
