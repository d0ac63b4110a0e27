module.exports = {
  watchman: false,
  transform: {},
  testMatch: ['**/*.test.?js'],
  testTimeout: 120_000,
  setupFiles: ['keyloft/register'],
};
