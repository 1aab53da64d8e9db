/** Bounds on one file, far above any honest manifest. docs/limits.md gives the reasons. */
export const LIMITS = {
  fileBytes: 64 * 1024 * 1024,
  depth: 200,
  /** Counted with aliases expanded. */
  nodes: 1_000_000,
  problems: 100,
} as const;

export class LimitExceeded extends Error {}

export function checkDepth(depth: number): void {
  if (depth > LIMITS.depth) throw tooDeep();
}

export function tooDeep(): LimitExceeded {
  return new LimitExceeded(`It is nested more than ${LIMITS.depth} levels deep, which is Keyloupe's limit.`);
}
