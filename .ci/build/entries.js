// The package's entry points. They are listed once, in tsconfig.entries.json.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');

const { paths } = JSON.parse(
  readFileSync(join(ROOT, 'tsconfig.entries.json'), 'utf8'),
).compilerOptions;

export const ENTRIES = Object.entries(paths).map(([specifier, [source]]) => ({
  specifier,
  name: specifier.split('/')[1] ?? 'index',
  source: join(ROOT, source),
}));

/** The `exports` of package.json. */
export const EXPORTS = Object.fromEntries([
  ...ENTRIES.map(({ specifier, name }) => [
    specifier.replace('keyloft', '.'),
    { import: `./dist/esm/${name}.js`, require: `./dist/cjs/${name}.js` },
  ]),
  ['./package.json', './package.json'],
]);
