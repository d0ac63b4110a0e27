import type { ScoredMember } from '../../types/sorted-set/commands/scored-members.js';
import type { ZaddOneOptions } from '../../types/sorted-set/commands/members.js';
import { fail, SYNTAX, wrongArity } from '../../engine/errors.js';
import { storeOf } from '../../database/database.js';
import { formatDouble, parseDouble } from '../../encoding/float.js';
import { parseInt64 } from '../../encoding/int64.js';
import { formatGeneral } from '../../encoding/printf.js';
import type { SortedSet } from '../../types/sorted-set/sorted-set.js';
import { keyword, oneOf } from '../arguments.js';
import { sampleArguments } from '../count-arguments.js';
import type { ExactDatabase, Handlers } from '../handler.js';
import { double, NULL_ARRAY, pairs, type Reply } from '../reply.js';
import { scanKey } from '../scan-arguments.js';

const ADD_FLAGS = ['NX', 'XX', 'GT', 'LT', 'CH', 'INCR'];
const FIRST_LETTER = 0x41;

export const sortedSetHandlers: Handlers = {
  zadd(db, args) {
    const [options, rest] = leadingFlags<ZaddOneOptions>(args, ADD_FLAGS);
    if (rest === args.length || (args.length - rest) % 2 !== 0) fail(SYNTAX);
    if (args.length === 3) return db.zadd(args[0], floatOrNaN(args[1]), args[2]);
    const members: ScoredMember[] = [];
    for (let at = rest; at < args.length; at += 2) {
      members.push({ member: args[at + 1], score: floatOrNaN(args[at]) });
    }
    const result = db.zadd(args[0], members, options);
    return options?.incr ? double(result) : result;
  },

  zincrby(db, [key, amount, member]) {
    // Redis reads this command as it reads ZADD, so a flag in place of the amount is taken as one.
    if (flagIn(ADD_FLAGS, amount)) fail(SYNTAX);
    return double(db.zincrby(key, floatOrNaN(amount), member));
  },

  zrem: (db, args) => db.zrem(args[0], args.slice(1)),
  zcard: (db, [key]) => db.zcard(key),
  zscore: (db, [key, member]) => double(db.zscore(key, member)),
  zmscore: (db, args) => db.zmscore(args[0], args.slice(1)).map(double),
  zrank: (db, args) => rank(db, 'zrank', args),
  zrevrank: (db, args) => rank(db, 'zrevrank', args),

  zrandmember(db, args) {
    if (args.length === 1) return db.zrandmember(args[0]);
    const [count, withScores] = sampleArguments(args, 'WITHSCORES');
    return membersReply(db.zrandmember(args[0], count, { withScores }), withScores);
  },

  zscan: (db, args) =>
    scanKey(args, (start, options) => {
      const [key] = args;
      const { cursor, members } = db.zscan(key, start, options);
      // Here alone, the scores of a large set are printed with all 17 digits.
      const isLarge = (storeOf(db).peek(key) as SortedSet | undefined)?.encoding === 'skiplist';
      const print = (score: number): string =>
        isLarge ? formatGeneral(score, 17) : formatDouble(score);
      return [cursor, members.flatMap(({ member, score }) => [member, print(score)])];
    }),
};

/** Members alone, or paired with their scores. */
export function membersReply(members: (string | ScoredMember)[], withScores = false): Reply {
  return withScores ? pairs(inTurn(members as ScoredMember[])) : (members as string[]);
}

/** Each member, followed by its score. */
export function inTurn(members: readonly ScoredMember[]): Reply[] {
  const flat: Reply[] = [];
  for (const { member, score } of members) flat.push(member, double(score));
  return flat;
}

/** A double, or NaN for the typed method to refuse when its turn comes among the errors. */
export function floatOrNaN(text: string): number {
  return Number(parseInt64(text) ?? parseDouble(text));
}

/** The flags that follow the key, as options if there are any, and where the other arguments start. */
export function leadingFlags<Options>(
  args: string[],
  flags: string[],
): [Options | undefined, number] {
  let options: Record<string, true> | undefined;
  let at = 1;
  for (let flag; at < args.length && (flag = flagIn(flags, args[at])); at++) {
    (options ??= {})[flag.toLowerCase()] = true;
  }
  return [options as Options | undefined, at];
}

/** Which of `flags` an argument is. It is usually a number, which its first character shows. */
function flagIn(flags: string[], text: string): string | undefined {
  if (text.charCodeAt(0) < FIRST_LETTER) return undefined;
  const word = keyword(text);
  return flags.includes(word) ? word : undefined;
}

function rank(db: ExactDatabase, command: 'zrank' | 'zrevrank', args: string[]): Reply {
  const [key, member, flag] = args;
  if (args.length === 2) return db[command](key, member);
  if (args.length > 3) fail(wrongArity(command));
  oneOf(flag, ['WITHSCORE']);
  const found = db[command](key, member, { withScore: true });
  return found ? [found.rank, double(found.score)] : NULL_ARRAY;
}
