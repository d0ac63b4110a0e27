import { runInNewContext } from 'node:vm';
import { Database, ManualClock } from 'keyloft';
import { defineDatabase, json } from 'keyloft/database';
import { describe, expect, it } from 'vitest';

function holding(value: unknown): Database {
  const db = new Database();
  db.jsonSet('k', '$', value as never);
  return db;
}

const nested = (depth: number): never => (depth === 0 ? 1 : [nested(depth - 1)]) as never;

describe('values', () => {
  it('are never shared with the caller, or between matches', () => {
    const given = { a: { list: [1] }, b: 0, c: 0 };
    const db = holding(given);
    given.a.list.push(2);
    db.jsonGet<typeof given>('k')!.a.list.push(3);
    db.jsonObjkeys('k')!.pop();
    db.jsonSet('k', '$["b","c"]', []);
    db.jsonArrappend('k', '$["b","c"]', [{ n: 1 }]);
    db.jsonNumincrby('k', '$.b[0].n', 1);
    db.copy('k', 'copy');
    db.jsonClear('copy', '$.a.list');
    expect(db.jsonGet('k')).toEqual({ a: { list: [1] }, b: [{ n: 2 }], c: [{ n: 1 }] });
  });

  it('with the same names change apart', () => {
    const db = holding([
      { a: 1, b: 2 },
      { a: 3, b: 4 },
      { a: 5, b: 6 },
    ]);
    db.jsonSet('k', '$[0].c', 0);
    db.jsonDel('k', '$[1].a');
    expect(db.jsonObjkeys('k', '$[*]')).toEqual([['a', 'b', 'c'], ['b'], ['a', 'b']]);
  });

  it('treat __proto__ as an ordinary name', () => {
    const db = holding(JSON.parse('{"__proto__":{"a":1}}'));
    db.jsonMerge('k', '$', JSON.parse('{"__proto__":{"b":2}}'));
    const copy = db.jsonGet('k');
    expect(JSON.stringify(copy)).toBe('{"__proto__":{"a":1,"b":2}}');
    expect(Object.getPrototypeOf(copy)).toBe(Object.prototype);
    expect(db.jsonGet('k', '$.constructor')).toEqual([]);
  });

  it('may have no prototype, or come from another realm', () => {
    const db = holding([
      Object.assign(Object.create(null), { a: 1 }),
      runInNewContext('({b:[2]})'),
    ]);
    expect(db.jsonGet('k')).toEqual([{ a: 1 }, { b: [2] }]);
  });

  const circular: unknown[] = [];
  circular.push(circular);

  it.each([
    [{ a: [1, NaN] }, 'value.a[1] must be a finite number; got NaN'],
    [{ a: {}, b: undefined }, 'value.b must be a JSON value; got undefined'],
    [Object.assign([], { length: 1 }), 'value[0] must be a JSON value'],
    [{ f() {} }, 'value.f must be a JSON value; got function'],
    [{ at: new Date() }, 'value.at must be a plain object or an array; got an instance of Date'],
    [new Map(), 'got an instance of Map'],
    ['\ud800', 'no lone surrogate'],
    [{ '\ud800': 1 }, 'names with a lone surrogate'],
    [2n ** 64n, 'within 64 bits'],
    [nested(128), 'at most 127 levels deep'],
    [circular, 'not circular'],
  ])('are refused if JSON cannot hold them: %#', (value, message) => {
    const db = holding([]);
    expect(() => db.jsonSet('k', '$', value as never)).toThrow(message);
    expect(() => db.jsonMerge('k', '$', value as never)).toThrow(message);
    expect(() => db.jsonArrappend('k', '$', [1, value as never])).toThrow(message);
    expect(db.jsonGet('k')).toEqual([]);
  });

  it('may be built up to 512 levels, which a snapshot holds', () => {
    const db = holding(1);
    for (let n = 0; n < 4; n++) db.jsonSet('k', `$${'[0]'.repeat(127 * n)}`, nested(127));
    const deepest = `$${'[0]'.repeat(508)}`;
    expect(() => db.jsonSet('k', deepest, nested(5))).toThrow('at most 512 levels');
    expect(() => db.jsonMerge('k', deepest, nested(5))).toThrow('at most 512 levels');
    expect(() => db.jsonArrappend('k', deepest.slice(0, -3), [nested(5)])).toThrow('512');
    db.jsonSet('k', deepest, nested(4));
    expect(Database.fromSnapshot(db.snapshot()).jsonGet('k')).toEqual(nested(512));
  });

  it('keep 64-bit integers, which only a view for them returns', () => {
    const db = holding({ list: [1, 2n ** 63n - 1n], small: 5n, edge: Number.MAX_SAFE_INTEGER });
    const exact = db.with({ integers: 'bigint' });
    const before = exact.jsonGet('k');
    expect(() => db.jsonGet('k')).toThrow('not a safe integer');
    expect(() => db.jsonArrpop('k', '$.list')).toThrow('not a safe integer');
    expect(() => db.jsonNumincrby('k', '$.*', 1)).toThrow('not a safe integer');
    expect(exact.jsonGet('k')).toEqual(before);
    expect(exact.jsonNumincrby('k', '$.*', 1)).toEqual([null, 6, 2n ** 53n]);
    expect(exact.jsonNumincrby('k', '$.list[1]', 1)).toEqual([-(2n ** 63n)]);
  });
});

describe('results', () => {
  it('are a list for a JSONPath, and one value for a legacy path', () => {
    const db = holding({ on: true, tags: ['a'], name: 'é', inner: { on: 1 } });
    expect([db.jsonToggle('k', '$..on'), db.jsonToggle('k', '.on')]).toEqual([[false, null], true]);
    expect([db.jsonStrappend('k', '$.name', '!'), db.jsonStrlen('k', 'name')]).toEqual([[3], 3]);
    expect([db.jsonArrinsert('k', '.tags', -1, ['b']), db.jsonArrpop('k', '$.tags')]).toEqual([
      2,
      ['a'],
    ]);
    expect(db.jsonMget(['k', 'missing'], '$.tags[0]')).toEqual([['b'], null]);
    expect(() => db.jsonGet('k', '.nothing')).toThrow("Path '$.nothing' does not exist");
  });

  it('come with WRONGTYPE for a key of another type', () => {
    const db = holding(1);
    db.set('text', 'a');
    expect(() => db.jsonSet('text', '$', 1)).toThrow('WRONGTYPE');
    expect(() => db.get('k')).toThrow('WRONGTYPE');
  });

  it.each<[string, (db: Database) => unknown]>([
    ['index out of bounds', (db) => db.jsonArrinsert('k', '$.*', 1, [0])],
    ['result is not a number', (db) => db.jsonNummultby('k', '$..*', 1e10)],
    ['result is not a number', (db) => db.jsonNummultby('k', '$.a[0,0]', 1e200)],
    [
      'must be created at the root',
      (db) =>
        db.jsonMset([
          ['k', '$.a', 1],
          ['new', '$.a', 1],
        ]),
    ],
  ])('are all or nothing: %s', (message, write) => {
    const value = { a: [1], b: [], c: [1e300] };
    const db = holding(value);
    expect(() => write(db)).toThrow(message);
    expect(db.jsonGet('k')).toEqual(value);
  });
});

describe('a document', () => {
  it('keeps its deadline through every write', () => {
    const clock = new ManualClock();
    const db = new (defineDatabase(json))({ clock });
    db.jsonSet('k', '$', { a: 1 });
    db.pexpire('k', 100);
    db.jsonSet('k', '$.a', 2);
    db.jsonSet('k', '$', { a: 3 });
    expect(db.pttl('k')).toBe(100);
    clock.advance(101);
    expect(db.jsonGet('k')).toBeNull();
  });

  it('counts toward the memory bound as it grows, and can be evicted', () => {
    const db = new Database({ maxMemory: '1mb', policy: 'allkeys-lru' });
    db.jsonSet('old', '$', { text: 'x'.repeat(600_000) });
    db.jsonSet('new', '$', []);
    db.jsonArrappend('new', '$', ['y'.repeat(600_000)]);
    expect(db.keys()).toEqual(['new']);
  });

  it('raises an event for each write that changes it, and goes with its last member', () => {
    const db = holding({ n: 0, list: [] });
    db.configure({ notifyKeyspaceEvents: 'Ed' });
    const events: string[] = [];
    db.psubscribe('__keyevent@0__:*', (_, channel) => events.push(channel.split(':')[1]));
    db.jsonArrpop('k', '$.list');
    db.jsonClear('k', '$.*');
    db.jsonSet('k', '$.n', 1, { nx: true });
    db.jsonNumincrby('k', '$.n', 1);
    db.jsonDel('k', '$.n');
    db.jsonDel('k', '$.list');
    expect(events).toEqual(['json.numincrby', 'json.del', 'json.del']);
    expect(db.dbsize()).toBe(0);
  });
});
