import fc from 'fast-check';
import { Database, DurableDatabase, KeyloftError } from 'keyloft';
import { expect, it } from 'vitest';
import { storeOf } from '../../../lib/database/base.js';
import { JsonDocument } from '../../../lib/types/json/document.js';
import { parseJson } from '../../../lib/types/json/parse.js';
import { stringify } from '../../../lib/types/json/stringify.js';
import { fromNode } from '../../../lib/types/json/values.js';
import { contents, MemoryStore } from '../../persistence/support.js';

/* oxlint-disable typescript/no-explicit-any -- the models walk arbitrary JSON. */

const anyJson = fc.json({ stringUnit: 'binary', maxDepth: 4 });

const name = fc.constantFrom('a', 'b', 'c');
const { value, object } = fc.letrec<{ value: any; object: any }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, true, 0, 1, 2.5, 1e308, 'text', '語'),
    fc.array(tie('value'), { maxLength: 3 }),
    tie('object'),
  ),
  object: fc.dictionary(name, tie('value'), { noNullPrototype: true }),
}));

const step = fc.constantFrom(
  ...'.a .b .c .* ..a ..* ..[0] [0] [-1] [1:] [0,0] ["b","a"] [?(@>0)] [?(@.a)]'.split(' '),
);
const path = fc.array(step, { maxLength: 2 }).map((steps) => `$${steps.join('')}`);

const write = fc
  .tuple(fc.nat(10), path, value, fc.integer({ min: -2, max: 2 }), path)
  .map(([kind, at, given, n, other]) =>
    [
      (db: Database) => db.jsonSet('k', at, given),
      (db: Database) =>
        db.jsonMset([
          ['k', at, given],
          ['k', other, n],
        ]),
      (db: Database) => db.jsonMerge('k', at, given),
      (db: Database) => db.jsonDel('k', at),
      (db: Database) => db.jsonClear('k', at),
      (db: Database) => db.jsonNummultby('k', at, n),
      (db: Database) => db.jsonStrappend('k', at, 'é'),
      (db: Database) => db.jsonToggle('k', at),
      (db: Database) => db.jsonArrinsert('k', at, n, [given, n]),
      (db: Database) => db.jsonArrpop('k', at, n),
      (db: Database) => db.jsonArrtrim('k', at, n, 1),
    ].at(kind)!,
  );

it('reads and writes text as JSON.parse reads it', () => {
  const property = fc.property(anyJson, (text) => {
    const written = stringify(parseJson(text));
    expect(JSON.parse(written)).toEqual(JSON.parse(text));
    expect(stringify(parseJson(written))).toBe(written);
  });
  fc.assert(property, { numRuns: 500 });
});

it('gives back the value that it was given', () => {
  const db = new Database();
  const property = fc.property(anyJson, (text) => {
    db.jsonSet('k', '$', JSON.parse(text));
    expect(JSON.stringify(db.jsonGet('k'))).toBe(text);
  });
  fc.assert(property, { numRuns: 300 });
});

it('writes every double so that it reads back as the same float', () => {
  const property = fc.property(fc.double({ noNaN: true, noDefaultInfinity: true }), (double) => {
    const text = stringify(parseJson(double.toExponential()));
    expect(text).toMatch(/[.e]/);
    expect(fromNode(parseJson(text), false)).toBe(double + 0);
  });
  fc.assert(property, { numRuns: 500 });
});

it('merges as RFC 7396 says', () => {
  const isObject = (item: any) => item?.constructor === Object;
  const merged = (target: any, patch: any): any => {
    if (!isObject(patch)) return patch;
    const result = isObject(target) ? { ...target } : {};
    for (const key in patch) {
      if (patch[key] === null) delete result[key];
      else result[key] = merged(result[key], patch[key]);
    }
    return result;
  };
  const db = new Database();
  const property = fc.property(value, value, (target, patch) => {
    db.jsonSet('k', '$', target);
    db.jsonMerge('k', '$', patch);
    expect(db.jsonGet('k')).toEqual(merged(target, patch));
  });
  fc.assert(property, { numRuns: 500 });
});

it('finds the members of an object of any size, as a Map does', () => {
  const changes = fc.array(fc.tuple(fc.nat(30), fc.nat(2)), { minLength: 100, maxLength: 200 });
  const property = fc.property(changes, (list) => {
    const db = new Database();
    const model = new Map<string, number>();
    db.jsonSet('k', '$', { o: {} });
    for (const [id, n] of list) {
      if (n === 0) expect(db.jsonDel('k', `$.o.m${id}`)).toBe(Number(model.delete(`m${id}`)));
      else db.jsonSet('k', `$.o.m${id}`, model.set(`m${id}`, n).get(`m${id}`)!);
    }
    expect(db.jsonGet('k', '.o')).toEqual(Object.fromEntries(model));
  });
  fc.assert(property, { numRuns: 20 });
});

it('keeps its weight and its journal in step with any writes', async () => {
  const writes = fc.array(write, { minLength: 5, maxLength: 15 });
  const property = fc.asyncProperty(object, writes, fc.nat(8), async (start, list, compactAt) => {
    const storage = new MemoryStore();
    const db = await DurableDatabase.open(storage);
    let compaction;
    // The padding makes the journal follow it step by step.
    db.jsonSet('k', '$', { a: [start, [1, 2], 'x'], b: start, c: start, padding: ' '.repeat(600) });
    for (const [at, change] of list.entries()) {
      if (at === compactAt) compaction = db.compact();
      const before = contents(db);
      try {
        change(db);
      } catch (error) {
        if (!(error instanceof KeyloftError)) throw error;
        expect(contents(db)).toEqual(before);
      }
      const document = storeOf(db).peek('k') as JsonDocument | undefined;
      if (document) expect(document.bytes).toBe(new JsonDocument(document.root).bytes);
      await Promise.resolve();
    }
    await compaction;
    const expected = contents(db);
    await db.close();
    await using reopened = await DurableDatabase.open(storage);
    expect(contents(reopened)).toEqual(expected);
  });
  await fc.assert(property, { numRuns: 200 });
});
