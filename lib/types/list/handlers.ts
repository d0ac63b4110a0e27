import { parseInt64 } from '../../encoding/int64.js';
import type { Wait } from '../../engine/audience/waiters.js';
import { fail, NO_SUCH_KEY, NOT_INTEGER, SYNTAX, wrongArity } from '../../engine/errors.js';
import {
  Arguments,
  integer,
  integerIn,
  nonNegative,
  oneOf,
  timeoutInSeconds,
} from '../../protocol/arguments.js';
import { LINEAR, SKIMS } from '../../protocol/costs.js';
import { keyCount, signedCount } from '../../protocol/count-arguments.js';
import { command, group, type Caller, type Exact } from '../../protocol/descriptor.js';
import { DELETES, INSERTS, INSPECTS, READS, TAKES, UPDATES } from '../../protocol/keys.js';
import { ONCE_UNSCRIPTABLE } from '../../protocol/notes.js';
import { NULL_ARRAY, OK, type Reply } from '../../protocol/reply.js';
import { REDIS_7_0 } from '../../protocol/versions.js';
import type { KeyCommands } from '../key/commands.js';
import { NO_POP_COUNT } from '../shared/counts.js';
import {
  NEGATIVE_COUNT,
  NEGATIVE_MAXLEN,
  waitForList,
  ZERO_RANK,
  type ListCommands,
  type LposOptions,
} from './commands.js';
import type { ListEnd } from './list.js';

type Db = ListCommands<Exact> & KeyCommands<Exact>;

const MOVES = [TAKES, INSERTS.at(2)];

export const listHandlers = group<Db>('list', ['list'], {
  lpush: command(-3, 'write fast', INSERTS, (db, args) => db.lpush(args[0], args.slice(1))),
  rpush: command(-3, 'write fast', INSERTS, (db, args) => db.rpush(args[0], args.slice(1))),
  lpushx: command(-3, 'write fast', INSERTS, (db, args) => db.lpushx(args[0], args.slice(1))),
  rpushx: command(-3, 'write fast', INSERTS, (db, args) => db.rpushx(args[0], args.slice(1))),
  lpop: command(-2, 'write fast', TAKES, (db, args) => pop(db, 'lpop', args)),
  rpop: command(-2, 'write fast', TAKES, (db, args) => pop(db, 'rpop', args)),
  llen: command(2, 'readonly fast', INSPECTS, (db, [key]) => db.llen(key)),
  lrange: command(4, 'readonly', READS, LINEAR, (db, [key, start, stop]) =>
    db.lrange(key, integer(start), integer(stop)),
  ),
  lrem: command(4, 'write', DELETES, SKIMS, (db, [key, count, element]) =>
    db.lrem(key, signedCount(count), element),
  ),
  lmove: command(5, 'write', MOVES, LINEAR, (db, [source, destination, from, to]) =>
    db.lmove(source, destination, listEnd(from), listEnd(to)),
  ),
  rpoplpush: command(3, 'write denyoom', MOVES, LINEAR, (db, [source, destination]) =>
    db.lmove(source, destination, 'right', 'left'),
  ),

  // In these two, Redis looks at the key before it complains of the index.
  lindex: command(3, 'readonly', READS, LINEAR, (db, [key, text]) => {
    const index = parseInt64(text);
    if (index !== undefined) return db.lindex(key, Number(index));
    return db.llen(key) > 0 ? fail(NOT_INTEGER) : null;
  }),

  lset: command(4, 'write', UPDATES, LINEAR, (db, [key, text, element]) => {
    const index = parseInt64(text) ?? fail(db.checkType(key, 'list') ? NOT_INTEGER : NO_SUCH_KEY);
    // Redis keeps only the low 32 bits of this index.
    db.lset(key, Number(BigInt.asIntN(32, BigInt(index))), element);
    return OK;
  }),

  ltrim: command(4, 'write', DELETES, LINEAR, (db, [key, start, stop]) => {
    db.ltrim(key, integer(start), integer(stop));
    return OK;
  }),

  linsert: command(5, 'write', INSERTS, SKIMS, (db, [key, place, pivot, element]) => {
    const before = oneOf(place, ['BEFORE', 'AFTER']) === 'BEFORE';
    return db.linsert(key, before ? 'before' : 'after', pivot, element);
  }),

  lpos: command(-3, 'readonly', READS, SKIMS, (db, args) => {
    const options: LposOptions = {};
    for (const rest = new Arguments(args, 2); rest.remaining > 0;) {
      if (rest.accept('RANK', 1)) options.rank = signedCount(rest.next()) || fail(ZERO_RANK);
      else if (rest.accept('COUNT', 1)) options.count = nonNegative(rest.next(), NEGATIVE_COUNT);
      else if (rest.accept('MAXLEN', 1)) options.maxLen = nonNegative(rest.next(), NEGATIVE_MAXLEN);
      else fail(SYNTAX);
    }
    return db.lpos(args[0], args[1], options);
  }),

  lmpop: command(
    -4,
    'write',
    TAKES.countedAt(1),
    LINEAR,
    REDIS_7_0,
    (db, args) => multiPop(db, new Arguments(args)).attempt() ?? NULL_ARRAY,
  ),

  blmpop: command(
    -5,
    'write blocking',
    TAKES.countedAt(2),
    LINEAR,
    REDIS_7_0,
    (db, args, caller) => {
      const wait = multiPop(db, new Arguments(args, 1));
      return caller.block(wait, timeoutInSeconds(args[0], caller.now));
    },
  ),

  blpop: command(
    -3,
    'write blocking',
    TAKES.from(1, -2),
    LINEAR,
    ONCE_UNSCRIPTABLE,
    (db, args, caller) => blockingPop(db, args, caller, 'left'),
  ),
  brpop: command(
    -3,
    'write blocking',
    TAKES.from(1, -2),
    LINEAR,
    ONCE_UNSCRIPTABLE,
    (db, args, caller) => blockingPop(db, args, caller, 'right'),
  ),
  blmove: command(
    6,
    'write denyoom blocking',
    MOVES,
    LINEAR,
    ONCE_UNSCRIPTABLE,
    (db, args, caller) => blockingMove(db, args, caller, listEnd(args[2]), listEnd(args[3])),
  ),
  brpoplpush: command(
    4,
    'write denyoom blocking',
    MOVES,
    LINEAR,
    ONCE_UNSCRIPTABLE,
    (db, args, caller) => blockingMove(db, args, caller, 'right', 'left'),
  ),
});

function listEnd(text: string): ListEnd {
  return oneOf(text, ['LEFT', 'RIGHT']) === 'LEFT' ? 'left' : 'right';
}

function pop(db: Db, name: 'lpop' | 'rpop', args: string[]): Reply {
  if (args.length > 2) fail(wrongArity(name));
  if (args.length === 1) return db[name](args[0]);
  return db[name](args[0], nonNegative(args[1])) ?? NULL_ARRAY;
}

/** Reads `numkeys key… LEFT|RIGHT [COUNT count]`. */
function multiPop(db: Db, args: Arguments): Wait<Reply> {
  const keys = args.take(keyCount(args.next()));
  const end = listEnd(args.next());
  const count = args.accept('COUNT', 1) ? integerIn(args.next(), 1, Infinity, NO_POP_COUNT) : 1;
  args.end();
  return waitForList(keys, () => {
    const popped = db.lmpop(keys, end, { count });
    return popped && [popped.key, popped.elements];
  });
}

function blockingPop(db: Db, args: string[], caller: Caller, end: ListEnd): Reply | undefined {
  const keys = args.slice(0, -1);
  const wait = waitForList(keys, () => {
    const popped = db.lmpop(keys, end);
    return popped && [popped.key, popped.elements[0]];
  });
  return caller.block(wait, timeoutInSeconds(args[keys.length], caller.now));
}

function blockingMove(
  db: Db,
  args: string[],
  caller: Caller,
  from: ListEnd,
  to: ListEnd,
): Reply | undefined {
  const [source, destination] = args;
  // Redis looks at the source before it moves anything, so LFU counts two uses of it.
  const wait = waitForList([source], () =>
    db.checkType(source, 'list') ? db.lmove(source, destination, from, to) : null,
  );
  return caller.block(wait, timeoutInSeconds(args[args.length - 1], caller.now), null);
}
