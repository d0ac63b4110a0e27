import {
  atomically,
  between,
  command,
  counted,
  exactly,
  flags,
  integer,
  keyOf,
  mostly,
  optional,
  pick,
  repeat,
  text,
} from '../arbitraries.js';
import { listCorners } from '../corners/list.js';
import type { Family } from '../family.js';

const key = keyOf('list');
const end = mostly(pick('LEFT', 'RIGHT'), 'UP', 'left');
const count = mostly(between(0, 4), integer);
const multiPop = [counted(key), end, mostly(optional('COUNT', count), ['COUNT', 1, 'COUNT', 2])];
const timeout = mostly(pick(0, 1, '0.5', '1e2'), '-1', '-0.0001', 'x', '', 'inf', '1e18', 'nan');
const many = (size: number) => Array.from({ length: size }, (_, i) => `e${i % 7}`);

export const family: Family = {
  steps: [
    command(pick('LPUSH', 'RPUSH'), key, repeat(text, 1, 8)),
    command(pick('LPUSH', 'RPUSH'), key, mostly(repeat(text, 1, 8), many(70))),
    command(pick('LPUSHX', 'RPUSHX'), key, repeat(text)),
    command(pick('LPOP', 'RPOP'), key, optional(count)),
    command('LLEN', key),
    command('LINDEX', key, integer),
    command('LRANGE', key, integer, integer),
    command('LSET', key, integer, text),
    command('LINSERT', key, mostly(pick('BEFORE', 'AFTER'), 'BESIDE'), text, text),
    command('LREM', key, integer, text),
    command('LTRIM', key, integer, integer),
    command('LPOS', key, text, flags(['RANK', integer], ['COUNT', count], ['MAXLEN', count])),
    command('LMOVE', key, key, end, end),
    command('RPOPLPUSH', key, key),
    command('LMPOP', multiPop),
    atomically(exactly(pick('BLPOP', 'BRPOP'), repeat(key, 0, 3), timeout)),
    atomically(command('BLMPOP', timeout, multiPop)),
    atomically(command('BLMOVE', key, key, end, end, timeout)),
    atomically(command('BRPOPLPUSH', key, key, timeout)),
    exactly('OBJECT', 'ENCODING', pick('list1', 'list2')),
  ],
  regressions: {
    ...listCorners,
    'LSET wraps its index at 32 bits': [
      ['RPUSH', 'list1', 'a', 'b', 'c'],
      ['LSET', 'list1', '-9223372036854775808', 'x'],
      ['LSET', 'list1', '4294967295', 'y'],
    ],
    'blocking list commands time out with a null array': [
      ['BLPOP', 'list1', '0.001'],
      ['BLMPOP', '0.001', 1, 'list1', 'LEFT'],
      ['BLMOVE', 'list1', 'list2', 'LEFT', 'RIGHT', '0.001'],
      ['BRPOPLPUSH', 'list1', 'list2', '0.001'],
    ],
    'a listpack holds integers tightly': [1700, 3000].flatMap((length) => [
      ['RPUSH', 'list1', ...Array.from({ length }, (_, i) => i)],
      ['OBJECT', 'ENCODING', 'list1'],
      ['DEL', 'list1'],
    ]),
    'a list becomes a quicklist past 8 kB': [
      ['RPUSH', 'list1', 'x'.repeat(8000)],
      ['OBJECT', 'ENCODING', 'list1'],
      ['RPUSH', 'list1', 'x'.repeat(200)],
      ['OBJECT', 'ENCODING', 'list1'],
    ],
  },
};
