// Inside the server every path is absolute and `/`-separated on every system: `/repo/a.yaml`, `c:/repo/a.yaml`,
// `//server/share/a.yaml`.
import { posix } from 'node:path';

const ROOT = /^(?:[A-Za-z]:\/|\/\/[^/]+\/|\/)/;
const PLAIN_PATH = /^(?:\.\/)?(\.?[\w-][\w.-]*(?:\/[\w-][\w.-]*)*)$/;
const IN_OUR_FORM = /^(?:[A-Za-z]:)?(?:\/\.?[^/.][^/]*)+$/;

function isAbsolute(path: string): boolean {
  return ROOT.test(path);
}

/** Turns a path as the operating system spells it into our form. */
export function fromNative(path: string, platform: string): string {
  if (platform !== 'win32') return path;
  return path.replaceAll('\\', '/').replace(/^[A-Z]:/, (drive) => drive.toLowerCase());
}

/** Resolves `path` against the absolute `base`, folding `.` and `..`. */
export function resolve(base: string, path: string): string {
  const plain = PLAIN_PATH.exec(path)?.[1];
  if (plain && IN_OUR_FORM.test(base)) return `${base}/${plain}`;
  const whole = isAbsolute(path) ? path : `${base.replace(/\/$/, '')}/${path}`;
  const root = ROOT.exec(whole)?.[0] ?? '/';
  return root + posix.normalize(`/${whole.slice(root.length)}`).replace(/^\/|\/$/g, '');
}

/** The parent folder; a root is its own parent. */
export function dirname(path: string): string {
  const root = ROOT.exec(path)?.[0] ?? '';
  return path.slice(0, Math.max(path.lastIndexOf('/'), root.length));
}

export function basename(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** `path` as seen from `folder`: '' for the folder itself, and absolute when on another drive. */
export function relative(folder: string, path: string): string {
  if (isInside(folder, path)) return path.slice(folder.length).replace(/^\//, '');
  if (ROOT.exec(folder)?.[0] !== ROOT.exec(path)?.[0]) return path;
  return posix.relative(`/${folder}`, `/${path}`);
}

/** True for `folder` itself and everything below it. */
export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** `folder`, then each of its parents up to the root. */
export function* ancestors(folder: string): Generator<string> {
  for (let current = folder; ; current = dirname(current)) {
    yield current;
    if (dirname(current) === current) return;
  }
}
