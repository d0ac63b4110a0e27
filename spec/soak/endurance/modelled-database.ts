import assert from 'node:assert/strict';
import { Database, type EvictionPolicy } from 'keyloft';
import { type Dice, times } from '../support/dice.js';
import { assertFull, assertRemovable, IDS, MAX_MEMORY, type Subject } from './steady.js';
import { WallClock } from './wall-clock.js';

/** Each type is used as a queue of numbered items, so that one model serves them all. */
interface Queue {
  push(db: Database, key: string, item: number): unknown;
  /** Removes the oldest item, which should be `item`, and says whether it was. */
  shift(db: Database, key: string, item: number): boolean;
  length(db: Database, key: string): number;
}

const queues: Queue[] = [
  {
    push: (db, key) => db.append(key, 'é'),
    shift: (db, key) => db.set(key, db.get(key)?.slice(1) ?? '', { xx: true, keepTtl: true }),
    length: (db, key) => db.strlen(key) / 2,
  },
  {
    push: (db, key, item) => db.rpush(key, item),
    shift: (db, key, item) => db.lpop(key) === String(item),
    length: (db, key) => db.llen(key),
  },
  {
    push: (db, key, item) => db.hset(key, `field:${item}`, item),
    shift: (db, key, item) => db.hdel(key, `field:${item}`) === 1,
    length: (db, key) => db.hlen(key),
  },
  {
    push: (db, key, item) => db.sadd(key, item),
    shift: (db, key, item) => db.srem(key, item) === 1,
    length: (db, key) => db.scard(key),
  },
  {
    push: (db, key, item) => db.zadd(key, item, `member:${item}`),
    shift: (db, key, item) => db.zpopmin(key)?.score === item,
    length: (db, key) => db.zcard(key),
  },
  {
    push: (db, key, item) => db.xadd(key, `${item}-1`, { item }),
    shift: (db, key, item) => db.xdel(key, `${item}-1`) === 1,
    length: (db, key) => db.xlen(key),
  },
];

/** A key holds the items from `first` up to but excluding `next`, and exists if there are any. */
interface Entry {
  key: string;
  first: number;
  next: number;
  deadline: number;
  pinned: boolean;
}

const SUFFIXES = ['', ':ключ', ':\udcff', `:${'-'.repeat(140)}`];
const LONGEST_QUEUE = 600;
/** A database may pass its bound by one command. */
const OVERSHOOT = 100_000;

/** Listeners run before a command returns, so each action first calls, and then reads the model. */
export class ModelledDatabase implements Subject {
  readonly clock = new WallClock();
  readonly #db: Database;
  readonly #entries: Entry[];
  readonly #dice: Dice;
  readonly #policy: EvictionPolicy;
  #serial = 1e6;

  constructor(dice: Dice, policy: EvictionPolicy) {
    this.#dice = dice;
    this.#policy = policy;
    this.#entries = times(IDS, (id) => ({
      key: this.#newKey(id),
      first: 0,
      next: 0,
      deadline: Infinity,
      pinned: false,
    }));
    this.#db = new Database({
      maxMemory: MAX_MEMORY,
      policy,
      clock: this.clock,
      seed: dice.below(2 ** 31),
      onRemove: (key, _, reason) => this.#removed(key, reason),
      onError(error) {
        throw error;
      },
    });
  }

  step(): void {
    const dice = this.#dice;
    const id = dice.oneIn(2) ? dice.skewed(IDS) : dice.below(IDS);
    const entry = this.#entries[id];
    const queue = queues[id % queues.length];
    const action = dice.below(100);
    try {
      if (action < 35) this.#compare(entry, queue);
      else if (action < 75 && lengthOf(entry) < LONGEST_QUEUE) this.#push(entry, queue);
      else if (action < 85) this.#shift(entry, queue);
      else if (action < 90) this.clock.advance(1);
      // The busiest keys are left to grow into their large forms.
      else if (id < 2 * queues.length) entry.pinned = this.#db.pin(entry.key);
      else if (action < 97) this.#expire(entry);
      else this.#retire(entry, id);
    } catch (error) {
      assertFull(error, this.#policy);
    }
  }

  audit(): void {
    const db = this.#db;
    assert(db.stats().memory <= MAX_MEMORY + OVERSHOOT, 'The bound is exceeded');
    this.#entries.forEach((entry, id) => this.#compare(entry, queues[id % queues.length]));
    const keys = this.#entries.filter(lengthOf).map(({ key }) => key);
    assert.deepEqual(db.keys().sort(), keys.sort(), 'The keys are wrong');
    assert.equal(db.dbsize(), keys.length, 'The size is wrong');
  }

  drain(): void {
    this.#entries.forEach((entry, id) => this.#retire(entry, id));
    const { size, memory } = this.#db.stats();
    assert.deepEqual({ size, memory }, { size: 0, memory: 0 }, 'An empty database has weight');
  }

  #push(entry: Entry, queue: Queue): void {
    queue.push(this.#db, entry.key, entry.next);
    if (entry.next++ === entry.first && !this.#dice.oneIn(8)) this.#expire(entry);
  }

  /** The last item stays, since types differ in what becomes of an empty key. */
  #shift(entry: Entry, queue: Queue): void {
    if (lengthOf(entry) === 1) return;
    const isShifted = queue.shift(this.#db, entry.key, entry.first);
    assert.equal(isShifted, lengthOf(entry) > 0, 'The oldest item is wrong');
    if (isShifted) entry.first++;
  }

  #expire(entry: Entry): void {
    const ttl = 1 + this.#dice.below(this.#dice.oneIn(4) ? 100 : 20_000);
    const isSet = this.#db.pexpire(entry.key, ttl);
    assert.equal(isSet, lengthOf(entry) > 0, 'pexpire gave the wrong answer');
    if (isSet) entry.deadline = this.clock.now() + ttl;
  }

  /** The key is never used again, so that anything that remembers keys would grow. */
  #retire(entry: Entry, id: number): void {
    const count = this.#db.del(entry.key);
    assert.equal(count, Math.sign(lengthOf(entry)), 'del gave the wrong count');
    forget(entry);
    entry.key = this.#newKey(id);
  }

  #compare(entry: Entry, queue: Queue): void {
    const length = queue.length(this.#db, entry.key);
    assert.equal(length, lengthOf(entry), 'A length is wrong');
    assert(this.clock.now() < entry.deadline, 'A key outlived its deadline');
  }

  #newKey(id: number): string {
    return [id, this.#serial++, SUFFIXES[(id >> 3) % SUFFIXES.length]].join(':');
  }

  #removed(key: string, reason: string): void {
    if (reason === 'deleted' || reason === 'replaced') return;
    const entry = this.#entries[parseInt(key)];
    assert(entry.key === key && lengthOf(entry) > 0, 'The wrong key was reported');
    assertRemovable(reason, entry, this.#policy, this.clock.now());
    forget(entry);
  }
}

function lengthOf({ first, next }: Entry): number {
  return next - first;
}

function forget(entry: Entry): void {
  entry.first = entry.next;
  entry.deadline = Infinity;
  entry.pinned = false;
}
