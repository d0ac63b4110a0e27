import {
  NEGATIVE_COUNT,
  NEGATIVE_MAXLEN,
  waitForList,
  ZERO_RANK,
  type LposOptions,
} from '../../types/list/commands.js';
import { NO_POP_COUNT } from '../../types/shared/counts.js';
import { fail, NO_SUCH_KEY, NOT_INTEGER, SYNTAX, wrongArity } from '../../engine/errors.js';
import type { Wait } from '../../engine/audience/waiters.js';
import { parseInt64 } from '../../encoding/int64.js';
import { List, type ListEnd } from '../../types/list/list.js';
import {
  Arguments,
  integer,
  integerIn,
  nonNegative,
  oneOf,
  timeoutInSeconds,
} from '../arguments.js';
import { keyCount, signedCount } from '../count-arguments.js';
import type { ExactDatabase, Handlers } from '../handler.js';
import { NULL_ARRAY, OK, type Reply } from '../reply.js';
import type { Session } from '../session.js';

export const listHandlers: Handlers = {
  lpush: (db, args) => db.lpush(args[0], args.slice(1)),
  rpush: (db, args) => db.rpush(args[0], args.slice(1)),
  lpushx: (db, args) => db.lpushx(args[0], args.slice(1)),
  rpushx: (db, args) => db.rpushx(args[0], args.slice(1)),
  lpop: (db, args) => pop(db, 'lpop', args),
  rpop: (db, args) => pop(db, 'rpop', args),
  llen: (db, [key]) => db.llen(key),
  lrange: (db, [key, start, stop]) => db.lrange(key, integer(start), integer(stop)),
  lrem: (db, [key, count, element]) => db.lrem(key, signedCount(count), element),
  lmove: (db, [source, destination, from, to]) =>
    db.lmove(source, destination, listEnd(from), listEnd(to)),
  rpoplpush: (db, [source, destination]) => db.lmove(source, destination, 'right', 'left'),

  // In these two, Redis looks at the key before it complains of the index.
  lindex(db, [key, text]) {
    const index = parseInt64(text);
    if (index !== undefined) return db.lindex(key, Number(index));
    return db.llen(key) > 0 ? fail(NOT_INTEGER) : null;
  },

  lset(db, [key, text, element], { store }) {
    const index = parseInt64(text) ?? fail(store.edit(key, List) ? NOT_INTEGER : NO_SUCH_KEY);
    // Redis keeps only the low 32 bits of this index.
    db.lset(key, Number(BigInt.asIntN(32, BigInt(index))), element);
    return OK;
  },

  ltrim(db, [key, start, stop]) {
    db.ltrim(key, integer(start), integer(stop));
    return OK;
  },

  linsert(db, [key, place, pivot, element]) {
    const before = oneOf(place, ['BEFORE', 'AFTER']) === 'BEFORE';
    return db.linsert(key, before ? 'before' : 'after', pivot, element);
  },

  lpos(db, args) {
    const options: LposOptions = {};
    for (const rest = new Arguments(args, 2); rest.remaining > 0;) {
      if (rest.accept('RANK', 1)) options.rank = signedCount(rest.next()) || fail(ZERO_RANK);
      else if (rest.accept('COUNT', 1)) options.count = nonNegative(rest.next(), NEGATIVE_COUNT);
      else if (rest.accept('MAXLEN', 1)) options.maxLen = nonNegative(rest.next(), NEGATIVE_MAXLEN);
      else fail(SYNTAX);
    }
    return db.lpos(args[0], args[1], options);
  },

  lmpop: (db, args) => multiPop(db, new Arguments(args)).attempt() ?? NULL_ARRAY,

  blmpop(db, args, session) {
    const wait = multiPop(db, new Arguments(args, 1));
    return session.block(wait, timeoutInSeconds(args[0], session.now));
  },

  blpop: (db, args, session) => blockingPop(db, args, session, 'left'),
  brpop: (db, args, session) => blockingPop(db, args, session, 'right'),
  blmove: (db, args, session) =>
    blockingMove(db, args, session, listEnd(args[2]), listEnd(args[3])),
  brpoplpush: (db, args, session) => blockingMove(db, args, session, 'right', 'left'),
};

function listEnd(text: string): ListEnd {
  return oneOf(text, ['LEFT', 'RIGHT']) === 'LEFT' ? 'left' : 'right';
}

function pop(db: ExactDatabase, command: 'lpop' | 'rpop', args: string[]): Reply {
  if (args.length > 2) fail(wrongArity(command));
  if (args.length === 1) return db[command](args[0]);
  return db[command](args[0], nonNegative(args[1])) ?? NULL_ARRAY;
}

/** Reads `numkeys key… LEFT|RIGHT [COUNT count]`. */
function multiPop(db: ExactDatabase, args: Arguments): Wait<Reply> {
  const keys = args.take(keyCount(args.next()));
  const end = listEnd(args.next());
  const count = args.accept('COUNT', 1) ? integerIn(args.next(), 1, Infinity, NO_POP_COUNT) : 1;
  args.end();
  return waitForList(keys, () => {
    const popped = db.lmpop(keys, end, { count });
    return popped && [popped.key, popped.elements];
  });
}

function blockingPop(
  db: ExactDatabase,
  args: string[],
  session: Session,
  end: ListEnd,
): Reply | undefined {
  const keys = args.slice(0, -1);
  const wait = waitForList(keys, () => {
    const popped = db.lmpop(keys, end);
    return popped && [popped.key, popped.elements[0]];
  });
  return session.block(wait, timeoutInSeconds(args[keys.length], session.now));
}

function blockingMove(
  db: ExactDatabase,
  args: string[],
  session: Session,
  from: ListEnd,
  to: ListEnd,
): Reply | undefined {
  const [source, destination] = args;
  // Redis looks at the source before it moves anything, so LFU counts two uses of it.
  const wait = waitForList([source], () =>
    session.store.edit(source, List) ? db.lmove(source, destination, from, to) : null,
  );
  return session.block(wait, timeoutInSeconds(args[args.length - 1], session.now), null);
}
