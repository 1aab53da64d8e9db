// Whether what a file holds in the working tree is what a commit would give away.
import { ancestors, basename, dirname, isInside, relative, resolve } from '../paths';
import type { Files } from './files';
import { compileGlob } from './glob';

// git-crypt, transcrypt, git-agecrypt, strongbox and sops as a clean filter all encrypt on the way into git.
const ENCRYPTING_FILTER = /crypt|sops|strongbox/;
// A pattern, and the last word about its filter: `filter=NAME`, or `-filter` and `!filter` for none.
const FILTER_LINE = /^[ \t]*(?:"([^"\n]+)"|([^\s#!"]\S*))[ \t].*(?<!\S)[-!]?filter(?:=(\S*))?(?!\S)/gm;

/** A buffer that was never saved counts as a file that git would add. */
export function reachesGit(files: Files, path: string): boolean {
  const isLeftOut = !files.paths().has(path) && files.saved(path) !== undefined;
  return !isLeftOut && !ENCRYPTING_FILTER.test(filterOf(files, path) ?? '');
}

/** The last line that matches decides, in the nearest file that has one. */
function filterOf(files: Files, path: string): string | undefined {
  for (const folder of [...ancestors(dirname(path))].filter((one) => isInside(files.root, one))) {
    const lines = [...(files.text(resolve(folder, '.gitattributes')) ?? '').matchAll(FILTER_LINE)];
    const line = lines.findLast(([, quoted, bare = '']) => matches(quoted ?? bare, relative(folder, path)));
    if (line) return line[3];
  }
  return undefined;
}

/** Unlike in .gitignore, a pattern that matches a folder says nothing of the files in it. */
function matches(pattern: string, name: string): boolean {
  if (pattern.endsWith('/')) return false;
  const isMatch = compileGlob(pattern.replace(/^\//, '').replace(/\/\*\*$/, '/**/*'), { nobrace: true });
  return isMatch(pattern.includes('/') ? name : basename(name));
}
