import { fail, SYNTAX } from '../../../engine/errors.js';
import {
  Arguments,
  fieldPairs,
  int64,
  integer,
  integerIn,
  keyword,
  timeoutInMilliseconds,
} from '../../../protocol/arguments.js';
import { LINEAR, REWORKED, sum, type Cost } from '../../../protocol/costs.js';
import {
  command,
  group,
  type Caller,
  type Exact,
  type Handler,
} from '../../../protocol/descriptor.js';
import { DELETES, INSPECTS, READS, UPDATES, KeySpec } from '../../../protocol/keys.js';
import { after, arityBefore, VARIES } from '../../../protocol/notes.js';
import { map, NULL_ARRAY, OK, type Reply } from '../../../protocol/reply.js';
import {
  REDIS_7_0,
  REDIS_8_2,
  REDIS_8_4,
  since,
  type Version,
} from '../../../protocol/versions.js';
import type { KeyCommands } from '../../key/commands.js';
import { INVALID_ID, toEnd, toId, toStart } from '../commands/arguments.js';
import type { StreamClaimCommands } from '../commands/claim.js';
import {
  BOTH_THRESHOLDS,
  NEGATIVE_ENTRIES_ADDED,
  toMaxDeletedId,
  toTrimCount,
  type StreamCommands,
  type XaddOptions,
  type XsetidOptions,
} from '../commands/entries.js';
import type { StreamGroupCommands } from '../commands/group.js';
import type { StreamInfoCommands } from '../commands/info.js';
import type {
  Found,
  GroupReader,
  StreamReadCommands,
  XreadgroupOptions,
} from '../commands/read.js';
import type { ReferenceOptions, StreamDeleteCommands } from '../commands/references.js';
import { formatId } from '../stream-id.js';
import { entryReply, idText } from './entries.js';
import { streamGroupHandlers } from './groups.js';
import { streamInfoHandlers } from './info.js';

type Db = StreamCommands<Exact> &
  StreamReadCommands<Exact> &
  StreamGroupCommands<Exact> &
  StreamClaimCommands<Exact> &
  StreamDeleteCommands<Exact> &
  StreamInfoCommands<Exact> &
  KeyCommands<Exact>;

const REFERENCE_FLAGS = ['keepRef', 'delRef', 'acked'] as const;
const BLOCK_IN_SCRIPTS = since('redis@7.4', 'valkey@8.0');
const LAST_ENTRY_ID = since('redis@7.4', 'valkey@8.0');

/** With one of these options, a command looks through pending entries. */
function searchesPending(option: string): Cost {
  return {
    estimate: (sizes, args) =>
      args.some((word) => keyword(word) === option) ? sum(sizes) / REWORKED : 0,
  };
}
const TRIMS = after(REDIS_8_2, searchesPending('ACKED'));
const CLAIMS = after(REDIS_8_4, searchesPending('CLAIM'));
const DELETES_ENTRIES = new KeySpec(['RW', 'update', 'delete']);

export const streamHandlers = group<Db>('stream', ['stream'], {
  ...streamGroupHandlers,
  ...streamInfoHandlers,

  xadd: command(-5, 'write fast', UPDATES, VARIES, TRIMS, (db, args, { version }) => {
    const rest = new Arguments(args, 1);
    const options: XaddOptions = {};
    for (;;) {
      if (rest.accept('NOMKSTREAM')) options.noMkStream = true;
      else if (!acceptTrimOption(rest, options, version)) break;
    }
    const id = rest.remaining > 0 ? idText(rest.next()) : '*';
    if (id !== '*' && id.endsWith('-*') && !version.has(REDIS_7_0)) fail(INVALID_ID);
    // With no fields, the typed method reports the arity, after any fault that comes before it.
    const fields = rest.remaining % 2 === 0 ? fieldPairs(args, args.length - rest.remaining) : [];
    return db.xadd(args[0], id, fields, options);
  }),

  xtrim: command(-4, 'write', DELETES, LINEAR, VARIES, TRIMS, (db, args, { version }) => {
    const rest = new Arguments(args, 1);
    const options = {};
    while (rest.remaining > 0) if (!acceptTrimOption(rest, options, version)) fail(SYNTAX);
    return db.xtrim(args[0], options);
  }),

  xlen: command(2, 'readonly fast', INSPECTS, (db, [key]) => db.xlen(key)),
  xdel: command(-3, 'write fast', DELETES, (db, args) =>
    db.xdel(args[0], args.slice(1).map(idText)),
  ),
  xdelex: command(-5, 'write fast', DELETES, REDIS_8_2, (db, args) =>
    db.xdelex(args[0], ...deletion(new Arguments(args, 1))),
  ),
  xackdel: command(-6, 'write fast', DELETES_ENTRIES, REDIS_8_2, (db, args) =>
    db.xackdel(args[0], args[1], ...deletion(new Arguments(args, 2))),
  ),
  xrange: command(-4, 'readonly', READS, LINEAR, rangeHandler('xrange')),
  xrevrange: command(-4, 'readonly', READS, LINEAR, rangeHandler('xrevrange')),
  xread: command(-4, 'readonly blocking', streamKeys(1), LINEAR, (db, args, caller) =>
    read(db, args, caller, 'xread'),
  ),
  xreadgroup: command(-7, 'write blocking', streamKeys(4), LINEAR, CLAIMS, (db, args, caller) =>
    read(db, args, caller, 'xreadgroup'),
  ),

  xsetid: command(-3, 'write fast', UPDATES, arityBefore(REDIS_7_0, 3), (db, args) => {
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
  }),
});

/** The IDs and the option of XDELEX or XACKDEL, which may come in either order. */
function deletion(rest: Arguments): [ids: string[], options: ReferenceOptions] {
  const options = {};
  let ids: string[] | undefined;
  while (rest.remaining > 0) {
    if (acceptReferenceOption(rest, options)) continue;
    if (!rest.accept('IDS', 1)) fail(SYNTAX);
    const count = integerIn(
      rest.next(),
      1,
      Infinity,
      'ERR Number of IDs must be a positive integer',
    );
    if (count > rest.remaining)
      fail('ERR The `numids` parameter must match the number of arguments');
    ids = rest.take(count).map(idText);
  }
  return [ids ?? fail('ERR IDS option is required'), options];
}

/** Takes KEEPREF, DELREF or ACKED, if one comes next and is the first of them. */
function acceptReferenceOption(rest: Arguments, options: ReferenceOptions): boolean {
  if (REFERENCE_FLAGS.some((flag) => options[flag])) return false;
  const given = REFERENCE_FLAGS.find((flag) => rest.accept(flag.toUpperCase()));
  if (given) options[given] = true;
  return given !== undefined;
}

/** Takes one option of trimming, if one comes next. */
function acceptTrimOption(rest: Arguments, options: XaddOptions, version: Version): boolean {
  if (version.has(REDIS_8_2) && acceptReferenceOption(rest, options)) return true;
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

function rangeHandler(name: 'xrange' | 'xrevrange'): Handler<Db> {
  return (db, args) => {
    const [key, from, to] = [args[0], idText(args[1]), idText(args[2])];
    const [start, end] = name === 'xrange' ? [from, to] : [to, from];
    const count = new Arguments(args, 3).parse(rangeCount, () => [toStart(start), toEnd(end)]);
    const entries = db[name](key, from, to, { count, flat: true });
    const refused = count !== undefined && count <= 0 && db.peek(key) !== undefined;
    return refused ? NULL_ARRAY : entries.map(entryReply);
  };
}

function rangeCount(rest: Arguments): number | undefined {
  let count;
  while (rest.remaining > 0) count = rest.accept('COUNT', 1) ? integer(rest.next()) : fail(SYNTAX);
  return count;
}

/** The first half of what follows STREAMS, which is at `start` or later. */
function streamKeys(start: number): KeySpec {
  return READS.after('STREAMS', start, 'half', (args) => {
    const first = 1 + args.findIndex((word, at) => at + 1 >= start && keyword(word) === 'STREAMS');
    const count = (args.length - first) / 2;
    const isBalanced = first > 0 && count > 0 && Number.isInteger(count);
    return isBalanced ? args.slice(first, first + count) : undefined;
  });
}

function read(
  db: Db,
  args: string[],
  caller: Caller,
  name: 'xread' | 'xreadgroup',
): Reply | undefined {
  const rest = new Arguments(args);
  const options: XreadgroupOptions = {};
  let reader: GroupReader | undefined;
  const forGroups = (option: string): void => {
    if (name === 'xreadgroup') return;
    fail(`ERR The ${option} option is only supported by XREADGROUP. You called XREAD instead.`);
  };
  while (!rest.accept('STREAMS', 1)) {
    if (rest.accept('BLOCK', 1)) {
      if (caller.inScript && !caller.version.has(BLOCK_IN_SCRIPTS)) {
        fail(`ERR ${name} command is not allowed with BLOCK option from scripts`);
      }
      options.block = timeoutInMilliseconds(rest.next(), caller.now);
    } else if (rest.accept('COUNT', 1)) {
      options.count = integer(rest.next());
    } else if (rest.accept('GROUP', 2)) {
      forGroups('GROUP');
      reader = { group: rest.next(), consumer: rest.next() };
    } else if (rest.accept('NOACK')) {
      forGroups('NOACK');
      options.noAck = true;
    } else if (caller.version.has(REDIS_8_4) && rest.accept('CLAIM', 1)) {
      forGroups('CLAIM');
      options.claim = integer(rest.next(), 'ERR min-idle-time is not an integer or out of range');
    } else {
      fail(SYNTAX);
    }
  }
  if (rest.remaining % 2 !== 0) {
    const ids = name === 'xread' ? "an ID, '+', or '$'" : "an ID or '>'";
    fail(`ERR Unbalanced '${name}' list of streams: for each stream key ${ids} must be specified.`);
  }
  if (name === 'xreadgroup' && !reader) fail('ERR Missing GROUP option for XREADGROUP');

  const keys = rest.take(rest.remaining / 2);
  const ids = rest.take().map(idText);
  if (ids.includes('+') && !caller.version.has(LAST_ENTRY_ID)) fail(INVALID_ID);
  const wait = db.waitForEntries(keys, ids, options, reader, (found) => {
    const streams = found.map(streamReply);
    return caller.protocol === 2 ? streams : map(streams.flat());
  });
  if (options.block === undefined) return wait.attempt() ?? NULL_ARRAY;
  return caller.block(wait, options.block);
}

function streamReply([key, entries, redeliveries]: Found): Reply[] {
  const replies = entries.map((entry): Reply[] => [
    formatId(entry),
    'fields' in entry ? entry.fields : NULL_ARRAY,
  ]);
  redeliveries?.forEach(({ idle, deliveries }, i) => replies[i].push(idle, deliveries));
  return [key, replies];
}
