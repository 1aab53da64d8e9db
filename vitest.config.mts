import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: process.env.KEYLOUPE_PUBLIC_VECTORS ? [] : ['test/public/**'],
    setupFiles: ['test/support/setup.ts'],
    // Only a guard against hangs: no test asserts speed.
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
