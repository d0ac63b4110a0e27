import { parseInt64 } from '../../../encoding/int64.js';
import { fail, SYNTAX } from '../../../engine/errors.js';
import { Arguments, integer } from '../../../protocol/arguments.js';
import { LINEAR } from '../../../protocol/costs.js';
import {
  command,
  type Descriptors,
  type Exact,
  type Handler,
} from '../../../protocol/descriptor.js';
import { DELETES, OVERWRITES, READS } from '../../../protocol/keys.js';
import type { SortedSetRangeCommands, ZrangeOptions } from '../commands/range.js';
import { membersReply } from './replies.js';

type Db = SortedSetRangeCommands<Exact>;

export const sortedSetRangeHandlers: Descriptors<Db> = {
  zrange: command(-4, 'readonly', READS, LINEAR, rangeHandler()),
  zrevrange: command(-4, 'readonly', READS, LINEAR, rangeHandler({ rev: true })),
  zrangebyscore: command(-4, 'readonly', READS, LINEAR, rangeHandler({ byScore: true })),
  zrevrangebyscore: command(
    -4,
    'readonly',
    READS,
    LINEAR,
    rangeHandler({ byScore: true, rev: true }),
  ),
  zrangebylex: command(-4, 'readonly', READS, LINEAR, rangeHandler({ byLex: true })),
  zrevrangebylex: command(-4, 'readonly', READS, LINEAR, rangeHandler({ byLex: true, rev: true })),

  zrangestore: command(
    -5,
    'write',
    [OVERWRITES, READS.at(2)],
    { amplifies: true, stepsPerCount: 10 },
    (db, args) => {
      const [start, stop, options] = rangeArguments(new Arguments(args, 2), false);
      return db.zrangestore(args[0], args[1], start, stop, options);
    },
  ),

  zcount: command(4, 'readonly fast', READS, (db, [key, min, max]) => db.zcount(key, min, max)),
  zlexcount: command(4, 'readonly fast', READS, (db, [key, min, max]) =>
    db.zlexcount(key, min, max),
  ),
  zremrangebyrank: command(4, 'write', DELETES, LINEAR, (db, [key, start, stop]) =>
    db.zremrangebyrank(key, integer(start), integer(stop)),
  ),
  zremrangebyscore: command(4, 'write', DELETES, LINEAR, (db, [key, min, max]) =>
    db.zremrangebyscore(key, min, max),
  ),
  zremrangebylex: command(4, 'write', DELETES, LINEAR, (db, [key, min, max]) =>
    db.zremrangebylex(key, min, max),
  ),
};

/** ZRANGE, or an older spelling whose name `implies` some of its flags and allows no others. */
function rangeHandler(implies?: ZrangeOptions): Handler<Db> {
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
