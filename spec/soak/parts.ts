import { differential } from './differential.js';
import { mixedCache, mixedDatabase } from './endurance/mixed.js';
import { huge, release } from './endurance/size.js';
import { clockJumps, wrapAround } from './endurance/time.js';
import { glob } from './fuzz/glob.js';
import { journalFrames, journalRecords } from './fuzz/journal.js';
import { jsonPath, jsonPattern, jsonText } from './fuzz/json.js';
import { cjson, cmsgpack, luaPatterns, luaSource, struct } from './fuzz/lua.js';
import { dump, functionDump, rdb } from './fuzz/rdb.js';
import { resp, respPrefix } from './fuzz/resp.js';
import { savedCache } from './fuzz/saved-cache.js';
import { searchExpression, searchQuery } from './fuzz/search.js';
import { bloom, hyperLogLog } from './fuzz/sketches.js';
import { caches } from './linear/caches.js';
import { collisions } from './linear/collisions.js';
import { commands } from './linear/commands.js';
import { messaging } from './linear/messaging.js';
import { scripts } from './linear/scripts.js';
import { storage } from './linear/storage.js';
import type { Part } from './support/part.js';

/** Every part, in the order in which they run. No name contains another, so each is a filter. */
export const parts: Record<string, Part> = {
  'fuzz/resp-chunks': resp,
  'fuzz/resp-prefix': respPrefix,
  'fuzz/rdb': rdb,
  'fuzz/dump': dump,
  'fuzz/function-dump': functionDump,
  'fuzz/journal-frames': journalFrames,
  'fuzz/journal-records': journalRecords,
  'fuzz/saved-cache': savedCache,
  'fuzz/bloom': bloom,
  'fuzz/hyperloglog': hyperLogLog,
  'fuzz/json-text': jsonText,
  'fuzz/json-path': jsonPath,
  'fuzz/json-regex': jsonPattern,
  'fuzz/lua-source': luaSource,
  'fuzz/lua-patterns': luaPatterns,
  'fuzz/lua-cjson': cjson,
  'fuzz/lua-cmsgpack': cmsgpack,
  'fuzz/lua-struct': struct,
  'fuzz/glob': glob,
  'fuzz/search-query': searchQuery,
  'fuzz/search-expression': searchExpression,
  'linear/caches': caches,
  'linear/collisions': collisions,
  'linear/commands': commands,
  'linear/messaging': messaging,
  'linear/scripts': scripts,
  'linear/storage': storage,
  'endurance/cache': mixedCache,
  'endurance/database': mixedDatabase,
  'endurance/clock-jumps': clockJumps,
  'endurance/wrap-around': wrapAround,
  'endurance/release': release,
  'endurance/huge': huge,
  differential,
};
