import {
  between,
  command,
  edgeInteger,
  exactly,
  integer,
  keyOf,
  mostly,
  notInteger,
  oddText,
  optional,
  pick,
  repeat,
  text,
} from '../arbitraries.js';
import type { Family } from '../family.js';

const key = keyOf('bits');
const bit = mostly(pick(0, 1), 2, -1, notInteger);
const badOffset = pick(-1, '4294967296', '9223372036854775807', notInteger);
const offset = mostly(pick(between(0, 40), between(0, 40), between(0, 2500)), badOffset);
const index = pick(integer, integer, between(-40, 40), between(-2500, 2500));
const unit = mostly(optional(pick('BYTE', 'BIT')), 'WORD');

const width = pick(between(1, 16), between(1, 63), pick(31, 32, 33, 52, 53, 54, 63));
const type = mostly(
  pick(
    width.map((bits) => `i${bits as number}`),
    width.map((bits) => `u${bits as number}`),
    'i64',
  ),
  pick('u64', 'i65', 'i0', 'u08', 'I8', 'u', '', 'i-1', '8'),
);
const fieldOffset = mostly(
  pick(
    between(0, 70),
    between(0, 4).map((n) => `#${n}`),
  ),
  badOffset,
  pick('#-1', '#', '#x', '#4294967296'),
);
const operand = mostly(
  pick(between(-300, 300), between(-(2 ** 31), 2 ** 31), edgeInteger),
  notInteger,
);
const get = ['GET', type, fieldOffset];
const overflow = ['OVERFLOW', mostly(pick('WRAP', 'SAT', 'SAT', 'FAIL'), 'CLAMP')];
const write = [optional(overflow), pick('SET', 'INCRBY'), type, fieldOffset, operand];

const run = between(90, 300).chain((length) =>
  pick(...['\0', '\udcff', 'U'].map((byte) => byte.repeat(length))),
);

export const family: Family = {
  steps: [
    command('SETBIT', key, offset, bit),
    command('GETBIT', key, mostly(offset, '4294967295')),
    command('BITCOUNT', key, optional(index, index, unit)),
    command('BITPOS', key, bit, optional(index, optional(index, unit))),
    command('BITOP', mostly(pick('AND', 'OR', 'XOR', 'NOT'), 'NAND'), key, repeat(key, 1, 3)),
    command('BITFIELD', key, repeat(pick(get, write, write), 0, 3)),
    command('BITFIELD', key, write),
    command('BITFIELD_RO', key, repeat(mostly(get, write, overflow), 0, 3)),
    exactly(pick('SET', 'APPEND'), key, pick(text, oddText, run)),
  ],
  regressions: {
    'a reversed range is empty, however far before the start': [
      ['SET', 'k', -2],
      ['BITCOUNT', 'k', '-9223372036854775807', '-9223372036854775808'],
      ['BITCOUNT', 'k', '-9223372036854775808', '-9223372036854775807'],
    ],
    'a field type is read up to a NUL': [['BITFIELD', 'a-string', 'GET', 'i8\0x', 1]],
    'BITFIELD saturates very negative values upward': [
      ['BITFIELD', 'b', 'OVERFLOW', 'SAT', 'SET', 'i8', 0, '-9223372036854775808', 'GET', 'i8', 0],
      ['BITFIELD', 'b', 'OVERFLOW', 'SAT', 'SET', 'u8', 0, -1, 'GET', 'u8', 0],
    ],
    'a BITFIELD index wraps around at 64 bits': [
      ['SET', 'b', 'a'],
      ['BITFIELD', 'b', 'GET', 'u8', '#2305843009213693952', 'GET', 'u8', '4294967295'],
    ],
    'a refused BITFIELD write still pads the string': [
      ['BITFIELD', 'b', 'OVERFLOW', 'FAIL', 'SET', 'u8', 80, 999],
    ],
    'bit commands keep a deadline, but BITOP drops it': [
      ['SET', 'b', 12, 'PXAT', 4_102_444_800_000],
      ['SET', 'c', 12, 'PXAT', 4_102_444_800_000],
      ['SETBIT', 'b', 7, 0],
      ['BITFIELD', 'b', 'INCRBY', 'u8', 8, 1],
      ['INCR', 'b'],
      ['BITOP', 'NOT', 'c', 'c'],
    ],
  },
};
