import { formatDouble } from '../../../encoding/float.js';
import { formatGeneral } from '../../../encoding/printf.js';
import { fail, SYNTAX, wrongArity } from '../../../engine/errors.js';
import { flagIn, floatOrNaN, leadingFlags, oneOf } from '../../../protocol/arguments.js';
import { LINEAR, SCANS } from '../../../protocol/costs.js';
import { sampleArguments } from '../../../protocol/count-arguments.js';
import { command, group, type Exact } from '../../../protocol/descriptor.js';
import { DELETES, INSPECTS, READS, READS_AND_UPDATES, UPDATES } from '../../../protocol/keys.js';
import { arityBefore, VARIES } from '../../../protocol/notes.js';
import { double, NULL_ARRAY, type Reply } from '../../../protocol/reply.js';
import { scanKey } from '../../../protocol/scan-arguments.js';
import { REDIS_7_2, since } from '../../../protocol/versions.js';
import type { KeyCommands } from '../../key/commands.js';
import type { SortedSetAlgebraCommands } from '../commands/algebra.js';
import type { SortedSetCommands, ZaddOneOptions } from '../commands/members.js';
import type { SortedSetPopCommands } from '../commands/pop.js';
import type { SortedSetRangeCommands } from '../commands/range.js';
import type { ScoredMember } from '../commands/scored-members.js';
import { sortedSetAlgebraHandlers } from './algebra.js';
import { sortedSetPopHandlers } from './pop.js';
import { sortedSetRangeHandlers } from './range.js';
import { membersReply } from './replies.js';

type Db = SortedSetCommands<Exact> &
  SortedSetAlgebraCommands<Exact> &
  SortedSetPopCommands<Exact> &
  SortedSetRangeCommands<Exact> &
  KeyCommands<Exact>;

const ADD_FLAGS = ['NX', 'XX', 'GT', 'LT', 'CH', 'INCR'];

const NO_SCORES = since('valkey@8.0');

export const sortedSetHandlers = group<Db>('sorted-set', ['sortedset'], {
  ...sortedSetAlgebraHandlers,
  ...sortedSetPopHandlers,
  ...sortedSetRangeHandlers,

  zadd: command(-4, 'write fast', UPDATES, (db, args) => {
    const [options, rest] = leadingFlags<ZaddOneOptions>(args, ADD_FLAGS);
    if (rest === args.length || (args.length - rest) % 2 !== 0) fail(SYNTAX);
    if (args.length === 3) return db.zadd(args[0], floatOrNaN(args[1]), args[2]);
    const members: ScoredMember[] = [];
    for (let at = rest; at < args.length; at += 2) {
      members.push({ member: args[at + 1], score: floatOrNaN(args[at]) });
    }
    const result = db.zadd(args[0], members, options);
    return options?.incr ? double(result) : result;
  }),

  zincrby: command(4, 'write fast', READS_AND_UPDATES, (db, [key, amount, member]) => {
    // Redis reads this command as it reads ZADD, so a flag in place of the amount is taken as one.
    if (flagIn(ADD_FLAGS, amount)) fail(SYNTAX);
    return double(db.zincrby(key, floatOrNaN(amount), member));
  }),

  zrem: command(-3, 'write fast', DELETES, (db, args) => db.zrem(args[0], args.slice(1))),
  zcard: command(2, 'readonly fast', INSPECTS, (db, [key]) => db.zcard(key)),
  zscore: command(3, 'readonly fast', READS, (db, [key, member]) => double(db.zscore(key, member))),
  zmscore: command(-3, 'readonly fast', READS, (db, args) =>
    db.zmscore(args[0], args.slice(1)).map(double),
  ),
  zrank: command(-3, 'readonly fast', READS, arityBefore(REDIS_7_2, 3), (db, args) =>
    rank(db, 'zrank', args),
  ),
  zrevrank: command(-3, 'readonly fast', READS, arityBefore(REDIS_7_2, 3), (db, args) =>
    rank(db, 'zrevrank', args),
  ),

  zrandmember: command(-2, 'readonly', READS, LINEAR, VARIES, (db, args) => {
    if (args.length === 1) return db.zrandmember(args[0]);
    const [count, withScores] = sampleArguments(args, 'WITHSCORES');
    return membersReply(db.zrandmember(args[0], count, { withScores }), withScores);
  }),

  zscan: command(-3, 'readonly', READS, SCANS, VARIES, (db, args, { version }) =>
    scanKey(
      args,
      (start, { match, count, noScores }) => {
        const [key] = args;
        if (noScores) {
          const { cursor, members } = db.zscan(key, start, { match, count, noScores });
          return [cursor, members];
        }
        const { cursor, members } = db.zscan(key, start, { match, count });
        // Here alone, the scores of a large set are printed with all 17 digits.
        const isLarge = db.peek(key)?.encoding === 'skiplist';
        const print = (score: number): string =>
          isLarge ? formatGeneral(score, 17) : formatDouble(score);
        return [cursor, members.flatMap(({ member, score }) => [member, print(score)])];
      },
      version.has(NO_SCORES) ? 'NOSCORES' : undefined,
    ),
  ),
});

function rank(db: Db, name: 'zrank' | 'zrevrank', args: string[]): Reply {
  const [key, member, flag] = args;
  if (args.length === 2) return db[name](key, member);
  if (args.length > 3) fail(wrongArity(name));
  oneOf(flag, ['WITHSCORE']);
  const found = db[name](key, member, { withScore: true });
  return found ? [found.rank, double(found.score)] : NULL_ARRAY;
}
