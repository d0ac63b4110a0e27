import { setImmediate } from 'node:timers/promises';
import { AggregationTemporality, MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import {
  Cache,
  Database,
  DurableDatabase,
  LoadingCache,
  ManualClock,
  memoize,
  SizeAdvisor,
} from 'keyloft';
import { exportStats } from 'keyloft/opentelemetry';
import { expect, it, vi } from 'vitest';
import { MemoryStore } from '../persistence/support.js';
import { createFleet } from '../tier/support/fleet.js';
import { standInTargets } from '../tier/support/targets.js';

class Reader extends MetricReader {
  protected async onShutdown() {}
  protected async onForceFlush() {}
}

function setUp(temporality = AggregationTemporality.CUMULATIVE) {
  const reader = new Reader({ aggregationTemporalitySelector: () => temporality });
  const meter = new MeterProvider({ readers: [reader] }).getMeter('spec');
  async function collect() {
    const { resourceMetrics, errors } = await reader.collect();
    expect(errors).toEqual([]);
    return resourceMetrics.scopeMetrics.flatMap(({ metrics }) => metrics);
  }
  /** The figures of the source called `name`, by the metric's name without `keyloft.`. */
  async function read(name = 'users') {
    const figures = (await collect()).flatMap(({ descriptor, dataPoints }) =>
      [...dataPoints]
        .filter(({ attributes }) => attributes['keyloft.name'] === name)
        .map(({ value }) => [descriptor.name.replace('keyloft.', ''), value]),
    );
    return Object.fromEntries(figures);
  }
  return { meter, collect, read, options: { meter, name: 'users' } };
}

function usedCache() {
  const cache = new Cache({ maxEntries: 1 }).set('a', 1).set('b', 2);
  for (const key of 'abb') cache.get(key);
  return cache;
}

it('exports a Cache, with counters for totals only', async () => {
  const { collect, read, options } = setUp();
  const cache = usedCache();
  exportStats(cache, { ...options, attributes: { region: 'eu' } });
  const { memory } = cache.stats();
  expect(await read()).toEqual({
    hits: 2,
    misses: 1,
    evictions: 1,
    pressure_evictions: 0,
    expirations: 0,
    deletions: 0,
    replacements: 0,
    entries: 1,
    memory,
  });
  expect(await collect()).toEqual(
    expect.arrayContaining(
      Object.entries({ 'keyloft.hits': true, 'keyloft.memory': false }).map(([name, isMonotonic]) =>
        expect.objectContaining({
          isMonotonic,
          descriptor: expect.objectContaining({ name }),
          dataPoints: [
            expect.objectContaining({ attributes: { region: 'eu', 'keyloft.name': 'users' } }),
          ],
        }),
      ),
    ),
  );
});

it('tells a memoized function, a LoadingCache and a Database apart', async () => {
  const { meter, read } = setUp();
  const root = memoize(Math.sqrt, { maxEntries: 9 });
  const users = new LoadingCache({ maxEntries: 9, load: () => Promise.reject(new Error('down')) });
  const db = new Database();
  for (const [name, source] of Object.entries({ root, users, db })) {
    exportStats(source, { meter, name });
  }
  for (const square of [4, 4, 4]) root(square);
  await expect(users.get('ada')).rejects.toThrow('down');
  db.set('a', 1);
  db.get('a');
  expect(await read('root')).toMatchObject({ hits: 2, misses: 1 });
  expect(await read('users')).toMatchObject({ 'loads.started': 1, 'loads.failed': 1 });
  expect(await read('db')).toMatchObject({ hits: 1, misses: 0, entries: 1 });
});

it('shows the hit ratio fall from one interval to the next', async () => {
  const { read, options } = setUp(AggregationTemporality.DELTA);
  const cache = usedCache();
  exportStats(cache, options);
  expect(await read()).toMatchObject({ hits: 2, misses: 1 });
  for (const key of 'bxyz') cache.get(key);
  expect(await read()).toMatchObject({ hits: 1, misses: 3 });
});

it('adds up sources of one name, and keeps the totals of one that stops', async () => {
  const { read, options } = setUp();
  const caches = [usedCache(), usedCache()];
  const [stop] = caches.map((cache) => exportStats(cache, options));
  expect(await read()).toMatchObject({ hits: 4, entries: 2 });
  caches[0].get('b');
  stop();
  stop();
  for (const cache of caches) cache.get('b');
  expect(await read()).toMatchObject({ hits: 6, entries: 1 });
});

it('keeps counting up when a Database resets its statistics', async () => {
  const { read, options } = setUp();
  const db = new Database();
  exportStats(db, options);
  db.mget('a', 'b', 'c');
  expect(await read()).toMatchObject({ misses: 3 });
  db.resetStats();
  db.get('a');
  expect(await read()).toMatchObject({ misses: 4 });
});

it('lets a dropped cache go, and then leaves the meter', async () => {
  const { meter, read, options } = setUp();
  const leave = vi.spyOn(meter, 'removeBatchObservableCallback');
  const dropped = new WeakRef(usedCache());
  const stop = exportStats(dropped.deref()!, options);
  expect(await read()).toMatchObject({ hits: 2, entries: 1 });
  await setImmediate();
  gc!();
  expect(dropped.deref()).toBeUndefined();
  expect(await read()).toMatchObject({ hits: 2, entries: 0, memory: 0 });
  expect(leave).toHaveBeenCalledOnce();
  stop();

  const successor = usedCache();
  exportStats(successor, options);
  expect(await read()).toMatchObject({ entries: successor.size });
});

it.each([
  [{ meter: undefined }, /^meter must be an OpenTelemetry Meter/],
  [{ name: undefined }, /^name must be/],
  [{ labels: {} }, /^Unknown option labels/],
])('refuses the options %o', (bad, message) => {
  expect(() => exportStats(usedCache(), { ...setUp().options, ...bad } as never)).toThrow(message);
});

it('refuses a source without statistics', () => {
  expect(() => exportStats(new Map() as never, setUp().options)).toThrow(
    /stats must be a function/,
  );
});

it('ends the export of a durable database that has been closed', async () => {
  const { read, options } = setUp();
  const db = await DurableDatabase.open(new MemoryStore());
  const stop = exportStats(db, options);
  db.set('k', 'v');
  db.get('k');
  expect(await read()).toMatchObject({ hits: 1, entries: 1 });
  await db.close();
  stop();
  expect(await read()).toMatchObject({ hits: 1, entries: 0 });
});

it('reports the others in the collection at which an export ends', async () => {
  const { read, options } = setUp();
  const [first, second, last] = [usedCache(), usedCache(), usedCache()];
  const stops = [first, second].map((cache, id) =>
    exportStats(cache, { ...options, name: `${id}` }),
  );
  exportStats(last, options);
  for (const [round, stop] of stops.entries()) {
    stop();
    last.get('b');
    expect(await read()).toMatchObject({ hits: 3 + round });
  }
});

it('keeps an export that starts during the last collection of its namesake', async () => {
  const { meter, collect, read, options } = setUp();
  const cache = usedCache();
  exportStats(usedCache(), options)();
  const start = vi.fn().mockImplementationOnce(() => void exportStats(cache, options));
  meter.addBatchObservableCallback(start, [meter.createObservableGauge('other')]);
  await collect();
  expect(await read()).toMatchObject({ hits: 4, entries: 1 });
});

it('records how long each load takes, until it is stopped', async () => {
  const { collect, read, options } = setUp();
  const clock = new ManualClock();
  const cache = new LoadingCache({ maxEntries: 9, clock });
  const stop = exportStats(cache, options);
  await cache.wrap('a', () => (clock.advance(20), 1), { tags: ['t'] });
  await cache.wrap('b', () => (clock.advance(500), Promise.reject('down'))).catch(String);
  cache.deleteTag('t');
  expect(await read()).toMatchObject({ 'loads.time': 520, tag_deletions: 1, deletions: 0 });
  stop();
  await cache.wrap('c', () => 1);
  const durations = (await collect()).find(({ descriptor }) => descriptor.unit === 's')!;
  expect(durations.dataPoints).toMatchObject([
    { attributes: { 'keyloft.outcome': 'success' }, value: { count: 1, sum: 0.02 } },
    { attributes: { 'keyloft.outcome': 'failure' }, value: { count: 1, sum: 0.5 } },
  ]);
});

it('reports a tier with its caches, and counts it once', async () => {
  const { read, options } = setUp();
  const { cache, tier } = await (await createFleet(standInTargets()[0])).join();
  using twin = new LoadingCache({ maxEntries: 1, tier });
  const [stop] = [twin, cache].map((source) => exportStats(source, options));
  await cache.get('k');
  await vi.waitFor(() => expect(tier.stats().connected).toBe(true), 20_000);
  stop();
  expect(await read()).toMatchObject({ 'tier.misses': 1, 'tier.hits': 0, 'tier.connected': 1 });
});

it.each([
  ['a Cache', () => new Cache({ maxEntries: 8, seed: 1 })],
  ['a LoadingCache', () => new LoadingCache({ maxEntries: 8, seed: 1, load: String })],
  ['a memoized function', () => memoize(String, { maxEntries: 8, seed: 1 })],
])('reports the SizeAdvisor of %s', async (_, create) => {
  const { collect, options } = setUp();
  const source = create();
  exportStats(source, options);
  const advisor = new SizeAdvisor(source);
  for (let read = 0; read < 100; read++) {
    if (source instanceof Cache) source.getOrCompute(read % 20, String);
    else await (source instanceof LoadingCache ? source.get(read % 20) : source(read % 20));
  }
  const { dataPoints } = (await collect()).find(({ descriptor }) => descriptor.unit === '1')!;
  const curve = dataPoints.map(({ attributes, value }) => ({
    scale: attributes['keyloft.scale'],
    hitRatio: value,
  }));
  expect(curve).toEqual(advisor.curve());
  expect(curve[4].hitRatio).toBeCloseTo(0.8, 1);
});
