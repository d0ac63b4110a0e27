export default {
  test: {
    globals: true,
    include: ['imported.test.mjs'],
    testTimeout: 120_000,
    setupFiles: ['keyloft/register'],
  },
};
