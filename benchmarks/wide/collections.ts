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
  list: { fill: [rpush], cases: { 'RPUSH, LPOP': ['O(1)', rpush, lpop] } },
  hash: { fill: [hset], cases: { 'HSET, HGET': ['O(1)', hset, hget] } },
  set: { fill: [sadd], cases: { SISMEMBER: ['O(1)', sismember] } },
  'set algebra': {
    sizes: BULK_SIZES,
    fill: [sadd, saddOther],
    cases: { SINTER: ['O(n)', sinter], SUNIONSTORE: ['O(n)', sunionstore] },
  },
  bitmap: { fill: [], cases: { SETBIT: ['O(1)', setbit('key', 1)] } },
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
