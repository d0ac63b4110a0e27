import { fail, SYNTAX } from '../../engine/errors.js';
import { Arguments, nonNegative } from '../../protocol/arguments.js';
import {
  AMPLIFIES,
  INTERSECTS,
  LINEAR,
  REWORKS,
  SCANS,
  storing,
  SUBTRACTS,
} from '../../protocol/costs.js';
import { keyCount, signedCount } from '../../protocol/count-arguments.js';
import { command, group, type Exact } from '../../protocol/descriptor.js';
import { DELETES, INSERTS, INSPECTS, OVERWRITES, READS, TAKES } from '../../protocol/keys.js';
import { ORDER_VARIES, VARIES } from '../../protocol/notes.js';
import { set } from '../../protocol/reply.js';
import { scanKey } from '../../protocol/scan-arguments.js';
import { REDIS_7_0 } from '../../protocol/versions.js';
import { NEGATIVE_LIMIT } from '../shared/counts.js';
import type { SetCommands } from './commands.js';

type Db = SetCommands<Exact>;

const STORES = [OVERWRITES, READS.from(2)];

export const setHandlers = group<Db>('set', ['set'], {
  sadd: command(-3, 'write fast', INSERTS, (db, args) => db.sadd(args[0], args.slice(1))),
  srem: command(-3, 'write fast', DELETES, (db, args) => db.srem(args[0], args.slice(1))),
  smove: command(4, 'write fast', [TAKES, INSERTS.at(2)], (db, [source, destination, member]) =>
    db.smove(source, destination, member),
  ),
  scard: command(2, 'readonly fast', INSPECTS, (db, [key]) => db.scard(key)),
  sismember: command(3, 'readonly fast', INSPECTS, (db, [key, member]) =>
    db.sismember(key, member),
  ),
  smismember: command(-3, 'readonly fast', READS, (db, args) =>
    db.smismember(args[0], args.slice(1)),
  ),
  smembers: command(2, 'readonly', READS, LINEAR, ORDER_VARIES, (db, [key]) =>
    set(db.smembers(key)),
  ),
  sinter: command(-2, 'readonly', READS.from(1), INTERSECTS, ORDER_VARIES, (db, keys) =>
    set(db.sinter(keys)),
  ),
  sunion: command(-2, 'readonly', READS.from(1), REWORKS, ORDER_VARIES, (db, keys) =>
    set(db.sunion(keys)),
  ),
  sdiff: command(-2, 'readonly', READS.from(1), SUBTRACTS, ORDER_VARIES, (db, keys) =>
    set(db.sdiff(keys)),
  ),
  sinterstore: command(-3, 'write', STORES, storing(INTERSECTS), (db, args) =>
    db.sinterstore(args[0], args.slice(1)),
  ),
  sunionstore: command(-3, 'write', STORES, REWORKS, AMPLIFIES, (db, args) =>
    db.sunionstore(args[0], args.slice(1)),
  ),
  sdiffstore: command(-3, 'write', STORES, storing(SUBTRACTS), (db, args) =>
    db.sdiffstore(args[0], args.slice(1)),
  ),

  sintercard: command(-3, 'readonly', READS.countedAt(1), INTERSECTS, REDIS_7_0, (db, args) => {
    const rest = new Arguments(args);
    const count = keyCount(rest.next());
    if (count > rest.remaining) fail("ERR Number of keys can't be greater than number of args");
    const keys = rest.take(count);
    let limit = 0;
    while (rest.accept('LIMIT', 1)) limit = nonNegative(rest.next(), NEGATIVE_LIMIT);
    rest.end();
    return db.sintercard(keys, { limit });
  }),

  srandmember: command(-2, 'readonly', READS, LINEAR, VARIES, (db, [key, count, extra]) => {
    if (extra !== undefined) fail(SYNTAX);
    return count === undefined ? db.srandmember(key) : db.srandmember(key, signedCount(count));
  }),

  spop: command(-2, 'write fast', TAKES, VARIES, (db, [key, count, extra]) => {
    if (extra !== undefined) fail(SYNTAX);
    return count === undefined ? db.spop(key) : set(db.spop(key, nonNegative(count)));
  }),

  sscan: command(-3, 'readonly', READS, SCANS, VARIES, (db, args) =>
    scanKey(args, (start, options) => {
      const { cursor, members } = db.sscan(args[0], start, options);
      return [cursor, members];
    }),
  ),
});
