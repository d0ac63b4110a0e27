import { describe, expect, it } from 'vitest';
import { defineDatabase, hashes, search, snapshots } from '../../../lib/database/entry.js';
import { Database, DurableDatabase, type FtConditions, ManualClock } from '../../../lib/index.js';
import { StandIn } from '../../../lib/stand-in/index.js';
import { withRedis } from '../../persistence/real.js';
import { MemoryStore } from '../../persistence/support.js';
import { liveBytes } from '../../support/heap.js';

const SHOPS = [
  { name: 'The Running Shop', tags: 'Sport, shoes', rank: 3, at: '-0.1276,51.5072' },
  { name: 'Shop for runs', tags: 'sport', rank: 1, at: '2.3522,48.8566' },
  { name: 'Theatre tickets', tags: 'a|b} @rank:[0 9]', rank: 2 },
  { name: 'Run run run', tags: '' },
];

function shops() {
  const db = new Database();
  SHOPS.slice(0, 2).forEach((shop, i) => db.hset(`shop:${i}`, shop as {}));
  db.ftCreate(
    'shops',
    { name: 'text', tags: 'tag', rank: { type: 'numeric', indexMissing: true }, at: 'geo' },
    { prefix: 'shop:' },
  );
  SHOPS.slice(2).forEach((shop, i) => db.hset(`shop:${i + 2}`, shop as {}));
  db.hset('other', SHOPS[0] as {});
  return db;
}

const keysOf = ({ documents }: { documents: { key: string }[] }) => documents.map(({ key }) => key);
const bytesOf = (...numbers: number[]) => new Uint8Array(Float32Array.from(numbers).buffer);

describe('ftSearch', () => {
  it.each<[FtConditions, number[]]>([
    [{}, [0, 1, 2, 3]],
    [{ name: 'run' }, [0, 1, 3]],
    [{ name: 'the SHOPS, running!' }, [0, 1]],
    [{ name: 'the' }, []],
    [{ name: { prefix: 'the' } }, [2]],
    [{ name: { phrase: 'shop for runs' } }, [1]],
    [{ name: { phrase: 'shop running' } }, []],
    [{ name: 'tickets | shop' }, []],
    [{ $text: ['tickets', 'shop'] }, [0, 1, 2]],
    [{ tags: 'SHOES' }, [0]],
    [{ tags: 'a|b} @rank:[0 9]' }, [2]],
    [{ tags: '*' }, []],
    [{ tags: [] }, []],
    [{ tags: { prefix: 's' }, rank: { gt: 1 } }, [0]],
    [{ rank: [1, 2] }, [1, 2]],
    [{ rank: { gte: 2, gt: 1, lt: 3 } }, [2]],
    [{ rank: { missing: true } }, [3]],
    [{ $not: { rank: 2 } }, [0, 1, 3]],
    [{ $or: [{ rank: 2 }, { $and: [{ tags: 'sport' }, { tags: 'shoes' }] }] }, [0, 2]],
    [{ at: { longitude: 0, latitude: 51.5, radius: 10, unit: 'km' } }, [0]],
    [{ at: { longitude: 0, latitude: 51.5, radius: 400_000 } }, [0, 1]],
  ])('finds %j', (conditions, expected) => {
    expect(keysOf(shops().ftSearch('shops', conditions)).sort()).toEqual(
      expected.map((i) => `shop:${i}`),
    );
  });

  it('ranks by relevance, and stems unless told not to', () => {
    const db = shops();
    expect(keysOf(db.ftSearch('shops', { name: 'run' }))[0]).toBe('shop:3');
    expect(keysOf(db.ftSearch('shops', { name: 'runs' }, { verbatim: true }))).toEqual(['shop:1']);
  });

  it('sorts what is missing last, and returns a page of some fields', () => {
    const db = shops();
    expect(keysOf(db.ftSearch('shops', {}, { sortBy: 'rank' })).join()).toBe(
      'shop:1,shop:2,shop:0,shop:3',
    );
    expect(
      db.ftSearch(
        'shops',
        {},
        { sortBy: 'rank', order: 'desc', offset: 2, limit: 5, return: ['rank'] },
      ),
    ).toEqual({
      total: 4,
      documents: [
        { key: 'shop:1', score: 0, value: { rank: '1' } },
        { key: 'shop:3', score: 0, value: {} },
      ],
    });
  });

  it.each<[unknown, string]>([
    [{ tags: undefined }, 'tags must be a string'],
    [{ rank: '1' }, 'rank must be a number or a range'],
    [{ rank: { above: 1 } }, 'Unknown option above'],
    [{ nope: 1 }, 'has no field nope'],
    [{ tags: { missing: true } }, 'INDEXMISSING'],
    [{ at: { longitude: 1, radius: 1 } }, 'Invalid GeoFilter'],
    ['@tags:{sport}', 'conditions must be a plain object'],
    [new Map([['tags', 'sport']]), 'conditions must be a plain object'],
    [Array.from({ length: 200 }).reduce(($not) => ({ $not }), {}), 'nests more than 128 deep'],
  ])('refuses bad conditions: %#', (conditions, message) => {
    expect(() => shops().ftSearch('shops', conditions as never)).toThrow(message);
  });

  it('searches JSON by paths and arrays, and returns copies', () => {
    const db = new Database();
    const schema = {
      sizes: 'numeric',
      'on sale': 'tag',
      notes: 'text',
      colour: { type: 'tag', path: '$.variants[*].colour' },
    } as const;
    db.ftCreate('items', schema, { on: 'json' });
    const item = {
      sizes: [1, null, 9],
      'on sale': true,
      notes: ['deep', 'red'],
      variants: [{ colour: 'a,b' }],
    };
    db.jsonSet('item', '$', item);
    const count = (conditions: FtConditions) => db.ftSearch('items', conditions).total;
    expect([count({ sizes: { gt: 0 } }), count({ sizes: 5 })]).toEqual([1, 0]);
    expect([count({ colour: 'a,b', 'on sale': true }), count({ colour: 'a' })]).toEqual([1, 0]);
    expect([count({ notes: 'deep red' }), count({ notes: { phrase: 'deep red' } })]).toEqual([
      1, 0,
    ]);
    db.ftSearch<typeof item>('items').documents[0].value.sizes.pop();
    expect(db.ftSearch('items').documents[0].value).toEqual(item);
    db.jsonSet('item', '$.variants[0].colour', 'green');
    expect(
      db.ftSearch('items', { colour: 'green' }, { return: ['colour'] }).documents[0].value,
    ).toEqual({ colour: 'green' });
  });

  it.each([
    ['l2', [1, 2, 4]],
    ['ip', [-2, -1, 1]],
    ['cosine', [0, 0.2, 1]],
  ] as const)('finds the nearest vectors that pass a filter, by %s', (metric, distances) => {
    const db = new Database();
    db.ftCreate('v', { kind: 'tag', v: { type: 'vector', dimensions: 2, metric } });
    const vectors = {
      l2: [
        [0, 1],
        [3, 0],
        [1, 1],
      ],
      ip: [
        [0, 1],
        [3, 0],
        [2, 5],
      ],
      cosine: [
        [0, 1],
        [3, 0],
        [4, 3],
      ],
    };
    vectors[metric].forEach((vector, i) => db.hset(`k${i}`, { kind: 'a', v: bytesOf(...vector) }));
    db.hset('filtered', { kind: 'b', v: bytesOf(1, 0) });
    db.hset('vectorless', { kind: 'a' });
    const found = db.ftSearch(
      'v',
      { kind: 'a' },
      { nearest: { field: 'v', vector: [1, 0], count: 9 } },
    );
    expect(found.documents.map(({ distance }) => distance)).toEqual(
      distances.map((d) => expect.closeTo(d)),
    );
    expect(db.ftSearch('v', { kind: 'a', v: { vector: bytesOf(1, 0), radius: 0.5 } }).total).toBe(
      metric === 'l2' ? 0 : 2,
    );
    expect(() => db.ftSearch('v', { v: { vector: [1], radius: 1 } })).toThrow('2 dimensions');
  });

  it.each([
    ['float16', [0x00, 0xc1], -2.5],
    ['float16', [0x66, 0x2e], 0.1],
    ['bfloat16', [0x20, 0xc0], -2.5],
    ['int8', [0xfe], -2],
    ['uint8', [0xfe], 254],
    ['float64', [0, 0, 0, 0, 0, 0, 0xf8, 0x3f], 1.5],
  ] as const)('reads a %s from %j as %d', (element, bytes, number) => {
    const db = new Database();
    db.ftCreate('v', { v: { type: 'vector', dimensions: 1, metric: 'l2', element } });
    db.hset('k', { v: Uint8Array.from(bytes) });
    expect(db.ftSearch('v', { v: { vector: [number], radius: 0 } }).total).toBe(1);
  });
});

describe('ftAggregate', () => {
  it('groups, reduces, computes, filters, sorts and limits', () => {
    const rows = shops().ftAggregate(
      'shops',
      { rank: { gt: 0 } },
      [
        { apply: { tag: 'split(lower(@tags))' } },
        {
          groupBy: 'tag',
          reduce: {
            n: ['count'],
            mean: ['avg', 'rank'],
            top: ['firstValue', 'name', 'rank', 'desc'],
          },
        },
        { filter: 'startswith(@tag, $start)' },
        { sortBy: { n: 'desc' } },
        { limit: 1 },
      ],
      { params: { start: 's' } },
    );
    expect(rows).toEqual([{ tag: 'sport', n: 2, mean: 2, top: 'The Running Shop' }]);
  });

  it('refuses a step or a reducer that it does not know', () => {
    const run = (step: unknown) => () => shops().ftAggregate('shops', {}, [step as never]);
    expect(run({ skip: 1 })).toThrow('Each step must be');
    expect(run({ filter: '1', limit: 1 })).toThrow('Unknown option limit');
    expect(run({ groupBy: [], reduce: { n: ['median', 'rank'] } })).toThrow('must be one of');
  });
});

describe('an index', () => {
  it('leaves out a key whose value does not suit its field, and says so', () => {
    const db = shops();
    db.hset('shop:0', 'rank', 'high');
    expect(db.ftInfo('shops')).toMatchObject({
      documents: 3,
      failures: 1,
      lastFailure: { key: 'shop:0' },
    });
  });

  it('can be altered, aliased and dropped with its keys', () => {
    const db = shops();
    db.ftAliasadd('live', 'shops');
    db.ftAlter('live', { exact: { type: 'tag', path: 'name' } });
    expect(keysOf(db.ftSearch('live', { exact: 'run run run' }))).toEqual(['shop:3']);
    expect(db.ftTagvals('live', 'tags')).toEqual(['a|b} @rank:[0 9]', 'shoes', 'sport']);
    expect(() => db.ftAlter('live', { rank: 'tag' })).toThrow('Duplicate field');
    db.ftDropindex('live', { deleteDocuments: true });
    expect([db.ftList(), db.keys()]).toEqual([[], ['other']]);
    expect(() => db.ftAliasdel('live')).toThrow('Alias does not exist');
  });

  it('leaves nothing in a snapshot once it is dropped', () => {
    const db = new Database();
    db.ftCreate('a', { a: 'tag' });
    db.ftDropindex('a');
    expect(db.snapshot()).toEqual(new Database().snapshot());
  });

  it('finds nothing that is due, though no timer has run', () => {
    let now = 0;
    const db = new Database({ clock: { now: () => now, setTimer: () => () => {} } });
    db.ftCreate('i', { a: 'tag' });
    for (const key of ['key', 'field']) db.hset(key, { a: 'x', b: 'y' });
    db.pexpire('key', 5);
    db.hpexpire('field', 5, ['a']);
    now = 6;
    expect([db.ftSearch('i', { a: 'x' }).total, keysOf(db.ftSearch('i'))]).toEqual([0, ['field']]);
  });

  it.each([false, true])('comes back from a journal (compacted: %s)', async (compacts) => {
    const storage = new MemoryStore();
    const db = await DurableDatabase.open(storage, { clock: new ManualClock() });
    for (const name of ['kept', 'dropped']) db.ftCreate(name, { a: 'tag' }, { on: 'json' });
    db.jsonSet('k', '$', { a: 'x', b: 1 });
    db.ftAlter('kept', { b: 'numeric' });
    db.ftAliasadd('alias', 'kept');
    db.ftDropindex('dropped');
    if (compacts) await db.compact();
    await db.close();
    await using reopened = await DurableDatabase.open(storage);
    expect([reopened.ftList(), keysOf(reopened.ftSearch('alias', { a: 'x', b: 1 }))]).toEqual([
      ['kept'],
      ['k'],
    ]);
  });

  it('is built from a snapshot by a database that has search, and kept by one that has not', () => {
    const passedOn = defineDatabase(snapshots).fromSnapshot(shops().snapshot()).snapshot();
    const db = defineDatabase(snapshots, search).fromSnapshot(passedOn);
    expect(db.ftSearch('shops', { tags: 'sport' }).total).toBe(2);
    expect(StandIn.fromSnapshot(passedOn).call('FT.SEARCH', 'shops', '*', 'LIMIT', 0, 0)).toEqual([
      4,
    ]);
  });

  it.runIf(process.env.REDIS_SERVER)(
    'is passed over by a real server, which loads the keys',
    async () => {
      const snapshot = shops().snapshot();
      expect(await withRedis(snapshot, (call) => call(['DBSIZE']))).toBe(5);
    },
  );

  it('is read from its first stored form, unless that is damaged', () => {
    const load = (saved: string) => {
      const length = `80${saved.length.toString(16).padStart(8, '0')}`;
      const head = Buffer.from(
        `fa0e${Buffer.from('keyloft-search').toString('hex')}${length}`,
        'hex',
      );
      const end = Buffer.from('ff0000000000000000', 'hex');
      return Database.fromSnapshot(
        Buffer.concat([Buffer.from('REDIS0012'), head, Buffer.from(saved), end]),
      );
    };
    const saved =
      '{"indexes":[{"name":"i","on":"json","prefixes":["p:"],"score":1,"fields":[{"type":"tag","name":"a","path":"$.b"}]}],"aliases":[["x","i"]]}';
    expect(load(saved).ftInfo('x')).toMatchObject({ prefixes: ['p:'], fields: [{ path: '$.b' }] });
    expect(() => load(saved.replace('tag', 'gat'))).toThrow('the data of search is malformed');
  });

  it('works in a database that has only hashes and search', () => {
    const db = new (defineDatabase(hashes, search))();
    db.ftCreate('i', { a: 'text' });
    db.hset('k', 'a', 'jumping');
    expect(db.ftSearch('i', { a: 'jumps' }).total).toBe(1);
  });

  it('counts about what it holds toward the memory bound, however much it has changed', () => {
    const before = liveBytes();
    const db = new Database({ maxMemory: '6mb', policy: 'allkeys-lru' });
    db.ftCreate('i', { text: 'text', id: 'tag', kind: 'tag', n: 'numeric' });
    for (let i = 0; i < 12_000; i++) {
      const text = [7, 61, 499, 4001, 30_011].map((range) => `word${(i * 7919) % range}`).join(' ');
      db.hset(`key:${i}`, { text, id: `id${i}`, kind: i % 9, n: (i * 31) % 1000 });
    }
    const ratio = (liveBytes() - before) / db.stats().memory;
    expect(db.stats().evictions).toBeGreaterThan(6000);
    expect(ratio).toBeGreaterThan(0.75);
    expect(ratio).toBeLessThan(1.2);
  });
});

describe('an index over the keys of a bounded database', () => {
  const BOUND = 300_000;
  function filled(policy: 'noeviction' | 'allkeys-lru' | 'volatile-lru') {
    const db = new Database({ maxMemory: BOUND, policy });
    for (let i = 0; i < 1000; i++) db.hset(`key:${i}`, { text: `a${i} b${i} c${i}`, n: i });
    return db;
  }

  it.each(['noeviction', 'volatile-lru'] as const)('is refused if %s leaves no room', (policy) => {
    const db = filled(policy);
    db.expire('key:0', 100);
    const before = db.stats();
    expect(() => db.ftCreate('i', { text: 'text' })).toThrow('OOM');
    expect([db.ftList(), db.stats()]).toEqual([[], before]);
    expect(db.set('more', 1)).toBeTruthy();
  });

  it('is refused if the keys are pinned', () => {
    const db = filled('allkeys-lru');
    for (const key of db.keys('*')) db.pin(key);
    expect(() => db.ftCreate('i', { text: 'text' })).toThrow('OOM');
  });

  it('stays as it was if its new fields do not fit, and needs no room for its old self', () => {
    const db = filled('noeviction');
    db.ftCreate('i', { n: 'numeric' }, { prefix: ['key:1', 'key:2'] });
    db.configure({ maxMemory: db.stats().memory + 10_000 });
    expect(() => db.ftAlter('i', { text: 'text' })).toThrow('OOM');
    expect(db.ftInfo('i')).toMatchObject({ documents: 222, fields: [{ name: 'n' }] });
    db.ftAlter('i', { absent: 'tag' });
    expect(db.ftInfo('i').fields).toHaveLength(2);
  });

  it('has keys evicted for it, if they may be', () => {
    const db = filled('allkeys-lru');
    db.ftCreate('i', { text: 'text' });
    db.ftCreate('j', { n: 'numeric' });
    expect(db.ftSearch('j', {}).total).toBe(db.dbsize());
    expect(db.stats().memory).toBeLessThanOrEqual(BOUND);
  });
});
