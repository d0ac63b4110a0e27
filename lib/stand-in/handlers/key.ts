import { copyKey, type KeyScanOptions, moveKey } from '../../types/key/commands.js';
import { storeOf } from '../../database/database.js';
import { fail, SYNTAX } from '../../engine/errors.js';
import type { Store } from '../../engine/store.js';
import { Arguments, int32 } from '../arguments.js';
import type { Handlers } from '../handler.js';
import { OK, status } from '../reply.js';
import { scanCursor, scanOptions } from '../scan-arguments.js';

export const keyHandlers: Handlers = {
  del: (db, keys) => db.del(keys),
  unlink: (db, keys) => db.unlink(keys),
  exists: (db, keys) => db.exists(keys),
  touch: (db, keys) => db.touch(keys),
  type: (db, [key]) => status(db.type(key)),
  keys: (db, [pattern]) => db.keys(pattern),
  randomkey: (db) => db.randomkey(),

  scan(db, args) {
    const start = scanCursor(args[0]);
    const options = scanOptions(new Arguments(args, 1), 'TYPE') as KeyScanOptions;
    const { cursor, keys } = db.scan(start, options);
    return [String(cursor), keys];
  },

  rename(db, [key, newKey]) {
    db.rename(key, newKey);
    return OK;
  },
  renamenx: (db, [key, newKey]) => db.renamenx(key, newKey),

  copy(db, args) {
    const from = storeOf(db);
    let to = from;
    let replace = false;
    for (const rest = new Arguments(args, 2); rest.remaining > 0;) {
      if (rest.accept('REPLACE')) replace = true;
      else if (rest.accept('DB')) to = from.engine.store(int32(rest.next()));
      else fail(SYNTAX);
    }
    return copyKey(from, args[0], to, args[1], replace);
  },

  move(db, [key, index]) {
    const from = storeOf(db);
    return moveKey(from, from.engine.store(int32(index)), key);
  },

  'object|encoding': (db, [key]) => db.objectEncoding(key),
  'object|freq': (db, [key]) => db.objectFreq(key),
  'object|idletime': (db, [key]) => db.objectIdletime(key),
  'object|refcount': (db, [key], { store }) =>
    db.objectRefcount(key) && (isShared(store, key) ? 2 ** 31 - 1 : 1),
};

/** Redis shares the integers below 10,000, unless eviction needs a record of each value's use. */
function isShared(store: Store, key: string): boolean {
  const { maxMemory, policy } = store.engine.settings;
  const value = store.peek(key);
  const isSmall = typeof value === 'string' && /^(0|[1-9]\d{0,3})$/.test(value);
  return isSmall && !(maxMemory < Infinity && /l[rf]u$/.test(policy));
}
