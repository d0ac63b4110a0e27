import { type ScoreEnd, waitForMembers } from '../../types/sorted-set/commands/pop.js';
import { NO_POP_COUNT } from '../../types/shared/counts.js';
import { fail, SYNTAX } from '../../engine/errors.js';
import type { Wait } from '../../engine/audience/waiters.js';
import { Arguments, integerIn, nonNegative, oneOf, timeoutInSeconds } from '../arguments.js';
import { keyCount } from '../count-arguments.js';
import type { ExactDatabase, Handler, Handlers } from '../handler.js';
import { double, NULL_ARRAY, type Reply } from '../reply.js';
import { inTurn, membersReply } from './sorted-set.js';

export const sortedSetPopHandlers: Handlers = {
  zpopmin: (db, args) => pop(db, 'zpopmin', args),
  zpopmax: (db, args) => pop(db, 'zpopmax', args),
  bzpopmin: /* @__PURE__ */ blockingPop('min'),
  bzpopmax: /* @__PURE__ */ blockingPop('max'),
  zmpop: (db, args) => multiPop(db, new Arguments(args)).attempt() ?? NULL_ARRAY,

  bzmpop(db, args, session) {
    const wait = multiPop(db, new Arguments(args, 1));
    return session.block(wait, timeoutInSeconds(args[0], session.now));
  },
};

function pop(db: ExactDatabase, command: 'zpopmin' | 'zpopmax', args: string[]): Reply {
  if (args.length > 2) fail(SYNTAX);
  if (args.length === 1) return inTurn(db[command](args[0], 1));
  return membersReply(db[command](args[0], nonNegative(args[1])), true);
}

function blockingPop(end: ScoreEnd): Handler {
  return (db, args, session) => {
    const wait = waitForMembers<Reply>(args.slice(0, -1), 'zmpop', (keys) => {
      const popped = db.zmpop(keys, end);
      return popped && [popped.key, ...inTurn(popped.members)];
    });
    return session.block(wait, timeoutInSeconds(args[args.length - 1], session.now));
  };
}

/** Reads `numkeys key… MIN|MAX [COUNT count]`. */
function multiPop(db: ExactDatabase, args: Arguments): Wait<Reply> {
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
