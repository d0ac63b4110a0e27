import { NEGATIVE_LIMIT } from '../../types/shared/counts.js';
import { fail, SYNTAX } from '../../engine/errors.js';
import { Arguments, nonNegative } from '../arguments.js';
import { keyCount, signedCount } from '../count-arguments.js';
import type { Handlers } from '../handler.js';
import { set } from '../reply.js';
import { scanKey } from '../scan-arguments.js';

export const setHandlers: Handlers = {
  sadd: (db, args) => db.sadd(args[0], args.slice(1)),
  srem: (db, args) => db.srem(args[0], args.slice(1)),
  smove: (db, [source, destination, member]) => db.smove(source, destination, member),
  scard: (db, [key]) => db.scard(key),
  sismember: (db, [key, member]) => db.sismember(key, member),
  smismember: (db, args) => db.smismember(args[0], args.slice(1)),
  smembers: (db, [key]) => set(db.smembers(key)),
  sinter: (db, keys) => set(db.sinter(keys)),
  sunion: (db, keys) => set(db.sunion(keys)),
  sdiff: (db, keys) => set(db.sdiff(keys)),
  sinterstore: (db, args) => db.sinterstore(args[0], args.slice(1)),
  sunionstore: (db, args) => db.sunionstore(args[0], args.slice(1)),
  sdiffstore: (db, args) => db.sdiffstore(args[0], args.slice(1)),

  sintercard(db, args) {
    const rest = new Arguments(args);
    const count = keyCount(rest.next());
    if (count > rest.remaining) fail("ERR Number of keys can't be greater than number of args");
    const keys = rest.take(count);
    let limit = 0;
    while (rest.accept('LIMIT', 1)) limit = nonNegative(rest.next(), NEGATIVE_LIMIT);
    rest.end();
    return db.sintercard(keys, { limit });
  },

  srandmember(db, [key, count, extra]) {
    if (extra !== undefined) fail(SYNTAX);
    return count === undefined ? db.srandmember(key) : db.srandmember(key, signedCount(count));
  },

  spop(db, [key, count, extra], { store }) {
    if (extra !== undefined) fail(SYNTAX);
    if (count === undefined) return db.spop(key);
    const members = db.spop(key, nonNegative(count));
    // Redis counts it as a read when the whole set is taken.
    if (members.length > 0 && store.peek(key) === undefined) store.engine.hits++;
    return set(members);
  },

  sscan: (db, args) =>
    scanKey(args, (start, options) => {
      const { cursor, members } = db.sscan(args[0], start, options);
      return [cursor, members];
    }),
};
