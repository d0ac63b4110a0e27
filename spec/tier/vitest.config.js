// Runs the tier's specs on real servers in place of the stand-in, and the tests that need them.
import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

export default defineConfig({
  resolve: base.resolve,
  test: {
    include: ['spec/tier/*.spec.ts', 'spec/tier/*/*.test.ts'],
    // These bring a stand-in of their own or need no server, and would learn nothing here.
    exclude: ['spec/tier/{acl,checker,deadline,load,races,stand-in}.spec.ts'],
    globalSetup: ['spec/tier/support/global-setup.ts'],
    // Some specs cut every subscription to the servers that they share.
    fileParallelism: false,
    isolate: false,
    testTimeout: 60_000,
  },
});
