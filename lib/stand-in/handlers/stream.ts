import { type StreamEntry, toEnd, toId, toStart } from '../../types/stream/commands/arguments.js';
import {
  type Found,
  type Reader,
  waitForEntries,
  type XreadgroupOptions,
} from '../../types/stream/commands/read.js';
import {
  BOTH_THRESHOLDS,
  NEGATIVE_ENTRIES_ADDED,
  toMaxDeletedId,
  toTrimCount,
  type XaddOptions,
  type XsetidOptions,
} from '../../types/stream/commands/entries.js';
import { fail, SYNTAX } from '../../engine/errors.js';
import { upToNul } from '../../encoding/bytes.js';
import { formatId } from '../../types/stream/stream-id.js';
import { Arguments, int64, integer, timeoutInMilliseconds } from '../arguments.js';
import type { Handler, Handlers } from '../handler.js';
import { map, NULL_ARRAY, OK, type Reply } from '../reply.js';
import type { Session } from '../session.js';
import { fieldPairs } from './hash.js';

/** An argument that is an ID, which like a flag ends at a NUL. */
export const idText = upToNul;

export const streamHandlers: Handlers = {
  xadd(db, args) {
    const rest = new Arguments(args, 1);
    const options: XaddOptions = {};
    for (;;) {
      if (rest.accept('NOMKSTREAM')) options.noMkStream = true;
      else if (!acceptTrimOption(rest, options)) break;
    }
    const id = rest.remaining > 0 ? idText(rest.next()) : '*';
    // With no fields, the typed method reports the arity, after any fault that comes before it.
    const fields = rest.remaining % 2 === 0 ? fieldPairs(args, args.length - rest.remaining) : [];
    return db.xadd(args[0], id, fields, options);
  },

  xtrim(db, args) {
    const rest = new Arguments(args, 1);
    const options = {};
    while (rest.remaining > 0) if (!acceptTrimOption(rest, options)) fail(SYNTAX);
    return db.xtrim(args[0], options);
  },

  xlen: (db, [key]) => db.xlen(key),
  xdel: (db, args) => db.xdel(args[0], args.slice(1).map(idText)),
  xrange: /* @__PURE__ */ rangeHandler('xrange'),
  xrevrange: /* @__PURE__ */ rangeHandler('xrevrange'),
  xread: (_db, args, session) => read(args, session, 'xread'),
  xreadgroup: (_db, args, session) => read(args, session, 'xreadgroup'),

  xsetid(db, args) {
    const id = idText(args[1]);
    const lastId = toId(id);
    const options: XsetidOptions = {};
    for (const rest = new Arguments(args, 2); rest.remaining > 0;) {
      if (rest.accept('ENTRIESADDED', 1)) {
        options.entriesAdded = int64(rest.next());
        if (options.entriesAdded < 0) fail(NEGATIVE_ENTRIES_ADDED);
      } else if (rest.accept('MAXDELETEDID', 1)) {
        toMaxDeletedId((options.maxDeletedId = idText(rest.next())), lastId);
      } else {
        fail(SYNTAX);
      }
    }
    db.xsetid(args[0], id, options);
    return OK;
  },
};

/** An entry as Redis sends it. */
export function entryReply({ id, fields }: StreamEntry<string[]>): Reply {
  return [id, fields];
}

/** Runs `parse`. If it fails, an error from `check` comes first, as it does in Redis. */
export function parseAfter<Parsed>(check: () => unknown, parse: () => Parsed): Parsed {
  try {
    return parse();
  } catch (error) {
    check();
    throw error;
  }
}

/** Takes one option of trimming, if one comes next. */
function acceptTrimOption(rest: Arguments, options: XaddOptions): boolean {
  if (rest.accept('LIMIT', 1)) {
    options.limit = toTrimCount(integer(rest.next()), 'LIMIT');
    return true;
  }
  const byLength = rest.accept('MAXLEN', 1);
  if (!byLength && !rest.accept('MINID', 1)) return false;
  if ((options.maxLen ?? options.minId) !== undefined) fail(BOTH_THRESHOLDS);
  options.approximate = rest.accept('~', 1);
  if (!options.approximate) rest.accept('=', 1);
  if (byLength) options.maxLen = toTrimCount(integer(rest.next()), 'MAXLEN');
  else toId((options.minId = idText(rest.next())));
  return true;
}

function rangeHandler(command: 'xrange' | 'xrevrange'): Handler {
  return (db, args, session) => {
    const [key, from, to] = [args[0], idText(args[1]), idText(args[2])];
    const [start, end] = command === 'xrange' ? [from, to] : [to, from];
    const count = parseAfter(
      () => [toStart(start), toEnd(end)],
      () => {
        let last;
        for (const rest = new Arguments(args, 3); rest.remaining > 0;) {
          last = rest.accept('COUNT', 1) ? integer(rest.next()) : fail(SYNTAX);
        }
        return last;
      },
    );
    const entries = db[command](key, from, to, { count, flat: true });
    const refused = count !== undefined && count <= 0 && session.store.peek(key) !== undefined;
    return refused ? NULL_ARRAY : entries.map(entryReply);
  };
}

function read(
  args: string[],
  session: Session,
  command: 'xread' | 'xreadgroup',
): Reply | undefined {
  const rest = new Arguments(args);
  const options: XreadgroupOptions = {};
  let reader: Reader | undefined;
  const forGroups = (option: string): void => {
    if (command === 'xreadgroup') return;
    fail(`ERR The ${option} option is only supported by XREADGROUP. You called XREAD instead.`);
  };
  while (!rest.accept('STREAMS', 1)) {
    if (rest.accept('BLOCK', 1)) {
      options.block = timeoutInMilliseconds(rest.next(), session.now);
    } else if (rest.accept('COUNT', 1)) {
      options.count = integer(rest.next());
    } else if (rest.accept('GROUP', 2)) {
      forGroups('GROUP');
      reader = { group: rest.next(), consumer: rest.next() };
    } else if (rest.accept('NOACK')) {
      forGroups('NOACK');
      options.noAck = true;
    } else {
      fail(SYNTAX);
    }
  }
  if (rest.remaining % 2 !== 0) {
    const ids = command === 'xread' ? "an ID, '+', or '$'" : "an ID or '>'";
    fail(
      `ERR Unbalanced '${command}' list of streams: for each stream key ${ids} must be specified.`,
    );
  }
  if (command === 'xreadgroup' && !reader) fail('ERR Missing GROUP option for XREADGROUP');

  const keys = rest.take(rest.remaining / 2);
  const ids = rest.take().map(idText);
  const wait = waitForEntries(session.store, keys, ids, options, reader, (found) => {
    const streams = found.map(streamReply);
    return session.protocol === 2 ? streams : map(streams.flat());
  });
  if (options.block === undefined) return wait.attempt() ?? NULL_ARRAY;
  return session.block(wait, options.block);
}

function streamReply([key, entries]: Found): Reply[] {
  return [
    key,
    entries.map((entry) => [formatId(entry), 'fields' in entry ? entry.fields : NULL_ARRAY]),
  ];
}
