import type { Argv } from '../../support/resp.js';

const READ_COUNTERS = `
  local info = redis.call('info', 'stats', 'persistence')
  local function counter(name) return tonumber(info:match(name .. ':(%d+)')) end
  local changes = counter('rdb_changes_since_last_save')
  local since = changes - (redis.call('get', 'changes') or changes)
  redis.call('set', 'changes', changes)
  return { counter('keyspace_hits'), counter('keyspace_misses'), since }`;

/** `commands`, each followed by the hits and misses so far, and the changes since the last. */
export function withCounters(commands: readonly Argv[]): Argv[] {
  const readCounters = ['EVAL', READ_COUNTERS, 0];
  const counted = commands.flatMap((argv) => [argv, readCounters]);
  // The running total of changes depends on what the server did before this sequence.
  return [['CONFIG', 'RESETSTAT'], readCounters, ...counted, ['DEL', 'changes']];
}
