import {
  between,
  command,
  edgeFloat,
  exactly,
  flags,
  integer,
  mostly,
  notFloat,
  optional,
  pick,
  repeat,
} from '../arbitraries.js';
import type { Family } from '../family.js';

const list = pick('sort-list1', 'sort-list2');
const source = mostly(pick(list, 'sort-set', 'sort-zset'), 'a-string', 'missing');
const element = mostly(between(1, 6), 'a', 'é', '\udcff', '😀', '\uffff', '', '-2.5', '02');
const limit = ['LIMIT', integer, integer];
const get = ['GET', pick('#', 'w_*', 'h_*->f', 'h_*->', 'h_*', 'w_1', '*', 'h_*->g', 'w_*->f')];
const store = ['STORE', pick('sort-result', 'sort-result', 'sort-list2')];
const common = pick('ASC', 'DESC', limit, get, get, store);
const sort = pick('SORT', 'SORT', 'SORT_RO');

// Redis leaves unspecified the order of an unsorted set, and of ties between weights under ALPHA.
export const family: Family = {
  setup: [['MSET', 'u_1', 'z', 'u_2', 'é', 'u_3', 'B', 'u_4', '10', 'u_5', '9']],
  steps: [
    exactly(pick(['RPUSH', list], ['SADD', 'sort-set']), repeat(element)),
    exactly('ZADD', 'sort-zset', between(1, 3), element),
    exactly('DEL', pick(list, 'sort-set', 'sort-zset', 'w_1', 'w_2')),
    exactly('SET', pick('w_1', 'w_2', 'w_3', 'w_a'), mostly(between(-2, 2), edgeFloat, notFloat)),
    exactly('HSET', pick('h_1', 'h_2', 'h_é'), 'f', between(-2, 2)),
    command(sort, source, optional('ALPHA'), flags(common)),
    command(sort, source, 'BY', pick('w_*', 'h_*->f', 'none_*'), flags(common)),
    command(sort, pick(list, 'sort-zset'), 'BY', 'nosort', flags(common, 'ALPHA', ['BY', 'w_*'])),
    exactly('SORT', 'sort-set', 'BY', 'nosort', store, flags('DESC', limit, get)),
    exactly(sort, source, 'BY', 'u_*', 'ALPHA', 'GET', 'u_*', flags('DESC', limit, store)),
  ],
  regressions: {
    'a weight may not be hexadecimal': [
      ['RPUSH', 'l', '0x10', 1],
      ['SORT', 'l'],
    ],
    'a pattern is searched for its star up to a NUL': [
      ['RPUSH', 'sort-list1', 3, 1, 2],
      ['SORT', 'sort-list1', 'BY', 'a\0*', 'GET', 'u_\0*', 'GET', '#\0x'],
    ],
    'sorting gives a sorted set its large encoding': [
      ['ZADD', 'sort-zset', 1, 1],
      ['SORT_RO', 'sort-zset', 'BY', 'nosort'],
      ['OBJECT', 'ENCODING', 'sort-zset'],
    ],
    'a script gets a set in order, even unsorted': [
      ['SADD', 'sort-set', 'c', 'a', 'b'],
      ['RPUSH', 'sort-list1', 'c', 'a', 'b'],
      ...['sort-set', 'sort-list1'].flatMap((key) => [
        ['EVAL', "return redis.call('sort', KEYS[1], 'by', 'nosort')", 1, key],
        ['EVAL', "return redis.call('sort_ro', KEYS[1], 'by', 'nosort', 'desc')", 1, key],
      ]),
    ],
    'a short page of a long list': [
      ['RPUSH', 'sort-list1', ...Array.from({ length: 200 }, (_, i) => (i * 37) % 101)],
      ...[[], ['DESC'], ['ALPHA'], ['BY', 'nosort', 'DESC']].map((options) => [
        'SORT',
        'sort-list1',
        'LIMIT',
        3,
        5,
        ...options,
      ]),
    ],
  },
};
