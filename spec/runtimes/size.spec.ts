// What each class adds to a user's bundle when it is imported alone from the built package.
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';
import { expect, it } from 'vitest';

/**
 * Minified and gzipped kB. The budget is the aim, and the ceiling is what CI enforces: a ceiling
 * above its budget is a miss. `without` matches the modules that must be shaken out.
 */
const SIZES = [
  { name: 'Cache', budget: 13, ceiling: 13, without: /loading|database|memoize|node_modules/ },
  { name: 'LoadingCache', budget: 21, ceiling: 21, without: /database|bloom|hot-keys|restart/ },
  { name: 'Database', budget: 45, ceiling: 65, without: /loading|journal|durable|lua|stand-in/ },
];

function bundle(contents: string) {
  const root = join(import.meta.dirname, '../..');
  const { outputFiles, metafile } = buildSync({
    stdin: { contents, resolveDir: root },
    absWorkingDir: root,
    bundle: true,
    minify: true,
    format: 'esm',
    metafile: true,
    write: false,
  });
  const modules = Object.entries(Object.values(metafile.outputs)[0].inputs)
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .map(([path]) => path);
  return { modules, kB: gzipSync(outputFiles[0].contents, { level: 9 }).length / 1000 };
}

it.each(SIZES)('$name is within $ceiling kB', ({ name, budget, ceiling, without }) => {
  const { modules, kB } = bundle(`export { ${name} } from 'keyloft'`);
  const verdict = kB > budget ? `${(kB - budget).toFixed(1)} kB OVER` : 'within';
  console.log(`${name}: ${kB.toFixed(1)} kB, ${verdict} its budget of ${budget} kB`);
  expect(modules.filter((path) => without.test(path))).toEqual([]);
  expect(kB).toBeLessThanOrEqual(ceiling);
});
