// Records that no server at hand writes, put together from their parts.

import { crc64 } from '../../lib/persistence/crc64.js';
import { FAR_FUTURE } from '../differential/comparisons.js';
import type { Argv } from '../support/resp.js';

/** A byte, bytes, or Latin-1 text. */
type Part = number | string | Uint8Array | Part[];

export function bytes(...parts: Part[]): Buffer {
  const toBuffer = (part: Part) => {
    if (typeof part === 'string') return Buffer.from(part, 'latin1');
    if (typeof part === 'number') return Buffer.of(part);
    return Array.isArray(part) ? bytes(...part) : part;
  };
  return Buffer.concat(parts.map(toBuffer));
}

export function little(value: number | bigint, width: number): Buffer {
  const buffer = Buffer.alloc(8);
  buffer.writeBigInt64LE(BigInt(value));
  return buffer.subarray(0, width);
}

function length(count: number): Part {
  if (count < 0x40) return count;
  if (count < 0x4000) return [0x40 | (count >> 8), count & 0xff];
  return count < 2 ** 32 ? [0x80, little(count, 4).reverse()] : [0x81, little(count, 8).reverse()];
}

export function string(...parts: Part[]): Buffer {
  const body = bytes(parts);
  return bytes(length(body.length), body);
}

/** Each cell is given with its tag. */
function ziplist(...cells: Part[]): Buffer {
  const entries: Buffer[] = [];
  for (const cell of cells) {
    const before = entries.at(-1)?.length ?? 0;
    entries.push(bytes(before < 254 ? before : [254, little(before, 4)], cell));
  }
  const size = 11 + bytes(entries).length;
  const last = size - 1 - (entries.at(-1)?.length ?? 0);
  return string(little(size, 4), little(last, 4), little(cells.length, 2), entries, 0xff);
}

function sealed(body: Buffer): Buffer {
  return bytes(body, little(crc64(body), 8));
}

export const payloadOf = (record: Part, version: number) =>
  sealed(bytes(record, little(version, 2)));

export function fileOf(version: number, ...records: Part[]): Buffer {
  const magic = version < 80 ? 'REDIS0' : 'VALKEY';
  const file = bytes(magic, String(version).padStart(3, '0'), records, 0xff);
  return version < 5 ? file : sealed(file);
}

/** A record as a file has it, with the key `k` after its type. */
export const keyed = (record: Buffer) => bytes(record[0], string('k'), record.subarray(1));

const LONG = 'x'.repeat(300);
const LONGER = 'y'.repeat(17_000);
const INTEGERS: [tag: number, width: number, value: bigint][] = [
  [0xf1, 0, 0n],
  [0xfd, 0, 12n],
  [0xfe, 1, -128n],
  [0xc0, 2, -32_768n],
  [0xf0, 3, -8_388_608n],
  [0xd0, 4, 2n ** 31n - 1n],
  [0xe0, 8, 1n - 2n ** 63n],
];

/** The ID 1-1, and a stream of that one entry as far as its groups. */
export const ID = bytes(little(1, 8).reverse(), little(1, 8).reverse());
const NODE = Buffer.from('1d0000000a0001010001010181660200010201000100018176020401ff', 'hex');
export const STREAM_HEAD = bytes(1, string(ID), string(NODE), [1, 1, 1]);

/** Each record, the version that it belongs to, and the commands that make the same value. */
export const OLD_RECORDS: [name: string, version: number, record: Buffer, commands: Argv[]][] = [
  ['a linked list', 2, bytes(1, 2, string('a'), [0xc0, 7]), [['RPUSH', 'k', 'a', 7]]],
  [
    'a sorted set with scores as text',
    2,
    bytes(3, 3, [string('a'), string('0.10000000000000001'), string('b'), 254, string('c'), 255]),
    [['ZADD', 'k', 0.1, 'a', 'inf', 'b', '-inf', 'c']],
  ],
  [
    'a zipmap with spare bytes',
    2,
    bytes(9, string(2, [1, 'b', 1, 3, '1', '???'], [1, 'a', 0, 0], 0xff)),
    [['HSET', 'k', 'b', 1, 'a', '']],
  ],
  [
    'an uncounted zipmap with long texts',
    3,
    bytes(9, string(254, [254, little(300, 4), LONG, 254, little(300, 4), 0, LONG], 0xff)),
    [['HSET', 'k', LONG, LONG]],
  ],
  [
    'a ziplist of every integer',
    6,
    bytes(10, ziplist(...INTEGERS.map(([tag, width, value]) => [tag, little(value, width)]))),
    [['RPUSH', 'k', ...INTEGERS.map(([, , value]) => String(value))]],
  ],
  [
    'a ziplist of every length of text',
    6,
    bytes(10, ziplist(string(''), string(LONG), string(LONGER), string('z'))),
    [['RPUSH', 'k', '', LONG, LONGER, 'z']],
  ],
  [
    'a sorted set in a ziplist',
    6,
    bytes(12, ziplist(string('a'), string('1.5'), 0xf2, 0xf3)),
    [['ZADD', 'k', 1.5, 'a', 2, 1]],
  ],
  [
    'a hash in a ziplist',
    4,
    bytes(13, ziplist(string('b'), 0xf2, string('a'), string('v'))),
    [['HSET', 'k', 'b', 1, 'a', 'v']],
  ],
  [
    'a list of ziplists, one of them empty',
    7,
    bytes(14, 3, ziplist(string('a'), 0xf2), ziplist(), ziplist(string('b'))),
    [['RPUSH', 'k', 'a', 1, 'b']],
  ],
  [
    'a stream with no counters',
    9,
    bytes(15, STREAM_HEAD, 1, [string('g'), 1, 1, 0, 0]),
    [
      ['XADD', 'k', '1-1', 'f', 'v'],
      ['XGROUP', 'CREATE', 'k', 'g', '1-1', 'ENTRIESREAD', 1],
    ],
  ],
  [
    'an early table with deadlines',
    12,
    bytes(22, 2, [0, string('a'), string('v')], [length(FAR_FUTURE), string('b'), string('w')]),
    [
      ['HSET', 'k', 'b', 'w', 'a', 'v'],
      ['HPEXPIREAT', 'k', FAR_FUTURE, 'FIELDS', 1, 'b'],
    ],
  ],
  [
    'an early listpack with deadlines',
    12,
    bytes(
      23,
      string([23, 0, 0, 0, 3, 0], '\x81a\x02\x81v\x02\xf4', little(FAR_FUTURE, 8), 9, 0xff),
    ),
    [
      ['HSET', 'k', 'a', 'v'],
      ['HPEXPIREAT', 'k', FAR_FUTURE, 'FIELDS', 1, 'a'],
    ],
  ],
];

/** What follows the groups of a stream since Redis 8.6, with one producer that has sent one entry. */
export const PRODUCERS = bytes([60, 60], 1, [string('p'), 1, string('i'), 1, 1], [1, 0]);

/** Records that Redis 8.0 does not load. */
export const NEW_RECORDS: typeof OLD_RECORDS = [
  [
    'a stream with an idempotent producer',
    13,
    bytes(26, STREAM_HEAD, [1, 1, 0, 0, 1], 0, PRODUCERS),
    [['XADD', 'k', '1-1', 'f', 'v']],
  ],
  [
    'a stream whose group has released nothing',
    14,
    bytes(27, STREAM_HEAD, [1, 1, 0, 0, 1], 1, [string('g'), 1, 1, 1, 0, 0, 0], PRODUCERS),
    [
      ['XADD', 'k', '1-1', 'f', 'v'],
      ['XGROUP', 'CREATE', 'k', 'g', '1-1', 'ENTRIESREAD', 1],
    ],
  ],
  [
    "Valkey's hash with deadlines",
    80,
    bytes(
      22,
      2,
      [string('a'), string('v'), little(-1, 8)],
      [string('b'), 0, little(FAR_FUTURE, 8)],
    ),
    [
      ['HSET', 'k', 'b', '', 'a', 'v'],
      ['HPEXPIREAT', 'k', FAR_FUTURE, 'FIELDS', 1, 'b'],
    ],
  ],
];

/** Collections with nothing in them. */
export const EMPTY_RECORDS = [
  ...[1, 2, 3, 4, 5, 14, 18].map((type) => bytes(type, 0)),
  ...[10, 12, 13].map((type) => bytes(type, ziplist())),
];
