import {
  BAD_FREQUENCY,
  BAD_IDLE_TIME,
  BUSY_KEY,
  type RestoreOptions,
} from '../../database/commands/dump.js';
import { fail, SYNTAX } from '../../engine/errors.js';
import { toBytes } from '../../encoding/bytes.js';
import { writeLibraries } from '../../persistence/rdb/file.js';
import { readPayload, writePayload } from '../../persistence/rdb/payload.js';
import { FUNCTION } from '../../persistence/rdb/types.js';
import { Arguments, int64, integer, oneOf, tooManyFor } from '../arguments.js';
import type { Handlers } from '../handler.js';
import { OK, status } from '../reply.js';
import { Libraries } from '../scripting/libraries.js';
import { Snapshots } from '../snapshots.js';

const BAD_POLICY =
  'ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.';

/** The commands that write or read Redis's RDB format. */
export const persistenceHandlers: Handlers = {
  dump: (db, [key]) => db.dump(key),

  restore(db, args, session) {
    const [key, ttl, payload] = args;
    const options = restoreOptions(new Arguments(args, 3));
    // Redis looks for the key before it reads the time to live.
    if (!options.replace && session.store.peek(key) !== undefined) fail(BUSY_KEY);
    db.restore(key, int64(ttl), payload, options);
    return OK;
  },

  'function|dump': (_, _args, { server }) =>
    writePayload((out) => writeLibraries(out, server.state(Libraries).sources())),

  'function|restore'(_, [payload, given = 'APPEND', ...extra], session) {
    if (extra.length > 0) tooManyFor('FUNCTION', session);
    const policy = oneOf(given, ['APPEND', 'REPLACE', 'FLUSH'], BAD_POLICY);
    const sources: string[] = [];
    readPayload(toBytes(payload), (input) => {
      while (input.remaining > 0) {
        if (input.byte() !== FUNCTION) fail('ERR given type is not a function');
        sources.push(input.text());
      }
    });
    session.server.state(Libraries).restore(sources, policy);
    return OK;
  },

  save(_, _args, { server }) {
    server.state(Snapshots).save();
    return OK;
  },

  bgsave(_, [option = 'SCHEDULE', ...extra], { server }) {
    if (extra.length > 0) fail(SYNTAX);
    oneOf(option, ['SCHEDULE']);
    const { engine } = server;
    const save = (): void => server.state(Snapshots).save();
    // As in Redis, a save in a transaction waits for its end.
    if (engine.nested) engine.beforeLeaving(save);
    else save();
    return status(`Background saving ${engine.nested ? 'scheduled' : 'started'}`);
  },

  lastsave: (_, _args, { server }) => Math.floor(server.state(Snapshots).savedAt / 1000),
};

function restoreOptions(args: Arguments): RestoreOptions {
  const options: RestoreOptions = {};
  while (args.remaining > 0) {
    if (args.accept('REPLACE')) {
      options.replace = true;
    } else if (args.accept('ABSTTL')) {
      options.absTtl = true;
    } else if (options.freq === undefined && args.accept('IDLETIME', 1)) {
      options.idleTime = integer(args.next());
      if (options.idleTime < 0) fail(BAD_IDLE_TIME);
    } else if (options.idleTime === undefined && args.accept('FREQ', 1)) {
      options.freq = integer(args.next());
      if (options.freq < 0 || options.freq > 255) fail(BAD_FREQUENCY);
    } else {
      fail(SYNTAX);
    }
  }
  return options;
}
