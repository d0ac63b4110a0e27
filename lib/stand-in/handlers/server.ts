import { fail, SYNTAX } from '../../engine/errors.js';
import { Arguments, int32, oneOf } from '../../protocol/arguments.js';
import { LINEAR } from '../../protocol/costs.js';
import { command, group, refused } from '../../protocol/descriptor.js';
import { NO_KEYS } from '../../protocol/keys.js';
import {
  arityBefore,
  inCategories,
  ON_ALL_NODES,
  ON_ALL_SHARDS,
  ORDER_VARIES,
  route,
  VARIES,
} from '../../protocol/notes.js';
import { map, OK } from '../../protocol/reply.js';
import { REDIS_7_0 } from '../../protocol/versions.js';
import { moduleList } from '../modules.js';
import type { ServerGroup } from '../session.js';
import { ADMIN } from './flags.js';

const DESTRUCTIVE = inCategories('keyspace', 'dangerous');

export const serverHandlers: ServerGroup = group('server', [], {
  dbsize: command(
    1,
    'readonly fast',
    NO_KEYS,
    route('all_shards', 'agg_sum'),
    inCategories('keyspace'),
    (db) => db.dbsize(),
  ),

  flushdb: command(-1, 'write', NO_KEYS, LINEAR, ON_ALL_SHARDS, DESTRUCTIVE, (db, args) => {
    checkFlushMode(args);
    db.flushdb();
    return OK;
  }),

  flushall: command(
    -1,
    'write',
    NO_KEYS,
    LINEAR,
    ON_ALL_SHARDS,
    DESTRUCTIVE,
    (_, args, { server }) => {
      checkFlushMode(args);
      server.flushAll();
      return OK;
    },
  ),

  swapdb: command(3, 'write fast', NO_KEYS, DESTRUCTIVE, (_, args, { server }) => {
    const first = int32(args[0], 'ERR invalid first DB index');
    const second = int32(args[1], 'ERR invalid second DB index');
    server.swap(first, second);
    return OK;
  }),

  time: command(1, 'loading stale fast', NO_KEYS, VARIES, (_, _args, { now }) => [
    String(Math.floor(now / 1000)),
    String((now % 1000) * 1000),
  ]),

  'config|get': command(-3, ADMIN, NO_KEYS, arityBefore(REDIS_7_0, 3), (_, patterns, { server }) =>
    map([...server.config.get(patterns)].flat()),
  ),

  'config|set': command(
    -4,
    ADMIN,
    NO_KEYS,
    ON_ALL_NODES,
    arityBefore(REDIS_7_0, 4),
    (_, args, { server }) => {
      const changes: [string, string][] = [];
      for (const rest = new Arguments(args); rest.remaining > 0;) {
        changes.push([rest.next(), rest.next()]);
      }
      server.config.set(changes);
      return OK;
    },
  ),

  'config|resetstat': command(2, ADMIN, NO_KEYS, ON_ALL_NODES, (_, _args, { server }) => {
    server.resetStats();
    return OK;
  }),

  'config|rewrite': command(2, ADMIN, NO_KEYS, ON_ALL_NODES, () =>
    fail('ERR The server is running without a config file'),
  ),

  module: refused(-2, ''),
  'module|list': command(2, 'admin noscript', NO_KEYS, ORDER_VARIES, (_, __, { version }) =>
    moduleList(version),
  ),

  shutdown: refused(-1, 'admin noscript loading stale no_multi allow_busy'),
});

function checkFlushMode([mode = 'SYNC', ...extra]: readonly string[]): void {
  if (extra.length > 0) fail(SYNTAX);
  oneOf(mode, ['SYNC', 'ASYNC']);
}
