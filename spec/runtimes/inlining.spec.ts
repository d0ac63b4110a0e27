// The build rewrites the core's hot paths, so the built package must behave exactly as the source.
import { describe, expect, it } from 'vitest';
import { createRandom } from '../../lib/core/random.js';
import { POLICIES } from '../../lib/core/settings.js';
import * as source from '../../lib/index.js';

const built: typeof source = await import(new URL('../../dist/esm/index.js', import.meta.url).href);

const objects = Array.from({ length: 3000 }, (_, id) => ({ id }));
const keyOf = (id: number) => [id, `user:${id}`, id + 0.5, objects[id]][id % 4];

/** Everything that a cache does under seeded traffic. */
function transcript(
  { Cache, ManualClock }: typeof source,
  options: source.CacheOptions<unknown, number>,
  isTimed: boolean,
) {
  const events: unknown[] = [];
  const clock = new ManualClock();
  const onRemove = isTimed ? (...removal: unknown[]) => events.push(removal) : undefined;
  const cache = new Cache<unknown, number>({ ...options, seed: 1, clock, onRemove });
  const random = createRandom(1);
  for (let step = 0; step < 30_000; step++) {
    const key = keyOf(Math.floor(3000 * random() ** 3));
    const roll = random();
    clock.advance(1);
    try {
      if (roll < 0.02) cache.delete(key);
      else if (roll < 0.025) events.push(cache.pin(key) && cache.unpin(key));
      else if (roll < 0.1 || cache.get(key) === undefined)
        cache.set(key, step, isTimed ? { ttl: 9000 * roll + 1 } : undefined);
    } catch (error) {
      events.push(String(error));
    }
  }
  return JSON.stringify([events, [...cache], cache.stats()]);
}

describe.each(POLICIES)('the built package under %s', (policy) => {
  it.each([
    [{ maxEntries: 200 }, false],
    [{ maxEntries: 200 }, true],
    [{ maxMemory: 30_000 }, true],
  ])('agrees with the source within %j', (bounds, isTimed) => {
    const [ours, expected] = [built, source].map((it) =>
      transcript(it, { ...bounds, policy }, isTimed),
    );
    expect(ours === expected).toBe(true);
  });
});
