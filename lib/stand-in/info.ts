import { compareBytes } from '../encoding/order.js';
import { waitersOf } from '../engine/audience/waiters.js';
import type { Store } from '../engine/store.js';
import { keyword } from '../protocol/arguments.js';
import { REDIS_7_2 } from '../protocol/versions.js';
import { DATABASE_RULES } from './acl/selector.js';
import { sizeHistograms } from './key-sizes.js';
import { moduleLines } from './modules.js';
import { Libraries } from './scripting/libraries.js';
import { Scripts } from './scripting/scripts.js';
import type { InfoFields as Fields } from './server/member.js';
import { STARTUP_MEMORY, type Server } from './server/server.js';
import type { Session } from './session.js';
import { Snapshots } from './snapshots.js';

/** How many of a database's keys INFO looks at for an estimate. Up to this many, it is exact. */
const MOST_SAMPLED = 1000;

/** The fields of each section. It `isNamed` if it was asked for, and did not come with the rest. */
const SECTIONS: Record<string, (server: Server<Session>, isNamed: boolean) => Fields> = {
  Server({ address, config, engine, member, runId, steadyStart, version }) {
    const now = engine.clock.now();
    const isValkey = version.product === 'valkey';
    const uptime = engine.clock.elapsed() - steadyStart;
    return {
      redis_version: version.redisRelease,
      ...(isValkey && {
        server_name: 'valkey',
        valkey_version: version.release,
        valkey_release_stage: 'ga',
      }),
      redis_git_sha1: '00000000',
      redis_git_dirty: 0,
      [isValkey ? 'server_mode' : 'redis_mode']: member?.mode ?? 'standalone',
      os: 'keyloft',
      arch_bits: 64,
      process_id: 1,
      process_supervised: 'no',
      run_id: runId,
      tcp_port: address.port,
      server_time_usec: now * 1000,
      uptime_in_seconds: Math.floor(uptime / 1000),
      uptime_in_days: Math.floor(uptime / 86_400_000),
      hz: config.lookUp('hz'),
      configured_hz: config.lookUp('hz'),
      lru_clock: Math.floor(now / 1000) % 2 ** 24,
      config_file: '',
      io_threads_active: 0,
    };
  },

  Clients({ clients, config, engine }) {
    const count = (test: (client: Session) => unknown): number =>
      [...clients.values()].filter(test).length;
    return {
      connected_clients: clients.size,
      cluster_connections: 0,
      maxclients: config.lookUp('maxclients'),
      ...zeros('client_recent_max_input_buffer client_recent_max_output_buffer'),
      blocked_clients: count((client) => client.isBlocked),
      tracking_clients: count((client) => client.tracker),
      pubsub_clients: count((client) => client.subscriptions.size),
      watching_clients: count((client) => client.watch.size),
      clients_in_timeout_table: count((client) => client.blockage?.isTimed),
      total_watched_keys: sum(engine.stores, (store) => store.audience.watches?.size ?? 0),
      total_blocking_keys: sum(engine.stores, (store) => waitersOf(store).keys().length),
      total_blocking_keys_on_nokey: sum(engine.stores, (store) =>
        waitersOf(store).countWakingOnRemoval(),
      ),
    };
  },

  Memory(server) {
    const { engine } = server;
    const libraries = server.state(Libraries).list();
    const { used, dataset, peak } = server.measureMemory();
    const { maxMemory, policy } = engine.settings;
    const bound = maxMemory < Infinity ? maxMemory : 0;
    return {
      ...size('used_memory', used),
      ...size('used_memory_rss', used),
      ...size('used_memory_peak', peak),
      used_memory_peak_perc: `${((100 * used) / peak).toFixed(2)}%`,
      used_memory_overhead: STARTUP_MEMORY,
      used_memory_startup: STARTUP_MEMORY,
      used_memory_dataset: dataset,
      used_memory_dataset_perc: dataset > 0 ? '100.00%' : '0.00%',
      number_of_cached_scripts: server.state(Scripts).size,
      number_of_functions: sum(libraries, ({ functions }) => functions.length),
      number_of_libraries: libraries.length,
      ...size('maxmemory', bound),
      maxmemory_policy: policy,
      mem_fragmentation_ratio: '1.00',
      ...zeros(`mem_fragmentation_bytes mem_not_counted_for_evict mem_replication_backlog
        mem_clients_slaves mem_clients_normal mem_aof_buffer active_defrag_running
        lazyfree_pending_objects lazyfreed_objects`),
    };
  },

  Persistence: (server) => ({
    loading: 0,
    async_loading: 0,
    rdb_changes_since_last_save: server.engine.changes,
    rdb_bgsave_in_progress: 0,
    rdb_last_save_time: Math.floor(server.state(Snapshots).savedAt / 1000),
    rdb_last_bgsave_status: 'ok',
    rdb_last_bgsave_time_sec: server.state(Snapshots).saved ? 0 : -1,
    rdb_current_bgsave_time_sec: -1,
    rdb_saves: server.stats.saves,
    aof_enabled: 0,
    aof_rewrite_in_progress: 0,
    aof_rewrite_scheduled: 0,
    aof_last_rewrite_time_sec: -1,
    aof_current_rewrite_time_sec: -1,
    aof_last_bgrewrite_status: 'ok',
    aof_rewrites: 0,
    aof_last_write_status: 'ok',
  }),

  Stats({ clients, engine, pubSub, stats, tracking, version }) {
    const prefixes = [...clients.values()].flatMap(({ tracker }) => tracker?.prefixes ?? []);
    for (const store of engine.stores) store.purge();
    return {
      total_connections_received: stats.connections,
      total_commands_processed: sum(stats.commands, ({ calls }) => calls),
      instantaneous_ops_per_sec: 0,
      total_net_input_bytes: stats.inputBytes,
      total_net_output_bytes: stats.outputBytes,
      ...zeros('instantaneous_input_kbps instantaneous_output_kbps', '0.00'),
      rejected_connections: stats.rejectedConnections,
      ...zeros('sync_full sync_partial_ok sync_partial_err'),
      expired_subkeys: engine.expiredFields,
      expired_keys: sum(engine.stores, ({ keyspace }) => keyspace.expirations),
      evicted_keys: sum(engine.stores, ({ keyspace }) => keyspace.evictions),
      evicted_clients: 0,
      evicted_scripts: stats.evictedScripts,
      keyspace_hits: engine.hits,
      keyspace_misses: engine.misses,
      pubsub_channels: pubSub.topics('channel').length,
      pubsub_patterns: pubSub.topics('pattern').length,
      pubsubshard_channels: pubSub.topics('shard').length,
      ...zeros('latest_fork_usec total_forks'),
      tracking_total_keys: tracking.readers.size,
      tracking_total_items: sum(tracking.readers.names(), (key) => tracking.readers.count(key)),
      tracking_total_prefixes: new Set(prefixes).size,
      unexpected_error_replies: 0,
      total_error_replies: stats.errors,
      ...(version.has(REDIS_7_2) && {
        acl_access_denied_auth: stats.denials.auth,
        acl_access_denied_cmd: stats.denials.command,
        acl_access_denied_key: stats.denials.key,
        acl_access_denied_channel: stats.denials.channel,
      }),
      ...(version.has(DATABASE_RULES) && { acl_access_denied_db: stats.denials.database }),
    };
  },

  Replication: ({ config, runId }) => ({
    role: 'master',
    connected_slaves: 0,
    master_failover_state: 'no-failover',
    master_replid: runId,
    master_replid2: '0'.repeat(40),
    master_repl_offset: 0,
    second_repl_offset: -1,
    repl_backlog_active: 0,
    repl_backlog_size: config.lookUp('repl-backlog-size'),
    ...zeros('repl_backlog_first_byte_offset repl_backlog_histlen'),
  }),

  CPU: () =>
    zeros('used_cpu_sys used_cpu_user used_cpu_sys_children used_cpu_user_children', '0.000000'),

  Modules: ({ version }) => ({ module: moduleLines(version) }),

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

  Keysizes: (server, isNamed) =>
    Object.fromEntries(
      storesWithKeys(server).flatMap((store) =>
        sizeHistograms(store, isNamed ? 1 : samplingStep(store)),
      ),
    ),
};

/** The text of INFO for the sections that `names` asks for. */
export function info(server: Server<Session>, names: readonly string[]): string {
  const asked = new Set(names.length > 0 ? names.map(keyword) : ['DEFAULT']);
  const wanted = (title: string): boolean =>
    [keyword(title), 'ALL', 'EVERYTHING'].some((name) => asked.has(name)) ||
    (asked.has('DEFAULT') && title !== 'Commandstats');
  return Object.keys(SECTIONS)
    .filter(wanted)
    .map((title) => {
      const alone = SECTIONS[title](server, asked.has(keyword(title)));
      const fields = server.member?.info(title, alone) ?? alone;
      const lines = Object.entries(fields).flatMap(([name, values]) =>
        [values].flat().map((value) => `${name}:${value}`),
      );
      return `${[`# ${title}`, ...lines].join('\r\n')}\r\n`;
    })
    .join('\r\n');
}

function storesWithKeys({ engine: { stores } }: Server<Session>): Store[] {
  for (const store of stores) store.purge();
  return stores.filter(({ keyspace }) => keyspace.size > 0).sort((a, b) => a.index - b.index);
}

/** An odd step is unlikely to be in time with a pattern among the keys. */
function samplingStep({ keyspace }: Store): number {
  return Math.ceil(keyspace.size / MOST_SAMPLED) | 1;
}

function describeKeyspace(store: Store): string {
  const { size, expiringCount } = store.keyspace;
  return `keys=${size},expires=${expiringCount},avg_ttl=${averageTtl(store)},subexpiry=${store.hashesWithDeadlines}`;
}

/** As in Redis, it is taken from a sample, and is 0 if that finds no deadline. */
function averageTtl(store: Store): number {
  const { keyspace } = store;
  const now = store.now();
  const step = samplingStep(store);
  let count = 0;
  let total = 0;
  for (let slot = 0; slot < keyspace.size; slot += step) {
    if (keyspace.deadlineAt(slot) === Infinity) continue;
    count++;
    total += keyspace.deadlineAt(slot) - now;
  }
  return count && Math.floor(total / count);
}

function sum<Item>(items: readonly Item[], measure: (item: Item) => number): number {
  return items.reduce((total, item) => total + measure(item), 0);
}

/** Fields for what a stand-in lacks, or does not measure. */
function zeros(names: string, zero = '0'): Fields {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, zero]));
}

function size(name: string, bytes: number): Fields {
  return { [name]: bytes, [`${name}_human`]: forPeople(bytes) };
}

function forPeople(bytes: number): string {
  if (bytes < 1024) return `${bytes}B`;
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), 5);
  return (bytes / 1024 ** power).toFixed(2) + 'BKMGTP'[power];
}
