import {
  CONFLICTING_CONDITIONS,
  CONFLICTING_EXPIRIES,
  type HsetexOptions,
  toFieldDeadline,
} from '../../types/hash/expiry-commands.js';
import { fail, wrongArity } from '../../engine/errors.js';
import type { LifetimeOptions } from '../../types/shared/lifetime.js';
import { upToNul } from '../../encoding/bytes.js';
import { Hash } from '../../types/hash/hash.js';
import { Arguments, integer, integerIn, keyword } from '../arguments.js';
import type { Handler, Handlers } from '../handler.js';
import type { Session } from '../session.js';
import { CONDITIONS } from './expiry.js';
import { fieldPairs } from './hash.js';

type TimeUnit = keyof LifetimeOptions;

/** How a command looks its key up. Only a read counts as a hit or a miss. */
type Access = 'read' | 'edit';

const TIME_UNITS = /* @__PURE__ */ new Map<string, TimeUnit>([
  ['EX', 'ex'],
  ['PX', 'px'],
  ['EXAT', 'exAt'],
  ['PXAT', 'pxAt'],
]);

export const hashExpiryHandlers: Handlers = {
  hexpire: /* @__PURE__ */ expire('hexpire', 'ex'),
  hpexpire: /* @__PURE__ */ expire('hpexpire', 'px'),
  hexpireat: /* @__PURE__ */ expire('hexpireat', 'exAt'),
  hpexpireat: /* @__PURE__ */ expire('hpexpireat', 'pxAt'),
  httl: /* @__PURE__ */ onFields('httl', 'read'),
  hpttl: /* @__PURE__ */ onFields('hpttl', 'read'),
  hexpiretime: /* @__PURE__ */ onFields('hexpiretime', 'read'),
  hpexpiretime: /* @__PURE__ */ onFields('hpexpiretime', 'read'),
  hpersist: /* @__PURE__ */ onFields('hpersist', 'edit'),
  hgetdel: /* @__PURE__ */ onFields('hgetdel', 'edit'),

  hgetex(db, args, session) {
    const [options, fields] = afterKey(session, 'edit', args, (rest) => {
      const unit = TIME_UNITS.get(keyword(args[1]));
      if (!unit) return [{ persist: rest.accept('PERSIST') }, fieldList(rest)] as const;
      const [, time] = rest.take(2);
      const pxAt = toFieldDeadline('hgetex', unit, integer(time), session.now);
      if (rest.remaining < 2) fail(wrongArity('hgetex'));
      return [{ pxAt }, fieldList(rest)] as const;
    });
    return db.hgetex(args[0], fields, options);
  },

  hsetex(db, args, session) {
    const options: HsetexOptions = {};
    const rest = new Arguments(args, 1);
    const next = (): string => (rest.remaining > 0 ? rest.next() : fail(wrongArity('hsetex')));
    while (!rest.accept('FIELDS')) {
      const option = next();
      const word = keyword(option);
      const unit = TIME_UNITS.get(word);
      if (unit || word === 'KEEPTTL') {
        if (options.keepTtl || options.pxAt !== undefined) fail(CONFLICTING_EXPIRIES);
        if (unit) options.pxAt = toFieldDeadline('hsetex', unit, integer(next()), session.now);
        else options.keepTtl = true;
      } else if (word === 'FNX' || word === 'FXX') {
        if (options.fnx || options.fxx) fail(CONFLICTING_CONDITIONS);
        options[word === 'FNX' ? 'fnx' : 'fxx'] = true;
      } else {
        fail(`ERR unknown argument: ${upToNul(option)}`);
      }
    }
    if (rest.remaining < 3) fail(wrongArity('hsetex'));
    const count = integerIn(rest.next(), 1, 2 ** 31 - 1, 'ERR invalid number of fields');
    if (rest.remaining !== 2 * count) fail(wrongArity('hsetex'));
    return db.hsetex(args[0], fieldPairs(rest.take(), 0), options);
  },
};

function onFields(
  command: 'httl' | 'hpttl' | 'hexpiretime' | 'hpexpiretime' | 'hpersist' | 'hgetdel',
  access: Access,
): Handler {
  return (db, args, session) => db[command](args[0], afterKey(session, access, args, fieldList));
}

function expire(command: string, unit: TimeUnit): Handler {
  return (db, args, session) => {
    const parsed = afterKey(session, 'edit', args, (rest) => {
      const deadline = toFieldDeadline(command, unit, integer(rest.next()), session.now);
      const condition = CONDITIONS.find((flag) => rest.accept(flag));
      const fields = fieldList(rest, 'ERR Parameter `numFields` should be greater than 0');
      return [deadline, fields, condition ? { [condition.toLowerCase()]: true } : {}] as const;
    });
    return db.hpexpireat(args[0], ...parsed);
  };
}

/** Reads what follows the key. If that is bad, a key of the wrong type is the first complaint. */
function afterKey<Parsed>(
  { store }: Session,
  access: Access,
  args: string[],
  parse: (rest: Arguments) => Parsed,
): Parsed {
  try {
    return parse(new Arguments(args, 1));
  } catch (error) {
    store[access](args[0], Hash);
    throw error;
  }
}

/** Reads `FIELDS numfields field…`, which ends the command. */
function fieldList(
  args: Arguments,
  badCount = 'ERR Number of fields must be a positive integer',
): string[] {
  if (!args.accept('FIELDS', 1)) {
    fail('ERR Mandatory argument FIELDS is missing or not at the right position');
  }
  if (integerIn(args.next(), 1, Infinity, badCount) !== args.remaining) {
    fail('ERR The `numfields` parameter must match the number of arguments');
  }
  return args.take();
}
