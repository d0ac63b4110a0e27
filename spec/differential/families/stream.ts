import fc from 'fast-check';
import type { Frame } from '../../support/resp.js';
import {
  atomically,
  between,
  command,
  edgeInteger,
  exactly,
  flags,
  integer,
  keyOf,
  mostly,
  notInteger,
  oddText,
  optional,
  pick,
  repeat,
  sequence,
  text,
} from '../arbitraries.js';
import { duration, leafwise, type Comparison } from '../comparisons.js';
import { streamCorners } from '../corners/stream.js';
import type { Family } from '../family.js';

const MAX = '18446744073709551615';

const key = pick('stream1', keyOf('stream'));
const group = mostly(pick('g', 'g', 'h'), oddText, 'missing');
const consumer = mostly(pick('ada', 'bob', 'cy'), oddText);

const plainId = fc.tuple(between(0, 5), between(0, 4)).map(([ms, seq]) => `${ms}-${seq}`);
const edgeId = pick(
  `${MAX}-${MAX}`,
  `3-${MAX}`,
  '3-9007199254740991',
  '3-18446744073709551614',
  '9007199254740993-1',
  MAX,
);
const oddId = pick(
  '',
  'x',
  '-',
  '+',
  '$',
  '>',
  '*',
  '1-',
  '-1',
  '1-1-1',
  '1--1',
  '1--0',
  ' 2',
  '+2-+1',
  '02-01',
  '2 ',
  '1.5',
  '2-*',
  '18446744073709551616',
  '(1',
);
const id = mostly(pick(plainId, plainId, plainId, between(0, 6)), edgeId, oddId, oddId);
const bound = (extreme: string) =>
  pick(
    extreme,
    id,
    id.map((some) => `(${some as string}`),
  );

/** An ID's time rises with `*` in place of its sequence number, so that most additions succeed. */
const newId = mostly(
  pick('1-*', '2-*', '2-*', '3-*', '3-*', '4-*'),
  plainId,
  plainId,
  oddId.filter((odd) => odd !== '*'),
  pick('0-0', '0-*', '-*', '1-1-*', edgeId),
);
const fields = pick(['f', text], ['f', text], repeat([text, text], 1, 3));
const size = mostly(between(0, 12), integer);
const count = optional('COUNT', mostly(between(1, 3), integer));
const trim = [
  pick(['MAXLEN', optional(pick('~', '=')), size], ['MINID', optional(pick('~', '=')), id]),
  mostly([], ['LIMIT', size], ['LIMIT', size], ['MAXLEN', 1]),
];

/** Far from the time that a sequence takes, so that the real clock cannot tip a comparison. */
const minIdle = mostly(pick(0, 0, 50_000), -1, '9223372036854775807', notInteger);
const claimOption = pick(
  'FORCE',
  'FORCE',
  'JUSTID',
  ['IDLE', mostly(100_000, -5, '9223372036854775807', notInteger)],
  ['TIME', mostly(1_000_000, -1, '9223372036854775807', notInteger)],
  ['RETRYCOUNT', mostly(between(-1, 3), edgeInteger, notInteger)],
  ['LASTID', id],
);
const entriesRead = ['ENTRIESREAD', mostly(between(-1, 9), integer)];
const streams = (position: Parameters<typeof pick>[0]) => [
  'STREAMS',
  pick([key, position], [key, position], [key, key, position, position]),
];
const readGroup = (...options: Parameters<typeof pick>) =>
  command(
    'XREADGROUP',
    'GROUP',
    group,
    consumer,
    count,
    mostly([], 'NOACK'),
    options,
    streams(pick('>', '>', '>', 0, id)),
  );
const read = (...options: Parameters<typeof pick>) =>
  command(
    'XREAD',
    count,
    mostly([], 'NOACK', ['GROUP', 'g', 'c']),
    options,
    streams(pick(id, id, '$', '+')),
  );
const block = ['BLOCK', mostly(between(0, 5), -1, '9223372036854775807', notInteger)];

const add = command(
  'XADD',
  key,
  mostly([], 'NOMKSTREAM', ['LIMIT', size], trim, trim),
  newId,
  fields,
);

/** Numbers above this are readings of the clock, or spans since 1970. */
const CLOCK = 1e12;
const isTime: Comparison = (ourFrame, realFrame, _, drift) =>
  leafwise(
    (ours, real, type) =>
      type === ':' && +ours > CLOCK && +ours < 2 * CLOCK && Math.abs(+ours - +real) <= drift,
  )(ourFrame, realFrame);

/** XINFO STREAM without the count of `radix-tree-nodes`, which describes Redis's own memory. */
const withoutRadixNodes = (frame: Frame): Frame => ({
  ...frame,
  items: frame.items?.toSpliced(5, 1),
});

/** `duration` for the items of each row that are idle times, and an exact match for the rest. */
const idleAt =
  (...positions: number[]): Comparison =>
  (ours, real, argv, drift) => {
    const exact = leafwise(() => false);
    const sameRow = (row: Frame, i: number) => {
      const other = real.items![i];
      if (!row.items || row.type !== other.type || row.items.length !== other.items?.length)
        return false;
      return row.items.every((item, at) =>
        (positions.includes(at) ? duration() : exact)(item, other.items![at], argv, drift),
      );
    };
    return ours.items?.length === real.items?.length && !!ours.items?.every(sameRow);
  };

const entries = (length: number, value = 'v') =>
  Array.from({ length }, (_, i) => ['XADD', 's', `${i + 1}-0`, 'f', value]);

/** Values on each side of the sizes at which a listpack changes its encoding. */
const packedValues = [
  [127, 128, -4096, 4096, 32_768, -8_388_609, 2_147_483_648, '007'],
  [63, 64, 125, 126].map((length) => 'x'.repeat(length)),
].flat();

export const family: Family = {
  setup: [
    ['CONFIG', 'SET', 'stream-node-max-entries', 3, 'stream-node-max-bytes', 64],
    ['XGROUP', 'CREATE', 'stream1', 'g', 0, 'MKSTREAM'],
  ],
  steps: [
    add,
    sequence(add, add, add),
    sequence(
      ...Array.from({ length: 3 }, () =>
        exactly('XADD', 'stream1', pick('1-*', '2-*', '3-*'), fields),
      ),
    ),
    command('XLEN', key),
    command('XRANGE', key, bound('-'), bound('+'), count),
    command('XREVRANGE', key, bound('+'), bound('-'), count),
    command('XDEL', key, repeat(id, 1, 3)),
    command('XTRIM', key, mostly(trim, ['LIMIT', size])),
    command(
      'XSETID',
      key,
      id,
      flags(['ENTRIESADDED', mostly(between(0, 30), integer)], ['MAXDELETEDID', id]),
    ),
    read(),
    readGroup(),
    readGroup(),
    atomically(fc.oneof(read(block), readGroup(block))),
    command('XGROUP', 'CREATE', key, group, pick(id, '$', 0), flags('MKSTREAM', entriesRead)),
    command(
      'XGROUP',
      'SETID',
      key,
      group,
      pick(id, '$', 0),
      mostly([], entriesRead, entriesRead, [entriesRead, entriesRead], 'MKSTREAM'),
    ),
    command(
      'XGROUP',
      mostly(
        [pick('CREATECONSUMER', 'DELCONSUMER'), key, group, consumer],
        ['DESTROY', key, group],
      ),
    ),
    command('XACK', key, group, repeat(id, 1, 3)),
    command(
      'XPENDING',
      key,
      group,
      optional(optional('IDLE', minIdle), bound('-'), bound('+'), size, optional(consumer)),
    ),
    command('XCLAIM', key, group, consumer, minIdle, repeat(id, 1, 4), repeat(claimOption, 0, 3)),
    command(
      'XAUTOCLAIM',
      key,
      group,
      consumer,
      minIdle,
      bound('-'),
      flags('JUSTID', [
        'COUNT',
        mostly(between(1, 3), 0, '9007199254740993', '576460752303423488', notInteger),
      ]),
    ),
    command('XINFO', 'STREAM', key, optional('FULL', count)),
    command('XINFO', 'GROUPS', key),
    command('XINFO', 'CONSUMERS', key, group),
    exactly(
      mostly(
        ['XINFO', 'GROUPS', 'stream1'],
        ['COPY', 'stream1', 'stream2', 'REPLACE'],
        ['DEL', 'stream2', 'stream3'],
      ),
    ),
  ],
  comparisons: {
    'xinfo|stream': (ours, real, ...rest) =>
      isTime(withoutRadixNodes(ours), withoutRadixNodes(real), ...rest),
    'xinfo|consumers': idleAt(5, 7),
    xpending: idleAt(2),
  },
  regressions: {
    ...streamCorners,
    'approximate trimming under the default limits': [
      ['CONFIG', 'SET', 'stream-node-max-entries', 100, 'stream-node-max-bytes', 4096],
      ...entries(250),
      ['XTRIM', 's', 'MAXLEN', '~', 60, 'LIMIT', 99],
      ['XTRIM', 's', 'MAXLEN', '~', 60],
      ['XINFO', 'STREAM', 's'],
      ['DEL', 's'],
      ...entries(120, 'é'.repeat(70)),
      ['XTRIM', 's', 'MINID', '~', 100],
      ['XINFO', 'STREAM', 's'],
    ],
    'the ID of a deleted entry can be used again': [
      ['CONFIG', 'SET', 'stream-node-max-entries', 100, 'stream-node-max-bytes', 4096],
      ...entries(4),
      ['XDEL', 's', 3, 4],
      ['XSETID', 's', 4, 'MAXDELETEDID', 1],
      ['XSETID', 's', 2],
      ['XADD', 's', 3, 'f', 'again'],
      ['XRANGE', 's', 2, '+'],
      ['XDEL', 's', 3, 2],
      ['XINFO', 'STREAM', 's'],
    ],
    'each kind of value fills a node as it fills a listpack': [
      ['CONFIG', 'SET', 'stream-node-max-entries', 0, 'stream-node-max-bytes', 700],
      ...packedValues.flatMap((value, i) => [
        ...Array.from({ length: 60 }, (_, n) => [
          'XADD',
          's',
          `${1 + n * 37 ** (i % 7)}-${n % 2}`,
          n % 9 === 8 ? 'g' : 'f',
          value,
        ]),
        ['XTRIM', 's', 'MAXLEN', '~', 1],
        ['DEL', 's'],
      ]),
    ],
    'a blocking read times out': [
      ['XREAD', 'BLOCK', 1, 'STREAMS', 'stream1', '$'],
      ['XREADGROUP', 'GROUP', 'g', 'c', 'BLOCK', 1, 'STREAMS', 'stream1', '>'],
    ],
    'the clock does not take IDs backwards, and they can run out': [
      ['XADD', 's', `9999999999999-${MAX}`, 'f', 'v'],
      ['XADD', 's', '*', 'f', 'v'],
      ['XADD', 's', '*', 'f', 'v'],
      ['XADD', 's', `${MAX}-18446744073709551614`, 'f', 'v'],
      ['XADD', 's', '*', 'f', 'v'],
      ['XADD', 's', '*', 'f', 'v'],
      ['XRANGE', 's', '- -1', '+'],
      ['XRANGE', 's', `${MAX}- -1`, '+'],
    ],
  },
};
