import { defineConfig } from 'vitest/config';
import { ENTRIES } from './.ci/build/entries.js';

const PACKAGE = 'spec/package/**/*.spec.ts';
const RUNTIMES = ['spec/browser/**/*.spec.ts', 'spec/runtimes/**/*.spec.ts'];

export default defineConfig({
  resolve: {
    alias: ENTRIES.map(({ specifier, source }) => ({
      find: new RegExp(`^${specifier}$`),
      replacement: source,
    })),
  },
  test: {
    // `npm test` runs the first. The others need the npm registry, or other runtimes installed.
    projects: [
      {
        extends: true,
        test: { name: 'quick', include: ['spec/**/*.spec.ts'], exclude: [PACKAGE, ...RUNTIMES] },
      },
      { extends: true, test: { name: 'package', include: [PACKAGE] } },
      { extends: true, test: { name: 'runtimes', include: RUNTIMES } },
    ],
    setupFiles: ['spec/support/setup.ts'],
    // Specs on memory call gc(), and a compilation in the background would keep garbage alive.
    execArgv: ['--expose-gc', '--no-concurrent-recompilation'],
    testTimeout: 60_000,
  },
});
