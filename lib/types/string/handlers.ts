import { parseInt64 } from '../../encoding/int64.js';
import { fail, invalidExpiry, SYNTAX, wrongArity } from '../../engine/errors.js';
import {
  Arguments,
  fieldPairs,
  indexPair,
  int64,
  integer,
  keyword,
  optionOf,
} from '../../protocol/arguments.js';
import { AMPLIFIES, LINEAR, REWORKED, SKIMMED, type Cost } from '../../protocol/costs.js';
import { command, group, refused, type Exact, type Handler } from '../../protocol/descriptor.js';
import {
  CREATES,
  INSERTS,
  INSPECTS,
  OVERWRITES,
  READS,
  READS_AND_UPDATES,
  TAKES,
  UPDATES,
} from '../../protocol/keys.js';
import { after, route, until } from '../../protocol/notes.js';
import { OK, record } from '../../protocol/reply.js';
import { REDIS_7_0, REDIS_8_4, since, type Since, type Version } from '../../protocol/versions.js';
import { timeAfter } from '../shared/lifetime.js';
import type { GetexOptions, SetOptions, StringCommands } from './commands.js';
import type { ValueCondition } from './conditions.js';
import type { LcsCommands, LcsOptions } from './lcs-commands.js';

type Db = StringCommands<Exact> & LcsCommands<Exact>;

type Option = keyof SetOptions | keyof GetexOptions;

const LIFETIMES: readonly Option[] = ['ex', 'px', 'exAt', 'pxAt'];
const SET_FLAGS = byKeyword('nx', 'xx', 'get', 'keepTtl');
const GETEX_FLAGS = byKeyword('persist');

/** Each condition on a value, with the servers whose SET takes it. */
export const CONDITIONS = new Map<string, [keyof ValueCondition, Since]>([
  ['IFEQ', ['ifEq', since('redis@8.4', 'valkey@8.1')]],
  ['IFNE', ['ifNe', REDIS_8_4]],
  ['IFDEQ', ['ifDeq', REDIS_8_4]],
  ['IFDNE', ['ifDne', REDIS_8_4]],
]);

const getrange: Handler<Db> = (db, [key, start, end]) => db.getrange(key, ...indexPair(start, end));

const SET_KEY = READS_AND_UPDATES.atMost((args) =>
  args.slice(2).some((word) => keyword(word) === 'GET') ? READS_AND_UPDATES : OVERWRITES,
);

const ADDS_DECIMALS: Cost = { estimate: ([size]) => 20 + size / SKIMMED };
/** A condition on a digest hashes the value. */
export const MAY_HASH: Cost = {
  estimate: ([size], args) =>
    (optionOf(args, 'IFDEQ') ?? optionOf(args, 'IFDNE')) ? size / REWORKED : 0,
};
const COMPARES: Cost = { estimate: ([first, second]) => (first * second) / REWORKED };

export const stringHandlers = group<Db>('string', ['string'], {
  get: command(2, 'readonly fast', READS, (db, [key]) => db.getAsStored(key)),
  getdel: command(2, 'write fast', TAKES, (db, [key]) => db.getdel(key)),
  getex: command(-2, 'write fast', READS_AND_UPDATES, (db, args) =>
    db.getex(args[0], parseOptions(new Arguments(args, 1), GETEX_FLAGS)),
  ),
  getset: command(3, 'write denyoom fast', READS_AND_UPDATES, (db, [key, value]) =>
    db.set(key, value, { get: true }),
  ),
  mget: command(-2, 'readonly fast', READS.from(1), route('multi_shard'), (db, keys) =>
    db.mget(keys),
  ),

  set: command(-3, 'write', SET_KEY, LINEAR, after(REDIS_8_4, MAY_HASH), (db, args, caller) => {
    const options =
      args.length > 2 ? parseOptions(new Arguments(args, 2), SET_FLAGS, caller.version) : undefined;
    if (options?.get && options.nx && !caller.version.has(REDIS_7_0)) fail(SYNTAX);
    const result = db.set(args[0], args[1], options);
    return typeof result !== 'boolean' ? result : result ? OK : null;
  }),
  setnx: command(3, 'write denyoom fast', CREATES, (db, [key, value]) =>
    db.set(key, value, { nx: true }),
  ),
  setex: command(4, 'write denyoom', OVERWRITES, LINEAR, setWithLifetime('setex', 'ex')),
  psetex: command(4, 'write denyoom', OVERWRITES, LINEAR, setWithLifetime('psetex', 'px')),
  mset: command(
    -3,
    'write',
    OVERWRITES.from(1, -1, 2),
    LINEAR,
    route('multi_shard', 'all_succeeded'),
    (db, args) => {
      db.mset(keyPairs(args, 'mset'));
      return OK;
    },
  ),
  msetnx: command(-3, 'write', CREATES.from(1, -1, 2), LINEAR, (db, args) =>
    db.msetnx(keyPairs(args, 'msetnx')),
  ),
  strlen: command(2, 'readonly fast', INSPECTS, (db, [key]) => db.strlen(key)),
  append: command(3, 'write fast', INSERTS, (db, [key, value]) => db.append(key, value)),
  getrange: command(4, 'readonly', READS, LINEAR, getrange),
  substr: command(4, 'readonly', READS, LINEAR, getrange),
  setrange: command(4, 'write', UPDATES, AMPLIFIES, (db, [key, offset, value]) =>
    db.setrange(key, integer(offset), value),
  ),

  incr: command(2, 'write fast', READS_AND_UPDATES, (db, [key]) => db.incrby(key, 1)),
  decr: command(2, 'write fast', READS_AND_UPDATES, (db, [key]) => db.decr(key)),
  incrby: command(3, 'write fast', READS_AND_UPDATES, (db, [key, increment]) =>
    db.incrby(key, int64(increment)),
  ),
  decrby: command(3, 'write fast', READS_AND_UPDATES, (db, [key, decrement]) =>
    db.decrby(key, int64(decrement)),
  ),
  incrbyfloat: command(3, 'write fast', READS_AND_UPDATES, ADDS_DECIMALS, (db, [key, increment]) =>
    db.incrbyfloat(key, increment),
  ),

  lcs: command(-3, 'readonly', READS.from(1, 2), COMPARES, REDIS_7_0, (db, args) => {
    const [first, second] = args;
    const [options, withLengths] = new Arguments(args, 2).parse(lcsOptions, () =>
      db.checkLcs(first, second),
    );
    const result = db.lcs(first, second, options);
    if (typeof result !== 'object') return result;
    const matches = result.matches.map((match) =>
      withLengths ? [match.first, match.second, match.length] : [match.first, match.second],
    );
    return record({ matches, len: result.length });
  }),
  stralgo: refused(-2, 'readonly', until(REDIS_7_0)),
});

/** `flags` and the lifetimes, by the words that give them. */
export function byKeyword(...flags: Option[]): Map<string, Option> {
  return new Map([...flags, ...LIFETIMES].map((flag) => [flag.toUpperCase(), flag]));
}

/**
 * The options of SET, MSETEX or GETEX. An option may be repeated, but rivals may not be mixed. Only
 * SET, which gives its `version`, takes a condition on the value.
 */
export function parseOptions(
  rest: Arguments,
  flags: Map<string, Option>,
  version?: Version,
): SetOptions & GetexOptions {
  const options: Partial<Record<Option, unknown>> = {};
  let lifetime: Option | undefined;
  while (rest.remaining > 0) {
    const word = rest.keyword();
    const name = flags.get(word);
    if (name === undefined) {
      const [condition, servers] = CONDITIONS.get(word) ?? fail(SYNTAX);
      if (!version?.has(servers) || condition in options) fail(SYNTAX);
      options[condition] = rest.next();
      continue;
    }
    const timed = LIFETIMES.includes(name);
    if (timed || name === 'keepTtl' || name === 'persist') {
      if ((lifetime ??= name) !== name) fail(SYNTAX);
    }
    // The method refuses NaN as "not an integer", at the point where Redis would.
    options[name] = timed ? (parseInt64(rest.next()) ?? NaN) : true;
  }
  return options as SetOptions & GetexOptions;
}

function setWithLifetime(name: string, option: 'ex' | 'px'): Handler<Db> {
  return (db, [key, lifetime, value], caller) => {
    // These are SET's own checks, made first so that the error names this command.
    const amount = int64(lifetime);
    if (amount <= 0) fail(invalidExpiry(name));
    timeAfter(caller.now, amount, option === 'ex' ? 1000 : 1, name);
    db.set(key, value, { [option]: amount });
    return OK;
  };
}

function keyPairs(args: string[], name: string): [string, string][] {
  return args.length % 2 === 0 ? fieldPairs(args, 0) : fail(wrongArity(name));
}

function lcsOptions(rest: Arguments): [options: LcsOptions, withLengths: boolean] {
  const options = { len: false, idx: false, minMatchLen: 0 };
  let withLengths = false;
  while (rest.remaining > 0) {
    if (rest.accept('LEN')) options.len = true;
    else if (rest.accept('IDX')) options.idx = true;
    else if (rest.accept('WITHMATCHLEN')) withLengths = true;
    else if (rest.accept('MINMATCHLEN')) options.minMatchLen = integer(rest.next());
    else fail(SYNTAX);
  }
  return [options, withLengths];
}
