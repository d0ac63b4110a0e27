import { describe, expect, it } from 'vitest';
import { liveBytes } from '../../../benchmarks/support/measure.js';
import { detach } from '../../../lib/encoding/heap.js';
import { Hash } from '../../../lib/types/hash/hash.js';
import { List } from '../../../lib/types/list/list.js';
import { MemberSet } from '../../../lib/types/set/set.js';

let serial = 0;
const text = (width: number) => detach((serial++).toString(36).padStart(width, '.'));
const texts = (count: number, width: number) => Array.from({ length: count }, () => text(width));

function hashOf(size: number, width = 10, expiring = false): Hash {
  const hash = new Hash();
  for (const field of texts(size, 8)) {
    hash.set(field, text(width));
    if (expiring) hash.setDeadline(field, 1.8e12);
  }
  return hash;
}

function drained(table: Hash | MemberSet, size: number): Hash | MemberSet {
  while (table.size > size) table.delete(table.memberAt(0));
  return table;
}

function churned(size: number): MemberSet {
  const set = MemberSet.from(texts(size, 6));
  for (const member of texts(2 * size, 6)) {
    set.delete(set.memberAt(0));
    set.add(member);
  }
  return set;
}

describe('the heap estimate of a collection', () => {
  it.each<[string, number, () => { bytes: number }]>([
    ['hashes of 5', 20_000, () => hashOf(5)],
    ['hashes of 5 with deadlines', 3_000, () => hashOf(5, 10, true)],
    ['hashes of 3 long values', 2_000, () => hashOf(3, 300)],
    ['hashes of 100', 200, () => hashOf(100)],
    ['a hash of 30k', 1, () => hashOf(30_000)],
    ['a hash of 60k with deadlines', 1, () => hashOf(60_000, 10, true)],
    ['drained hashes', 150, () => drained(hashOf(1_000), 200)],
    ['sets of 5', 40_000, () => MemberSet.from(texts(5, 6))],
    ['sets of 40', 600, () => MemberSet.from(texts(40, 6))],
    ['sets whose members come and go', 80, () => churned(260)],
    ['a set of 40k', 1, () => MemberSet.from(texts(40_000, 20))],
    ['lists of 5', 8_000, () => List.from(texts(5, 10))],
    ['a list of 50k', 1, () => List.from(texts(50_000, 20))],
  ])('is within a quarter for %s', (_, count, create) => {
    const before = liveBytes();
    const collections = Array.from({ length: count }, create);
    const measured = liveBytes() - before;
    const estimated = collections.reduce((sum, { bytes }) => sum + bytes, 0);
    expect(Math.abs(estimated / measured - 1)).toBeLessThan(0.25);
  });
});
