import { upToNul } from '../../encoding/bytes.js';
import { fail, wrongArity } from '../../engine/errors.js';
import {
  Arguments,
  CONDITIONS,
  fieldPairs,
  integer,
  integerIn,
  keyword,
} from '../../protocol/arguments.js';
import { command, type Descriptors, type Exact, type Handler } from '../../protocol/descriptor.js';
import { READS, READS_AND_UPDATES, TAKES, UPDATES } from '../../protocol/keys.js';
import { VARIES } from '../../protocol/notes.js';
import { since } from '../../protocol/versions.js';
import type { KeyCommands } from '../key/commands.js';
import type { LifetimeOptions } from '../shared/lifetime.js';
import type { HashCommands } from './commands.js';
import {
  CONFLICTING_CONDITIONS,
  CONFLICTING_EXPIRIES,
  toFieldDeadline,
  type HashExpiryCommands,
  type HsetexOptions,
} from './expiry-commands.js';

type Db = HashCommands<Exact> & HashExpiryCommands<Exact> & KeyCommands<Exact>;

type TimeUnit = keyof LifetimeOptions;

/** How a command looks its key up. Only a read counts as a hit or a miss. */
type Access = 'read' | 'edit';

const TIME_UNITS = new Map<string, TimeUnit>([
  ['EX', 'ex'],
  ['PX', 'px'],
  ['EXAT', 'exAt'],
  ['PXAT', 'pxAt'],
]);

const FIELD_EXPIRY = since('redis@7.4', 'valkey@9.0');
const KEY_CONDITIONS = since('valkey@9.1');

export const hashExpiryHandlers: Descriptors<Db> = {
  hexpire: command(-6, 'write fast', UPDATES, FIELD_EXPIRY, expire('hexpire', 'ex')),
  hpexpire: command(-6, 'write fast', UPDATES, FIELD_EXPIRY, expire('hpexpire', 'px')),
  hexpireat: command(-6, 'write fast', UPDATES, FIELD_EXPIRY, expire('hexpireat', 'exAt')),
  hpexpireat: command(-6, 'write fast', UPDATES, FIELD_EXPIRY, expire('hpexpireat', 'pxAt')),
  httl: command(-5, 'readonly fast', READS, VARIES, FIELD_EXPIRY, onFields('httl', 'read')),
  hpttl: command(-5, 'readonly fast', READS, VARIES, FIELD_EXPIRY, onFields('hpttl', 'read')),
  hexpiretime: command(-5, 'readonly fast', READS, FIELD_EXPIRY, onFields('hexpiretime', 'read')),
  hpexpiretime: command(-5, 'readonly fast', READS, FIELD_EXPIRY, onFields('hpexpiretime', 'read')),
  hpersist: command(-5, 'write fast', UPDATES, FIELD_EXPIRY, onFields('hpersist', 'edit')),
  hgetdel: command(
    -5,
    'write fast',
    TAKES,
    since('redis@8.0', 'valkey@9.1'),
    onFields('hgetdel', 'edit'),
  ),

  hgetex: command(
    -5,
    'write fast',
    READS_AND_UPDATES,
    since('redis@8.0', 'valkey@9.0'),
    (db, args, caller) => {
      const [options, fields] = afterKey(db, 'edit', args, (rest) => {
        const unit = TIME_UNITS.get(keyword(args[1]));
        if (!unit) return [{ persist: rest.accept('PERSIST') }, fieldList(rest)] as const;
        const [, time] = rest.take(2);
        const pxAt = toFieldDeadline('hgetex', unit, integer(time), caller.now);
        if (rest.remaining < 2) fail(wrongArity('hgetex'));
        return [{ pxAt }, fieldList(rest)] as const;
      });
      return db.hgetex(args[0], fields, options);
    },
  ),

  hsetex: command(
    -6,
    'write fast',
    UPDATES,
    since('redis@8.0', 'valkey@9.0'),
    (db, args, caller) => {
      const options: HsetexOptions = {};
      const rest = new Arguments(args, 1);
      const next = (): string => (rest.remaining > 0 ? rest.next() : fail(wrongArity('hsetex')));
      while (!rest.accept('FIELDS')) {
        const option = next();
        const word = keyword(option);
        const unit = TIME_UNITS.get(word);
        if (unit || word === 'KEEPTTL') {
          if (options.keepTtl || options.pxAt !== undefined) fail(CONFLICTING_EXPIRIES);
          if (unit) options.pxAt = toFieldDeadline('hsetex', unit, integer(next()), caller.now);
          else options.keepTtl = true;
        } else if (word === 'FNX' || word === 'FXX') {
          if (options.fnx || options.fxx) fail(CONFLICTING_CONDITIONS);
          options[word === 'FNX' ? 'fnx' : 'fxx'] = true;
        } else if ((word === 'NX' || word === 'XX') && caller.version.has(KEY_CONDITIONS)) {
          options[word === 'NX' ? 'nx' : 'xx'] = true;
        } else {
          fail(`ERR unknown argument: ${upToNul(option)}`);
        }
      }
      if (rest.remaining < 3) fail(wrongArity('hsetex'));
      const count = integerIn(rest.next(), 1, 2 ** 31 - 1, 'ERR invalid number of fields');
      if (rest.remaining !== 2 * count) fail(wrongArity('hsetex'));
      return db.hsetex(args[0], fieldPairs(rest.take(), 0), options);
    },
  ),
};

function onFields(
  name: 'httl' | 'hpttl' | 'hexpiretime' | 'hpexpiretime' | 'hpersist' | 'hgetdel',
  access: Access,
): Handler<Db> {
  return (db, args) => db[name](args[0], afterKey(db, access, args, fieldList));
}

function expire(name: string, unit: TimeUnit): Handler<Db> {
  return (db, args, caller) => {
    const parsed = afterKey(db, 'edit', args, (rest) => {
      const deadline = toFieldDeadline(name, unit, integer(rest.next()), caller.now);
      const condition = CONDITIONS.find((flag) => rest.accept(flag));
      const fields = fieldList(rest, 'ERR Parameter `numFields` should be greater than 0');
      return [deadline, fields, condition ? { [condition.toLowerCase()]: true } : {}] as const;
    });
    return db.hpexpireat(args[0], ...parsed);
  };
}

/** Reads what follows the key. If that is bad, a key of the wrong type is the first complaint. */
function afterKey<Parsed>(
  db: Db,
  access: Access,
  args: string[],
  parse: (rest: Arguments) => Parsed,
): Parsed {
  const [key] = args;
  return new Arguments(args, 1).parse(parse, () =>
    access === 'read' ? db.hlen(key) : db.checkType(key, 'hash'),
  );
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
