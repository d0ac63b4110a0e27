import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Database } from '../../../lib/database/index.js';
import { recordKeyEvents } from '../../support/key-events.js';

const range = (size: number) => Array.from({ length: size }, (_, i) => `m${i}`);

describe('set commands', () => {
  it('add, test and remove members', () => {
    const db = new Database();
    expect([db.sadd('set', 10, '9', -1, '10'), db.sadd('set', ['a'])]).toEqual([3, 1]);
    expect(db.smembers('set')).toEqual(['-1', '9', '10', 'a']);
    expect([db.sismember('set', 9), db.smismember('set', 'a', 'b')]).toEqual([true, [true, false]]);
    expect([db.srem('set', 9, 10, 11), db.scard('set')]).toEqual([2, 2]);
  });

  it('agree with naive algebra, missing keys included', () => {
    const sets = fc.array(fc.uniqueArray(fc.nat(50).map(String), { maxLength: 45, size: 'max' }), {
      minLength: 1,
    });
    fc.assert(
      fc.property(sets, fc.nat(5), (sets, limit) => {
        const db = new Database();
        const keys = sets.map((_, i) => `set${i}`);
        sets.forEach((members, i) => members.length > 0 && db.sadd(keys[i], members));
        const [first, ...others] = sets;
        const expected = {
          sinter: first.filter((member) => others.every((set) => set.includes(member))),
          sunion: [...new Set(sets.flat())],
          sdiff: first.filter((member) => !others.flat().includes(member)),
        };
        for (const name of ['sinter', 'sunion', 'sdiff'] as const) {
          const members = expected[name].sort((a, b) => +a - +b);
          expect(db[name](keys)).toEqual(members);
          expect(db[`${name}store`]('result', keys)).toBe(members.length);
          expect(db.smembers('result')).toEqual(members);
        }
        expect(db.sintercard(keys, { limit })).toBe(
          Math.min(expected.sinter.length, limit || Infinity),
        );
      }),
    );
  });

  it('subtract many small sets from a large one', () => {
    const db = new Database();
    db.sadd('large', range(500));
    for (const member of range(20)) db.sadd(member, member);
    expect(db.sdiff('large', ...range(20))).toEqual(range(500).slice(20));
  });

  it('store over a source or a key of any type, dropping its deadline', () => {
    const db = new Database();
    db.sadd('set', 'a', 'b');
    db.set('text', 'x', { ex: 100 });
    expect(() => db.sinter('missing', 'text')).toThrow('WRONGTYPE');
    expect([db.sunionstore('text', 'set'), db.ttl('text')]).toEqual([2, -1]);
    expect([db.sdiffstore('set', 'set', 'text'), db.type('set')]).toEqual([0, 'none']);
  });

  it.each([5, 300])('pop each of %i members once, in an order that the seed decides', (size) => {
    const drain = (seed: number) => {
      const db = new Database({ seed });
      db.sadd('set', range(size));
      expect(new Set(db.srandmember('set', 4)).size).toBe(4);
      const popped = [db.spop('set'), ...db.spop('set', 3), ...db.spop('set', size)];
      expect([db.spop('set'), db.srandmember('set'), db.dbsize()]).toEqual([null, null, 0]);
      return popped;
    };
    expect(new Set(drain(1))).toEqual(new Set(range(size)));
    expect(drain(1)).toEqual(drain(1));
    expect(drain(1)).not.toEqual(drain(2));
  });

  it('scan every member while each is removed as it is seen', () => {
    const db = new Database();
    db.sadd('set', range(300));
    let cursor = 0;
    do {
      const step = db.sscan('set', cursor);
      db.srem('set', step.members);
      cursor = step.cursor;
    } while (cursor !== 0);
    expect(db.dbsize()).toBe(0);
  });

  it("move members, and publish Redis's events", () => {
    const db = new Database();
    db.sadd('s', 'a', 'b');
    db.set('text', 'x');
    const events = recordKeyEvents(db);
    expect(() => db.smove('s', 'text', 'a')).toThrow('WRONGTYPE');
    expect([db.sadd('s', 'a'), db.smove('s', 's', 'a'), db.smove('s', 't', 'z')]).toEqual([
      0,
      true,
      false,
    ]);
    expect(events()).toEqual([]);
    expect(db.smove('s', 't', 'a')).toBe(true);
    db.spop('s');
    db.sunionstore('u', 't');
    db.sinterstore('u', 's');
    expect(events().join()).toBe('srem s,sadd t,spop s,del s,sunionstore u,del u');
  });
});
