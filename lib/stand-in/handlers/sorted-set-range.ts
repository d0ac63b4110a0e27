import type { ZrangeOptions } from '../../types/sorted-set/commands/range.js';
import { fail, SYNTAX } from '../../engine/errors.js';
import { parseInt64 } from '../../encoding/int64.js';
import { Arguments, integer } from '../arguments.js';
import type { Handler, Handlers } from '../handler.js';
import { membersReply } from './sorted-set.js';

export const sortedSetRangeHandlers: Handlers = {
  zrange: /* @__PURE__ */ rangeHandler(),
  zrevrange: /* @__PURE__ */ rangeHandler({ rev: true }),
  zrangebyscore: /* @__PURE__ */ rangeHandler({ byScore: true }),
  zrevrangebyscore: /* @__PURE__ */ rangeHandler({ byScore: true, rev: true }),
  zrangebylex: /* @__PURE__ */ rangeHandler({ byLex: true }),
  zrevrangebylex: /* @__PURE__ */ rangeHandler({ byLex: true, rev: true }),

  zrangestore(db, args) {
    const [start, stop, options] = rangeArguments(new Arguments(args, 2), false);
    return db.zrangestore(args[0], args[1], start, stop, options);
  },

  zcount: (db, [key, min, max]) => db.zcount(key, min, max),
  zlexcount: (db, [key, min, max]) => db.zlexcount(key, min, max),
  zremrangebyrank: (db, [key, start, stop]) =>
    db.zremrangebyrank(key, integer(start), integer(stop)),
  zremrangebyscore: (db, [key, min, max]) => db.zremrangebyscore(key, min, max),
  zremrangebylex: (db, [key, min, max]) => db.zremrangebylex(key, min, max),
};

/** ZRANGE, or an older spelling whose name `implies` some of its flags and allows no others. */
function rangeHandler(implies?: ZrangeOptions): Handler {
  return (db, args) => {
    const [start, stop, options] = rangeArguments(new Arguments(args, 1), true, implies);
    return membersReply(db.zrange(args[0], start, stop, options), options.withScores);
  };
}

function rangeArguments(
  args: Arguments,
  canReplyScores: boolean,
  implied?: ZrangeOptions,
): [start: string | number, stop: string | number, options: ZrangeOptions] {
  const start = args.next();
  const stop = args.next();
  // One shape for every call: spreading `implied` and then adding to it takes microseconds.
  const options: ZrangeOptions = {
    byScore: implied?.byScore,
    byLex: implied?.byLex,
    rev: implied?.rev,
    limit: undefined,
  };
  while (args.remaining > 0) {
    const word = args.keyword();
    const canChooseKind = !implied && !options.byScore && !options.byLex;
    if (word === 'WITHSCORES' && canReplyScores) options.withScores = true;
    else if (word === 'REV' && !implied && !options.rev) options.rev = true;
    else if (word === 'BYSCORE' && canChooseKind) options.byScore = true;
    else if (word === 'BYLEX' && canChooseKind) options.byLex = true;
    else if (word === 'LIMIT' && args.remaining >= 2) {
      options.limit = { offset: integer(args.next()), count: integer(args.next()) };
    } else fail(SYNTAX);
  }
  if (options.byScore || options.byLex) return [start, stop, options];
  // The typed method refuses NaN, after it has found any conflict among the options.
  return [Number(parseInt64(start)), Number(parseInt64(stop)), options];
}
