import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { expect, it } from 'vitest';

const lib = join(import.meta.dirname, '../lib');

/** What each folder of lib/ may import, besides itself. Adapters may import anything. */
const ALLOWED: Record<string, string[]> = {
  encoding: [],
  core: ['encoding'],
  structures: ['encoding', 'core'],
  cache: ['encoding', 'core'],
  loading: ['encoding', 'core', 'structures', 'cache'],
  persistence: ['encoding', 'core', 'structures'],
  database: ['encoding', 'core', 'structures', 'persistence'],
  tier: [
    'encoding',
    'core',
    'structures',
    'loading',
    'database',
    'adapters',
    'devalue',
    'node:crypto',
  ],
  lua: ['encoding', 'core', 'luaparse'],
  'stand-in': ['encoding', 'core', 'structures', 'persistence', 'database', 'lua'],
};

function importsOf(folder: string) {
  return readdirSync(join(lib, folder), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => join(lib, folder, file))
    .flatMap((path) =>
      [
        ...readFileSync(path, 'utf8').matchAll(
          /(?:^(?:import|export|\}) (?:.* )?from |^import |import\()'([^']+)'/gm,
        ),
      ].map(([, name]) => ({
        file: relative(lib, path),
        target: name.startsWith('.')
          ? relative(lib, join(dirname(path), name)).split(sep)[0]
          : name,
      })),
    );
}

it('gives every folder a place', () => {
  expect(readdirSync(lib).sort()).toEqual([...Object.keys(ALLOWED), 'adapters', 'index.ts'].sort());
});

it.each(Object.entries(ALLOWED))('%s imports only %j', (folder, allowed) => {
  const imports = importsOf(folder);
  expect(imports).not.toEqual([]);
  // denque is a queue that any layer may use.
  const permitted = [folder, 'denque', ...allowed];
  expect(imports.filter(({ target }) => !permitted.includes(target))).toEqual([]);
});
