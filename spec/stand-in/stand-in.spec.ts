import { afterEach, describe, expect, it, vi } from 'vitest';
import { KeyloftError } from '../../lib/core/error.js';
import { ManualClock } from '../../lib/core/manual-clock.js';
import { StandIn } from '../../lib/stand-in/index.js';
import { WireClient } from '../support/wire-client.js';

describe('StandIn', () => {
  it('shows the same data through calls, connections and the typed API', () => {
    const redis = new StandIn();
    redis.db.set('k', 'é');
    expect(redis.call('APPEND', 'k', Uint8Array.of(0x21))).toBe(3);
    expect(new WireClient(redis).send('STRLEN', 'k')).toBe(':3');
    redis.call('MOVE', 'k', 3);
    expect(redis.database(3).get('k')).toBe('é!');
    expect(new StandIn().database(3).get('k')).toBeNull();
  });

  it('returns exact integers, and throws error replies', () => {
    const redis = new StandIn();
    expect(redis.call('INCRBY', 'n', 2n ** 62n)).toBe(2n ** 62n);
    expect(() => redis.call('LLEN', 'n')).toThrow(expect.objectContaining({ code: 'WRONGTYPE' }));
    redis.call('MULTI');
    redis.call('LLEN', 'n');
    redis.call('DEL', 'n');
    expect(redis.call('EXEC')).toEqual([expect.any(KeyloftError), 1]);
  });

  it('never blocks or subscribes in a call', () => {
    const redis = new StandIn();
    expect(redis.call('BLPOP', 'queue', 0)).toBeNull();
    expect(() => redis.call('SUBSCRIBE', 'news')).toThrow('use connect()');
  });

  it('names bad options and arguments', () => {
    expect(() => new StandIn({ pasword: 'p' } as never)).toThrow('Unknown option pasword');
    expect(() => new StandIn({ password: 1 } as never)).toThrow('password must be');
    const redis = new StandIn();
    expect(() => redis.connect({} as never)).toThrow('onData must be');
    expect(() => new WireClient(redis).write(1 as never)).toThrow('chunk must be');
    expect(() => redis.call('GET', undefined as never)).toThrow(TypeError);
    expect(() => redis.database(16)).toThrow('out of range');
  });

  it('shares one memory budget between its databases', () => {
    const redis = new StandIn({ maxEntries: 10, policy: 'allkeys-lru' });
    for (let i = 0; i < 30; i++) redis.database(i % 3).set(`k${i}`, 'v');
    expect(redis.db.stats().size).toBe(10);
  });

  it('repeats its random choices for a seed', () => {
    const draw = (seed: number) => {
      const redis = new StandIn({ seed });
      redis.call('SADD', 's', ...'abcdefghij'.split(''));
      return redis.call('SRANDMEMBER', 's', -20);
    };
    expect(draw(1)).toEqual(draw(1));
    expect(draw(1)).not.toEqual(draw(2));
  });

  it.each(['MIGRATE h 1 k 0 0', 'REPLICAOF h 1', 'MODULE LOAD m', 'CLUSTER INFO', 'DEBUG x'])(
    'refuses %s',
    (line) => {
      const [name, ...args] = line.split(' ');
      expect(() => new StandIn().call(name, ...args)).toThrow(/not supported|support disabled/);
    },
  );
});

describe('callbacks', () => {
  it('may write again, without nesting', () => {
    let remaining = 50_000;
    const redis = new StandIn();
    const link = redis.connect({
      onData: () => (--remaining > 0 ? link.write('INCR n\n') : undefined),
    });
    link.write('INCR n\n');
    expect(redis.db.get('n')).toBe('50000');
  });

  it('do not run in the middle of a transaction', () => {
    const redis = new StandIn();
    const seen: unknown[] = [];
    redis.connect({ onData: () => void seen.push(redis.db.get('k')) }).write('SUBSCRIBE c\n');
    new WireClient(redis).write('MULTI\nPUBLISH c m\nSET k v\nEXEC\n');
    expect(seen).toEqual([null, 'v']);
  });

  it('that throw are reported, and harm no other connection', () => {
    const onError = vi.fn();
    const redis = new StandIn({ onError });
    redis.connect({ onData: () => expect.unreachable() }).write('SUBSCRIBE c\n');
    expect(new WireClient(redis).send('PUBLISH', 'c', 'm')).toBe(':1');
    expect(onError).toHaveBeenCalledTimes(2);
  });
});

describe('time travel', () => {
  afterEach(() => void vi.useRealTimers());

  it.each(['ManualClock', 'fake timers'])('by %s fires expiries and timeouts', (kind) => {
    vi.useFakeTimers();
    const clock = kind === 'ManualClock' ? new ManualClock() : undefined;
    const advance = (ms: number) => (clock ? clock.advance(ms) : vi.advanceTimersByTime(ms));
    const redis = new StandIn({ clock, notifyKeyspaceEvents: 'Ex' });
    const [listener, worker] = [new WireClient(redis), new WireClient(redis)];
    listener.send('SUBSCRIBE', '__keyevent@0__:expired');
    worker.write('SET k v EX 5\nBLPOP queue 5\n');

    advance(4999);
    expect([listener.read(), worker.read()]).toEqual(['', '']);
    advance(101);
    expect(listener.read()).toBe('*[$message $"__keyevent@0__:expired" $k]');
    expect(worker.read()).toBe('*-1');
  });
});

// Each line is a command and, after the arrow, its reply from Redis.
describe('mistakes that are common in fakes', () => {
  it.each([
    ['HSET h f 1', 'HDEL h f', 'EXISTS h → :0'],
    ['RPUSH l a', 'LPOP l', 'SADD s a', 'SPOP s', 'ZADD z 1 a', 'ZREM z a', 'DBSIZE → :0'],
    ['ZRANGE z 0 -1', 'LRANGE l 0 -1', 'HGETALL h', 'SMEMBERS s', 'XLEN x', 'DBSIZE → :0'],
    ['ZADD z 1700000000123 a', 'ZRANGEBYSCORE z -inf +inf WITHSCORES → *[$a $1700000000123]'],
    ['ZADD z 1.5 a', 'ZSCAN z 0 → *[$0 *[$a $1.5]]'],
    ['ZADD z 1 b 1 c 1 a 100 y 20 x', 'ZRANGE z 0 -1 → *[$a $b $c $x $y]'],
    ['set k v ex 100', 'PERSIST k → :1'],
    [`RPUSH l → -"ERR wrong number of arguments for 'rpush' command"`],
    ['SADD a x y', 'SADD b y', 'SDIFFSTORE d a b → :1'],
    ['XINFO STREAM s → -"ERR no such key"'],
    [
      'XADD s 1-1 f v',
      'XGROUP CREATE s g 0',
      'XREADGROUP GROUP g c STREAMS s >',
      'XINFO GROUPS s → *[*[$name $g $consumers :1 $pending :1 $last-delivered-id $1-1 $entries-read :1 $lag :0]]',
    ],
    [
      'SET k v',
      'ZADD k 1 a → -"WRONGTYPE Operation against a key holding the wrong kind of value"',
    ],
  ])('are not made after %s', (...lines) => {
    const client = new WireClient(new StandIn());
    const replies = lines.map((line) => client.write(`${line.split(' → ')[0]}\n`));
    expect(replies.at(-1)).toBe(lines.at(-1)!.split(' → ')[1]);
  });
});
