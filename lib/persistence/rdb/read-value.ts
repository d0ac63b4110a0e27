import { fromBytes } from '../../encoding/bytes.js';
import { parseLaxDouble } from '../../encoding/float.js';
import { defaultRules, type EncodingRules } from '../../engine/encodings.js';
import { Hash } from '../../types/hash/hash.js';
import { List } from '../../types/list/list.js';
import { fitsListpack } from '../../types/shared/listpack.js';
import { MemberSet } from '../../types/set/set.js';
import { SortedSet } from '../../types/sorted-set/sorted-set.js';
import { StringBuffer } from '../../types/string/string-buffer.js';
import { malformed, unsupported } from '../errors.js';
import { Reader } from '../reader.js';
import { readListpack } from './listpack.js';
import { readModule } from './module.js';
import { readStream } from '../../types/stream/rdb.js';
import * as Type from './types.js';
import type { AnyValue } from './write-value.js';

/** A string up to this long is always loaded as text, and one beyond the second never is. */
const SHORT_STRING = 64;
const LONGEST_TEXT = 1 << 24;

/** Reads a value as Redis loads it, which can reorder a hash and drop the sign of a zero score. */
export function loadValue(input: Reader, type: number, rules: EncodingRules): AnyValue {
  return read(input, type, { rules, isExact: false });
}

/** Reads a value that must come back just as it was written. */
export function readValue(input: Reader, type: number): AnyValue {
  return read(input, type, { rules: defaultRules, isExact: true });
}

interface Manner {
  readonly rules: EncodingRules;
  readonly isExact: boolean;
}

function read(input: Reader, type: number, manner: Manner): AnyValue {
  const { rules } = manner;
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
      return toSet(cells, 'hashtable', rules);
    case Type.SET_LISTPACK:
      return toSet(packed(), 'listpack', rules);
    case Type.SET_INTSET: {
      const intset = new Reader(input.blob());
      const [width, count] = [Number(intset.integer(4)), intset.integer(4)];
      if (![2, 4, 8].includes(width) || count !== intset.remaining / width) malformed();
      while (intset.remaining > 0) cells.push(String(intset.integer(width)));
      return toSet(cells, 'intset', rules);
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
      return tableToHash(cells, earliest === undefined ? undefined : numbers, manner);
    }
    case Type.HASH_LISTPACK:
      return listpackToHash(packed(), undefined, rules);
    case Type.HASH_LISTPACK_WITH_DEADLINES:
      input.skip(8);
      packed().forEach((cell, i) => (i % 3 < 2 ? cells.push(cell) : numbers.push(+cell)));
      return listpackToHash(cells, numbers, rules);

    case Type.ZSET:
      input.repeat(() => {
        text();
        numbers.push(input.double());
      });
      return skiplistToSortedSet(cells, checkScores(cells, numbers), manner);
    case Type.ZSET_LISTPACK:
      packed().forEach((cell, i) =>
        i % 2 === 0 ? cells.push(cell) : numbers.push(parseLaxDouble(cell) ?? NaN),
      );
      return whole(SortedSet.fromListpack(cells, checkScores(cells, numbers), rules), cells.length);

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
  const nodes: string[][] = [];
  input.repeat(() => {
    const node = input.counter();
    if (node === Type.PLAIN_NODE) nodes.push([input.text()]);
    else if (node === Type.PACKED_NODE) nodes.push(readListpack(input).map(String));
    else malformed();
  });
  const list = List.fromNodes(nodes);
  return whole(list, list.size);
}

function toSet(
  members: string[],
  encoding: 'intset' | 'listpack' | 'hashtable',
  rules: EncodingRules,
): MemberSet {
  return whole(MemberSet.fromStored(members, encoding, rules), members.length);
}

function listpackToHash(
  pairs: string[],
  deadlines: number[] | undefined,
  rules: EncodingRules,
): Hash {
  if (pairs.length % 2 > 0) malformed();
  return finishHash(Hash.fromListpack(pairs, rules), pairs, deadlines);
}

function tableToHash(pairs: string[], deadlines: number[] | undefined, manner: Manner): Hash {
  const hash = new Hash(manner.rules);
  const reorders =
    deadlines && !manner.isExact && deadlines.length <= manner.rules.limits.hashEntries;
  hash.setAll(reorders ? byDeadline(pairs, deadlines) : pairs);
  return finishHash(hash, pairs, deadlines);
}

/** Redis puts each field before any that is due as late or later, and those with no deadline last. */
function byDeadline(pairs: string[], deadlines: number[]): string[] {
  const rows = [...deadlines.keys()];
  const due = rows.filter((row) => deadlines[row] !== 0);
  due.sort((a, b) => deadlines[a] - deadlines[b] || b - a);
  const lasting = rows.filter((row) => deadlines[row] === 0);
  return [...due, ...lasting].flatMap((row) => [pairs[2 * row], pairs[2 * row + 1]]);
}

/** A deadline of 0 is none. */
function finishHash(hash: Hash, pairs: string[], deadlines: number[] | undefined): Hash {
  if (deadlines) {
    if (!deadlines.every(Number.isSafeInteger)) malformed();
    hash.expectDeadlines();
    deadlines.forEach((deadline, i) => deadline && hash.setDeadline(pairs[2 * i], deadline));
  }
  return whole(hash, pairs.length / 2);
}

function checkScores(members: string[], scores: number[]): number[] {
  return scores.length < members.length || scores.includes(NaN) ? malformed() : scores;
}

function skiplistToSortedSet(members: string[], scores: number[], manner: Manner): SortedSet {
  const { rules, isExact } = manner;
  const set = new SortedSet(rules);
  // Only the large encoding keeps the sign of a zero, so it is chosen before any score is set.
  const staysLarge =
    !members.every((member) => fitsListpack(member, rules.limits.zsetValue)) ||
    (isExact && scores.some((score) => Object.is(score, -0)));
  set.expect(staysLarge ? Infinity : members.length);
  members.forEach((member, i) => set.set(member, scores[i]));
  return whole(set, members.length);
}

/** Refuses a collection that is empty, or that had a member twice. */
function whole<Collection extends { size: number }>(value: Collection, count: number): Collection {
  return count > 0 && value.size === count ? value : malformed();
}
