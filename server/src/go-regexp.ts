// Go's regular expressions. JavaScript's reject some of them, silently misread others, and can take exponential time.
import type * as Re2 from 're2js';

export type Matcher = (text: string) => boolean;

const MAX_CACHED = 1000;
const cache = new Map<string, Matcher | undefined>();

/** An unanchored matcher, or undefined for a pattern that Go rejects. */
export function compileGoRegexp(pattern: string): Matcher | undefined {
  if (!cache.has(pattern)) {
    if (cache.size >= MAX_CACHED) cache.clear();
    cache.set(pattern, wordMatcher(pattern) ?? compile(pattern));
  }
  return cache.get(pattern);
}

/** Most selectors only list whole words, as in `^(data|stringData)$`, and need no engine to be loaded. */
function wordMatcher(pattern: string): Matcher | undefined {
  const match = /^\^(?:\(([\w|-]+)\)|([\w-]+))\$$/.exec(pattern);
  const words = new Set((match?.[1] ?? match?.[2])?.split('|'));
  return match ? (text) => words.has(text) : undefined;
}

function compile(pattern: string): Matcher | undefined {
  // Loaded only now to keep start-up quick, and outside the guard: a failure to load says nothing about the pattern.
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const { RE2JS } = require('re2js') as typeof Re2;
  try {
    const compiled = RE2JS.compile(pattern);
    return (text) => compiled.test(text);
  } catch {
    return undefined;
  }
}

export function quoteGoRegexp(text: string): string {
  return text.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&');
}
