// Whatever is done to the keys, an index must find what a plain scan of them finds.

import fc from 'fast-check';
import { expect, it } from 'vitest';
import { storeOf } from '../../../lib/database/base.js';
import { viewOf } from '../../../lib/database/database.js';
import { Database, type FtConditions, ManualClock } from '../../../lib/index.js';
import { OrderedList } from '../../../lib/types/search/indexing/ordered-list.js';

interface Item {
  text?: string;
  tag?: string;
  n?: number | string;
}

type Test = [conditions: FtConditions, holds: (item: Item) => boolean];

const STEMS: Record<string, string> = {
  cat: 'cat',
  cats: 'cat',
  catalog: 'catalog',
  dog: 'dog',
  the: '',
};

const word = fc.constantFrom(...Object.keys(STEMS));
const tag = fc.constantFrom('a', 'ab', 'B');
const number = fc.integer({ min: -3, max: 3 });
const key = fc.constantFrom('in:1', 'in:2', 'in:3', 'in:4', 'in:5', 'out');
const field = fc.constantFrom('text', 'tag', 'n');
const item = fc.record(
  {
    text: fc.array(word, { maxLength: 5 }).map((words) => words.join(' ')),
    tag: fc.array(tag, { maxLength: 2 }).map(String),
    n: fc.oneof({ arbitrary: number, weight: 9 }, fc.constant('bad')),
  },
  { requiredKeys: ['tag'], noNullPrototype: true },
);

const wordsOf = ({ text = '' }: Item) => text.split(' ').filter((each) => STEMS[each]);
const tagsOf = ({ tag = '' }: Item) => tag.toLowerCase().split(',');

const { test } = fc.letrec<{ test: Test }>((tie) => {
  const several = fc.array(tie('test'), { maxLength: 3 });
  const leaf = fc.oneof(
    word.map((text): Test => [
      { text },
      (it) => wordsOf(it).some((own) => STEMS[own] === STEMS[text]),
    ]),
    fc.constant<Test>([
      { text: { prefix: 'cat' } },
      (it) => wordsOf(it).some((own) => own.startsWith('cat')),
    ]),
    fc.constant<Test>([
      { text: { phrase: 'cat dog' } },
      (it) => wordsOf(it).join(' ').includes('cat dog'),
    ]),
    tag.map((tag): Test => [{ tag }, (it) => tagsOf(it).includes(tag.toLowerCase())]),
    fc.constant<Test>([{ tag: { prefix: 'a' } }, (it) => tagsOf(it).some((own) => own[0] === 'a')]),
    fc
      .tuple(number, number)
      .map(([gt, lte]): Test => [{ n: { gt, lte } }, ({ n }) => +n! > gt && +n! <= lte]),
    fc.constant<Test>([{ n: { missing: true } }, ({ n }) => n === undefined]),
  );
  return {
    test: fc.oneof(
      { maxDepth: 3 },
      leaf,
      tie('test').map(([$not, holds]): Test => [{ $not }, (it) => !holds(it)]),
      several.map((all): Test => [
        { $and: all.map(([one]) => one) },
        (it) => all.every(([, holds]) => holds(it)),
      ]),
      several.map((all): Test => [
        { $or: all.map(([one]) => one) },
        (it) => all.some(([, holds]) => holds(it)),
      ]),
    ),
  };
});

const write = fc.tuple(fc.constantFrom('hset', 'jsonSet', 'jsonMerge'), key, item);
const action = fc.oneof(
  { arbitrary: write, weight: 8 },
  fc.tuple(fc.constantFrom('del', 'set', 'pexpire', 'hincrby', 'jsonNumincrby', 'move'), key),
  fc.tuple(fc.constantFrom('hdel', 'hpexpire', 'jsonDel'), key, field),
  fc.tuple(fc.constantFrom('rename', 'copy', 'restore'), key, key),
  fc.tuple(fc.constantFrom('wait', 'wait', 'reload', 'swap', 'flush')),
);

function createIndexes(db: Database) {
  const schema = {
    text: 'text',
    tag: { type: 'tag', separator: ',' },
    n: { type: 'numeric', indexMissing: true },
  } as const;
  for (const on of ['hash', 'json'] as const) db.ftCreate(on, schema, { on, prefix: 'in:' });
  return db;
}

it.each([{}, { maxEntries: 3 }, { maxMemory: 16_000 }])(
  'agrees with a scan, within %j',
  (bound) => {
    const steps = fc.array(fc.tuple(action, test), { minLength: 10, maxLength: 40 });
    const property = fc.property(steps, (steps) => {
      const clock = new ManualClock();
      const options = { ...bound, clock, policy: 'allkeys-lru', seed: 1 } as const;
      let db = createIndexes(new Database(options));
      const actions: Record<string, (...args: never[]) => unknown> = {
        hset: (key, item) => db.hset(key, item),
        jsonSet: (key, item) => db.jsonSet(key, '$', item),
        jsonMerge: (key, item) => db.jsonMerge(key, '$', item),
        del: (key) => db.del(key),
        set: (key) => db.set(key, 'text'),
        pexpire: (key) => db.pexpire(key, 10),
        hincrby: (key) => db.hincrby(key, 'n', 1),
        jsonNumincrby: (key) => db.jsonNumincrby(key, '$.n', 1),
        move: (key) => db.moveTo(1, key) || viewOf(storeOf(db).engine.store(1)).moveTo(0, key),
        hdel: (key, field) => db.hdel(key, field),
        hpexpire: (key, field) => db.hpexpire(key, 10, [field]),
        jsonDel: (key, field: string) => db.jsonDel(key, `$.${field}`),
        rename: (from, to) => db.rename(from, to),
        copy: (from, to) => db.copy(from, to, { replace: true }),
        restore: (from, to) =>
          db.exists(from) && db.restore(to, 0, db.dump(from)!, { replace: true }),
        wait: () => clock.advance(11),
        reload() {
          const snapshot = db.snapshot();
          db = Database.fromSnapshot(snapshot, options);
        },
        swap() {
          const [own, other] = [0, 1].map((index) => storeOf(db).engine.store(index));
          db.transaction(() => own.swap(other));
          if (db.ftList().length === 0) createIndexes(db);
        },
        flush: () => (db.flushdb(), createIndexes(db)),
      };
      for (const [[name, ...args], [conditions, holds]] of steps) {
        try {
          actions[name](...(args as never[]));
        } catch (error) {
          expect(String(error)).toMatch(
            /WRONGTYPE|wrong Redis type|no such key|not an integer|n't exist|the same|OOM/,
          );
        }
        db.transaction(() => {
          for (const on of db.ftList()) {
            const found = db.ftSearch(on, conditions).documents.map(({ key }) => key);
            const scanned = db.keys('in:*').filter((key) => {
              if (db.type(key) !== (on === 'hash' ? on : 'ReJSON-RL')) return false;
              const item = (on === 'hash' ? db.hgetall(key) : db.jsonGet(key)) as Item;
              return item.n !== 'bad' && holds(item);
            });
            expect(found.sort()).toEqual(scanned.sort());
          }
        });
      }
      for (const key of db.keys()) db.del(key);
      for (const on of db.ftList()) {
        expect(db.ftInfo(on).memory).toBe(createIndexes(new Database()).ftInfo(on).memory);
      }
    });
    fc.assert(property, { numRuns: 60 });
  },
);

it('intersects and ranks alike whether it walks a list or searches it', () => {
  const db = new Database();
  db.ftCreate('i', { text: 'text', n: 'numeric' });
  for (let i = 0; i < 900; i++)
    db.hset(`k${i % 600}`, { text: i % 3 ? 'odd' : 'even even', n: i % 600 });
  const scoresOf = (conditions: FtConditions) =>
    db
      .ftSearch('i', { text: 'even', ...conditions }, { limit: 999 })
      .documents.filter(({ value }) => +value.n < 9);
  expect(scoresOf({ n: { lt: 9 } }).map(({ key }) => key)).toEqual(['k0', 'k3', 'k6']);
  expect(scoresOf({ n: { lt: 9 } })).toEqual(scoresOf({}));
});

it('keeps an ordered list in order as its blocks split and join', () => {
  const keys = fc.array(fc.nat(300), { minLength: 600, maxLength: 1500 });
  const property = fc.property(
    keys,
    fc.nat(300),
    fc.nat(300),
    fc.nat(20),
    (keys, min, max, kept) => {
      const list = new OrderedList<number, number>((id) => id);
      keys.forEach((key, id) => list.insert(key, id));
      keys.forEach((key, id) => id % 20 >= kept && list.remove(key, id));
      const expected = [...keys.keys()]
        .filter((id) => id % 20 < kept && keys[id] >= min && keys[id] <= max)
        .sort((a, b) => keys[a] - keys[b]);
      expect(list.slices(list.seek(min, -Infinity), list.seek(max, Infinity)).flat()).toEqual(
        expected,
      );
    },
  );
  fc.assert(property, { numRuns: 40 });
});
