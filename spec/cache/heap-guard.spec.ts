// Each case runs in a process with a small heap, and never yields to the event loop.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { expect, it } from 'vitest';

const [{ text: library }] = buildSync({
  stdin: {
    contents: "export { Cache, memoize } from './index.ts'",
    resolveDir: fileURLToPath(new URL('../../lib', import.meta.url)),
  },
  bundle: true,
  globalName: 'keyloft',
  write: false,
}).outputFiles;

/** Runs `body`, in which `hidden(n)` makes a value that holds 100 kB unseen, and gives its result. */
function run(body: string) {
  const input = `${library}
    const hidden = (n) => ((text) => () => text)(Buffer.alloc(100_000, String(n)).toString());
    console.log(JSON.stringify((({ Cache, memoize }) => { ${body} })(keyloft)));`;
  const output = execFileSync(process.execPath, ['--max-old-space-size=160'], { input });
  return JSON.parse(output.toString());
}

it.each(["{ maxMemory: '64mb' }", '{ maxEntries: 1e6 }'])(
  'gives entries back under %s',
  (bound) => {
    const { stats, kept } = run(`
    const cache = new Cache(${bound}).set('pinned', hidden(0), { pinned: true });
    for (let n = 0; n < 6000; n++) cache.set(n, hidden(n));
    return { stats: cache.stats(), kept: [cache.has('pinned'), cache.has(5999)] };`);
    expect(kept).toEqual([true, true]);
    expect(stats).toMatchObject({ evictions: 0, pressureEvictions: 6001 - stats.size });
    expect(stats.size).toBeGreaterThan(300);
  },
);

it.each([
  ['overwrite small ones', '{ maxEntries: 50_000 }', 'n'],
  ['take the place of small ones', '{ maxEntries: 50_000 }', '-n'],
  ['follow small ones', "{ maxMemory: '64mb' }", '-n'],
])('survives large values that %s', (_, bound, key) => {
  const stats = run(`
    const cache = new Cache(${bound});
    for (let n = 0; n < 50_000; n++) cache.set(n, n);
    for (let n = 1; n < 3000; n++) cache.set(${key}, hidden(n));
    return cache.stats();`);
  expect(stats.pressureEvictions).toBeGreaterThan(1000);
});

it('saves a memoized function too', () => {
  const stats = run(`
    const fn = memoize(hidden);
    for (let n = 0; n < 6000; n++) fn(n);
    return fn.stats();`);
  expect(stats.pressureEvictions).toBeGreaterThan(4000);
});

it('lets go of caches with listeners that are made and dropped in one turn', () => {
  const made = run(`
    let n = 0;
    for (; n < 10_000; n++)
      new Cache({ maxEntries: 9, ttl: 1e6, onRemove() {} }).set(1, Buffer.alloc(30_000, 'a').toString());
    return n;`);
  expect(made).toBe(10_000);
});

it('takes nothing because of garbage', () => {
  const stats = run(`
    const cache = new Cache({ maxMemory: '64mb' });
    const others = Array.from({ length: 600 }, (_, n) => hidden(n));
    for (let n = 0; n < 10_000; n++) cache.set(n, (others[n % 600] = hidden(n), n));
    return cache.stats();`);
  expect(stats).toMatchObject({ size: 10_000, pressureEvictions: 0 });
});

it('takes nothing under noeviction, from a heap so full that another cache gives way', () => {
  const [strict, yielding] = run(`
    const caches = ['noeviction', 'allkeys-lru'].map((policy) => new Cache({ maxMemory: '64mb', policy }));
    for (let n = 0; n < 4000; n++) caches[0].set(n, n), caches[1].set(n, hidden(n));
    return caches.map((cache) => cache.stats());`);
  expect(strict).toMatchObject({ size: 4000, pressureEvictions: 0 });
  expect(yielding.pressureEvictions).toBeGreaterThan(0);
});
