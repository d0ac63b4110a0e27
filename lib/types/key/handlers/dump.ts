import { toBytes } from '../../../encoding/bytes.js';
import { parseInt64 } from '../../../encoding/int64.js';
import { fail, SYNTAX } from '../../../engine/errors.js';
import { versionOf } from '../../../persistence/rdb/payload.js';
import { type RdbVersion, VALKEY_VERSION } from '../../../persistence/rdb/versions.js';
import { Arguments, integer } from '../../../protocol/arguments.js';
import { AMPLIFIES, REWORKS } from '../../../protocol/costs.js';
import { command, refused, type Descriptors, type Exact } from '../../../protocol/descriptor.js';
import { OVERWRITES, READS } from '../../../protocol/keys.js';
import { inCategories, VARIES } from '../../../protocol/notes.js';
import { OK } from '../../../protocol/reply.js';
import type { ServerName, Version } from '../../../protocol/versions.js';
import {
  BAD_FREQUENCY,
  BAD_IDLE_TIME,
  type DumpCommands,
  type RestoreOptions,
} from '../dump-commands.js';

type Db = DumpCommands<Exact>;

/** The version of the format that each server writes. */
export const RDB_VERSIONS: Record<ServerName, RdbVersion> = {
  'redis@6.2': 9,
  'redis@7.0': 10,
  'redis@7.2': 11,
  'redis@7.4': 12,
  'redis@8.0': 12,
  'redis@8.2': 12,
  'redis@8.4': 12,
  'valkey@8.1': 11,
  'valkey@9.1': VALKEY_VERSION,
};

/** The last version that Valkey shares with Redis. */
const LAST_SHARED_VERSION = 11;

export const dumpHandlers: Descriptors<Db> = {
  dump: command(2, 'readonly', READS, REWORKS, VARIES, (db, [key], { version }) => db.dump(key, { rdbVersion: RDB_VERSIONS[version.name] })),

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
      db.restore(key, parseInt64(ttl) ?? NaN, payloadFor(version, payload), options);
      return OK;
    },
  ),

  migrate: refused(-6, 'write'),
};

/** The bytes of a payload, or none if `server` lacks its version. Redis has one error for both. */
export function payloadFor(server: Version, text: string): Uint8Array {
  const payload = toBytes(text);
  const [given, own] = [versionOf(payload), RDB_VERSIONS[server.name]];
  const isKnown = given === own || given <= Math.min(own, LAST_SHARED_VERSION);
  return isKnown ? payload : new Uint8Array();
}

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
