import type { Entry, Problem } from './model';

/** One problem for each key that repeats an earlier one. */
export function duplicateKeys(entries: readonly Entry[]): Problem[] {
  const seen = new Set<string>();
  const problems: Problem[] = [];
  for (const { key } of entries) {
    if (seen.has(key.value)) {
      problems.push({ kind: 'duplicate', span: key.span, message: 'This key appears twice in one map.' });
    }
    seen.add(key.value);
  }
  return problems;
}
