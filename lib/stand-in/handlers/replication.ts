// A stand-in is a lone primary.

import { fail } from '../../engine/errors.js';
import {
  integer,
  integerIn,
  nonNegative,
  timeoutInMilliseconds,
} from '../../protocol/arguments.js';
import { LINEAR } from '../../protocol/costs.js';
import { command, group, refused } from '../../protocol/descriptor.js';
import { NO_KEYS } from '../../protocol/keys.js';
import {
  before,
  inCategories,
  ONCE_IN_KEYSPACE,
  ONCE_UNSCRIPTABLE,
  route,
} from '../../protocol/notes.js';
import { REDIS_7_2, since } from '../../protocol/versions.js';
import type { ServerGroup } from '../session.js';

const LEAST = route('all_shards', 'agg_min');

export const waitHandlers: ServerGroup = group('generic', ['connection'], {
  wait: command(
    3,
    'blocking',
    NO_KEYS,
    LINEAR,
    LEAST,
    ONCE_UNSCRIPTABLE,
    ONCE_IN_KEYSPACE,
    (_, args, session) => {
      const replicas = integer(args[0]);
      const timeout = timeoutInMilliseconds(args[1], session.now);
      return replicas > 0 ? session.stall(timeout, 0) : 0;
    },
  ),

  waitaof: command(
    4,
    'blocking',
    NO_KEYS,
    LINEAR,
    LEAST,
    REDIS_7_2,
    before(since('redis@7.4', 'valkey@8.0'), { flag: 'noscript' }),
    (_, args, session) => {
      const local = integerIn(args[0], 0, 1);
      const replicas = nonNegative(args[1]);
      const timeout = timeoutInMilliseconds(args[2], session.now);
      if (local)
        fail('ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.');
      return replicas > 0 ? session.stall(timeout, [0, 0]) : [0, 0];
    },
  ),
});

export const replicationHandlers: ServerGroup = group('server', [], {
  role: command(
    1,
    'noscript loading stale fast',
    NO_KEYS,
    inCategories('admin', 'dangerous'),
    () => ['master', 0, []],
  ),

  failover: refused(-1, 'admin noscript stale'),
  psync: refused(-3, 'admin noscript no_async_loading no_multi'),
  replconf: refused(-1, 'admin noscript loading stale allow_busy'),
  replicaof: refused(3, 'admin noscript stale no_async_loading'),
  slaveof: refused(3, 'admin noscript stale no_async_loading'),
  sync: refused(1, 'admin noscript no_async_loading no_multi'),
});

export const clusterHandlers: ServerGroup = group('cluster', ['connection'], {
  asking: refused(1, 'fast'),
  cluster: refused(-2, ''),
  readonly: refused(1, 'loading stale fast'),
  readwrite: refused(1, 'loading stale fast'),
});
