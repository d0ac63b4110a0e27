import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { KeyIndex } from '../../lib/core/keys/key-index.js';
import { KeyFolder } from '../../lib/core/keys/key-folder.js';
import { createRandom } from '../../lib/core/random.js';
import { UnhashedKeys } from '../../lib/core/keys/unhashed-keys.js';

const objects = [{}, {}, [], () => {}, Symbol('a')];
const anyKey = fc.oneof(
  fc.integer({ min: -5, max: 200 }),
  fc.integer({ min: 0, max: 200 }).map(String),
  fc.nat(50).map((id) => id * 2 ** 32),
  fc.tuple(fc.nat(9), fc.nat(30)).map(([at, id]) => `${'x'.repeat(at * 20)}${id}`.padEnd(200)),
  fc.constantFrom<unknown>(NaN, 0.5, -0, 1n, null, undefined, true, '', '__proto__', ...objects),
);

function indexOf<K>(keys: K[], seed = 1) {
  const index = new KeyIndex<K>(seed);
  for (const key of keys) index.push(key);
  return index;
}

/** The most keys that share one bucket. Keys with no hash are in none. */
function longestChain(index: KeyIndex<unknown>) {
  const lengths = new Map<number, number>();
  for (let slot = 0; slot < index.size; slot++) {
    const bucket = index.chains.bucketOf(index.hashAt(slot));
    if (index.hashAt(slot) !== 0) lengths.set(bucket, (lengths.get(bucket) ?? 0) + 1);
  }
  return [...lengths.values()].reduce((a, b) => Math.max(a, b), 0);
}

describe('KeyIndex', () => {
  it('agrees with an array of keys', () => {
    const step = fc.tuple(
      fc.constantFrom('add', 'add', 'replace', 'remove', 'spare'),
      anyKey,
      fc.nat(),
    );
    fc.assert(
      fc.property(fc.array(step, { maxLength: 400, size: 'max' }), fc.integer(), (steps, seed) => {
        const index = new KeyIndex(seed);
        const keys: unknown[] = [];
        for (const [action, key, pick] of steps) {
          const slot = keys.findIndex((held) => [held].includes(key));
          if (pick % 2 === 0) expect(index.find(key)).toBe(slot);
          if (action === 'spare') {
            index.addSpareCells();
          } else if (action === 'remove' && keys.length > 0) {
            index.remove(pick % keys.length);
            keys[pick % keys.length] = keys.at(-1);
            keys.pop();
          } else if (action === 'replace' && slot < 0 && keys.length > 0) {
            index.replace(pick % keys.length, key);
            keys[pick % keys.length] = key;
          } else if (slot < 0) {
            expect(index.push(key)).toBe(keys.push(key) - 1);
          }
        }
        expect(index.size).toBe(keys.length);
        expect(keys.map((key) => index.find(key))).toEqual([...keys.keys()]);
      }),
    );
  });

  it.each([
    ['consecutive integers', (id: number) => id],
    ['multiples of 2 ** 16', (id: number) => id * 2 ** 16],
    ['multiples of 2 ** 32', (id: number) => id * 2 ** 32],
    ['padded ids', (id: number) => String(id).padStart(40, '0')],
    ['ids in two places', (id: number) => `/shops/${id % 100}/${'-'.repeat(50)}/${id >> 6}`],
    ['keys too long for a Map', (id: number) => `${id % 7}${'-'.repeat(17_000)}${id}`, 100],
    ['families that share ids', (id: number) => `${['user', 'post', 'page'][id % 3]}:${id >> 1}`],
  ])('spreads %s evenly', (_, keyOf, length = 20_000) => {
    const index = indexOf(Array.from({ length }, (_, id) => keyOf(id + 1)));
    expect(longestChain(index)).toBeGreaterThan(0);
    expect(longestChain(index)).toBeLessThan(10);
  });

  it('stops hashing when keys are chosen to collide', () => {
    const probe = indexOf([0]);
    const colliding: number[] = [];
    for (let key = 1; colliding.length < 200; key++) {
      probe.replace(0, key);
      if (probe.hashAt(0) >>> 18 === 7) colliding.push(key);
    }
    const index = indexOf(colliding);
    expect(longestChain(index)).toBe(0);
    expect(colliding.map((key) => index.find(key))).toEqual([...colliding.keys()]);
    expect(longestChain(indexOf(colliding, 0x5eed_5eed))).toBeGreaterThan(0);
  });

  it('keeps its keys when room is reserved, and then need not grow', () => {
    const index = indexOf([-1]);
    index.reserve(1000);
    for (let key = 1; key < 1000; key++) index.push(key);
    expect([index.capacity, index.find(-1), index.find(999)]).toEqual([1000, 0, 999]);
  });

  it('finds every key while a large table is being left for another', () => {
    const random = createRandom(1);
    const keyOf = (id: number) => [id, `k${id}`, id + 0.5][id % 3];
    const keys = Array.from({ length: 40_000 }, (_, id) => keyOf(id));
    const index = indexOf(keys);
    const wrong: unknown[] = [];
    for (let step = 0, fresh = keys.length; step < 3000; step++) {
      // A move takes forty misses, so some begin before the last has ended.
      if (step % 70 === 0 || step % 90 === 0) index.addSpareCells();
      if (step % 400 === 10) index.reserve(index.capacity + 5000);
      const slot = Math.floor(random() * keys.length);
      const key = keys[slot];
      if (step % 4 === 0) {
        index.replace(slot, (keys[slot] = keyOf(fresh++)));
      } else if (step % 4 === 1) {
        index.remove(slot);
        keys[slot] = keys.at(-1)!;
        keys.pop();
      } else if (step % 4 === 2) {
        keys.push(keyOf(fresh++));
        index.push(keys.at(-1)!);
      }
      if (index.find(key) !== (step % 4 < 2 ? -1 : slot)) wrong.push(key);
    }
    expect([...wrong, ...keys.filter((key, slot) => index.find(key) !== slot)]).toEqual([]);
  });

  it('keeps the hashes of the objects that it holds, and drops those of others', () => {
    const [held, left] = [{}, {}];
    const index = indexOf<unknown>([held, left]);
    const hashes = [index.hashAt(0), index.hashAt(1)];
    for (let count = 0; count < 1000; count++) index.replace(1, count % 2 ? {} : Symbol());
    index.replace(1, left);
    expect([index.find(held), index.hashAt(0)]).toEqual([0, hashes[0]]);
    expect(index.hashAt(1)).not.toBe(hashes[1]);
  });

  it('leaves objects to a Map once there are too many for a weak one', () => {
    const keys = Array.from({ length: 1_100_000 }, () => ({}));
    const index = indexOf(keys);
    expect(keys.findIndex((key, slot) => index.find(key) !== slot)).toBe(-1);
    expect(index.hashAt(0)).toBe(0);
  });

  it.each([
    [true, 160_000],
    [false, 61_132],
  ])('a third full, and likely to fill (%s), has room for %i', (isLikelyToFill, capacity) => {
    const index = Object.assign(new KeyIndex<number>(1), { expectedSize: 160_000, isLikelyToFill });
    for (let key = 0; key < 53_000; key++) index.push(key);
    expect([index.capacity, index.find(0), index.find(52_999)]).toEqual([capacity, 0, 52_999]);
  });

  it('gets its first spare cells with its last growth if it is large, and blanks them for a second use', () => {
    const options = { expectedSize: 300_000, awaitsSpareCells: true };
    const index = Object.assign(new KeyIndex<number>(1), options);
    for (let key = 0; key < 300_000; key++) index.push(key);
    const { chains } = index;
    index.addSpareCells();
    expect([index.chains === chains, chains.spread, chains.cells[1]]).toEqual([true, 1, 0]);
    chains.cells[1] = 7;
    index.addSpareCells();
    expect([index.chains.cells[1], index.find(0), index.find(299_999)]).toEqual([0, 0, 299_999]);
  });

  it('gives storage back as keys leave', () => {
    const index = indexOf(Array.from({ length: 10_000 }, (_, id) => id));
    while (index.size > 5) index.remove(0);
    expect(index.capacity).toBeLessThan(100);
  });
});

describe('KeyFolder', () => {
  it('asks for few rehashes, however the keys are chosen', () => {
    const folder = new KeyFolder(1);
    let rehashes = 0;
    for (let length = 1000; length > 0; length--) {
      rehashes += Number(folder.compare('a'.padStart(length), 'b'.padStart(length), 2, 2));
    }
    expect(rehashes).toBe(32);
  });

  it.each([
    [1000, false],
    [50, true],
  ])('meeting twins once in %i lookups, widens its window: %s', (lookups, widens) => {
    const folder = new KeyFolder(1);
    const meetings = Array.from({ length: 2000 }, () => {
      for (let count = 0; count < lookups; count++) folder.fold('user:1');
      return folder.compare('user:1', 'user:2', 1000, 1000);
    });
    expect(meetings.includes(true)).toBe(widens);
  });

  it('widens its window for a crowd of twins that it has long put up with', () => {
    const keyOf = (id: number) => `${(Math.imul(id, 0x9e3779b1) >>> 0).toString(16)}:theme:00`;
    const index = indexOf(Array.from({ length: 8000 }, (_, id) => keyOf(id + 1)));
    for (let twin = 0; twin < 33; twin++) index.push(`00000000:settings:${10 + twin}`);
    const crowded = index.hashAt(index.size - 1);
    expect(index.hashAt(index.size - 33)).toBe(crowded);
    for (let count = 0; count < 100_000; count++) index.find(keyOf(1));
    // Other keys come, until one has to pass both the twins and a newcomer.
    for (let id = 8001; index.hashAt(8032) === crowded && id < 10_000_000; id++)
      index.replace(id % 8000, keyOf(id));
    expect([crowded, 0]).not.toContain(index.hashAt(8032));
  });

  it.each([
    [13, 0],
    [400, 5],
  ])('lets %i keys of a new shape rehash a large index %i times at most', (count, most) => {
    const index = indexOf(Array.from({ length: 20_000 }, (_, id) => `/products/${id}?in=EUR`));
    const flags = Array.from({ length: count }, (_, on) => '&f=1'.padStart(4 * on + 4, '&f=0'));
    const keys = flags.map((start) => start.padEnd(4 * count, '&f=0'));
    const rehash = vi.spyOn(index as unknown as { rehash(): void }, 'rehash');
    const slots = keys.map((key) => index.push(key));
    expect(keys.map((key) => index.find(key))).toEqual(slots);
    expect(rehash.mock.calls.length).toBeLessThanOrEqual(most);
    expect(index.hashAt(0)).not.toBe(0);
  });
});

describe('UnhashedKeys', () => {
  it('holds more keys than one Map may', () => {
    const keys = new UnhashedKeys<string>(2);
    Array.from('abcde').forEach((key, slot) => keys.add(key, slot));
    keys.delete('a');
    keys.delete('e');
    keys.add('f', 9);
    expect(Array.from('abcdef', (key) => keys.find(key) ?? -1)).toEqual([-1, 1, 2, 3, -1, 9]);
    expect(keys.size).toBe(4);
  });
});
