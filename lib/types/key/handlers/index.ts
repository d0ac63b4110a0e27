import { fail, SYNTAX } from '../../../engine/errors.js';
import { Arguments, int32 } from '../../../protocol/arguments.js';
import {
  AMPLIFIES,
  LINEAR,
  matching,
  REWORKS,
  scanning,
  type Cost,
} from '../../../protocol/costs.js';
import { command, group, type Exact } from '../../../protocol/descriptor.js';
import {
  CREATES,
  INSPECTS,
  KeySpec,
  NO_KEYS,
  OVERWRITES,
  READS,
  READS_AND_UPDATES,
  TAKES,
} from '../../../protocol/keys.js';
import { inCategories, ORDER_VARIES, route, SUMMED, VARIES } from '../../../protocol/notes.js';
import { OK, status } from '../../../protocol/reply.js';
import { scanCursor, scanOptions } from '../../../protocol/scan-arguments.js';
import type { KeyCommands, KeyScanOptions } from '../commands.js';
import type { DumpCommands } from '../dump-commands.js';
import type { ExpiryCommands } from '../expiry-commands.js';
import type { SortCommands } from '../sort-commands.js';
import { dumpHandlers } from './dump.js';
import { expiryHandlers } from './expiry.js';
import { sortHandlers } from './sort.js';

type Db = KeyCommands<Exact> & DumpCommands<Exact> & ExpiryCommands<Exact> & SortCommands<Exact>;

const REMOVES = new KeySpec(['RM', 'delete']);

const MATCHES_ALL: Cost = { estimate: (_, [pattern], keys) => matching(keys, pattern) };
const SCANS_KEYS: Cost = { estimate: (_, args, keys) => scanning(keys, args) };

export const keyHandlers = group<Db>('generic', ['keyspace'], {
  ...dumpHandlers,
  ...expiryHandlers,
  ...sortHandlers,

  del: command(-2, 'write', REMOVES.from(1), LINEAR, SUMMED, (db, keys) => db.del(keys)),
  unlink: command(-2, 'write fast', REMOVES.from(1), SUMMED, (db, keys) => db.unlink(keys)),
  exists: command(-2, 'readonly fast', INSPECTS.from(1), SUMMED, (db, keys) => db.exists(keys)),
  touch: command(-2, 'readonly fast', INSPECTS.from(1), SUMMED, (db, keys) => db.touch(keys)),
  type: command(2, 'readonly fast', INSPECTS, (db, [key]) => status(db.type(key))),
  keys: command(
    2,
    'readonly',
    NO_KEYS,
    MATCHES_ALL,
    route('all_shards'),
    ORDER_VARIES,
    inCategories('keyspace', 'dangerous'),
    (db, [pattern]) => db.keys(pattern),
  ),
  randomkey: command(1, 'readonly', NO_KEYS, LINEAR, route('all_shards', 'special'), VARIES, (db) =>
    db.randomkey(),
  ),

  scan: command(
    -2,
    'readonly',
    NO_KEYS,
    SCANS_KEYS,
    VARIES,
    route('special', 'special'),
    (db, args) => {
      const start = scanCursor(args[0]);
      const options = scanOptions(new Arguments(args, 1), 'TYPE') as KeyScanOptions;
      const { cursor, keys } = db.scan(start, options);
      return [String(cursor), keys];
    },
  ),

  rename: command(3, 'write', [TAKES, OVERWRITES.at(2)], LINEAR, (db, [key, newKey]) => {
    db.rename(key, newKey);
    return OK;
  }),
  renamenx: command(3, 'write fast', [TAKES, CREATES.at(2)], (db, [key, newKey]) =>
    db.renamenx(key, newKey),
  ),

  copy: command(-3, 'write', [READS, OVERWRITES.at(2)], REWORKS, AMPLIFIES, (db, args, caller) => {
    let to = caller.index;
    let replace = false;
    for (const rest = new Arguments(args, 2); rest.remaining > 0;) {
      if (rest.accept('REPLACE')) replace = true;
      else if (rest.accept('DB')) to = caller.databaseIndex(rest.next());
      else fail(SYNTAX);
    }
    return db.copyTo(to, args[0], args[1], replace);
  }),

  move: command(3, 'write fast', READS_AND_UPDATES, (db, [key, index]) =>
    db.moveTo(int32(index), key),
  ),

  'object|encoding': command(3, 'readonly', INSPECTS.at(2), LINEAR, VARIES, (db, [key]) =>
    db.objectEncoding(key),
  ),
  'object|freq': command(3, 'readonly', INSPECTS.at(2), LINEAR, VARIES, (db, [key]) =>
    db.objectFreq(key),
  ),
  'object|idletime': command(3, 'readonly', INSPECTS.at(2), LINEAR, VARIES, (db, [key]) =>
    db.objectIdletime(key),
  ),
  'object|refcount': command(3, 'readonly', INSPECTS.at(2), LINEAR, VARIES, (db, [key]) =>
    db.objectRefcount(key),
  ),
});
