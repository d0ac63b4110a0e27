import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ManualClock } from '../../lib/core/manual-clock.js';
import { type CallContext, LoadingCache, rateLimit } from '../../lib/loading/index.js';
import { settle, setUp } from './support.js';

describe('a write during a load', () => {
  type Cache = ReturnType<typeof setUp>['cache'];
  const writes: Record<string, (cache: Cache) => unknown> = {
    delete: (cache) => cache.delete('a'),
    markStale: (cache) => cache.markStale('a'),
    clear: (cache) => cache.clear(),
    deleteTag: (cache) => cache.deleteTag('t'),
  };

  it.each(Object.keys(writes))(
    '%s: waiters are answered, later readers load anew',
    async (name) => {
      const { cache, loads } = setUp();
      const early = cache.get('a');
      loads[0].context.tags = ['t'];
      writes[name](cache);
      const late = cache.get('a');
      await loads[1].resolve('new');
      await loads[0].resolve('old');
      expect([await early, await late, cache.peek('a')]).toEqual(['old', 'new', 'new']);
    },
  );

  it('set: the refresh that it overtook is not stored', async () => {
    const { cache, loads } = setUp({ staleWhileRevalidate: 10 });
    cache.set('a', 'first').markStale('a');
    await cache.get('a');
    cache.set('a', 'written');
    await loads[0].resolve('old');
    expect(cache.peek('a')).toBe('written');
  });

  it.each([
    ['t', 'new', 2],
    ['unrelated', 'old', 1],
  ])('deleteTag, with the tag %s named only at the end', async (tag, expected, calls) => {
    const { cache, loads } = setUp();
    const early = cache.get('a');
    cache.deleteTag('t');
    for (let n = 0; n < 50; n++) cache.deleteTag(`other:${n}`);
    const late = Promise.all([cache.get('a'), cache.get('a')]);
    loads[0].context.tags = [tag];
    await loads[0].resolve('old');
    await loads[1]?.resolve('new');
    expect([await early, await late, loads.length]).toEqual(['old', [expected, expected], calls]);
  });
});

describe('any interleaving', () => {
  const KEYS = [0, 1, 2, 3];
  const key = fc.constantFrom(...KEYS);
  const action = fc.oneof(
    { weight: 4, arbitrary: fc.record({ kind: fc.constantFrom('get', 'abort', 'getMany'), key }) },
    {
      weight: 2,
      arbitrary: fc.record({
        kind: fc.constantFrom('set', 'delete', 'markStale', 'deleteTag', 'clear', 'tick', 'warm'),
        key,
      }),
    },
  );
  const plan = fc.record({
    nests: fc.boolean(),
    fails: fc.constantFrom(false, false, false, true),
    tagsFirst: fc.boolean(),
  });
  const setting = fc.record({
    maxEntries: fc.constantFrom(1, 10),
    concurrency: fc.constantFrom(1, 2, Infinity),
    maxQueue: fc.constantFrom(1, Infinity),
    limit: fc.constantFrom(2, 1000),
    refreshAhead: fc.constantFrom(undefined, 0.9),
    timeout: fc.constantFrom(25, 1e9),
    batched: fc.boolean(),
  });
  const WINDOW = 20;

  // The origin's rows carry a version. Each write raises it and then tells the cache, so a read that
  // begins afterwards must see that version or a later one, whatever was in flight.
  it('gives no read an outdated answer, keeps every limit, and leaves nobody waiting', async () => {
    const property = fc.asyncProperty(
      fc.scheduler({
        act: (step) =>
          step()
            .then(settle)
            .then(() => {}),
      }),
      setting,
      fc.array(action, { minLength: 5, maxLength: 25 }),
      fc.infiniteStream(plan),
      async (scheduler, { concurrency, maxQueue, limit, batched, ...options }, actions, plans) => {
        const clock = new ManualClock();
        const versions = KEYS.map(() => 0);
        const tagOf = (key: number) => `tag:${key % 2}`;
        const working = new Set<AbortSignal>();
        const starts: number[] = [];
        const faults: string[] = [];
        let waiting = 0;

        const checked = async (keys: number[], read: () => Promise<(number | undefined)[]>) => {
          const least = keys.map((key) => versions[key]);
          waiting++;
          try {
            const seen = await read();
            if (!seen.every((version, n) => version! >= least[n])) faults.push('outdated answer');
          } catch (error) {
            if (!/^(Error: down|gone)|OVERLOADED|TIMEOUT|CYCLE/.test(String(error))) {
              faults.push(String(error));
            }
          }
          waiting--;
        };
        const work = async (signal: AbortSignal) => {
          working.add(signal);
          if ([...working].filter(({ aborted }) => !aborted).length > concurrency) {
            faults.push('over the concurrency limit');
          }
          await scheduler.schedule(Promise.resolve(), 'origin');
          working.delete(signal);
        };
        const query = async (
          keys: number[],
          call: CallContext<number, number>,
          tag: () => void,
        ) => {
          const { nests, fails, tagsFirst } = plans.next().value;
          const rows = keys.map((key) => versions[key]);
          starts.push(clock.now());
          if (tagsFirst) tag();
          await work(call.signal);
          if (nests) {
            const other = (keys[0] + 1) % KEYS.length;
            await checked([other], async () => [await call.get(other)]);
            await work(call.signal);
          }
          if (fails) throw new Error('down');
          tag();
          return rows;
        };
        const cache = new LoadingCache<number, number>({
          ...options,
          ttl: 40,
          clock,
          seed: 1,
          onError: () => {},
          origin: { concurrency, maxQueue, limits: [rateLimit({ limit, window: WINDOW })] },
          load: async (key, entry) =>
            (await query([key], entry, () => (entry.tags = [tagOf(key)])))[0],
          loadMany: batched
            ? async (keys, batch) => {
                const tag = () =>
                  batch.entries.forEach((entry, key) => (entry.tags = [tagOf(key)]));
                return new Map((await query(keys, batch, tag)).map((row, n) => [keys[n], row]));
              }
            : undefined,
        });

        const change = (keys: number[]) => keys.forEach((key) => versions[key]++);
        const perform = {
          get: (key: number) => checked([key], async () => [await cache.get(key)]),
          getMany: () => checked(KEYS, async () => [...(await cache.getMany(KEYS)).values()]),
          warm: () => checked([], async () => (await cache.warm(KEYS), [])),
          abort(key: number) {
            const caller = new AbortController();
            void scheduler.schedule(Promise.resolve(), 'abort').then(() => caller.abort('gone'));
            return checked([key], async () => [await cache.get(key, { signal: caller.signal })]);
          },
          set: (key: number) => cache.set(key, ++versions[key], { tags: [tagOf(key)] }),
          delete: (key: number) => (change([key]), cache.delete(key)),
          markStale: (key: number) => (change([key]), cache.markStale(key)),
          deleteTag: (key: number) => (change([key, key ^ 2]), cache.deleteTag(tagOf(key))),
          clear: () => (change(KEYS), cache.clear()),
          tick: () => clock.advance(10),
        };
        for (const { kind, key } of actions) {
          void scheduler.schedule(Promise.resolve(), kind).then(() => void perform[kind](key));
        }
        for (
          let round = 0;
          round < 200 && (round === 0 || waiting + cache.stats().queued);
          round++
        ) {
          clock.advance(WINDOW);
          await settle();
          while (scheduler.count() > 0) await scheduler.waitNext(1);
        }

        expect([faults, waiting]).toEqual([[], 0]);
        expect(cache.stats()).toMatchObject({ active: 0, queued: 0 });
        for (const key of KEYS) expect([undefined, versions[key]]).toContain(cache.peek(key));
        expect(starts.filter((time, n) => time - starts[n - limit] < WINDOW)).toEqual([]);
      },
    );
    await fc.assert(property, { numRuns: 300 });
  });
});
