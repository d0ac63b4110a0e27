import { POLICIES, type EvictionPolicy } from '../../core/settings.js';
import type { Engine } from '../../engine/engine.js';
import { areEventFlags, expandEventFlags } from '../../engine/audience/notifications.js';
import { defaultTuning, type DatabaseSettings, type Tuning } from '../../engine/options.js';
import { INT64_MAX, type Int64 } from '../../encoding/int64.js';
import { defaultEncodingLimits, type EncodingLimits } from '../../engine/encodings.js';
import type { Version } from '../../protocol/versions.js';
import type { Users } from '../acl/users.js';
import type { Client } from '../server/client.js';
import { defaultLimits, type ServerLimits } from './limits.js';
import { choice, INT_MAX, integer, memory, UINT64_MAX, type Setting } from './setting.js';

/** The parts of a server that settings reach. */
export interface Configurable {
  readonly engine: Engine;
  readonly limits: ServerLimits;
  readonly clients: ReadonlyMap<number, Client>;
  readonly users: Users;
  readonly version: Version;
}

/** A setting that takes effect. Its value is the engine's, so the typed API sees the same. */
export interface LiveSetting extends Setting {
  read(server: Configurable): string | number;
  write(server: Configurable, value: string): void;
}

const MINUTE = 60_000;

const REDIS_POLICIES =
  'volatile-lru, volatile-lfu, volatile-random, volatile-ttl, allkeys-lru, allkeys-lfu, ' +
  'allkeys-random, noeviction';

/** The settings that take effect. */
export function liveSettings(): Record<string, LiveSetting> {
  return {
    maxmemory: ofEngine(
      memory(0, 0, UINT64_MAX),
      ({ maxMemory }) => (maxMemory < Infinity ? maxMemory : 0),
      (bytes) => ({ maxMemory: Number(bytes) || Infinity }),
    ),
    'maxmemory-policy': ofEngine(
      choice(
        'noeviction',
        POLICIES.join(', '),
        `argument(s) must be one of the following: ${REDIS_POLICIES}`,
      ),
      ({ policy }) => policy,
      (policy) => ({ policy: policy as EvictionPolicy }),
    ),
    'maxmemory-samples': ofEngine(
      integer(5, 1, 64),
      ({ samples }) => samples ?? 5,
      (samples) => ({ samples: Number(samples) }),
    ),
    'lfu-log-factor': ofEngine(
      integer(10),
      ({ lfuLogFactor }) => lfuLogFactor,
      (factor) => ({ lfuLogFactor: Number(factor) }),
    ),
    'lfu-decay-time': ofEngine(
      integer(1),
      ({ lfuDecayTime }) => lfuDecayTime / MINUTE,
      (minutes) => ({ lfuDecayTime: Number(minutes) * MINUTE }),
    ),
    'notify-keyspace-events': {
      initial: '',
      parse: (flags, refuse) =>
        areEventFlags(flags)
          ? flags
          : refuse("Invalid event class character. Use 'Ag$lshzxeKEtmdn'."),
      read: ({ engine }) => orderEventFlags(engine.tuning.notifyKeyspaceEvents),
      write: ({ engine }, flags) => engine.configure({ notifyKeyspaceEvents: flags }),
    },
    'proto-max-bulk-len': tuned('protoMaxBulkLen', (initial) => memory(initial, 1024 * 1024)),
    'stream-node-max-entries': tuned('streamNodeMaxEntries', count),
    'stream-node-max-bytes': tuned('streamNodeMaxBytes', memory),
    'hll-sparse-max-bytes': tuned('hllSparseMaxBytes', memory),
    'hash-max-listpack-entries': encodingLimit('hashEntries', count),
    'hash-max-listpack-value': encodingLimit('hashValue', memory),
    'list-max-listpack-size': encodingLimit('listSize', (n) => integer(n, -INT_MAX - 1, INT_MAX)),
    'set-max-intset-entries': encodingLimit('intsetEntries', count),
    'set-max-listpack-entries': encodingLimit('setEntries', count),
    'set-max-listpack-value': encodingLimit('setValue', count),
    'zset-max-listpack-entries': encodingLimit('zsetEntries', count),
    'zset-max-listpack-value': encodingLimit('zsetValue', memory),
    maxclients: limit('maxClients', 1, 2 ** 32 - 1),
    'tracking-table-max-keys': limit('trackedKeys', 0, INT64_MAX),
    'slowlog-log-slower-than': limit('slowLogThreshold', -1, INT64_MAX),
    'slowlog-max-len': limit('slowLogLength', 0, INT64_MAX),
    timeout: {
      ...limit('idleTimeout', 0, INT_MAX),
      write({ limits, clients }, seconds) {
        limits.idleTimeout = Number(seconds);
        // A connection sets its timer whenever it takes a turn.
        for (const client of clients.values()) client.outlet!.resume();
      },
    },
    requirepass: {
      initial: '',
      parse: (password) => password,
      read: ({ users }) => users.password,
      write: ({ users }, password) => void (users.password = password),
    },
    'acl-pubsub-default': {
      ...choice('resetchannels', 'allchannels, resetchannels'),
      read: ({ users }) => (users.allChannels ? 'allchannels' : 'resetchannels'),
      write: ({ users }, value) => void (users.allChannels = value === 'allchannels'),
    },
  };
}

function ofEngine(
  setting: Setting,
  read: (settings: Engine['settings']) => string | number,
  toChanges: (value: string) => DatabaseSettings,
): LiveSetting {
  return {
    ...setting,
    read: ({ engine }) => read(engine.settings),
    write: ({ engine }, value) => engine.configure(toChanges(value)),
  };
}

function tuned(
  name: Exclude<keyof Tuning, 'notifyKeyspaceEvents'>,
  kind: (initial: number) => Setting,
): LiveSetting {
  return {
    ...kind(defaultTuning[name]),
    read: ({ engine }) => engine.tuning[name],
    write: ({ engine }, value) => engine.configure({ [name]: Number(value) }),
  };
}

function encodingLimit(
  name: keyof EncodingLimits,
  kind: (initial: number) => Setting,
): LiveSetting {
  return {
    ...kind(defaultEncodingLimits[name]),
    read: ({ engine }) => engine.encodings.limits[name],
    write: ({ engine }, value) => void (engine.encodings.limits[name] = Number(value)),
  };
}

function count(initial: number): Setting {
  return integer(initial, 0, INT64_MAX);
}

function limit(name: keyof ServerLimits, min: number, max: Int64): LiveSetting {
  return {
    ...integer(defaultLimits[name], min, max),
    read: ({ limits }) => limits[name],
    write: ({ limits }, value) => void (limits[name] = Number(value)),
  };
}

/** The flags in Redis's order, with `A` for all that it stands for. Redis then hides any `n`. */
function orderEventFlags(flags: string): string {
  const given = expandEventFlags(flags);
  const all = expandEventFlags('A');
  const ordered = `${all}nKEm`.replace(/./g, (flag) => (given.includes(flag) ? flag : ''));
  return ordered.startsWith(all) ? ordered.replace(all, 'A').replace('n', '') : ordered;
}
