import { readStrings } from '../../types/string/lcs-commands.js';
import type { GetexOptions, SetOptions } from '../../types/string/commands.js';
import { fail, invalidExpiry, SYNTAX, wrongArity } from '../../engine/errors.js';
import { timeAfter } from '../../types/shared/lifetime.js';
import { parseInt64 } from '../../encoding/int64.js';
import { Arguments, indexPair, int64, integer } from '../arguments.js';
import type { Handler, Handlers } from '../handler.js';
import { OK, record } from '../reply.js';
import { fieldPairs } from './hash.js';

type Flag = keyof SetOptions | keyof GetexOptions;

const LIFETIMES: readonly Flag[] = ['ex', 'px', 'exAt', 'pxAt'];
const SET_FLAGS = /* @__PURE__ */ byKeyword('nx', 'xx', 'get', 'keepTtl');
const GETEX_FLAGS = /* @__PURE__ */ byKeyword('persist');

const getrange: Handler = (db, [key, start, end]) => db.getrange(key, ...indexPair(start, end));

export const stringHandlers: Handlers = {
  get(_db, [key], { store }) {
    const value = store.readString(key) ?? null;
    // A buffer goes out as bytes, rather than being decoded only to be encoded again.
    return typeof value === 'string' ? value : value && value.data.slice(0, value.size);
  },
  getdel: (db, [key]) => db.getdel(key),
  getex: (db, args) => db.getex(args[0], parseOptions(new Arguments(args, 1), GETEX_FLAGS)),
  getset: (db, [key, value]) => db.set(key, value, { get: true }),
  mget: (db, keys) => db.mget(keys),

  set(db, args) {
    const options = args.length > 2 ? parseOptions(new Arguments(args, 2), SET_FLAGS) : undefined;
    const result = db.set(args[0], args[1], options);
    return typeof result !== 'boolean' ? result : result ? OK : null;
  },
  setnx: (db, [key, value]) => db.set(key, value, { nx: true }),
  setex: /* @__PURE__ */ setWithLifetime('setex', 'ex'),
  psetex: /* @__PURE__ */ setWithLifetime('psetex', 'px'),
  mset(db, args) {
    db.mset(keyPairs(args, 'mset'));
    return OK;
  },
  msetnx: (db, args) => db.msetnx(keyPairs(args, 'msetnx')),

  strlen: (db, [key]) => db.strlen(key),
  append: (db, [key, value]) => db.append(key, value),
  getrange,
  substr: getrange,
  setrange: (db, [key, offset, value]) => db.setrange(key, integer(offset), value),

  incr: (db, [key]) => db.incr(key),
  decr: (db, [key]) => db.decr(key),
  incrby: (db, [key, increment]) => db.incrby(key, int64(increment)),
  decrby: (db, [key, decrement]) => db.decrby(key, int64(decrement)),
  incrbyfloat: (db, [key, increment]) => db.incrbyfloat(key, increment),

  lcs(db, args, { store }) {
    const [first, second] = args;
    const options = { len: false, idx: false, minMatchLen: 0 };
    let withLengths = false;
    try {
      for (const rest = new Arguments(args, 2); rest.remaining > 0;) {
        if (rest.accept('LEN')) options.len = true;
        else if (rest.accept('IDX')) options.idx = true;
        else if (rest.accept('WITHMATCHLEN')) withLengths = true;
        else if (rest.accept('MINMATCHLEN')) options.minMatchLen = integer(rest.next());
        else fail(SYNTAX);
      }
    } catch (error) {
      // Redis finds a wrong type before a wrong option.
      readStrings(store, first, second);
      throw error;
    }
    const result = db.lcs(first, second, options);
    if (typeof result !== 'object') return result;
    const matches = result.matches.map((match) =>
      withLengths ? [match.first, match.second, match.length] : [match.first, match.second],
    );
    return record({ matches, len: result.length });
  },
};

function byKeyword(...flags: Flag[]): Map<string, Flag> {
  return new Map([...flags, ...LIFETIMES].map((flag) => [flag.toUpperCase(), flag]));
}

/** The options of SET or GETEX. An option may be repeated, but rivals may not be mixed. */
function parseOptions(rest: Arguments, flags: Map<string, Flag>): SetOptions & GetexOptions {
  const options: Partial<Record<Flag, unknown>> = {};
  let lifetime: Flag | undefined;
  while (rest.remaining > 0) {
    const name = flags.get(rest.keyword()) ?? fail(SYNTAX);
    const timed = LIFETIMES.includes(name);
    if (timed || name === 'keepTtl' || name === 'persist') {
      if ((lifetime ??= name) !== name) fail(SYNTAX);
    }
    // The method refuses NaN as "not an integer", at the point where Redis would.
    options[name] = timed ? (parseInt64(rest.next()) ?? NaN) : true;
  }
  return options as SetOptions & GetexOptions;
}

function setWithLifetime(command: string, option: 'ex' | 'px'): Handler {
  return (db, [key, lifetime, value], session) => {
    // These are SET's own checks, made first so that the error names this command.
    const amount = int64(lifetime);
    if (amount <= 0) fail(invalidExpiry(command));
    timeAfter(session.now, amount, option === 'ex' ? 1000 : 1, command);
    db.set(key, value, { [option]: amount });
    return OK;
  };
}

function keyPairs(args: string[], command: string): [string, string][] {
  return args.length % 2 === 0 ? fieldPairs(args, 0) : fail(wrongArity(command));
}
