import { fail, wrongArity } from '../../engine/errors.js';
import { fieldPairs, int64 } from '../../protocol/arguments.js';
import { LINEAR, SCANS } from '../../protocol/costs.js';
import { sampleArguments } from '../../protocol/count-arguments.js';
import { command, group, type Exact } from '../../protocol/descriptor.js';
import {
  DELETES,
  INSERTS,
  INSPECTS,
  READS,
  READS_AND_UPDATES,
  UPDATES,
} from '../../protocol/keys.js';
import { ORDER_VARIES, VARIES } from '../../protocol/notes.js';
import { map, OK, pairs } from '../../protocol/reply.js';
import { scanKey } from '../../protocol/scan-arguments.js';
import { since } from '../../protocol/versions.js';
import type { KeyCommands } from '../key/commands.js';
import type { HashCommands, HashEntry } from './commands.js';
import type { HashExpiryCommands } from './expiry-commands.js';
import { hashExpiryHandlers } from './handlers-expiry.js';

type Db = HashCommands<Exact> & HashExpiryCommands<Exact> & KeyCommands<Exact>;

const NO_VALUES = since('redis@7.4', 'valkey@8.0');

export const hashHandlers = group<Db>('hash', ['hash'], {
  ...hashExpiryHandlers,

  hset: command(-4, 'write fast', UPDATES, (db, args) => setFields(db, 'hset', args)),
  hsetnx: command(4, 'write fast', INSERTS, (db, [key, field, value]) =>
    db.hsetnx(key, field, value),
  ),
  hget: command(3, 'readonly fast', READS, (db, [key, field]) => db.hget(key, field)),
  hmget: command(-3, 'readonly fast', READS, (db, args) => db.hmget(args[0], args.slice(1))),
  hgetall: command(2, 'readonly', READS, LINEAR, ORDER_VARIES, (db, [key]) =>
    map(inTurn(db.hgetall(key, { entries: true }))),
  ),
  hkeys: command(2, 'readonly', READS, LINEAR, ORDER_VARIES, (db, [key]) => db.hkeys(key)),
  hvals: command(2, 'readonly', READS, LINEAR, ORDER_VARIES, (db, [key]) => db.hvals(key)),
  hlen: command(2, 'readonly fast', INSPECTS, (db, [key]) => db.hlen(key)),
  hexists: command(3, 'readonly fast', INSPECTS, (db, [key, field]) => db.hexists(key, field)),
  hstrlen: command(3, 'readonly fast', INSPECTS, { stepsPerCount: 1 / 16 }, (db, [key, field]) =>
    db.hstrlen(key, field),
  ),
  hdel: command(-3, 'write fast', DELETES, (db, args) => db.hdel(args[0], args.slice(1))),
  hincrby: command(4, 'write fast', READS_AND_UPDATES, (db, [key, field, increment]) =>
    db.hincrby(key, field, int64(increment)),
  ),
  hincrbyfloat: command(4, 'write fast', READS_AND_UPDATES, (db, [key, field, increment]) =>
    db.hincrbyfloat(key, field, increment),
  ),

  hmset: command(-4, 'write denyoom fast', UPDATES, (db, args) => {
    setFields(db, 'hmset', args);
    return OK;
  }),

  hrandfield: command(-2, 'readonly', READS, LINEAR, VARIES, (db, args) => {
    const [key] = args;
    if (args.length === 1) return db.hrandfield(key);
    const [count, withValues] = sampleArguments(args, 'WITHVALUES');
    return withValues
      ? pairs(inTurn(db.hrandfield(key, count, { withValues })))
      : db.hrandfield(key, count);
  }),

  hscan: command(-3, 'readonly', READS, SCANS, VARIES, (db, args, { version }) =>
    scanKey(
      args,
      (start, { match, count, noValues }) => {
        if (noValues) {
          const { cursor, fields } = db.hscan(args[0], start, { match, count, noValues });
          return [cursor, fields];
        }
        const { cursor, entries } = db.hscan(args[0], start, { match, count });
        return [cursor, inTurn(entries)];
      },
      version.has(NO_VALUES) ? 'NOVALUES' : 'none',
    ),
  ),
});

function setFields(db: Db, name: string, args: string[]): number {
  if (args.length === 3) return db.hset(args[0], args[1], args[2]);
  if (args.length % 2 === 0) fail(wrongArity(name));
  return db.hset(args[0], fieldPairs(args, 1));
}

function inTurn(entries: HashEntry[]): string[] {
  const flat = new Array<string>(2 * entries.length);
  for (let i = 0; i < entries.length; i++) {
    flat[2 * i] = entries[i].field;
    flat[2 * i + 1] = entries[i].value;
  }
  return flat;
}
