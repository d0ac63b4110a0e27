import type { HashEntry } from '../../types/hash/commands.js';
import { fail, wrongArity } from '../../engine/errors.js';
import { int64 } from '../arguments.js';
import { sampleArguments } from '../count-arguments.js';
import type { ExactDatabase, Handlers } from '../handler.js';
import { map, OK, pairs } from '../reply.js';
import { scanKey } from '../scan-arguments.js';

export const hashHandlers: Handlers = {
  hset: (db, args) => setFields(db, 'hset', args),
  hsetnx: (db, [key, field, value]) => db.hsetnx(key, field, value),
  hget: (db, [key, field]) => db.hget(key, field),
  hmget: (db, args) => db.hmget(args[0], args.slice(1)),
  hgetall: (db, [key]) => map(inTurn(db.hgetall(key, { entries: true }))),
  hkeys: (db, [key]) => db.hkeys(key),
  hvals: (db, [key]) => db.hvals(key),
  hlen: (db, [key]) => db.hlen(key),
  hexists: (db, [key, field]) => db.hexists(key, field),
  hstrlen: (db, [key, field]) => db.hstrlen(key, field),
  hdel: (db, args) => db.hdel(args[0], args.slice(1)),
  hincrby: (db, [key, field, increment]) => db.hincrby(key, field, int64(increment)),
  hincrbyfloat: (db, [key, field, increment]) => db.hincrbyfloat(key, field, increment),

  hmset(db, args) {
    setFields(db, 'hmset', args);
    return OK;
  },

  hrandfield(db, args) {
    const [key] = args;
    if (args.length === 1) return db.hrandfield(key);
    const [count, withValues] = sampleArguments(args, 'WITHVALUES');
    return withValues
      ? pairs(inTurn(db.hrandfield(key, count, { withValues })))
      : db.hrandfield(key, count);
  },

  hscan: (db, args) =>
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
      'NOVALUES',
    ),
};

/** The fields and values that alternate in `args` from `start` on, as pairs. */
export function fieldPairs(args: string[], start: number): [string, string][] {
  const entries: [string, string][] = [];
  for (let i = start; i < args.length; i += 2) entries.push([args[i], args[i + 1]]);
  return entries;
}

function setFields(db: ExactDatabase, command: string, args: string[]): number {
  if (args.length === 3) return db.hset(args[0], args[1], args[2]);
  if (args.length % 2 === 0) fail(wrongArity(command));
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
