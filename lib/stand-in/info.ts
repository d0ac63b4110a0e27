import type { Store } from '../database/store.js';
import { compareBytes } from '../encoding/order.js';
import { keyword } from './arguments.js';
import { sizeHistograms } from './key-sizes.js';
import { Libraries } from './scripting/libraries.js';
import { Scripts } from './scripting/scripts.js';
import { REDIS_VERSION, type Server } from './server.js';
import { Snapshots } from './snapshots.js';
import type { Session } from './session.js';

type Fields = Record<string, string | number>;

const SECTIONS: Record<string, (server: Server) => Fields> = {
  Server({ config, engine, startedAt }) {
    const now = engine.clock.now();
    return {
      redis_version: REDIS_VERSION,
      redis_mode: 'standalone',
      os: 'keyloft',
      arch_bits: 64,
      tcp_port: 6379,
      server_time_usec: now * 1000,
      uptime_in_seconds: Math.floor(Math.max(0, now - startedAt) / 1000),
      uptime_in_days: Math.floor(Math.max(0, now - startedAt) / 86_400_000),
      hz: config.lookUp('hz'),
      configured_hz: config.lookUp('hz'),
    };
  },

  Clients({ clients, config, engine }) {
    const count = (test: (client: Session) => unknown): number =>
      [...clients.values()].filter(test).length;
    return {
      connected_clients: clients.size,
      maxclients: config.lookUp('maxclients'),
      blocked_clients: count((client) => client.isBlocked),
      tracking_clients: count((client) => client.tracker),
      pubsub_clients: count((client) => client.subscriptions.size),
      watching_clients: count((client) => client.watch.size),
      total_watched_keys: sum(engine.stores, (store) => store.audience.watches.size),
      total_blocking_keys: sum(engine.stores, (store) => [...store.waiters.keys()].length),
    };
  },

  Memory(server) {
    const { engine } = server;
    const libraries = server.state(Libraries).list();
    const { memory } = engine.stats();
    const { maxMemory, policy } = engine.settings;
    const bound = maxMemory < Infinity ? maxMemory : 0;
    return {
      used_memory: memory,
      used_memory_human: forPeople(memory),
      used_memory_dataset: memory,
      number_of_cached_scripts: server.state(Scripts).size,
      number_of_functions: sum(libraries, ({ functions }) => functions.length),
      number_of_libraries: libraries.length,
      maxmemory: bound,
      maxmemory_human: forPeople(bound),
      maxmemory_policy: policy,
      lazyfree_pending_objects: 0,
    };
  },

  Persistence: (server) => ({
    loading: 0,
    async_loading: 0,
    rdb_changes_since_last_save: server.engine.changes,
    rdb_bgsave_in_progress: 0,
    rdb_last_save_time: Math.floor(server.state(Snapshots).savedAt / 1000),
    rdb_last_bgsave_status: 'ok',
    aof_enabled: 0,
    aof_rewrite_in_progress: 0,
    aof_rewrite_scheduled: 0,
  }),

  Stats({ clients, engine, stats, tracking }) {
    const prefixes = [...clients.values()].flatMap(({ tracker }) => tracker?.prefixes ?? []);
    const { expirations, evictions, hits, misses } = engine.stats();
    return {
      total_connections_received: stats.connections,
      total_commands_processed: sum(stats.commands, ({ calls }) => calls),
      rejected_connections: stats.rejectedConnections,
      expired_subkeys: engine.expiredFields,
      expired_keys: expirations,
      evicted_keys: evictions,
      evicted_scripts: stats.evictedScripts,
      keyspace_hits: hits,
      keyspace_misses: misses,
      pubsub_channels: engine.pubSub.topics('channel').length,
      pubsub_patterns: engine.pubSub.topics('pattern').length,
      pubsubshard_channels: engine.pubSub.topics('shard').length,
      tracking_total_keys: tracking.readers.size,
      tracking_total_items: sum(tracking.readers.names(), (key) => tracking.readers.count(key)),
      tracking_total_prefixes: new Set(prefixes).size,
      total_error_replies: stats.errors,
    };
  },

  Replication: () => ({ role: 'master', connected_slaves: 0, master_repl_offset: 0 }),

  Modules: () => ({}),

  Commandstats({ stats }) {
    const fields: Fields = {};
    const used = stats.commands.filter(({ calls, rejected }) => calls + rejected > 0);
    used.sort((a, b) => compareBytes(a.name, b.name));
    for (const { name, calls, milliseconds, rejected, failed } of used) {
      const usec = Math.round(milliseconds * 1000);
      fields[`cmdstat_${name}`] =
        `calls=${calls},usec=${usec},usec_per_call=${(calls && usec / calls).toFixed(2)},` +
        `rejected_calls=${rejected},failed_calls=${failed}`;
    }
    return fields;
  },

  Errorstats: ({ stats: { errorsByCode } }) =>
    Object.fromEntries(
      [...errorsByCode.keys()]
        .sort()
        .map((code) => [
          `errorstat_${code.replace(/[#:\r\n]/g, '_')}`,
          `count=${errorsByCode.get(code)}`,
        ]),
    ),

  Cluster: () => ({ cluster_enabled: 0 }),

  Keyspace: (server) =>
    Object.fromEntries(
      storesWithKeys(server).map((store) => [`db${store.index}`, describeKeyspace(store)]),
    ),

  Keysizes: (server) => Object.fromEntries(storesWithKeys(server).flatMap(sizeHistograms)),
};

/** The text of INFO for the sections that `names` asks for. */
export function info(server: Server, names: readonly string[]): string {
  const asked = new Set(names.length > 0 ? names.map(keyword) : ['DEFAULT']);
  const wanted = (title: string): boolean =>
    [keyword(title), 'ALL', 'EVERYTHING'].some((name) => asked.has(name)) ||
    (asked.has('DEFAULT') && title !== 'Commandstats');
  return Object.keys(SECTIONS)
    .filter(wanted)
    .map((title) => {
      const lines = Object.entries(SECTIONS[title](server)).map((field) => field.join(':'));
      return `${[`# ${title}`, ...lines].join('\r\n')}\r\n`;
    })
    .join('\r\n');
}

function storesWithKeys({ engine: { stores } }: Server): Store[] {
  for (const { keyspace } of stores) keyspace.purge();
  return stores.filter(({ keyspace }) => keyspace.size > 0).sort((a, b) => a.index - b.index);
}

function describeKeyspace(store: Store): string {
  const { keyspace } = store;
  const now = store.now();
  let expires = 0;
  let totalTtl = 0;
  let withFieldDeadlines = 0;
  for (let slot = 0; slot < keyspace.size; slot++) {
    const value = keyspace.valueAt(slot);
    if (typeof value !== 'string' && value.nextDeadline! < Infinity) withFieldDeadlines++;
    if (keyspace.deadlineAt(slot) === Infinity) continue;
    expires++;
    totalTtl += keyspace.deadlineAt(slot) - now;
  }
  const averageTtl = expires && Math.floor(totalTtl / expires);
  return `keys=${keyspace.size},expires=${expires},avg_ttl=${averageTtl},subexpiry=${withFieldDeadlines}`;
}

function sum<Item>(items: readonly Item[], measure: (item: Item) => number): number {
  return items.reduce((total, item) => total + measure(item), 0);
}

function forPeople(bytes: number): string {
  if (bytes < 1024) return `${bytes}B`;
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), 5);
  return (bytes / 1024 ** power).toFixed(2) + 'BKMGTP'[power];
}
