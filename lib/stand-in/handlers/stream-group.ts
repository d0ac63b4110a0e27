import { BAD_CLAIM_COUNT, type XclaimOptions } from '../../types/stream/commands/claim.js';
import {
  editGroup,
  editStream,
  readGroup,
  toEntriesRead,
  type XgroupCreateOptions,
} from '../../types/stream/commands/group.js';
import { type StreamEntry, toId, toStart } from '../../types/stream/commands/arguments.js';
import { fail, SYNTAX } from '../../engine/errors.js';
import { upToNul } from '../../encoding/bytes.js';
import { parseId } from '../../types/stream/stream-id.js';
import { Stream } from '../../types/stream/stream.js';
import { Arguments, int64, integer, integerIn, tooManyFor } from '../arguments.js';
import type { Handlers } from '../handler.js';
import { NULL_ARRAY, OK, type Reply } from '../reply.js';
import type { Session } from '../session.js';
import { entryReply, idText, parseAfter } from './stream.js';

/** The highest COUNT that Redis parses, and the highest for which it could find the memory. */
const LARGEST_CLAIM_COUNT = 0x07ff_ffff_ffff_ffffn;
const LARGEST_FEASIBLE_COUNT = 2 ** 44;

export const streamGroupHandlers: Handlers = {
  'xgroup|create'(db, args, session) {
    const [key, group, id] = args;
    const options = groupOptions(args, session, true);
    if (args.length > 6) {
      if (options.mkStream) session.store.edit(key, Stream);
      else editStream(session.store, key);
      tooManyFor('XGROUP', session);
    }
    db.xgroupCreate(key, group, idText(id), options);
    return OK;
  },

  'xgroup|setid'(db, args, session) {
    const [key, group, id] = args;
    const options = groupOptions(args, session, false);
    if (args.length > 5) {
      editGroup(session.store, key, group);
      tooManyFor('XGROUP', session);
    }
    db.xgroupSetid(key, group, idText(id), options);
    return OK;
  },

  'xgroup|destroy': (db, [key, group]) => db.xgroupDestroy(key, group),
  'xgroup|createconsumer': (db, [key, group, name]) => db.xgroupCreateconsumer(key, group, name),
  'xgroup|delconsumer': (db, [key, group, name]) => db.xgroupDelconsumer(key, group, name),
  xack: (db, args) => db.xack(args[0], args[1], args.slice(2).map(idText)),

  xpending(db, args) {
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
  },

  xclaim(db, args, session) {
    const [key, group, consumer] = args;
    const { minIdle, ids, options } = parseAfter(
      () => readGroup(session.store, key, group),
      () => claimArguments(args),
    );
    return claimedReply(db.xclaim(key, group, consumer, minIdle, ids, { ...options, flat: true }));
  },

  xautoclaim(db, args, session) {
    const [key, group, consumer] = args;
    const { minIdle, start, count, justId } = parseAfter(
      () => session.store.readAny(key),
      () => autoclaimArguments(args),
    );
    if (count > LARGEST_FEASIBLE_COUNT) {
      readGroup(session.store, key, group);
      fail('ERR Insufficient memory, failed allocating transient memory, COUNT too high.');
    }
    const result = db.xautoclaim(key, group, consumer, minIdle, start, {
      count,
      justId,
      flat: true,
    });
    return [result.cursor, claimedReply(result.entries), result.deletedIds];
  },
};

function groupOptions(args: string[], session: Session, creating: boolean): XgroupCreateOptions {
  const options: XgroupCreateOptions = {};
  for (const rest = new Arguments(args, 3); rest.remaining > 0;) {
    if (creating && rest.accept('MKSTREAM')) options.mkStream = true;
    else if (rest.accept('ENTRIESREAD', 1))
      toEntriesRead((options.entriesRead = int64(rest.next())));
    else tooManyFor('XGROUP', session);
  }
  return options;
}

function claimArguments(args: string[]): {
  minIdle: number;
  ids: string[];
  options: XclaimOptions;
} {
  const minIdle = integer(args[3], 'ERR Invalid min-idle-time argument for XCLAIM');
  let end = 4;
  while (end < args.length && parseId(idText(args[end]))) end++;
  const rest = new Arguments(args, end);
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
  return { minIdle, ids: args.slice(4, end).map(idText), options };
}

function autoclaimArguments(args: string[]): {
  minIdle: number;
  start: string;
  count: number;
  justId: boolean;
} {
  const minIdle = integer(args[3], 'ERR Invalid min-idle-time argument for XAUTOCLAIM');
  const start = idText(args[4]);
  toStart(start);
  let count = 100;
  let justId = false;
  for (const rest = new Arguments(args, 5); rest.remaining > 0;) {
    if (rest.accept('COUNT', 1))
      count = integerIn(rest.next(), 1, LARGEST_CLAIM_COUNT, BAD_CLAIM_COUNT);
    else justId = rest.accept('JUSTID') || fail(SYNTAX);
  }
  return { minIdle, start, count, justId };
}

function claimedReply(claimed: (string | StreamEntry<string[]>)[]): Reply {
  return claimed.map((entry) => (typeof entry === 'string' ? entry : entryReply(entry)));
}
