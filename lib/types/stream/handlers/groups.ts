import { upToNul } from '../../../encoding/bytes.js';
import { fail, SYNTAX } from '../../../engine/errors.js';
import {
  Arguments,
  int64,
  integer,
  integerIn,
  optionOf,
  tooManyFor,
} from '../../../protocol/arguments.js';
import { LINEAR, scanning, SKIMMED, type Cost } from '../../../protocol/costs.js';
import {
  command,
  type Caller,
  type Descriptors,
  type Exact,
} from '../../../protocol/descriptor.js';
import { DELETES, INSERTS, READS, UPDATES } from '../../../protocol/keys.js';
import { VARIES } from '../../../protocol/notes.js';
import { NULL_ARRAY, OK, type Reply } from '../../../protocol/reply.js';
import { REDIS_7_0 } from '../../../protocol/versions.js';
import type { KeyCommands } from '../../key/commands.js';
import { toId, toStart, type StreamEntry } from '../commands/arguments.js';
import {
  BAD_CLAIM_COUNT,
  type StreamClaimCommands,
  type XclaimOptions,
} from '../commands/claim.js';
import {
  toEntriesRead,
  type StreamGroupCommands,
  type XgroupCreateOptions,
} from '../commands/group.js';
import { parseId } from '../stream-id.js';
import { entryReply, idText } from './entries.js';

type Db = StreamGroupCommands<Exact> & StreamClaimCommands<Exact> & KeyCommands<Exact>;

/** The highest COUNT that Redis parses, and the highest for which it could find the memory. */
const LARGEST_CLAIM_COUNT = 0x07ff_ffff_ffff_ffffn;
const LARGEST_FEASIBLE_COUNT = 2 ** 44;

const FILTERS_PENDING: Cost = {
  estimate: ([size], args) => (optionOf(args, 'IDLE') ? size / SKIMMED : 0),
};
const SCANS_PENDING: Cost = { estimate: ([size], args) => 10 * scanning(size / SKIMMED, args) };

export const streamGroupHandlers: Descriptors<Db> = {
  'xgroup|create': command(-5, 'write', INSERTS.at(2), LINEAR, (db, args, caller) => {
    const [key, group, id] = args;
    const options = groupOptions(args, caller, true);
    if (args.length > 6) {
      if (options.mkStream) db.checkType(key, 'stream');
      else db.checkGroup(key);
      tooManyFor('XGROUP', caller);
    }
    db.xgroupCreate(key, group, idText(id), options);
    return OK;
  }),

  'xgroup|setid': command(-5, 'write', UPDATES.at(2), LINEAR, (db, args, caller) => {
    const [key, group, id] = args;
    const options = groupOptions(args, caller, false);
    if (args.length > 5) {
      db.checkGroup(key, group);
      tooManyFor('XGROUP', caller);
    }
    db.xgroupSetid(key, group, idText(id), options);
    return OK;
  }),

  'xgroup|destroy': command(4, 'write', DELETES.at(2), LINEAR, (db, [key, group]) =>
    db.xgroupDestroy(key, group),
  ),
  'xgroup|createconsumer': command(5, 'write', INSERTS.at(2), LINEAR, (db, [key, group, name]) =>
    db.xgroupCreateconsumer(key, group, name),
  ),
  'xgroup|delconsumer': command(5, 'write', DELETES.at(2), LINEAR, (db, [key, group, name]) =>
    db.xgroupDelconsumer(key, group, name),
  ),
  xack: command(-4, 'write fast', UPDATES, (db, args) =>
    db.xack(args[0], args[1], args.slice(2).map(idText)),
  ),

  xpending: command(-3, 'readonly', READS, FILTERS_PENDING, VARIES, (db, args) => {
    const [key, group] = args;
    if (args.length === 2) {
      const { count, firstId, lastId, consumers } = db.xpending(key, group);
      const counts = consumers.map((consumer) => [consumer.name, String(consumer.count)]);
      return [count, firstId, lastId, count > 0 ? counts : NULL_ARRAY];
    }
    if (args.length < 5 || args.length > 8) fail(SYNTAX);
    const rest = new Arguments(args, 2);
    const idle = rest.accept('IDLE') ? integer(rest.next()) : undefined;
    const [start, end, count] = rest.take(3);
    const [consumer] = rest.take();
    return db
      .xpending(key, group, {
        idle,
        start: idText(start),
        end: idText(end),
        count: integer(count),
        consumer,
      })
      .map((entry) => [entry.id, entry.consumer, entry.idle, entry.deliveries]);
  }),

  xclaim: command(-6, 'write fast', UPDATES, VARIES, (db, args) => {
    const [key, group, consumer] = args;
    const { minIdle, ids, options } = new Arguments(args, 3).parse(claimArguments, () =>
      db.xpending(key, group),
    );
    return claimedReply(db.xclaim(key, group, consumer, minIdle, ids, { ...options, flat: true }));
  }),

  xautoclaim: command(-6, 'write fast', DELETES, SCANS_PENDING, VARIES, (db, args, { version }) => {
    const [key, group, consumer] = args;
    const { minIdle, start, count, justId } = new Arguments(args, 3).parse(autoclaimArguments, () =>
      db.exists(key),
    );
    if (count > LARGEST_FEASIBLE_COUNT) {
      db.xpending(key, group);
      fail('ERR Insufficient memory, failed allocating transient memory, COUNT too high.');
    }
    const result = db.xautoclaim(key, group, consumer, minIdle, start, {
      count,
      justId,
      flat: true,
    });
    const reply = [result.cursor, claimedReply(result.entries)];
    return version.has(REDIS_7_0) ? [...reply, result.deletedIds] : reply;
  }),
};

function groupOptions(args: string[], caller: Caller, creating: boolean): XgroupCreateOptions {
  const options: XgroupCreateOptions = {};
  for (const rest = new Arguments(args, 3); rest.remaining > 0;) {
    if (creating && rest.accept('MKSTREAM')) options.mkStream = true;
    else if (caller.version.has(REDIS_7_0) && rest.accept('ENTRIESREAD', 1))
      toEntriesRead((options.entriesRead = int64(rest.next())));
    else tooManyFor('XGROUP', caller);
  }
  return options;
}

function claimArguments(rest: Arguments): {
  minIdle: number;
  ids: string[];
  options: XclaimOptions;
} {
  const minIdle = integer(rest.next(), 'ERR Invalid min-idle-time argument for XCLAIM');
  const ids: string[] = [];
  while (rest.remaining > 0 && parseId(idText(rest.peek()))) ids.push(idText(rest.next()));
  const value = (name: string): number | bigint =>
    int64(rest.next(), `ERR Invalid ${name} option argument for XCLAIM`);
  const options: XclaimOptions = {};
  while (rest.remaining > 0) {
    if (rest.accept('FORCE')) options.force = true;
    else if (rest.accept('JUSTID')) options.justId = true;
    else if (rest.accept('IDLE', 1))
      [options.idle, options.time] = [Number(value('IDLE')), undefined];
    else if (rest.accept('TIME', 1)) options.time = Number(value('TIME'));
    else if (rest.accept('RETRYCOUNT', 1)) options.retryCount = value('RETRYCOUNT');
    else if (rest.accept('LASTID', 1)) toId((options.lastId = idText(rest.next())));
    else fail(`ERR Unrecognized XCLAIM option '${upToNul(rest.next())}'`);
  }
  return { minIdle, ids, options };
}

function autoclaimArguments(rest: Arguments): {
  minIdle: number;
  start: string;
  count: number;
  justId: boolean;
} {
  const minIdle = integer(rest.next(), 'ERR Invalid min-idle-time argument for XAUTOCLAIM');
  const start = idText(rest.next());
  toStart(start);
  let count = 100;
  let justId = false;
  while (rest.remaining > 0) {
    if (rest.accept('COUNT', 1))
      count = integerIn(rest.next(), 1, LARGEST_CLAIM_COUNT, BAD_CLAIM_COUNT);
    else justId = rest.accept('JUSTID') || fail(SYNTAX);
  }
  return { minIdle, start, count, justId };
}

function claimedReply(claimed: (string | StreamEntry<string[]>)[]): Reply {
  return claimed.map((entry) => (typeof entry === 'string' ? entry : entryReply(entry)));
}
