// Globs that a repository supplies, and that must therefore match in bounded time.
import picomatch from 'picomatch';
import { compileGoRegexp, type Matcher } from '../go-regexp';

const LONGEST = 1000;
// JavaScript's regular expressions backtrack, at a cost that grows steeply with a glob's wildcards.
const FEW_WILDCARDS = 3;
// RE2 has no look-ahead. These only keep a wildcard from matching an empty name, `.` and `..`, which no path has.
const LOOK_AHEADS = ['(?=.)', String.raw`(?!\.{1,2}(?:\/|$))`, String.raw`(?!(?:^|\/)\.{1,2}(?:\/|$))`];

/** A wildcard also matches a leading dot. A glob that cannot be compiled matches nothing. */
export function compileGlob(
  pattern: string,
  dialect: Pick<picomatch.PicomatchOptions, 'bash' | 'nobrace'> = {},
): Matcher {
  if (pattern === '' || pattern.length > LONGEST) return () => false;
  const glob = pattern.replace(/[()]/g, '\\$&');
  const options = { ...dialect, dot: true, noextglob: true, nonegate: true, windows: false };
  if ((glob.match(/\*+|[{[+]/g)?.length ?? 0) <= FEW_WILDCARDS) return picomatch(glob, options);
  const { source } = picomatch.makeRe(glob, options);
  return (
    compileGoRegexp(LOOK_AHEADS.reduce((rest, lookAhead) => rest.replaceAll(lookAhead, ''), source)) ?? (() => false)
  );
}
