import type { Wait } from '../../../engine/audience/waiters.js';
import { fail, SYNTAX } from '../../../engine/errors.js';
import {
  Arguments,
  integerIn,
  nonNegative,
  oneOf,
  timeoutInSeconds,
} from '../../../protocol/arguments.js';
import { LINEAR } from '../../../protocol/costs.js';
import { keyCount } from '../../../protocol/count-arguments.js';
import {
  command,
  type Descriptors,
  type Exact,
  type Handler,
} from '../../../protocol/descriptor.js';
import { TAKES } from '../../../protocol/keys.js';
import { ONCE_UNSCRIPTABLE } from '../../../protocol/notes.js';
import { double, NULL_ARRAY, type Reply } from '../../../protocol/reply.js';
import { REDIS_7_0 } from '../../../protocol/versions.js';
import { NO_POP_COUNT } from '../../shared/counts.js';
import { waitForMembers, type ScoreEnd, type SortedSetPopCommands } from '../commands/pop.js';
import { inTurn, membersReply } from './replies.js';

type Db = SortedSetPopCommands<Exact>;

export const sortedSetPopHandlers: Descriptors<Db> = {
  zpopmin: command(-2, 'write fast', TAKES, (db, args) => pop(db, 'zpopmin', args)),
  zpopmax: command(-2, 'write fast', TAKES, (db, args) => pop(db, 'zpopmax', args)),
  bzpopmin: command(
    -3,
    'write blocking fast',
    TAKES.from(1, -2),
    ONCE_UNSCRIPTABLE,
    blockingPop('min'),
  ),
  bzpopmax: command(
    -3,
    'write blocking fast',
    TAKES.from(1, -2),
    ONCE_UNSCRIPTABLE,
    blockingPop('max'),
  ),
  zmpop: command(
    -4,
    'write',
    TAKES.countedAt(1),
    LINEAR,
    REDIS_7_0,
    (db, args) => multiPop(db, new Arguments(args)).attempt() ?? NULL_ARRAY,
  ),

  bzmpop: command(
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
};

function pop(db: Db, name: 'zpopmin' | 'zpopmax', args: string[]): Reply {
  if (args.length > 2) fail(SYNTAX);
  if (args.length === 1) return inTurn(db[name](args[0], 1));
  return membersReply(db[name](args[0], nonNegative(args[1])), true);
}

function blockingPop(end: ScoreEnd): Handler<Db> {
  return (db, args, caller) => {
    const wait = waitForMembers<Reply>(args.slice(0, -1), 'zmpop', (keys) => {
      const popped = db.zmpop(keys, end);
      return popped && [popped.key, ...inTurn(popped.members)];
    });
    return caller.block(wait, timeoutInSeconds(args[args.length - 1], caller.now));
  };
}

/** Reads `numkeys key… MIN|MAX [COUNT count]`. */
function multiPop(db: Db, args: Arguments): Wait<Reply> {
  const names = args.take(keyCount(args.next()));
  const end = oneOf(args.next(), ['MIN', 'MAX']) === 'MIN' ? 'min' : 'max';
  const count = args.accept('COUNT', 1) ? integerIn(args.next(), 1, Infinity, NO_POP_COUNT) : 1;
  args.end();
  return waitForMembers(names, 'zmpop', (keys) => {
    const popped = db.zmpop(keys, end, { count });
    return (
      popped && [popped.key, popped.members.map(({ member, score }) => [member, double(score)])]
    );
  });
}
