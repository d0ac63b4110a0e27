import assert from 'node:assert/strict';
import { Cache, type EvictionPolicy } from 'keyloft';
import { type Dice, times } from '../support/dice.js';
import { assertFull, assertRemovable, IDS, MAX_MEMORY, type Subject } from './steady.js';
import { WallClock } from './wall-clock.js';

const plainKinds = {
  integers: (serial: number) => serial,
  'wide integers': (serial: number) => serial * 2 ** 24,
  'short strings': (serial: number) => `user:${serial}`,
  URLs: (serial: number) => `https://example.com/${serial % 7}/商品/${serial}?page=1`,
  'long strings': (serial: number) => `${serial % 97}${'-'.repeat(150)}${serial}`,
  objects: (serial: number) => ({ serial }),
};
const makers = Object.values(plainKinds);

/** How to make a new key of each kind. */
export const keyKinds: Record<string, (serial: number) => unknown> = {
  ...plainKinds,
  'keys of every kind': (serial) => makers[serial % makers.length](serial),
};

/** What the cache should know of one key. A value names its entry, so that a listener can find it. */
interface Entry {
  key: unknown;
  value: { readonly id: number; readonly text: string } | undefined;
  deadline: number;
  slide: number;
  pinned: boolean;
}

const TEXTS = times(16, (n) => 'v'.repeat(n * n));

/** The model learns of evictions and reclaimed entries from the listener, and foresees the rest. */
export class ModelledCache implements Subject {
  readonly clock = new WallClock();
  readonly #cache: Cache<unknown, NonNullable<Entry['value']>>;
  readonly #entries: Entry[];
  readonly #dice: Dice;
  readonly #policy: EvictionPolicy;
  readonly #newKey: () => unknown;

  constructor(dice: Dice, policy: EvictionPolicy, keyOf: (serial: number) => unknown) {
    let serial = 1e6;
    this.#dice = dice;
    this.#policy = policy;
    this.#newKey = () => keyOf(serial++);
    this.#entries = times(IDS, () => ({
      key: this.#newKey(),
      value: undefined,
      deadline: Infinity,
      slide: 0,
      pinned: false,
    }));
    this.#cache = new Cache({
      maxMemory: MAX_MEMORY,
      policy,
      clock: this.clock,
      seed: dice.below(2 ** 31),
      onRemove: (key, value, reason) => this.#removed(key, value, reason),
      onError(error) {
        throw error;
      },
    });
  }

  step(): void {
    const dice = this.#dice;
    const id = dice.oneIn(2) ? dice.skewed(IDS) : dice.below(IDS);
    const entry = this.#entries[id];
    const action = dice.below(100);
    if (action < 50) this.#get(entry);
    else if (action < 85) this.#set(entry, id);
    else if (action < 90) this.#compare(entry);
    else if (action < 95) this.clock.advance(1);
    else this.#retire(entry);
  }

  audit(): void {
    const { size, memory } = this.#cache.stats();
    for (const entry of this.#entries) this.#compare(entry);
    assert.equal(size, this.#entries.filter(({ value }) => value).length, 'The size is wrong');
    assert.equal(new Set(this.#cache.keys()).size, size, 'Iteration misses or repeats a key');
    assert(memory <= MAX_MEMORY, 'The bound is exceeded');
  }

  drain(): void {
    for (const entry of this.#entries) this.#retire(entry);
    const { size, memory } = this.#cache.stats();
    assert.deepEqual({ size, memory }, { size: 0, memory: 0 }, 'An empty cache has weight');
  }

  #get(entry: Entry): void {
    const found = this.#cache.get(entry.key);
    assert(found === this.#liveValue(entry), 'get gave the wrong value');
    if (found && entry.slide > 0) entry.deadline = this.clock.now() + entry.slide;
  }

  #set(entry: Entry, id: number): void {
    const dice = this.#dice;
    const value = { id, text: dice.pick(TEXTS) };
    const ttl = dice.oneIn(8) ? Infinity : 1 + dice.below(dice.oneIn(4) ? 100 : 20_000);
    const sliding = ttl < Infinity && dice.oneIn(8);
    const pinned = id % 200 === 0 && dice.oneIn(2);
    try {
      this.#cache.set(entry.key, value, { ttl, sliding, pinned });
    } catch (error) {
      return assertFull(error, this.#policy);
    }
    entry.value = value;
    entry.deadline = this.clock.now() + ttl;
    entry.slide = sliding ? ttl : 0;
    entry.pinned = pinned;
  }

  /** The key is never used again, so that anything that remembers keys would grow. */
  #retire(entry: Entry): void {
    const isLive = this.#liveValue(entry) !== undefined;
    assert.equal(this.#cache.delete(entry.key), isLive, 'delete gave the wrong answer');
    assert(entry.value === undefined, 'A removal was not reported');
    entry.key = this.#newKey();
  }

  #compare(entry: Entry): void {
    const found = this.#cache.peek(entry.key);
    assert(found === this.#liveValue(entry), 'peek gave the wrong value');
    if (found) assert.equal(this.#cache.ttl(entry.key), entry.deadline - this.clock.now());
  }

  #liveValue({ value, deadline }: Entry): Entry['value'] {
    return this.clock.now() < deadline ? value : undefined;
  }

  #removed(key: unknown, value: NonNullable<Entry['value']>, reason: string): void {
    const entry = this.#entries[value.id];
    assert(entry.key === key && entry.value === value, 'The wrong entry was reported');
    assertRemovable(reason, entry, this.#policy, this.clock.now());
    entry.value = undefined;
  }
}
