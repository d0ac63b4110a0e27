import { BULK_SIZES, type Family, step } from './family.js';
import type { Element } from './inputs.js';

/** A name that half of the elements share with the first collection. */
const everyOther = (e: Element) => e.input.name(2 * e.i);
const ignore = (): void => {};

const set = step(
  (db, e) => db.set(e.name, e.value),
  (e) => ['SET', e.name, e.value],
);
const get = step(
  (db, e) => db.get(e.name),
  (e) => ['GET', e.name],
);
const rpush = step(
  (db, e) => db.rpush(e.key, e.value),
  (e) => ['RPUSH', e.key, e.value],
);
const lpop = step(
  (db, e) => db.lpop(e.key),
  (e) => ['LPOP', e.key],
);
const hset = step(
  (db, e) => db.hset(e.key, e.name, e.value),
  (e) => ['HSET', e.key, e.name, e.value],
);
const hget = step(
  (db, e) => db.hget(e.key, e.name),
  (e) => ['HGET', e.key, e.name],
);
const sadd = step(
  (db, e) => db.sadd(e.key, e.name),
  (e) => ['SADD', e.key, e.name],
);
const saddOther = step(
  (db, e) => db.sadd(e.otherKey, everyOther(e)),
  (e) => ['SADD', e.otherKey, everyOther(e)],
);
const sismember = step(
  (db, e) => db.sismember(e.key, e.name),
  (e) => ['SISMEMBER', e.key, e.name],
);
const sinter = step(
  (db, e) => db.sinter(e.key, e.otherKey),
  (e) => ['SINTER', e.key, e.otherKey],
);
const sunionstore = step(
  (db, e) => db.sunionstore(e.destination, e.key, e.otherKey),
  (e) => ['SUNIONSTORE', e.destination, e.key, e.otherKey],
);
const setbit = (key: 'key' | 'otherKey', stride: number) =>
  step(
    (db, e) => db.setbit(e[key], e.i * stride, 1),
    (e) => ['SETBIT', e[key], e.i * stride, 1],
  );
const bitcount = step(
  (db, e) => db.bitcount(e.key),
  (e) => ['BITCOUNT', e.key],
);
const bitop = step(
  (db, e) => db.bitop('and', e.destination, e.key, e.otherKey),
  (e) => ['BITOP', 'AND', e.destination, e.key, e.otherKey],
);
const pfadd = step(
  (db, e) => db.pfadd(e.key, e.name),
  (e) => ['PFADD', e.key, e.name],
);
const pfaddOther = step(
  (db, e) => db.pfadd(e.otherKey, everyOther(e)),
  (e) => ['PFADD', e.otherKey, everyOther(e)],
);
const pfmerge = step(
  (db, e) => db.pfmerge(e.destination, e.key, e.otherKey),
  (e) => ['PFMERGE', e.destination, e.key, e.otherKey],
);
const bfAdd = step(
  (db, e) => db.bfAdd(e.key, e.name),
  (e) => ['BF.ADD', e.key, e.name],
);
const bfExists = step(
  (db, e) => db.bfExists(e.key, e.name),
  (e) => ['BF.EXISTS', e.key, e.name],
);
const incr = step(
  (db, e) => db.incr(e.name),
  (e) => ['INCR', e.name],
);
const expire = step(
  (db, e) => db.expire(e.name, 3600),
  (e) => ['EXPIRE', e.name, 3600],
);
const ttl = step(
  (db, e) => db.ttl(e.name),
  (e) => ['TTL', e.name],
);
const lindex = step(
  (db, e) => db.lindex(e.key, e.i),
  (e) => ['LINDEX', e.key, e.i],
);
const lrange = step(
  (db, e) => db.lrange(e.key, 0, -1),
  (e) => ['LRANGE', e.key, 0, -1],
);
const sort = step(
  (db, e) => db.sort(e.key, { alpha: true }),
  (e) => ['SORT', e.key, 'ALPHA'],
);
const hgetall = step(
  (db, e) => db.hgetall(e.key),
  (e) => ['HGETALL', e.key],
);
const hsetex = step(
  (db, e) => db.hsetex(e.key, [[e.name, e.value]], { ex: 3600 + e.i }),
  (e) => ['HSETEX', e.key, 'EX', 3600 + e.i, 'FIELDS', 1, e.name, e.value],
);
const httl = step(
  (db, e) => db.httl(e.key, e.name),
  (e) => ['HTTL', e.key, 'FIELDS', 1, e.name],
);
const srem = step(
  (db, e) => db.srem(e.key, e.name),
  (e) => ['SREM', e.key, e.name],
);
const bitfield = step(
  (db, e) => db.bitfield(e.key, { type: 'u8', offset: 8 * e.i, incrby: 1 }),
  (e) => ['BITFIELD', e.key, 'INCRBY', 'u8', 8 * e.i, 1],
);
const subscribe = step(
  (db, e) => db.subscribe(e.name, ignore),
  (e) => ['SUBSCRIBE', e.name],
);
const publish = step(
  (db, e) => db.publish(e.name, e.value),
  (e) => ['PUBLISH', e.name, e.value],
);

export const collections: Record<string, Family> = {
  string: { fill: [set], cases: { 'SET, GET': ['O(1)', set, get], GET: ['O(1)', get] } },
  counter: { fill: [incr], cases: { 'INCR, EXPIRE, TTL': ['O(1)', incr, expire, ttl] } },
  list: { fill: [rpush], cases: { 'RPUSH, LPOP, LINDEX': ['O(1)', rpush, lpop, lindex] } },
  'whole list': {
    sizes: BULK_SIZES,
    fill: [rpush],
    cases: { LRANGE: ['O(n)', lrange], 'SORT ALPHA': ['O(n)', sort] },
  },
  hash: { fill: [hset], cases: { 'HSET, HGET': ['O(1)', hset, hget] } },
  'whole hash': { sizes: [10, 10_000], fill: [hset], cases: { HGETALL: ['O(n)', hgetall] } },
  'field expiry': { fill: [hsetex], cases: { 'HSETEX, HTTL': ['O(log n)', hsetex, httl] } },
  set: { fill: [sadd], cases: { 'SREM, SADD, SISMEMBER': ['O(1)', srem, sadd, sismember] } },
  'set algebra': {
    sizes: BULK_SIZES,
    fill: [sadd, saddOther],
    cases: { SINTER: ['O(n)', sinter], SUNIONSTORE: ['O(n)', sunionstore] },
  },
  bitmap: { fill: [], cases: { SETBIT: ['O(1)', setbit('key', 1)], BITFIELD: ['O(1)', bitfield] } },
  'whole bitmap': {
    sizes: BULK_SIZES,
    fill: [setbit('key', 80), setbit('otherKey', 79)],
    cases: { BITCOUNT: ['O(n)', bitcount], 'BITOP AND': ['O(n)', bitop] },
  },
  HyperLogLog: { fill: [pfadd], cases: { PFADD: ['O(1)', pfadd] } },
  'HyperLogLog union': {
    sizes: BULK_SIZES,
    fill: [pfadd, pfaddOther],
    cases: { PFMERGE: ['O(n)', pfmerge] },
  },
  Bloom: {
    notInRedis: true,
    create: (e) => [['BF.RESERVE', e.key, 0.01, e.size]],
    fill: [bfAdd],
    cases: { 'BF.EXISTS': ['O(1)', bfExists] },
  },
  'pub/sub': { fill: [subscribe], cases: { PUBLISH: ['O(1)', publish] } },
};
