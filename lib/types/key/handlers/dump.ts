import { parseInt64 } from '../../../encoding/int64.js';
import { fail, SYNTAX } from '../../../engine/errors.js';
import { Arguments, integer } from '../../../protocol/arguments.js';
import { AMPLIFIES, REWORKS } from '../../../protocol/costs.js';
import { command, refused, type Descriptors, type Exact } from '../../../protocol/descriptor.js';
import { OVERWRITES, READS } from '../../../protocol/keys.js';
import { inCategories, VARIES } from '../../../protocol/notes.js';
import { OK } from '../../../protocol/reply.js';
import {
  BAD_FREQUENCY,
  BAD_IDLE_TIME,
  type DumpCommands,
  type RestoreOptions,
} from '../dump-commands.js';

type Db = DumpCommands<Exact>;

export const dumpHandlers: Descriptors<Db> = {
  dump: command(2, 'readonly', READS, REWORKS, VARIES, (db, [key], { version }) =>
    db.dump(key, { rdbVersion: version.rdbVersion }),
  ),

  restore: command(
    -4,
    'write',
    OVERWRITES,
    AMPLIFIES,
    inCategories('keyspace', 'dangerous'),
    (db, args, { version }) => {
      const [key, ttl, payload] = args;
      const options = restoreOptions(new Arguments(args, 3));
      // The typed method refuses NaN, after it has looked for the key.
      db.restore(key, parseInt64(ttl) ?? NaN, payload, { ...options, loads: version.loadsRdb });
      return OK;
    },
  ),

  migrate: refused(-6, 'write'),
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
