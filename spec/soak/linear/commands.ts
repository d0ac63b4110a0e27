// Large arguments, and many of them, through the dispatcher and so the typed methods too.

import assert from 'node:assert/strict';
import { StandIn } from 'keyloft/stand-in';
import { type Argv, encodeCommand } from '../../support/resp.js';
import { times } from '../support/dice.js';
import { type Job, linear } from './growth.js';

/** Times the sending of `commands` as one pipeline, none of which may fail. */
export function pipeline(commands: (n: number) => Argv[]): Job {
  return (n) => {
    const wire = Buffer.concat(commands(n).map(encodeCommand));
    return () => {
      const replies: Uint8Array[] = [];
      new StandIn().connect({ onData: (bytes) => void replies.push(bytes.slice()) }).write(wire);
      const text = Buffer.concat(replies).toString('latin1');
      assert(text !== '');
      assert.equal(/^-[A-Z]+ .{0,200}/m.exec(text)?.[0], undefined);
    };
  };
}

const names = (n: number) => times(n, (id) => `m${id}`);
const pairs = (n: number) => names(n).flatMap((name, id) => [id, name]);
const entryIds = (n: number) => times(n, (id) => `${id + 1}-0`);
const entries = (n: number) => entryIds(n).map((id) => ['XADD', 'k', id, 'f', 'v']);
const pending = (n: number) => [
  ...entries(n),
  ['XGROUP', 'CREATE', 'k', 'g', 0],
  ['XREADGROUP', 'GROUP', 'g', 'c', 'STREAMS', 'k', '>'],
];

const pipelines: Record<string, readonly [size: number, commands: (n: number) => Argv[]]> = {
  'a long key and value': [
    4e6,
    (n) => [
      ['SET', 'é'.repeat(n), '\udcff'.repeat(n)],
      ['GET', 'é'.repeat(n)],
    ],
  ],
  'appends between reads': [
    50_000,
    (n) =>
      times(n, () => [
        ['APPEND', 'k', 'é'.repeat(20)],
        ['STRLEN', 'k'],
        ['GETRANGE', 'k', -2, -1],
      ]).flat(),
  ],
  'a growing bitmap': [100_000, (n) => times(n, (id) => ['SETBIT', 'k', 800 * id, 1])],
  'fields of BITFIELD': [
    50_000,
    (n) => [['BITFIELD', 'k', ...times(n, (id) => ['SET', 'u32', `#${id}`, 1]).flat()]],
  ],
  'many keys': [
    50_000,
    (n) => [
      ['MSET', ...pairs(n)],
      ['MGET', ...names(n)],
      ['BITOP', 'OR', 'k', ...times(n, String)],
      ['DEL', ...times(n, String)],
    ],
  ],
  'random keys among expiring ones': [
    32_000,
    (n) => names(n).flatMap((key) => [['SET', key, 1, 'EX', 999], ['RANDOMKEY'], ['DBSIZE']]),
  ],
  'a list': [
    100_000,
    (n) => [
      ['LPUSH', 'k', ...names(n)],
      ['SORT', 'k', 'ALPHA', 'STORE', 'l'],
      ['LPOS', 'k', 'm0', 'COUNT', 0],
      ['LPOP', 'k', n],
    ],
  ],
  'LREM of every other element': [
    200_000,
    (n) => [
      ['RPUSH', 'k', ...times(n, (id) => id & 1)],
      ['LREM', 'k', 0, 1],
    ],
  ],
  'a capped list': [
    50_000,
    (n) => [
      ['RPUSH', 'k', ...names(n)],
      ...times(n, () => [
        ['LPUSH', 'k', 'x'],
        ['LTRIM', 'k', 0, n - 1],
        ['LSET', 'k', 1, 'y'],
      ]).flat(),
    ],
  ],
  'a hash with deadlines': [
    50_000,
    (n) => [
      ['HSET', 'k', ...pairs(n)],
      ['HEXPIRE', 'k', 999, 'FIELDS', n, ...times(n, String)],
      ['HRANDFIELD', 'k', n - 1],
      ['HGETDEL', 'k', 'FIELDS', n, ...times(n, String)],
    ],
  ],
  'a set of integers': [
    50_000,
    (n) => [
      ['SADD', 'k', ...times(n, (id) => -id)],
      ['SRANDMEMBER', 'k', n - 1],
      ...times(n, () => ['SPOP', 'k']),
    ],
  ],
  'many sets': [
    32_000,
    (n) => [
      ...names(n).map((key) => ['SADD', key, key, 'all']),
      ['SADD', 'k', ...names(n)],
      ['SUNION', ...names(n)],
      ['SINTER', ...names(n)],
      ['SDIFF', 'k', ...names(n)],
    ],
  ],
  'many sorted sets': [
    32_000,
    (n) => [
      ...names(n).map((key) => ['ZADD', key, 1, key]),
      ['ZADD', 'k', ...pairs(n)],
      ['ZUNION', n, ...names(n)],
      ['ZINTER', n, ...names(n)],
      ['ZDIFF', n + 1, 'k', ...names(n)],
    ],
  ],
  'equal scores': [
    50_000,
    (n) => [
      ['ZADD', 'k', ...names(n).flatMap((name) => [0, name])],
      ...names(n).map((name) => ['ZRANK', 'k', name]),
      ...times(n, () => ['ZPOPMIN', 'k']),
    ],
  ],
  'pages of a sorted set': [
    50_000,
    (n) => [
      ['ZADD', 'k', ...pairs(n)],
      ...times(n, (id) => ['ZRANGE', 'k', 0, 'inf', 'BYSCORE', 'LIMIT', id, 1]),
    ],
  ],
  'places at one spot': [
    32_000,
    (n) => [
      ['GEOADD', 'k', ...names(n).flatMap((name) => [1, 2, name])],
      ['GEOSEARCH', 'k', 'FROMLONLAT', 1, 2, 'BYRADIUS', 1, 'km', 'ASC'],
    ],
  ],
  'items for sketches': [
    100_000,
    (n) => [
      ['PFADD', 'k', ...names(n)],
      ['BF.MADD', 'b', ...names(n)],
    ],
  ],
  'fields of a stream entry': [
    100_000,
    (n) => [
      ['XADD', 'k', '*', ...pairs(n)],
      ['XRANGE', 'k', '-', '+'],
    ],
  ],
  'a capped stream': [50_000, (n) => times(2 * n, () => ['XADD', 'k', 'MAXLEN', n, '*', 'f', 'v'])],
  'entries deleted in order': [
    50_000,
    (n) => [
      ...entries(n),
      ...entryIds(n).flatMap((id) => [
        ['XDEL', 'k', id],
        ['XRANGE', 'k', '-', '+', 'COUNT', 1],
      ]),
    ],
  ],
  'pending entries': [
    50_000,
    (n) => [
      ...pending(n),
      ['XCLAIM', 'k', 'g', 'd', 0, ...entryIds(n).reverse()],
      ...entryIds(n).flatMap((id) => [
        ['XACK', 'k', 'g', id],
        ['XPENDING', 'k', 'g'],
      ]),
    ],
  ],
  'groups of a stream': [
    32_000,
    (n) => [
      ...entries(1),
      ...names(n).map((name) => ['XGROUP', 'CREATE', 'k', name, 0]),
      ['XINFO', 'GROUPS', 'k'],
      ...names(n).map((name) => ['XGROUP', 'DESTROY', 'k', name]),
    ],
  ],
  'streams in one read': [
    32_000,
    (n) => [
      ...names(n).map((key) => ['XADD', key, '*', 'f', 'v']),
      ['XREAD', 'STREAMS', ...names(n), ...times(n, () => 0)],
    ],
  ],
  'a long glob': [
    500_000,
    (n) => [
      ['SET', 'ab'.repeat(n), 1],
      ['KEYS', '*a?'.repeat(n)],
      ['KEYS', '[ab]'.repeat(n >> 3)],
    ],
  ],
  'a transaction': [
    100_000,
    (n) => [['WATCH', ...names(n)], ['MULTI'], ...times(n, () => ['INCR', 'k']), ['EXEC']],
  ],
  'channels of one client': [
    50_000,
    (n) => [
      ['SUBSCRIBE', ...names(n)],
      ['PSUBSCRIBE', ...names(n)],
      ['UNSUBSCRIBE'],
      ['PUNSUBSCRIBE', ...names(n)],
    ],
  ],
  'tracked keys': [
    50_000,
    (n) => [
      ['HELLO', 3],
      ['CLIENT', 'TRACKING', 'ON'],
      ['MGET', ...times(n, String)],
      ['MSET', ...pairs(n)],
    ],
  ],
};

export const commands = linear({
  ...Object.fromEntries(
    Object.entries(pipelines).map(([title, [size, make]]) => [title, [size, pipeline(make)]]),
  ),
  'a command that trickles in': [
    2e6,
    (n) => {
      const redis = new StandIn();
      const link = redis.connect({ onData() {} });
      const wire = encodeCommand(['RPUSH', 'k', 'v'.repeat(n), ...names(n >> 5)]);
      for (let at = 0; at < wire.length; at += 16) link.write(wire.subarray(at, at + 16));
      assert.equal(redis.db.llen('k'), 1 + (n >> 5));
    },
  ],
});
