import { fail } from '../../../engine/errors.js';
import { Arguments, float, integer, nonNegative, oneOf } from '../../../protocol/arguments.js';
import { AMPLIFIES, INTERSECTS, REWORKS, storing, SUBTRACTS } from '../../../protocol/costs.js';
import {
  command,
  type Descriptors,
  type Exact,
  type Handler,
} from '../../../protocol/descriptor.js';
import { OVERWRITES, READS } from '../../../protocol/keys.js';
import { REDIS_7_0 } from '../../../protocol/versions.js';
import { NEGATIVE_LIMIT } from '../../shared/counts.js';
import {
  needsKeys,
  NOT_WEIGHT,
  type CombineOptions,
  type SortedSetAlgebraCommands,
} from '../commands/algebra.js';
import { membersReply } from './replies.js';

type Db = SortedSetAlgebraCommands<Exact>;

type Option = 'WEIGHTS' | 'AGGREGATE' | 'WITHSCORES' | 'LIMIT';

interface Options extends CombineOptions {
  withScores?: boolean;
  limit?: number;
}

const AGGREGATES = { SUM: 'sum', MIN: 'min', MAX: 'max' } as const;

const STORES = [OVERWRITES, READS.countedAt(2)];

export const sortedSetAlgebraHandlers: Descriptors<Db> = {
  zunion: command(
    -3,
    'readonly',
    READS.countedAt(1),
    REWORKS,
    listing('zunion', ['WEIGHTS', 'AGGREGATE', 'WITHSCORES']),
  ),
  zinter: command(
    -3,
    'readonly',
    READS.countedAt(1),
    INTERSECTS,
    listing('zinter', ['WEIGHTS', 'AGGREGATE', 'WITHSCORES']),
  ),
  zdiff: command(-3, 'readonly', READS.countedAt(1), SUBTRACTS, listing('zdiff', ['WITHSCORES'])),
  zunionstore: command(
    -4,
    'write',
    STORES,
    REWORKS,
    AMPLIFIES,
    toKey('zunionstore', ['WEIGHTS', 'AGGREGATE']),
  ),
  zinterstore: command(
    -4,
    'write',
    STORES,
    storing(INTERSECTS),
    toKey('zinterstore', ['WEIGHTS', 'AGGREGATE']),
  ),
  zdiffstore: command(-4, 'write', STORES, storing(SUBTRACTS), toKey('zdiffstore', [])),
  zintercard: command(-3, 'readonly', READS.countedAt(1), INTERSECTS, REDIS_7_0, (db, args) =>
    db.zintercard(...parse(db, 'zintercard', new Arguments(args), ['LIMIT'])),
  ),
};

function listing(name: 'zunion' | 'zinter' | 'zdiff', flags: Option[]): Handler<Db> {
  return (db, args) => {
    const [keys, options] = parse(db, name, new Arguments(args), flags);
    return membersReply(db[name](keys, options), options.withScores);
  };
}

function toKey(name: 'zunionstore' | 'zinterstore' | 'zdiffstore', flags: Option[]): Handler<Db> {
  return (db, args) => db[name](args[0], ...parse(db, name, new Arguments(args, 1), flags));
}

/** Reads `numkeys key…`, and then any of `flags`. */
function parse(
  db: Db,
  name: string,
  args: Arguments,
  flags: Option[],
): [keys: string[], options: Options] {
  const count = integer(args.next());
  if (count < 1) fail(needsKeys(name));
  const keys = args.take(count);
  const options = args.parse(
    () => parseOptions(args, flags, count),
    () => db.zintercard(keys, { limit: 1 }),
  );
  return [keys, options];
}

function parseOptions(args: Arguments, flags: Option[], keyCount: number): Options {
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
