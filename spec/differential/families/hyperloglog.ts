import fc from 'fast-check';
import {
  between,
  command,
  exactly,
  keyOf,
  mostly,
  oddText,
  pick,
  repeat,
  text,
} from '../arbitraries.js';
import type { Family } from '../family.js';

const key = keyOf('hll');
const series = (first: number, length: number) =>
  Array.from({ length }, (_, i) => `element:${first + i}`);
const batch = fc
  .tuple(between(0, 9), mostly(between(1, 40), between(600, 1200)))
  .map(([tenth, length]) => series(tenth * 500, Number(length)));
const element = pick(
  text,
  oddText,
  between(0, 40).map((length) => 'x'.repeat(length)),
);

/** Bytes as the string that stands for them. */
const raw = (...bytes: number[]) =>
  String.fromCharCode(...bytes.map((byte) => (byte < 0x80 ? byte : 0xdc00 + byte)));
const sparse = (...runs: number[]) => `HYLL${raw(1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80, ...runs)}`;

export const family: Family = {
  steps: [
    command('PFADD', key, repeat(element, 0, 4)),
    exactly('PFADD', key, batch),
    command('PFCOUNT', key),
    command('PFCOUNT', repeat(key, 2, 3)),
    command('PFMERGE', repeat(key, 1, 3)),
    fc.oneof(exactly('STRLEN', key), exactly('GETRANGE', key, 0, 60), exactly('DEL', key)),
    // Damage to the header, or a run too many. On a run that is cut short, Redis reads past the end.
    exactly(
      mostly(
        ['TYPE', key],
        ['SETRANGE', key, between(3, 15), between(0, 255).map((byte) => raw(byte))],
        ['APPEND', key, pick('0', '\udc85')],
      ),
    ),
  ],
  regressions: {
    'a HyperLogLog has the same bytes as it grows dense': Array.from({ length: 8 }, (_, i) => [
      ['PFADD', 'h', ...series(i * 250, 250)],
      ['PFCOUNT', 'h'],
      ['GET', 'h'],
    ]).flat(),
    'long elements hash alike': [
      ['PFADD', 'h', 'é'.repeat(400), 'x'.repeat(341), 'x'.repeat(342), 'y'.repeat(5001)],
      ['GET', 'h'],
    ],
    'PFMERGE joins runs as Redis does': [
      ['SET', 'a', sparse(0x80, 0, 0x80, 0x82, 0, 0x83, 0x7f, 0xf4)],
      ['SET', 'b', sparse(0, 0x80, 3, 0x80, 1, 0x84, 0x7f, 0xf5)],
      ['PFMERGE', 'a', 'b'],
      ['PFMERGE', 'c', 'b', 'a'],
      ['GET', 'a'],
      ['GET', 'b'],
    ],
    'runs that fall short of the registers, or pass them': [
      ['SET', 'h', sparse(0x7f, 0xfe)],
      ['PFCOUNT', 'h'],
      ['PFADD', 'h', 'a'],
      ['PFMERGE', 'm', 'h'],
      ['SET', 'h', sparse(0x7f, 0xff, 0x80)],
      ['PFCOUNT', 'h', 'm'],
      ['SET', 'h', sparse()],
      ['PFADD', 'h', 'a'],
    ],
    'a PFADD that meets damage halfway leaves the count stale': [
      ['PFADD', 'h', 'a'],
      ['PFCOUNT', 'h'],
      ['SETRANGE', 'h', 19, raw(0x40, 0)],
      ['PFADD', 'h', 'c', 'b'],
      ['PFCOUNT', 'h'],
    ],
    'a stored count is believed': [
      ['SET', 'h', `HYLL${raw(1, 0, 0, 0, 255, 255, 255, 255, 255, 255, 255, 0x7f)}`],
      ['PFCOUNT', 'h'],
    ],
    'saturated registers': [
      [
        'SET',
        'h',
        `HYLL${raw(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80)}${raw(0xf3, 0x8c, 0x51).repeat(4096)}`,
      ],
      ['PFCOUNT', 'h'],
      ['SET', 'i', `HYLL${raw(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80)}${raw(0xff).repeat(12_288)}`],
      ['PFCOUNT', 'i'],
    ],
  },
};
