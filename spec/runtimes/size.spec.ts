// What each class adds to a user's bundle when it is imported alone from the built package.
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';
import { expect, it } from 'vitest';

/** Minified and gzipped kB. `without` names classes that must be shaken out. */
const SIZES = [
  {
    name: 'Cache',
    from: 'keyloft',
    ceiling: 22.7,
    without: ['LoadingCache', 'ManualClock', 'Engine'],
  },
  { name: 'Cache', from: 'keyloft/cache', ceiling: 22.7, without: ['LoadingCache', 'ManualClock'] },
  {
    name: 'LoadingCache',
    from: 'keyloft',
    ceiling: 30.7,
    without: ['BloomFilter', 'HotKeys', 'Engine'],
  },
  { name: 'Database', from: 'keyloft', ceiling: 108, without: ['LoadingCache', 'DurableDatabase'] },
  {
    name: 'defineDatabase, strings, hashes',
    from: 'keyloft/database',
    ceiling: 27.5,
    without: [
      'List',
      'SortedSet',
      'Stream',
      'Reader',
      'PubSub',
      'Waiters',
      'AdaptivePolicy',
      'JsonDocument',
      'SearchIndex',
    ],
  },
];

function bundle(contents: string, minify: boolean) {
  const resolveDir = join(import.meta.dirname, '../..');
  const options = { bundle: true, minify, format: 'esm', write: false } as const;
  return buildSync({ stdin: { contents, resolveDir }, ...options }).outputFiles[0].text;
}

function classesIn(contents: string) {
  return [
    ...bundle(contents, false).matchAll(/(\w+)(?::| =) class(?= extends| \{)|\bclass (\w+)/g),
  ].map(([, key, own]) => (key ?? own).replace(/\d+$/, ''));
}

it.each(SIZES)('$name of $from is within $ceiling kB', ({ name, from, ceiling, without }) => {
  const contents = `export { ${name} } from '${from}'`;
  const kB = gzipSync(bundle(contents, true), { level: 9 }).length / 1000;
  console.log(`${name} of ${from}: ${kB.toFixed(1)} kB`);
  expect(classesIn(`export * from '${from}'`)).toEqual(expect.arrayContaining(without));
  expect(classesIn(contents).filter((kept) => without.includes(kept))).toEqual([]);
  expect(kB).toBeLessThanOrEqual(ceiling);
});

it('leaves search out of a database that only has snapshots', () => {
  const withSets = (sets: string) =>
    classesIn(`export { defineDatabase, ${sets} } from 'keyloft/database'`);
  expect(withSets('search')).toContain('SearchIndex');
  expect(withSets('snapshots')).not.toContain('SearchIndex');
});

it('leaves nothing of the light entry but what is imported', () => {
  const contents = `export { KeyloftError } from 'keyloft/cache'`;
  expect(classesIn(contents)).toEqual(['KeyloftError']);
  expect(bundle(contents, true).length).toBeLessThan(300);
});
