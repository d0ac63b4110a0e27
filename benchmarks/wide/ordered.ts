import { BULK_SIZES, type Family, step } from './family.js';
import type { Element } from './inputs.js';

/** Scores are spread evenly from 0 to the size of the set. */
const score = ({ i, size }: Element): number => (i * 7919) % size;

/** Places on a square grid about 110 m apart, so that a search finds as many at any size. */
function place({ i, size }: Element): [longitude: number, latitude: number] {
  const side = Math.ceil(Math.sqrt(size));
  return [(i % side) / 1000, Math.floor(i / side) / 1000];
}

const zadd = step(
  (db, e) => db.zadd(e.key, score(e), e.name),
  (e) => ['ZADD', e.key, score(e), e.name],
);
const zaddOther = step(
  (db, e) => db.zadd(e.otherKey, score(e), e.input.name(2 * e.i)),
  (e) => ['ZADD', e.otherKey, score(e), e.input.name(2 * e.i)],
);
const zincrby = step(
  (db, e) => db.zincrby(e.key, 3, e.name),
  (e) => ['ZINCRBY', e.key, 3, e.name],
);
const zrank = step(
  (db, e) => db.zrank(e.key, e.name),
  (e) => ['ZRANK', e.key, e.name],
);
const zrem = step(
  (db, e) => db.zrem(e.key, e.name),
  (e) => ['ZREM', e.key, e.name],
);
const zrange = step(
  (db, { key, i }) => db.zrange(key, i, i + 9, { withScores: true }),
  ({ key, i }) => ['ZRANGE', key, i, i + 9, 'WITHSCORES'],
);
const zcount = step(
  (db, { key, i }) => db.zcount(key, `(${i}`, '+inf'),
  ({ key, i }) => ['ZCOUNT', key, `(${i}`, '+inf'],
);
const zunionstore = step(
  (db, e) => db.zunionstore(e.destination, [e.key, e.otherKey]),
  (e) => ['ZUNIONSTORE', e.destination, 2, e.key, e.otherKey],
);
const zinter = step(
  (db, e) => db.zinter([e.key, e.otherKey]),
  (e) => ['ZINTER', 2, e.key, e.otherKey],
);

const geoadd = step(
  (db, e) => db.geoadd(e.key, ...place(e), e.name),
  (e) => ['GEOADD', e.key, ...place(e), e.name],
);
const geosearch = step(
  (db, e) => db.geosearch(e.key, { fromMember: e.name, byRadius: 180 }),
  (e) => ['GEOSEARCH', e.key, 'FROMMEMBER', e.name, 'BYRADIUS', 180, 'm'],
);
const geopos = step(
  (db, e) => db.geopos(e.key, e.name),
  (e) => ['GEOPOS', e.key, e.name],
);

const xaddAt = step(
  (db, e) => db.xadd(e.key, e.i + 1, { user: e.name, data: e.value }),
  (e) => ['XADD', e.key, e.i + 1, 'user', e.name, 'data', e.value],
);
const xadd = step(
  (db, e) => db.xadd(e.key, '*', { user: e.name, data: e.value }, { maxLen: e.size }),
  (e) => ['XADD', e.key, 'MAXLEN', e.size, '*', 'user', e.name, 'data', e.value],
);
const xrange = step(
  (db, { key, i }) => db.xrange(key, i, '+', { count: 10 }),
  ({ key, i }) => ['XRANGE', key, i, '+', 'COUNT', 10],
);
const xreadgroup = step(
  (db, { key }) => db.xreadgroup('workers', 'ada', [[key, '>']], { count: 1, noAck: true }),
  ({ key }) => ['XREADGROUP', 'GROUP', 'workers', 'ada', 'COUNT', 1, 'NOACK', 'STREAMS', key, '>'],
);
const xclaim = step(
  (db, { key, i }) => db.xclaim(key, 'workers', 'ada', 0, [i + 1], { force: true }),
  ({ key, i }) => ['XCLAIM', key, 'workers', 'ada', 0, i + 1, 'FORCE'],
);
const xack = step(
  (db, { key, i }) => db.xack(key, 'workers', i + 1),
  ({ key, i }) => ['XACK', key, 'workers', i + 1],
);

export const ordered: Record<string, Family> = {
  'sorted set': {
    fill: [zadd],
    cases: {
      'ZINCRBY, ZRANK': ['O(log n)', zincrby, zrank],
      'ZREM, ZADD': ['O(log n)', zrem, zadd],
      'ZRANGE of 10': ['O(log n)', zrange],
      ZCOUNT: ['O(log n)', zcount],
    },
  },
  'sorted-set algebra': {
    sizes: BULK_SIZES,
    fill: [zadd, zaddOther],
    cases: { ZUNIONSTORE: ['O(n)', zunionstore], ZINTER: ['O(n)', zinter] },
  },
  geo: {
    fill: [geoadd],
    cases: {
      'GEOSEARCH, 9 found': ['O(log n)', geosearch],
      'GEOADD, GEOPOS': ['O(log n)', geoadd, geopos],
    },
  },
  stream: {
    create: ({ key }) => [['XGROUP', 'CREATE', key, 'workers', 0, 'MKSTREAM']],
    fill: [xaddAt],
    // The last trims away the IDs that the others read.
    cases: {
      'XRANGE of 10': ['O(log n)', xrange],
      'XCLAIM, XACK': ['O(log n)', xclaim, xack],
      'XADD, XREADGROUP': ['O(log n)', xadd, xreadgroup],
    },
  },
};
