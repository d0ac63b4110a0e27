import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { expect, it } from 'vitest';

const lib = join(import.meta.dirname, '../lib');

/**
 * What each folder of lib/ may import, besides itself: folders, single files, packages, or with
 * `node:`, Node's own modules. Adapters may import anything.
 */
const ALLOWED: Record<string, string[]> = {
  encoding: [],
  core: ['encoding'],
  engine: ['encoding', 'core', 'types/listing.ts'],
  protocol: ['encoding', 'core', 'engine/errors.ts', 'engine/audience/waiters.ts'],
  types: ['encoding', 'core', 'engine', 'persistence', 'protocol', 'porter2'],
  cache: ['encoding', 'core'],
  loading: ['encoding', 'core', 'types/bloom/bloom-filter.ts', 'cache'],
  persistence: ['encoding', 'core', 'engine'],
  database: ['encoding', 'core', 'types', 'engine', 'persistence'],
  tier: [
    'encoding',
    'core',
    'loading/tier.ts',
    'loading/errors.ts',
    'loading/tiering/define-tier.ts',
    'devalue',
    'node:',
  ],
  http: ['core', 'cache', 'http-cache-semantics'],
  next: ['core', 'cache', 'loading/loading-cache.ts'],
  lua: ['encoding', 'core', 'luaparse'],
  'stand-in': ['encoding', 'core', 'types', 'engine', 'persistence', 'database', 'lua', 'protocol'],
};

/** The folders in which no file may depend on itself, even by way of types. */
const ACYCLIC = [
  'loading',
  'tier',
  'protocol',
  'stand-in',
  'engine',
  'persistence',
  'types',
  'database',
  'http',
  'next',
];

/** Each import in the folder. Its target is a package, or a file's path within lib/. */
function importsOf(folder: string) {
  const inLib = (path: string) => relative(lib, path).replaceAll(sep, '/');
  return readdirSync(join(lib, folder), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => join(lib, folder, file))
    .flatMap((path) =>
      [
        ...readFileSync(path, 'utf8').matchAll(
          /(?:^(?:import|export|\}) (?:.* )?from |^import |import\()'([^']+)'/gm,
        ),
      ].map(([, name]) => ({
        file: inLib(path),
        target: name.startsWith('.') ? inLib(join(dirname(path), name.replace(/js$/, 'ts'))) : name,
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
  const isPermitted = (target: string) =>
    permitted.includes(target) || permitted.includes(target.replace(/\/.*|(?<=:).*/, ''));
  expect(imports.filter(({ target }) => !isPermitted(target))).toEqual([]);
});

it("keeps what all tiers share free of any one tier, and of Node's modules", () => {
  const shared = importsOf('tier').filter(({ file }) => /^tier\/[^/]+$/.test(file));
  expect(shared).not.toEqual([]);
  expect(shared.filter(({ target }) => /^(node:|tier\/.+\/)/.test(target))).toEqual([]);
});

it('lets the listing of types import nothing, since the engine imports it', () => {
  expect(importsOf('types').filter(({ file }) => file === 'types/listing.ts')).toEqual([]);
});

it("keeps a type's commands free of its codecs and handlers, so that a bundle can be", () => {
  const isOptional = (file: string) =>
    /^(persistence|protocol)\/|\/(rdb|journal|handlers|codecs|dump)\b/.test(file);
  const essential = importsOf('types').filter(({ file }) => !isOptional(file));
  expect(essential).not.toEqual([]);
  expect(essential.filter(({ target }) => isOptional(target))).toEqual([]);
});

it.each(ACYCLIC)('%s has no cycle of imports', (folder) => {
  const imports = importsOf(folder);
  const visited = new Set<string>();
  const cycles: string[] = [];
  const visit = (file: string, path: string[]) => {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file].join(' > '));
    if (visited.has(file)) return;
    visited.add(file);
    for (const next of imports) if (next.file === file) visit(next.target, [...path, file]);
  };
  for (const { file } of imports) visit(file, []);
  expect(cycles).toEqual([]);
});
