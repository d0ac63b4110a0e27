const tsconfig = { strict: true, target: 'es2022', module: 'commonjs', esModuleInterop: true };

module.exports = {
  watchman: false,
  projects: [
    {
      testMatch: ['**/*.test.{ts,cjs}'],
      transform: { '\\.ts$': ['ts-jest', { tsconfig }] },
      moduleNameMapper: { '^\\./app\\.js$': './app' },
    },
    { testMatch: ['**/*.test.mjs'], transform: {}, setupFiles: ['./setup.mjs'] },
  ],
};
