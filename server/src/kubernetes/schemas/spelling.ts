import { distance } from 'fastest-levenshtein';

/** The candidate that `word` is most likely a slip for. It errs on the side of none: a newer field must not look like one. */
export function nearMiss(word: string, candidates: readonly string[]): string | undefined {
  if (candidates.includes(word)) return word;
  const written = simplify(word);
  const close = candidates.flatMap((candidate) => {
    const known = simplify(candidate);
    if (Math.abs(known.length - written.length) > 2) return [];
    const slips = isSwap(written, known) ? 1 : distance(written, known);
    const allowed = known.length >= 10 ? 2 : known.length >= 4 ? 1 : 0;
    return slips <= allowed ? [{ candidate, slips }] : [];
  });
  return close.sort((a, b) => a.slips - b.slips)[0]?.candidate;
}

/** For names that people choose. Two that differ only in their numbers, as `db-1` and `db-2` do, are no slip. */
export function slipsBetween(a: string, b: string): number {
  if (Math.abs(a.length - b.length) > 2 || a.replace(/\d/g, '') === b.replace(/\d/g, '')) return Infinity;
  return isSwap(a, b) || simplify(a) === simplify(b) ? 1 : distance(a, b);
}

function simplify(word: string): string {
  return word.toLowerCase().replace(/[-_]/g, '');
}

function isSwap(a: string, b: string): boolean {
  const at = a.split('').findIndex((letter, index) => letter !== b[index]);
  return at >= 0 && a.slice(0, at) + a.charAt(at + 1) + a.charAt(at) + a.slice(at + 2) === b;
}
