import {
  type CombineOptions,
  needsKeys,
  NOT_WEIGHT,
} from '../../types/sorted-set/commands/algebra.js';
import { NEGATIVE_LIMIT } from '../../types/shared/counts.js';
import { fail } from '../../engine/errors.js';
import { Arguments, float, integer, nonNegative, oneOf } from '../arguments.js';
import type { ExactDatabase, Handler, Handlers } from '../handler.js';
import { membersReply } from './sorted-set.js';

type Flag = 'WEIGHTS' | 'AGGREGATE' | 'WITHSCORES' | 'LIMIT';

interface Options extends CombineOptions {
  withScores?: boolean;
  limit?: number;
}

const AGGREGATES = { SUM: 'sum', MIN: 'min', MAX: 'max' } as const;

export const sortedSetAlgebraHandlers: Handlers = {
  zunion: /* @__PURE__ */ listing('zunion', ['WEIGHTS', 'AGGREGATE', 'WITHSCORES']),
  zinter: /* @__PURE__ */ listing('zinter', ['WEIGHTS', 'AGGREGATE', 'WITHSCORES']),
  zdiff: /* @__PURE__ */ listing('zdiff', ['WITHSCORES']),
  zunionstore: /* @__PURE__ */ storing('zunionstore', ['WEIGHTS', 'AGGREGATE']),
  zinterstore: /* @__PURE__ */ storing('zinterstore', ['WEIGHTS', 'AGGREGATE']),
  zdiffstore: /* @__PURE__ */ storing('zdiffstore', []),
  zintercard: (db, args) =>
    db.zintercard(...parse(db, 'zintercard', new Arguments(args), ['LIMIT'])),
};

function listing(command: 'zunion' | 'zinter' | 'zdiff', flags: Flag[]): Handler {
  return (db, args) => {
    const [keys, options] = parse(db, command, new Arguments(args), flags);
    return membersReply(db[command](keys, options), options.withScores);
  };
}

function storing(command: 'zunionstore' | 'zinterstore' | 'zdiffstore', flags: Flag[]): Handler {
  return (db, args) => db[command](args[0], ...parse(db, command, new Arguments(args, 1), flags));
}

/** Reads `numkeys key…`, and then any of `flags`. */
function parse(
  db: ExactDatabase,
  command: string,
  args: Arguments,
  flags: Flag[],
): [keys: string[], options: Options] {
  const count = integer(args.next());
  if (count < 1) fail(needsKeys(command));
  const keys = args.take(count);
  try {
    return [keys, parseOptions(args, flags, count)];
  } catch (error) {
    // Redis looks at the keys first, so one of the wrong type is the error to report.
    db.zintercard(keys, { limit: 1 });
    throw error;
  }
}

function parseOptions(args: Arguments, flags: Flag[], keyCount: number): Options {
  const options: Options = {};
  while (args.remaining > 0) {
    const flag = oneOf(args.next(), flags);
    if (flag === 'WEIGHTS') {
      options.weights = args.take(keyCount).map((weight) => float(weight, NOT_WEIGHT));
    } else if (flag === 'AGGREGATE') {
      options.aggregate = AGGREGATES[oneOf(args.next(), ['SUM', 'MIN', 'MAX'])];
    } else if (flag === 'LIMIT') {
      options.limit = nonNegative(args.next(), NEGATIVE_LIMIT);
    } else {
      options.withScores = true;
    }
  }
  return options;
}
