import assert from 'node:assert/strict';
import { Cache, Database, type EvictionPolicy } from 'keyloft';
import { INTERNALS } from '../../../lib/core/internals.js';
import { Dice, times } from '../support/dice.js';
import { type Check, partOf, scaled } from '../support/part.js';
import { keyKinds, ModelledCache } from './modelled-cache.js';
import { ModelledDatabase } from './modelled-database.js';
import { FEWEST_OPERATIONS, runSteadily, type Subject } from './steady.js';
import { WallClock } from './wall-clock.js';

const HOUR = 3_600_000;
const YEAR = 8766 * HOUR;

/** Mixed operations while the time is set forward and back, by a millisecond to a year. */
function amidJumps(create: (dice: Dice) => Subject & { clock: WallClock }): Check {
  return (dice, scale) => {
    const subject = create(dice);
    const step = subject.step.bind(subject);
    subject.step = () => {
      // Most are short, since a long one forward empties the cache.
      if (dice.oneIn(2000))
        subject.clock.jump(dice.pick([-1, 1]) * dice.skewed(dice.oneIn(20) ? YEAR : 2000));
      step();
    };
    return runSteadily(subject, scaled(1e6, scale, FEWEST_OPERATIONS));
  };
}

/** The timer was set by the old time, and must still get to every entry that nobody reads. */
function reclaimsAfter(jump: number): Check {
  return () => {
    const clock = new WallClock();
    let expired = 0;
    const options = { maxEntries: 5000, clock, onRemove: () => expired++ };
    const cache = new Cache(options);
    const db = new Database(options);
    for (let id = 1; id <= 5000; id++) {
      cache.set(id, id, { ttl: id });
      db.set(`key:${id}`, id, { px: id });
    }
    clock.jump(jump);
    clock.advance(Math.max(0, -jump));
    assert.equal(expired, 0, 'Entries expired early');
    clock.advance(6000);
    assert.deepEqual([expired, cache.size, db.dbsize()], [10_000, 0, 0], 'Entries were left');
  };
}

export const clockJumps = partOf(
  { megabytes: 512, seconds: 60 },
  {
    'a cache': amidJumps((dice) => new ModelledCache(dice, 'allkeys-adaptive', keyKinds.URLs)),
    'a cache under LFU': amidJumps(
      (dice) => new ModelledCache(dice, 'allkeys-lfu', keyKinds.integers),
    ),
    'a database': amidJumps((dice) => new ModelledDatabase(dice, 'volatile-ttl')),
    'unread entries, an hour back': reclaimsAfter(-HOUR),
    'unread entries, a year on': reclaimsAfter(YEAR),
    'stream IDs'(dice) {
      const clock = new WallClock();
      const db = new Database({ clock });
      const ids = times(1000, (n) => {
        clock.jump(dice.pick([-1, 1]) * dice.skewed(HOUR));
        return db.xadd('stream', '*', { n });
      });
      assert.deepEqual(
        db.xrange('stream', '-', '+').map(({ id }) => id),
        ids,
      );
    },
  },
);

/** The accesses after which the stamps of recency start again from zero. */
const LAP = 2 ** 30;
const TRACE = 200_000;

/** Which reads of a trace hit, in a cache that has first been read `age` times. */
function hitsAt(age: number, policy: EvictionPolicy, seed: number, scale: number): boolean[] {
  const cache = new Cache<number, boolean>({ maxEntries: 1000, policy, seed });
  const reads = Math.min(age, scaled(age, scale));
  // At full scale the reads are real. Below it, the count is given a start.
  cache[INTERNALS].keyspace.settings.tick += age - reads;
  cache.set(-1, true);
  for (let left = reads; left > 0; left--) cache.get(-1);
  cache.delete(-1);
  const dice = new Dice(seed);
  return times(TRACE, () => {
    const key = dice.skewed(20_000);
    return cache.get(key) ?? !cache.set(key, true);
  });
}

function choosesAlikeAcrossWrap(policy: EvictionPolicy): Check {
  return (dice, scale) => {
    const seed = dice.below(2 ** 31);
    const young = hitsAt(TRACE, policy, seed, scale);
    const old = hitsAt(LAP - TRACE / 2, policy, seed, scale);
    assert.equal(
      old.findIndex((hit, at) => hit !== young[at]),
      -1,
      'The wrap changed a choice',
    );
  };
}

export const wrapAround = partOf(
  { megabytes: 512, seconds: 150 },
  {
    'allkeys-adaptive': choosesAlikeAcrossWrap('allkeys-adaptive'),
    'allkeys-lru': choosesAlikeAcrossWrap('allkeys-lru'),
  },
);
