import { fromBytes } from '../../encoding/bytes.js';
import { parseLaxDouble } from '../../encoding/float.js';
import { Hash } from '../../structures/hash.js';
import { List } from '../../structures/list.js';
import { MemberSet } from '../../structures/set.js';
import { SortedSet } from '../../structures/sorted-set.js';
import { StringBuffer } from '../../structures/string-buffer.js';
import { malformed, unsupported } from '../errors.js';
import { Reader } from '../reader.js';
import { readListpack } from './listpack.js';
import { readModule } from './module.js';
import { readStream } from './stream.js';
import * as Type from './types.js';
import type { AnyValue } from './write-value.js';

/** A string up to this long is always loaded as text, and one beyond the second never is. */
const SHORT_STRING = 64;
const LONGEST_TEXT = 1 << 24;

/** Reads a value whose record has this `type`. */
export function readValue(input: Reader, type: number): AnyValue {
  if (type === Type.STRING) return readString(input);
  const cells: string[] = [];
  const numbers: number[] = [];
  const text = (): number => cells.push(input.text());
  const packed = (): string[] => readListpack(input).map(String);
  switch (type) {
    case Type.LIST_QUICKLIST:
      return readList(input);

    case Type.SET:
      input.repeat(text);
      return toSet(cells);
    case Type.SET_LISTPACK:
      return toSet(packed());
    case Type.SET_INTSET: {
      const intset = new Reader(input.blob());
      const [width, count] = [Number(intset.integer(4)), intset.integer(4)];
      if (![2, 4, 8].includes(width) || count !== intset.remaining / width) malformed();
      while (intset.remaining > 0) cells.push(String(intset.integer(width)));
      return toSet(cells);
    }

    case Type.HASH:
    case Type.HASH_WITH_DEADLINES: {
      const earliest = type === Type.HASH ? undefined : Number(input.integer(8));
      input.repeat(() => {
        if (earliest !== undefined) {
          const offset = Number(input.counter());
          numbers.push(offset && earliest + offset - 1);
        }
        cells.push(input.text(), input.text());
      });
      return toHash(cells, numbers);
    }
    case Type.HASH_LISTPACK:
      return toHash(packed(), numbers);
    case Type.HASH_LISTPACK_WITH_DEADLINES:
      input.skip(8);
      packed().forEach((cell, i) => (i % 3 < 2 ? cells.push(cell) : numbers.push(+cell)));
      return toHash(cells, numbers);

    case Type.ZSET:
      input.repeat(() => {
        text();
        numbers.push(input.double());
      });
      return toSortedSet(cells, numbers);
    case Type.ZSET_LISTPACK:
      packed().forEach((cell, i) =>
        i % 2 === 0 ? cells.push(cell) : numbers.push(parseLaxDouble(cell) ?? NaN),
      );
      return toSortedSet(cells, numbers);

    case Type.STREAM_2:
    case Type.STREAM_3:
      return readStream(input, type === Type.STREAM_3);
    case Type.MODULE: {
      const value = readModule(input);
      return typeof value === 'string' ? unsupported(value) : value;
    }
    default:
      return Type.refuseType(type);
  }
}

/** Binary data, which nearly always has a zero byte, is smaller and quicker to use as bytes. */
function readString(input: Reader): string | StringBuffer {
  if (input.peek() < SHORT_STRING) return input.text();
  const bytes = input.blob();
  const isText =
    bytes.length <= SHORT_STRING || (bytes.length <= LONGEST_TEXT && !bytes.includes(0));
  return isText ? fromBytes(bytes) : new StringBuffer(bytes.slice());
}

function readList(input: Reader): List {
  const list = new List();
  input.repeat(() => {
    const node = input.counter();
    if (node === Type.PLAIN_NODE) list.push('right', input.text());
    else if (node !== Type.PACKED_NODE) malformed();
    else for (const cell of readListpack(input)) list.push('right', String(cell));
  });
  return whole(list, list.size);
}

function toSet(members: string[]): MemberSet {
  return whole(MemberSet.from(members), members.length);
}

/** A deadline of 0 is none. */
function toHash(pairs: string[], deadlines: number[]): Hash {
  if (pairs.length % 2 > 0 || !deadlines.every(Number.isSafeInteger)) malformed();
  const hash = new Hash();
  hash.setAll(pairs);
  deadlines.forEach((deadline, i) => deadline && hash.setDeadline(pairs[2 * i], deadline));
  return whole(hash, pairs.length / 2);
}

function toSortedSet(members: string[], scores: number[]): SortedSet {
  if (scores.length < members.length || scores.includes(NaN)) malformed();
  const set = new SortedSet();
  // Only the large encoding keeps the sign of a zero.
  set.expect(scores.some((score) => Object.is(score, -0)) ? Infinity : members.length);
  members.forEach((member, i) => set.set(member, scores[i]));
  return whole(set, members.length);
}

/** Refuses a collection that is empty, or that had a member twice. */
function whole<Collection extends { size: number }>(value: Collection, count: number): Collection {
  return count > 0 && value.size === count ? value : malformed();
}
