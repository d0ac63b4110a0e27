import { describe, expect, it } from 'vitest';
import { StandIn } from '../../lib/stand-in/index.js';

describe('a command with a bad argument', () => {
  // The counts are those of Redis 8.0.
  it.each([
    ['HTTL k FIELDS 2 a', 1],
    ['HEXPIRE k 1 FIELDS 2 a', 0],
    ['HGETEX k FIELDS 2 a', 0],
    ['HGETDEL k FIELDS 2 a', 0],
    ['HPERSIST k FIELDS 2 a', 0],
    ['LSET k x a', 0],
    ['LCS k j x', 2],
  ])('%s counts %i misses', (line, misses) => {
    const redis = new StandIn();
    const [name, ...args] = line.split(' ');
    expect(() => redis.call(name, ...args)).toThrow('ERR');
    expect(redis.db.stats().misses).toBe(misses);
  });
});
