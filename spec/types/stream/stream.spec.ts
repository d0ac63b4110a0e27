import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { liveBytes } from '../../../benchmarks/support/measure.js';
import { detach } from '../../../lib/encoding/heap.js';
import { IdList } from '../../../lib/types/stream/stream-id-list.js';
import {
  formatId,
  MAX_ID,
  MIN_ID,
  nextId,
  parseId,
  partFromBigInt,
  precedes,
  previousId,
  type StreamId,
} from '../../../lib/types/stream/stream-id.js';
import type { StoredEntry } from '../../../lib/types/stream/stream-node.js';
import { Stream } from '../../../lib/types/stream/stream.js';

const DEFAULTS = { streamNodeMaxEntries: 100, streamNodeMaxBytes: 4096 };

/** IDs in the order of `n`. */
const idOf = (n: number): StreamId => ({ ms: Math.floor(n / 3), seq: n % 3 });
const rankOf = ({ ms, seq }: StreamId) => 3 * Number(ms) + Number(seq);
const all = (stream: Stream) => stream.range(MIN_ID, MAX_ID, Infinity);

describe('stream IDs', () => {
  const edges = [0n, 1n, 2n ** 53n - 1n, 2n ** 53n, 2n ** 63n, 2n ** 64n - 2n, 2n ** 64n - 1n];
  const part = fc.oneof(fc.constantFrom(...edges), fc.bigInt(0n, 2n ** 64n - 1n));
  const whole = fc.tuple(part, part).map(([ms, seq]) => (ms << 64n) | seq);
  const textOf = (value: bigint) =>
    BigInt.asUintN(128, value) === value
      ? `${value >> 64n}-${BigInt.asUintN(64, value)}`
      : undefined;

  it('parse, print, step and compare as 128-bit integers do', () => {
    fc.assert(
      fc.property(whole, whole, (a, b) => {
        const id = parseId(textOf(a)!)!;
        expect(id).toEqual({
          ms: partFromBigInt(a >> 64n),
          seq: partFromBigInt(BigInt.asUintN(64, a)),
        });
        const shown = [previousId(id), id, nextId(id)].map((some) => some && formatId(some));
        expect(shown).toEqual([a - 1n, a, a + 1n].map(textOf));
        expect(precedes(id, parseId(textOf(b)!)!)).toBe(a < b);
      }),
      { numRuns: 500 },
    );
  });

  it.each([
    '',
    '-',
    '1-',
    '-1',
    '1--1',
    '1-2-3',
    '1.5',
    '1 ',
    '18446744073709551616',
    '0'.repeat(128),
  ])('refuse %j', (text) => {
    expect(parseId(text)).toBeUndefined();
  });
});

describe('Stream', () => {
  const position = fc.nat(400);
  const append = fc.record({
    gap: fc.integer({ min: 1, max: 3 }),
    fields: fc.constantFrom(['f', 'v'], ['f', 'a longer value'], ['g', '1', 'g', '2']),
  });
  const step = fc.oneof(
    { weight: 8, arbitrary: append },
    { weight: 4, arbitrary: fc.record({ remove: position }) },
    { weight: 1, arbitrary: fc.record({ maxLen: fc.nat(40), approximate: fc.boolean() }) },
    { weight: 1, arbitrary: fc.record({ minId: position, approximate: fc.boolean() }) },
    {
      weight: 3,
      arbitrary: fc.record({
        start: position,
        end: position,
        count: fc.nat(20),
        reverse: fc.boolean(),
      }),
    },
  );
  const limits = fc.record({
    streamNodeMaxEntries: fc.constantFrom(0, 1, 4),
    streamNodeMaxBytes: fc.constantFrom(0, 60),
  });

  it('behaves as an array of entries', () => {
    fc.assert(
      fc.property(limits, fc.array(step, { maxLength: 200, size: 'max' }), (limits, steps) => {
        const stream = new Stream();
        let model: StoredEntry[] = [];
        let last = 0;
        for (const step of steps) {
          const near = (n: number) => n % (last + 2);
          if ('gap' in step) {
            stream.append(idOf((last += step.gap)), step.fields, limits);
            model.push({ ...idOf(last), fields: [...step.fields] });
          } else if ('remove' in step) {
            const index = model.findIndex((entry) => rankOf(entry) === near(step.remove));
            const id = idOf(near(step.remove));
            expect([stream.get(id), stream.has(id), stream.delete(id)]).toEqual([
              model[index],
              index >= 0,
              index >= 0,
            ]);
            if (index >= 0) model.splice(index, 1);
          } else if ('start' in step) {
            const [start, end] = [near(step.start), near(step.end)];
            const inside = model.filter((entry) => rankOf(entry) >= start && rankOf(entry) <= end);
            const found = stream.range(idOf(start), idOf(end), step.count, step.reverse);
            expect(found).toEqual((step.reverse ? inside.reverse() : inside).slice(0, step.count));
          } else {
            const threshold = 'maxLen' in step ? step.maxLen : idOf(near(step.minId));
            const excess =
              typeof threshold === 'number'
                ? Math.max(model.length - threshold, 0)
                : model.filter((entry) => precedes(entry, threshold)).length;
            const dropped = stream.trim({
              threshold,
              approximate: step.approximate,
              limit: Infinity,
            });
            const spared = step.approximate ? (stream.nodes.first?.size ?? 0) : 0;
            expect(dropped <= excess && dropped >= excess - spared).toBe(true);
            model = model.slice(dropped);
          }
          expect([stream.size, rankOf(stream.firstId), rankOf(stream.lastId)]).toEqual([
            model.length,
            rankOf(model[0] ?? MIN_ID),
            last,
          ]);
        }

        const copy = stream.clone();
        const nodes = stream.nodes.range(MIN_ID, MAX_ID, Infinity);
        expect(nodes.reduce((sum, node) => sum + node.size, 0)).toBe(model.length);
        expect(
          nodes.every((node, i) => node.previous === nodes[i - 1] && node.next === nodes[i + 1]),
        ).toBe(true);
        expect(copy.bytes).toBe(stream.bytes);
        stream.trim({ threshold: MAX_ID, approximate: true, limit: Infinity });
        expect([all(stream), stream.bytes]).toEqual([[], new Stream().bytes]);
        expect(all(copy)).toEqual(model);
      }),
      { numRuns: 60 },
    );
  });
});

describe('IdList', () => {
  it('behaves as a sorted array across many chunks', () => {
    const burst = fc.record({
      adding: fc.boolean(),
      first: fc.nat(900),
      length: fc.nat(400),
      stride: fc.constantFrom(1, 2, 7, -1),
    });
    fc.assert(
      fc.property(fc.array(burst, { maxLength: 12 }), (bursts) => {
        const list = new IdList<StreamId>();
        const model = new Set<number>();
        for (const { adding, first, length, stride } of bursts) {
          let agrees = true;
          for (let i = 0; i < length; i++) {
            const n = Math.abs(first + i * stride) % 1000;
            agrees &&= (list.get(idOf(n)) !== undefined) === model.has(n);
            if (!adding) agrees &&= (list.delete(idOf(n)) !== undefined) === model.delete(n);
            else if (model.size < model.add(n).size) list.add(idOf(n));
          }
          const sorted = [...model].sort((a, b) => a - b);
          expect([
            agrees,
            list.size,
            list.first && rankOf(list.first),
            list.last && rankOf(list.last),
          ]).toEqual([true, model.size, sorted[0], sorted.at(-1)]);
          const floors = Array.from({ length: 200 }, (_, i) => list.floor(idOf(5 * i)));
          expect(floors.map((item) => item && rankOf(item))).toEqual(
            floors.map((_, i) => sorted.findLast((n) => n <= 5 * i) ?? sorted[0]),
          );
          expect(list.range(idOf(first), idOf(first + 300), length).map(rankOf)).toEqual(
            sorted.filter((n) => n >= first && n <= first + 300).slice(0, length),
          );
        }
      }),
    );
  });
});

describe('ConsumerGroup', () => {
  const who = fc.constantFrom('ada', 'bob', 'cy');
  const step = fc.oneof(
    fc.record({ read: fc.nat(4), who }),
    fc.record({ claim: fc.nat(40), who }),
    fc.record({ ack: fc.nat(40) }),
    fc.record({ leave: who }),
  );

  it('keeps each pending entry under exactly one consumer, and counts what it has read', () => {
    fc.assert(
      fc.property(fc.array(step, { maxLength: 60, size: 'max' }), (steps) => {
        const stream = new Stream();
        for (let n = 1; n <= 40; n++) stream.append(idOf(n), ['f', 'v'], DEFAULTS);
        const groups = stream.openGroups();
        const bytesBefore = stream.bytes;
        const group = groups.create('g', MIN_ID, null);
        const member = (name: string) => group.consumers.get(name) ?? group.addConsumer(name, 0);
        const owners = new Map<number, string>();
        let read = 0;
        for (const step of steps) {
          if ('read' in step) {
            for (const entry of group.advance(step.read)) {
              group.assign(entry, member(step.who), 0, 1);
              owners.set(++read, step.who);
            }
          } else if ('claim' in step) {
            group.assign(idOf(step.claim), member(step.who), 0, 2);
            owners.set(step.claim, step.who);
          } else if ('ack' in step) {
            expect(group.acknowledge(idOf(step.ack))).toBe(owners.delete(step.ack));
          } else {
            group.deleteConsumer(member(step.leave));
            for (const [n, owner] of owners) if (owner === step.leave) owners.delete(n);
          }
        }

        const copy = stream.clone();
        expect(copy.bytes).toBe(stream.bytes);
        for (const { lag, entriesRead, pending, consumers } of [group, copy.groups!.get('g')!]) {
          const listed = (list: typeof pending) =>
            list
              .range(MIN_ID, MAX_ID, Infinity)
              .map((entry) => [rankOf(entry), entry.consumer.name]);
          const expected = [...owners].sort(([a], [b]) => a - b);
          expect([lag, entriesRead, listed(pending)]).toEqual([40 - read, read || null, expected]);
          for (const consumer of consumers.values) {
            expect(listed(consumer.pending)).toEqual(
              expected.filter(([, owner]) => owner === consumer.name),
            );
          }
        }
        groups.delete('g');
        expect(stream.bytes).toBe(bytesBefore);
      }),
    );
  });
});

describe('the heap estimate of a stream', () => {
  let serial = 0;
  const text = (width: number) => detach((serial++).toString(36).padStart(width, '.'));

  function streamOf(
    size: number,
    fields: () => string[] = () => ['user', text(12), 'action', text(8)],
  ): Stream {
    const stream = new Stream();
    for (let i = 0; i < size; i++) stream.append({ ms: 1.8e12 + i, seq: 0 }, fields(), DEFAULTS);
    return stream;
  }

  function delivered(stream: Stream, consumers: number, keepEvery = 1): Stream {
    const group = stream.openGroups().create(text(6), MIN_ID, null);
    const members = Array.from({ length: consumers }, () => group.addConsumer(text(8), 1.8e12));
    const entries = group.advance(Infinity);
    entries.forEach((entry, i) => group.assign(entry, members[i % consumers], 1.8e12 + i, 1));
    entries.forEach((entry, i) => i % keepEvery > 0 && group.acknowledge(entry));
    return stream;
  }

  function thinned(stream: Stream): Stream {
    all(stream).forEach(({ ms, seq }, i) => i % 10 > 0 && stream.delete({ ms, seq }));
    return stream;
  }

  it.each<[string, number, () => Stream]>([
    ['empty streams', 20_000, () => streamOf(0)],
    ['streams of 1', 4000, () => streamOf(1)],
    ['streams of 5', 3000, () => streamOf(5)],
    ['streams of 150', 200, () => streamOf(150)],
    ['a stream of 40k', 1, () => streamOf(40_000)],
    ['varied field names', 1, () => streamOf(20_000, () => [text(6), text(10), text(6), text(10)])],
    ['large entries', 1, () => streamOf(1500, () => ['body', text(3000)])],
    ['a stream with most entries deleted', 1, () => thinned(streamOf(60_000))],
    ['20k pending entries', 1, () => delivered(streamOf(20_000), 4)],
    ['a few stragglers pending', 1, () => delivered(streamOf(30_000), 1, 128)],
    ['small streams with a group', 1000, () => delivered(streamOf(5), 2)],
  ])('is within a quarter for %s', (_, count, create) => {
    const before = liveBytes();
    const streams = Array.from({ length: count }, create);
    const measured = liveBytes() - before;
    const estimated = streams.reduce((sum, { bytes }) => sum + bytes, 0);
    expect(Math.abs(estimated / measured - 1)).toBeLessThan(0.25);
  });
});
