/** Options for `fc.assert`: `quick` runs by default, and as many as FUZZ_RUNS says when it is set. */
export function runs(quick) {
  return { numRuns: Number(process.env.FUZZ_RUNS ?? quick) };
}
