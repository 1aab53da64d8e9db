// Go's regular expressions. JavaScript's reject some of them, silently misread others, and can take exponential time.
import { RE2JS } from 're2js';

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
  // Outside the guard: the library loads on first use, and a failure to load says nothing about the pattern.
  const engine = RE2JS;
  try {
    const compiled = engine.compile(pattern);
    return (text) => compiled.test(text);
  } catch {
    return undefined;
  }
}

export function quoteGoRegexp(text: string): string {
  return text.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&');
}
