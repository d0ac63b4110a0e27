import { beforeEach, describe, expect, it, vi } from 'vitest';
import { Keyspace } from '../../lib/core/keyspace.js';
import { ManualClock } from '../../lib/core/manual-clock.js';
import { StandIn } from '../../lib/stand-in/index.js';
import { WireClient } from '../support/wire-client.js';

let redis: StandIn;
let client: WireClient;

beforeEach(() => {
  redis = new StandIn();
  client = new WireClient(redis);
});

function info(section: string): Record<string, string> {
  const lines = String(redis.call('INFO', section)).split('\r\n').slice(1, -1);
  return Object.fromEntries(lines.map((line) => line.split(':')));
}

describe('INFO', () => {
  it('counts a command only once it has ended', () => {
    client.send('BLPOP', 'q', 0);
    expect(info('commandstats')).toEqual({});
    redis.db.rpush('q', 'x');
    expect(info('commandstats').cmdstat_blpop).toMatch(/^calls=1,.*failed_calls=0$/);
  });

  it('counts a blocked command that then fails', () => {
    client.send('BLMOVE', 'q', 'text', 'LEFT', 'LEFT', 0);
    redis.db.set('text', 'x');
    redis.db.rpush('q', 'x');
    expect(info('commandstats').cmdstat_blmove).toMatch(/^calls=1,.*failed_calls=1$/);
    expect(info('errorstats')).toEqual({ errorstat_WRONGTYPE: 'count=1' });
  });

  it('gives up on error codes after 128 of them, until the statistics are reset', () => {
    const invent = (code: number) => client.send('EVAL', `return {err='E${code} x'}`, 0);
    for (let code = 0; code < 128; code++) invent(code);
    expect(Object.keys(info('errorstats'))).toHaveLength(128);
    [128, 0].forEach(invent);
    expect(info('errorstats')).toEqual({ errorstat_ERRORSTATS_DISABLED: 'count=1' });
    redis.call('CONFIG', 'RESETSTAT');
    invent(0);
    expect(info('errorstats')).toEqual({ errorstat_E0: 'count=1' });
  });

  it.each(['HSCAN', 'SSCAN', 'ZSCAN'])('counts one miss for %s with bad options', (name) => {
    expect(redis.call(name, 'missing', 0, 'COUNT', 0)).toEqual(['0', []]);
    expect(info('stats').keyspace_misses).toBe('1');
  });

  it('counts expired fields, and each element that changes', () => {
    const clock = new ManualClock();
    redis = new StandIn({ clock });
    redis.call('HSETEX', 'h', 'PX', 5, 'FIELDS', 2, 'a', 1, 'b', 2);
    expect(info('persistence').rdb_changes_since_last_save).toBe('2');
    clock.advance(10);
    expect(info('stats').expired_subkeys).toBe('2');
  });

  it('counts the scripts that EVAL has ousted', () => {
    for (let n = 0; n < 503; n++) redis.call('EVAL', `return ${n}`, 0);
    expect(info('stats').evicted_scripts).toBe('3');
  });

  it('counts blocked clients and their keys', () => {
    redis.call('XGROUP', 'CREATE', 's', 'g', 0, 'MKSTREAM');
    client.send('BLPOP', 'a', 'b', 0);
    new WireClient(redis).send('XREADGROUP', 'GROUP', 'g', 'c', 'BLOCK', 1e6, 'STREAMS', 's', '>');
    expect(info('clients')).toMatchObject({
      blocked_clients: '2',
      clients_in_timeout_table: '1',
      total_blocking_keys: '3',
      total_blocking_keys_on_nokey: '1',
    });
    redis.db.del('s');
    expect(info('clients')).toMatchObject({
      clients_in_timeout_table: '0',
      total_blocking_keys: '2',
      total_blocking_keys_on_nokey: '0',
    });
  });

  it('counts traffic and saves', () => {
    client.write('ECHO é\r\n');
    redis.call('SAVE');
    expect(info('default')).toMatchObject({
      total_net_input_bytes: '9',
      total_net_output_bytes: '8',
      rdb_saves: '1',
    });
  });

  it('reports the memory that maxmemory is compared with', () => {
    const empty = Number(info('memory').used_memory);
    expect(empty).toBeGreaterThan(0);
    redis.db.set('a', 1);
    const used = Number(info('memory').used_memory);
    expect(used).toBeGreaterThan(empty);
    redis.call('CONFIG', 'SET', 'maxmemory', used - 1);
    expect(() => redis.db.set('a', 1)).toThrow('OOM');
    redis.call('CONFIG', 'SET', 'maxmemory', used);
    redis.db.set('a', 1);
    redis.db.flushdb();
    expect(info('memory')).toMatchObject({ used_memory: `${empty}`, used_memory_peak: `${used}` });
  });

  it('counts keys, deadlines and hashes with deadlines', () => {
    const clock = new ManualClock();
    redis = new StandIn({ clock });
    redis.call('SET', 'a', 1, 'PX', 100);
    redis.call('SET', 'b', 1, 'PX', 300);
    for (const ttl of [50, 500]) redis.call('HSETEX', ttl, 'PX', ttl, 'FIELDS', 1, 'f', 1);
    expect(info('keyspace').db0).toBe('keys=4,expires=2,avg_ttl=200,subexpiry=2');
    clock.advance(100);
    expect(info('keyspace').db0).toBe('keys=2,expires=1,avg_ttl=200,subexpiry=1');
    redis.call('HPERSIST', 500, 'FIELDS', 1, 'f');
    expect(info('keyspace').db0).toMatch(/subexpiry=0$/);
  });

  it('looks at only a sample of many keys, unless asked for their sizes', () => {
    for (let i = 0; i < 20_000; i++) redis.db.set(`${i}`, i === 1 ? 'long' : 'v', { ex: 100 });
    info('default');
    redis.db.set('0', 'w', { ex: 100 });
    const looks = (['valueAt', 'deadlineAt'] as const).map((name) =>
      vi.spyOn(Keyspace.prototype, name),
    );
    const fields = info('default');
    const counts = looks.map(({ mock }) => mock.calls.length);
    vi.restoreAllMocks();
    expect(Math.max(...counts)).toBeLessThan(3000);
    expect(fields.db0).toMatch(/^keys=20000,expires=20000,/);
    expect(fields.db0_distrib_strings_sizes).toBe('1=20000');
    expect(info('keysizes').db0_distrib_strings_sizes).toBe('1=19999,4=1');
  });

  it('follows settings, scripts and tracking', () => {
    client.write(
      'CONFIG SET hz 50 maxclients 7\nSCRIPT LOAD return\nCLIENT TRACKING ON\nMGET a b\n',
    );
    new WireClient(redis).write('CLIENT TRACKING ON\nGET a\n');
    new WireClient(redis).write('CLIENT TRACKING ON BCAST PREFIX a PREFIX b\n');
    redis.call('FUNCTION', 'LOAD', "#!lua name=l\nredis.register_function('f', function() end)");
    expect(info('default')).toMatchObject({
      hz: '50',
      configured_hz: '50',
      maxclients: '7',
      number_of_cached_scripts: '1',
      number_of_functions: '1',
      number_of_libraries: '1',
      tracking_total_keys: '2',
      tracking_total_items: '3',
      tracking_total_prefixes: '2',
    });
  });
});
