// Compiles lib/ twice: ES modules for `import`, and CommonJS for `require` and Jest.
import { execSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { buildSync } from 'esbuild';

const compile = (flags) => execSync(`tsc --noEmit false ${flags}`, { stdio: 'inherit' });

rmSync('dist', { recursive: true, force: true });
compile('--outDir dist/esm');
compile('--outDir dist/cjs --module commonjs --moduleResolution bundler');
writeFileSync('dist/cjs/package.json', '{ "type": "commonjs", "sideEffects": false }\n');

// devalue is only an ES module, which Jest can't `require`, so its one user carries a copy.
buildSync({
  entryPoints: ['lib/tier/redis/codec.ts'],
  outfile: 'dist/cjs/tier/redis/codec.js',
  bundle: true,
  external: ['../../core/*', '../../database/*'],
  platform: 'node',
  target: 'es2022',
  sourcemap: true,
  banner: {
    js: `/*! Includes devalue.\n\n${readFileSync('node_modules/devalue/LICENSE', 'utf8')}*/`,
  },
});
