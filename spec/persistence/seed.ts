import { StandIn } from 'keyloft/stand-in';
import { ManualClock } from 'keyloft';
import { FAR_FUTURE } from '../differential/comparisons.js';
import type { Argv } from '../support/resp.js';

const upTo = (count: number) => Array.from({ length: count }, (_, i) => i);
const integers = [0, 127, 128, -1, 4095, -4097, 32_768, 8_388_608, 2 ** 31, '-9223372036854775808'];
const MOST = '18446744073709551615';

/** Data in every encoding that Redis 7.0 has. */
export const commonSeed: Argv[] = [
  ['MSET', 'empty', '', 'int8', -7, 'int16', 300, 'int32', -70_000, 'int64', 2 ** 40, 12, 'key'],
  ['MSET', 'é😀', 'ünï', 'raw\udcff', '\0\udc80\udcfe', 'lzf', 'abc'.repeat(7000), 'zero', '007'],
  ['SET', 'expiring', 'v', 'PXAT', FAR_FUTURE],
  ['SET', 'far', 'v', 'PXAT', '9223372036854775806'],
  ['SETBIT', 'bitmap', 9000, 1],
  ['PFADD', 'hll', 'a', 'b', 'c'],
  ['RPUSH', 'list', 'a', '', ...integers, 'm'.repeat(64), 'l'.repeat(126), 'x'.repeat(4096)],
  ['RPUSH', 'list:nodes', ...upTo(300).map((i) => `${'-'.repeat(60)}${i}`), 'y'.repeat(17_000)],
  ['SADD', 'set:16', 1, -2, 3],
  ['SADD', 'set:32', 1, 70_000],
  ['SADD', 'set:64', 1, '9223372036854775807'],
  ['SADD', 'set:small', 'a', 1, ''],
  ['SADD', 'set:large', ...upTo(130).map((i) => `m${i}`)],
  ['HSET', 'hash:small', 'b', 1, 'a', '', '__proto__', 'x'],
  ['HSET', 'hash:large', 'field', 'v'.repeat(65)],
  ['ZADD', 'zset:small', 1.5, 'a', '-inf', 'b', 'inf', 'c', 1e30, 'd', 0.1, 7, 1e18, 'e'],
  ['ZADD', 'zset:large', ...upTo(130).flatMap((i) => [i / 3, `m${i}`])],
  ...upTo(120).map((i) => ['XADD', 'stream', `${1 + (i >> 1)}-${9 * (i & 1)}`, 'n', i]),
  ['XADD', 'stream', `${MOST}-${MOST}`, 'other', 'names', 'other', 'again'],
  ['XGROUP', 'CREATE', 'stream', 'group', 0],
  ['XGROUP', 'CREATE', 'stream', 'late', '5-0'],
  ['XREADGROUP', 'GROUP', 'group', 'ada', 'COUNT', 3, 'STREAMS', 'stream', '>'],
  ['XREADGROUP', 'GROUP', 'group', 'bob', 'COUNT', 2, 'STREAMS', 'stream', '>'],
  ['XCLAIM', 'stream', 'group', 'bob', 0, '1-9', 'RETRYCOUNT', 300],
  ['XDEL', 'stream', '1-0', '2-0'],
  ['XGROUP', 'CREATE', 'stream:empty', 'group', '$', 'MKSTREAM'],
  ...['1-0', '5-0', '6-0'].map((id) => ['XADD', 'stream:rewound', id, 'n', id]),
  ['XDEL', 'stream:rewound', '5-0', '6-0'],
  ['SELECT', 3],
  ['SET', 'elsewhere', 'v'],
  ['SELECT', 0],
  ['FUNCTION', 'LOAD', "#!lua name=lib\nredis.register_function('one', function() return 1 end)"],
];

/** What Redis 7.4 adds. */
export const laterSeed: Argv[] = [
  ['HSET', 'hash:expiring', 'a', 1, 'b', 2, 'c', 3],
  ['HPEXPIREAT', 'hash:expiring', FAR_FUTURE, 'FIELDS', 1, 'a'],
  ['HPEXPIREAT', 'hash:expiring', FAR_FUTURE + 5, 'FIELDS', 1, 'b'],
  ['HPEXPIREAT', 'hash:large', FAR_FUTURE, 'FIELDS', 1, 'field'],
  ['XGROUP', 'CREATECONSUMER', 'stream', 'group', 'idle'],
];

/** What only keyloft loads. */
export const bloomSeed: Argv[] = [
  ['BF.RESERVE', 'bloom', 0.01, 4],
  ['BF.MADD', 'bloom', ...upTo(10)],
];

export const SEED_TIME = 1_800_000_000_000;

/** A stand-in that has run `commands`. */
export function seeded(...commands: Argv[][]): StandIn {
  const redis = new StandIn({ clock: new ManualClock(SEED_TIME) });
  for (const [name, ...args] of commands.flat()) redis.call(String(name), ...args);
  return redis;
}
