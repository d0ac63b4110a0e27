export default {
  test: {
    globals: true,
    include: ['imported.test.mjs'],
    testTimeout: 120_000,
    server: { deps: { inline: [/ioredis.built.Redis/] } },
    setupFiles: ['keyloft/register'],
  },
};
