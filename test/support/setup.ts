import fc from 'fast-check';

// Property tests are seeded so that a run can be repeated. Set FUZZ_SEED and FUZZ_RUNS to explore further.
fc.configureGlobal({ seed: Number(process.env.FUZZ_SEED ?? 2026) });
