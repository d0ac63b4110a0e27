import { describe, expect, it } from 'vitest';
import { ManualClock } from '../../lib/core/manual-clock.js';
import { StandIn } from '../../lib/stand-in/index.js';

describe('under LFU', () => {
  // The counts are those of Redis 8.0.
  it.each([
    ['LMOVE list other LEFT LEFT', 'list', 1],
    ['BLMOVE list other LEFT LEFT 1', 'list', 2],
    ['BRPOPLPUSH list other 1', 'list', 2],
    ['SMOVE missing set a', 'set', 1],
  ])('%s counts its uses of the %s', (line, key, uses) => {
    const redis = new StandIn({ clock: new ManualClock() });
    redis.call('CONFIG', 'SET', 'maxmemory-policy', 'allkeys-lfu', 'lfu-log-factor', 0);
    redis.call('RPUSH', 'list', 'a', 'b');
    redis.call('SADD', 'set', 'a');
    const before = redis.db.objectFreq(key)!;
    const [name, ...args] = line.split(' ');
    redis.call(name, ...args);
    expect(redis.db.objectFreq(key)).toBe(before + uses);
  });
});
