import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Database, KeyloftError, ManualClock } from '../../lib/index.js';

type Call = (...args: unknown[]) => unknown;

function populated(): Database {
  const db = new Database({ clock: new ManualClock(), seed: 1 });
  db.set('string', '10');
  db.rpush('list', '1', '2');
  db.hset('hash', { a: 1 });
  db.sadd('set', 'a', '1');
  db.geoadd('zset', 1, 1, 'a');
  db.xadd('stream', '1-1', { a: 1 });
  db.xgroupCreate('stream', 'a', 0);
  db.bfAdd('bloom', 'a');
  db.jsonSet('json', '$', { a: [1], left: 1, min: 'a' });
  return db;
}

/** `items`, and then a hole. */
function withHole(...items: unknown[]): never[] {
  return Object.assign(items, { length: items.length + 1 }) as never[];
}

const commands = Object.getOwnPropertyNames(Object.getPrototypeOf(Database.prototype));
const key = fc.constantFrom(
  'string',
  'list',
  'hash',
  'set',
  'zset',
  'stream',
  'bloom',
  'json',
  'new',
);
const scalars = [0, 1, -1, 1.5, NaN, Infinity, 1e300, 2n ** 70n, null, undefined, true, Symbol()];
const texts = ['a', '', '*', 'left', 'min', '\ud800'];
const objects = [{}, Object.create(null), new Set('a'), new Date(0), new Float64Array(1)];
const arrays = [[], [null], withHole('a'), withHole({ score: 1, member: 'b' })];
const oddity = fc.constantFrom<unknown[]>(...scalars, ...texts, ...objects, ...arrays);
const optionName = fc.constantFrom('count', 'limit', 'nx', 'px', 'get', 'signal', 'timeout');
const argument = fc.oneof(key, oddity, oddity, fc.dictionary(optionName, oddity, { maxKeys: 1 }));

// These three are internal, and are called only with arguments that have been checked.
it.each(
  commands.filter(
    (name) => !['constructor', 'waitForEntries', 'compareValue', 'cursors'].includes(name),
  ),
)('%s either takes odd arguments, or says what is wrong and changes nothing', (name) => {
  const original = populated().snapshot().join();
  let db = populated();
  const property = fc.asyncProperty(key, fc.array(argument, { maxLength: 4 }), async (...args) => {
    try {
      const result = (Reflect.get(db, name) as Call).apply(db, args.flat());
      // A command that is still blocked after a turn has taken its arguments.
      await Promise.race([result, Promise.resolve().then().then().then()]);
      db = populated();
    } catch (error) {
      if (!(error instanceof KeyloftError)) {
        expect(String(error)).toMatch(/^TypeError: (Unknown option|.* must be)/);
      }
      expect(db.snapshot().join()).toBe(original);
    }
  });
  return fc.assert(property, { numRuns: 15 });
});

it.each<[string, (db: Database) => unknown]>([
  ['rpush', (db) => db.rpush('list', withHole('a'))],
  ['sadd', (db) => db.sadd('new', withHole('a'))],
  ['pfadd', (db) => db.pfadd('new', withHole('a'))],
  ['zadd', (db) => db.zadd('zset', withHole({ score: 1, member: 'b' }))],
  ['geoadd', (db) => db.geoadd('new', withHole({ longitude: 1, latitude: 1, member: 'b' }))],
  ['zunion', (db) => db.zunion(withHole('zset'))],
])('%s refuses an array with a hole before it writes', (_, call) => {
  const db = populated();
  expect(() => call(db)).toThrow('Item 1 must be given');
  expect(db.snapshot()).toEqual(populated().snapshot());
});

it('refuses a controller in place of its signal, and leaves no subscription behind', async () => {
  const db = new Database();
  const signal = new AbortController() as never;
  const message = 'signal must be an AbortSignal';
  expect(() => db.subscribe('news', { signal })).toThrow(message);
  expect(db.pubsubChannels()).toEqual([]);
  await expect(db.blpop('jobs', { signal })).rejects.toThrow(message);
  await expect(db.xread({ jobs: '$' }, { block: 0, signal })).rejects.toThrow(message);
});

it('rejects, rather than throws, for any bad argument of a blocking read', async () => {
  const reading = populated().xreadgroup(null as never, 'c', { stream: '>' }, { block: 0 });
  await expect(reading).rejects.toThrow(TypeError);
});

it('refuses null as a pattern of channels', () => {
  expect(() => new Database().pubsubChannels(null as never)).toThrow('must be a string');
});
