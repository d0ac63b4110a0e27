import fc from 'fast-check';
import { beforeEach, describe, expect, it } from 'vitest';
import { ManualClock } from '../../../lib/core/manual-clock.js';
import { Database } from '../../../lib/database/index.js';
import { recordKeyEvents } from '../../support/key-events.js';

const entries = (scores: Record<string, number>) =>
  Object.entries(scores).map(([member, score]) => ({ member, score }));
const numbered = (count: number) =>
  Array.from({ length: count }, (_, score) => ({ member: `m${score}`, score }));

let clock: ManualClock;
let db: Database;
beforeEach(() => {
  clock = new ManualClock();
  db = new Database({ clock, seed: 1 });
  db.zadd('z', entries({ a: 1, b: 2, c: 3 }));
});
const contents = (key = 'z') => db.zrange(key, 0, -1, { withScores: true });

describe('zadd', () => {
  it.each([
    [{}, 1, { a: 0, d: 1, c: 3, b: 5 }],
    [{ ch: true }, 3, { a: 0, d: 1, c: 3, b: 5 }],
    [{ nx: true }, 1, { a: 1, d: 1, b: 2, c: 3 }],
    [{ xx: true, ch: true }, 2, { a: 0, c: 3, b: 5 }],
    [{ gt: true, ch: true }, 2, { a: 1, d: 1, c: 3, b: 5 }],
    [{ lt: true, xx: true }, 0, { a: 0, b: 2, c: 3 }],
  ])('follows %o', (options, count, after) => {
    expect(db.zadd('z', entries({ a: 0, b: 5, c: 3, d: 1 }), options)).toBe(count);
    expect(contents()).toEqual(entries(after));
  });

  it('increments, unless a condition stops it', () => {
    expect(db.zadd('z', 2, 'a', { incr: true })).toBe(3);
    expect(db.zadd('z', -1, 'a', { incr: true, gt: true })).toBeNull();
    expect(db.zadd('none', 1, 'a', { incr: true, xx: true })).toBeNull();
    expect(db.zincrby('z', 0.5, 7)).toBe(0.5);
    expect([db.zmscore('z', 'a', '7', 'x'), db.exists('none')]).toEqual([[3, 0.5, null], 0]);
  });

  it('takes more members than a call can have arguments', () => {
    const members = numbered(150_000);
    expect(db.zadd('large', members)).toBe(150_000);
    expect(db.zrank('large', 'm149999')).toBe(149_999);
  });

  it('keeps a deadline, which a store drops', () => {
    db.pexpire('z', 500);
    db.zadd('z', 9, 'x');
    expect(db.pttl('z')).toBe(500);
    db.zunionstore('z', ['z']);
    expect(db.pttl('z')).toBe(-1);
  });

  it('does not keep alive the string that a member was cut from, under a memory bound', () => {
    const bounded = new Database({ maxMemory: '10mb' });
    const heapUsed = () => (gc!(), process.memoryUsage().heapUsed);
    const before = heapUsed();
    for (let i = 0; i < 60; i++) {
      const member = `${i}`.padEnd(500_000, 'x').slice(0, 40);
      bounded.zadd('added', i, member);
      bounded.zincrby('incremented', i, member);
    }
    expect(heapUsed() - before).toBeLessThan(3_000_000);
    expect(bounded.zcard('added')).toBe(60);
  });
});

describe('bad input', () => {
  it.each<[RegExp, () => unknown]>([
    [/not a valid float/, () => db.zadd('z', entries({ x: 1, y: NaN }))],
    [/not a valid float/, () => db.zadd('z', '1' as never, 'x')],
    [/wrong number of arguments/, () => db.zadd('z', [])],
    [/Each member must be an object/, () => db.zadd('z', [null as never])],
    [/XX and NX/, () => db.zadd('z', 1, 'x', { nx: true, xx: true })],
    [/GT, LT/, () => db.zadd('z', 1, 'x', { nx: true, gt: true })],
    [/Unknown option NX/, () => db.zadd('z', 1, 'x', { NX: true } as never)],
    [/not an integer/, () => db.zremrangebyrank('z', 0.5, 1)],
    [/not a float/, () => db.zremrangebyscore('z', 0, NaN)],
    [/not valid string range/, () => db.zremrangebylex('z', '-', 'c')],
    [/LIMIT is only/, () => db.zrangestore('z', 'z', 0, 0, { limit: { offset: 0, count: 1 } })],
    [/WITHSCORES not/, () => db.zrange('z', '-', '+', { byLex: true, withScores: true })],
    [/syntax error/, () => db.zrange('z', '-', '+', { byLex: true, byScore: true })],
    [/Unknown option REV/, () => db.zrange('z', 0, 1, { rev: true, REV: true } as never)],
    [/byScore must be a boolean/, () => db.zrange('z', 0, 1, { byScore: 1 } as never)],
    [/options must be an object/, () => db.zrange('z', 0, 1, null as never)],
    [/options must be an object/, () => db.zrange('z', 0, 1, true as never)],
    [/not a float/, () => db.zrange('z', 0, 1n as never, { byScore: true })],
    [/must be positive/, () => db.zpopmin('z', -1)],
    [/end must be one of min, max/, () => db.zmpop('z', 'MIN' as never)],
    [/out of range/, () => db.zrandmember('z', -(2 ** 40))],
    [/at least 1 input key/, () => db.zunionstore('z', [])],
    [/syntax error/, () => db.zunionstore('z', ['z'], { weights: [1, 2] })],
    [/weight value/, () => db.zinterstore('z', ['z'], { weights: [NaN] })],
    [/WRONGTYPE/, () => db.zdiffstore('z', ['z', 'text'])],
    [/WRONGTYPE/, () => db.zadd('text', 1, 'a')],
  ])('is refused with %s, and changes nothing', (message, call) => {
    db.set('text', 'v');
    expect(call).toThrow(message);
    expect(contents()).toEqual(entries({ a: 1, b: 2, c: 3 }));
  });

  it('includes a sum of opposite infinities', () => {
    db.zincrby('z', Infinity, 'a');
    expect(() => db.zincrby('z', -Infinity, 'a')).toThrow('resulting score is not a number');
    expect(db.zscore('z', 'a')).toBe(Infinity);
  });
});

describe('ranks and ranges', () => {
  it('rank from either end', () => {
    expect([db.zrank('z', 'c'), db.zrevrank('z', 'c'), db.zrank('z', 'x')]).toEqual([2, 0, null]);
    expect(db.zrevrank('z', 'a', { withScore: true })).toEqual({ rank: 2, score: 1 });
  });

  it('agree with filtering a sorted array', () => {
    const small = fc.integer({ min: -3, max: 45 });
    const bound = fc.tuple(small, fc.boolean());
    const limit = fc.record({ offset: small, count: small }, { noNullPrototype: true });
    const names = fc.uniqueArray(fc.nat(99), { maxLength: 60, size: 'max' });
    fc.assert(
      fc.property(names, bound, bound, limit, fc.boolean(), (ids, min, max, limit, rev) => {
        const name = (id: number) => `${id + 100}`;
        db.del('scores', 'names');
        for (const id of ids) {
          db.zadd('scores', id >> 1, name(id));
          db.zadd('names', 0, name(id));
        }
        const sorted = ids.toSorted((a, b) => (rev ? b - a : a - b));
        const within = (value: number) =>
          (min[1] ? value > min[0] : value >= min[0]) &&
          (max[1] ? value < max[0] : value <= max[0]);
        const page = (all: number[]) =>
          limit.offset < 0
            ? []
            : all
                .slice(limit.offset)
                .slice(0, limit.count < 0 ? 99 : limit.count)
                .map(name);
        const [start, stop] = rev ? [max, min] : [min, max];
        const score = ([value, open]: typeof min) => (open ? `(${value}` : value);
        const lex = ([value, open]: typeof min) =>
          (open ? '(' : '[') + `${value + 100}`.padStart(3, '0');

        const scored = sorted.filter((id) => within(id >> 1));
        expect(db.zcount('scores', score(min), score(max))).toBe(scored.length);
        expect(
          db.zrange('scores', score(start), score(stop), { byScore: true, rev, limit }),
        ).toEqual(page(scored));
        expect(db.zlexcount('names', lex(min), lex(max))).toBe(sorted.filter(within).length);
        expect(db.zrange('names', lex(start), lex(stop), { byLex: true, rev, limit })).toEqual(
          page(sorted.filter(within)),
        );
        expect(db.zrange('scores', min[0], max[0], { rev })).toEqual(
          sorted.slice(min[0], max[0] + 1 || undefined).map(name),
        );
        expect(db.zremrangebyscore('scores', score(min), score(max))).toBe(scored.length);
        expect(db.zrange('scores', 0, -1, { rev })).toEqual(
          sorted.filter((id) => !within(id >> 1)).map(name),
        );
      }),
      { numRuns: 150 },
    );
  });

  it('order ties by bytes, and return bytes in that view', () => {
    db.zadd(
      'ties',
      [Uint8Array.of(0xff), '😀', '\uffff'].map((member) => ({ member, score: 0 })),
    );
    const members = db.with({ strings: 'bytes' }).zrange('ties', 0, -1);
    expect(members.map((bytes) => bytes[0])).toEqual([0xef, 0xf0, 0xff]);
  });
});

describe('algebra', () => {
  beforeEach(() => {
    db.zadd('y', entries({ b: 10, c: -1, d: 0 }));
    db.sadd('tags', 'c', 'e');
  });

  it('weighs and aggregates sorted sets, sets and missing keys', () => {
    const withScores = true;
    expect(db.zunion(['z', 'tags', 'none'], { withScores })).toEqual(
      entries({ a: 1, e: 1, b: 2, c: 4 }),
    );
    expect(db.zinter(['z', 'y'], { weights: [2, 0.5], withScores })).toEqual(
      entries({ c: 5.5, b: 9 }),
    );
    expect(db.zinter(['z', 'y'], { aggregate: 'min', withScores })).toEqual(
      entries({ c: -1, b: 2 }),
    );
    expect(db.zunion(['z', 'y'], { aggregate: 'max' })).toEqual(['d', 'a', 'c', 'b']);
    expect(db.zdiff(['y', 'tags', 'none'], { withScores })).toEqual(entries({ d: 0, b: 10 }));
    expect([0, 1].map((limit) => db.zintercard(['z', 'y'], { limit }))).toEqual([2, 1]);
  });

  it('scores an undefined product or sum as 0', () => {
    db.zadd('inf', Infinity, 'a');
    expect(db.zunion(['inf'], { weights: [0], withScores: true })[0].score).toBe(0);
    expect(db.zinter(['inf', 'inf'], { weights: [1, -1], withScores: true })[0].score).toBe(0);
  });

  it('overwrites a destination of any type, or deletes it if the result is empty', () => {
    expect(db.zinterstore('tags', ['z', 'tags'])).toBe(1);
    expect(contents('tags')).toEqual(entries({ c: 4 }));
    expect([db.zdiffstore('y', ['z', 'z']), db.exists('y')]).toEqual([0, 0]);
  });
});

describe('zrandmember', () => {
  it.each([20, 200])('picks evenly among %d members', (size) => {
    db.zadd('many', numbered(size));
    const counts = new Map<string, number>();
    for (const member of db.zrandmember('many', -200 * size)) {
      counts.set(member, (counts.get(member) ?? 0) + 1);
    }
    expect(counts.size).toBe(size);
    expect([...counts.values()].every((count) => count > 140 && count < 260)).toBe(true);
    expect(new Set(db.zrandmember('many', size - 1)).size).toBe(size - 1);
  });

  it('gives all there is, or nothing', () => {
    expect(db.zrandmember('z', 9, { withScores: true })).toEqual(entries({ c: 3, b: 2, a: 1 }));
    expect([db.zrandmember('none'), db.zrandmember('none', -2)]).toEqual([null, []]);
  });
});

describe('zscan', () => {
  it('gives a small set whole and in order', () => {
    db.zadd('small', numbered(128).reverse());
    expect(db.zscan('small', 0, { count: 1 })).toEqual({ cursor: 0, members: numbered(128) });
    expect(db.zscan('z', 0, { match: '[bc]' }).members).toEqual(entries({ b: 2, c: 3 }));
  });

  it('finds every member that stays, while others come, go and move', () => {
    const change = fc.tuple(fc.nat(500), fc.option(fc.nat(500), { freq: 2 }));
    const changes = fc.array(fc.array(change, { maxLength: 40, size: 'max' }), { minLength: 1 });
    fc.assert(
      fc.property(changes, (rounds) => {
        db.del('large');
        db.zadd('large', numbered(300));
        const unseen = new Set(db.zrange('large', 0, -1));
        let cursor = 0;
        let steps = 0;
        do {
          const step = db.zscan('large', cursor);
          cursor = step.cursor;
          for (const { member } of step.members) unseen.delete(member);
          for (const [id, score] of rounds[steps++ % rounds.length]) {
            if (score !== null) db.zadd('large', score, `m${id}`);
            else if (db.zrem('large', `m${id}`)) unseen.delete(`m${id}`);
          }
        } while (cursor !== 0);
        expect([unseen.size, steps > 1]).toEqual([0, true]);
      }),
      { numRuns: 30 },
    );
  });
});

describe('pops', () => {
  it('take from either end, and delete an emptied key', () => {
    expect(db.zpopmax('z')).toEqual({ member: 'c', score: 3 });
    expect(db.zmpop(['none', 'z'], 'max', { count: 5 })).toEqual({
      key: 'z',
      members: entries({ b: 2, a: 1 }),
    });
    expect([db.exists('z'), db.zpopmin('z'), db.zpopmin('z', 2)]).toEqual([0, null, []]);
  });

  it('serve waiters in order of arrival, once the writing command has ended', async () => {
    const waits = [
      db.bzpopmax('q'),
      db.bzpopmin(['none', 'q']),
      db.bzmpop('q', 'min', { count: 5 }),
    ];
    expect(db.zunionstore('q', ['z'])).toBe(3);
    expect(await Promise.all(waits)).toEqual([
      { key: 'q', member: 'c', score: 3 },
      { key: 'q', member: 'a', score: 1 },
      { key: 'q', members: entries({ b: 2 }) },
    ]);
  });

  it('take nothing after a timeout or an abort', async () => {
    const controller = new AbortController();
    const timed = db.bzpopmin('q', { timeout: 100 });
    const aborted = db.bzmpop('q', 'max', { signal: controller.signal });
    clock.advance(100);
    controller.abort(new Error('enough'));
    db.zadd('q', 1, 'a');
    await expect(aborted).rejects.toThrow('enough');
    expect([await timed, db.zcard('q')]).toEqual([null, 1]);
  });
});

describe('keyspace events', () => {
  it.each<[() => unknown, string[]]>([
    [() => db.zadd('z', entries({ x: 1, y: 2 })), ['zadd z']],
    [() => db.zadd('z', 1, 'a'), []],
    [() => db.zadd('z', 1, 'a', { incr: true }), ['zincr z']],
    [() => db.zincrby('z', 0, 'a'), []],
    [() => db.zrem('z', 'x'), []],
    [() => db.zrem('z', 'a', 'b', 'c'), ['zrem z', 'del z']],
    [() => db.zremrangebyrank('z', 0, 0), ['zremrangebyrank z']],
    [() => db.zremrangebyscore('z', 0, 9), ['zremrangebyscore z', 'del z']],
    [() => db.zremrangebylex('z', '-', '[a'), ['zremrangebylex z']],
    [() => db.zpopmin('z', 2), ['zpopmin z']],
    [() => db.zmpop('z', 'max'), ['zpopmax z']],
    [() => db.zrangestore('d', 'z', 0, 0), ['zrangestore d']],
    [() => db.zunionstore('d', ['z']), ['zunionstore d']],
    [() => db.zinterstore('z', ['z', 'none']), ['del z']],
    [() => db.zdiffstore('d', ['z']), ['zdiffstore d']],
  ])('are those of Redis for %s', (call, events) => {
    const takeEvents = recordKeyEvents(db);
    call();
    expect(takeEvents()).toEqual(events);
  });
});

describe('a tiny set that is often read', () => {
  const readOften = (options = {}) => {
    const database = new Database(options);
    database.zadd('z', numbered(5));
    const before = database.stats().memory;
    for (let read = 0; read < 200; read++) {
      expect(database.zrange('z', 0, -1, { withScores: true })).toEqual(numbered(5));
    }
    return database.stats().memory - before;
  };

  it('is unpacked, and weighed again', () => {
    expect(readOften()).toBeGreaterThan(0);
  });

  it('stays as it is under a memory bound', () => {
    expect(readOften({ maxMemory: '1mb' })).toBe(0);
  });
});
