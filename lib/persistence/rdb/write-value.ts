import { formatDouble } from '../../encoding/float.js';
import { parseInt64 } from '../../encoding/int64.js';
import type { Hash } from '../../types/hash/hash.js';
import type { List } from '../../types/list/list.js';
import { packedText } from '../../types/shared/listpack.js';
import type { MemberSet } from '../../types/set/set.js';
import type { SortedSet } from '../../types/sorted-set/sorted-set.js';
import type { StoredBloomFilter } from '../../types/bloom/stored-bloom-filter.js';
import type { Stream } from '../../types/stream/stream.js';
import type { StringBuffer } from '../../types/string/string-buffer.js';
import { fits, type Writer } from '../writer.js';
import { ListpackWriter, writeListpack } from './listpack.js';
import { writeBloomFilter } from './module.js';
import { writeStream } from '../../types/stream/rdb.js';
import * as Type from './types.js';

/** Whatever a key can hold. */
export type AnyValue =
  string | StringBuffer | List | Hash | MemberSet | SortedSet | Stream | StoredBloomFilter;

/** Redis's default size for a node of a list. */
const LIST_NODE_BYTES = 8192;

/** The longest text of a 32-bit integer. */
const LONGEST_INTEGER = 11;

/** Writes the type of `value`, then `key` if it is given, then `value` in Redis's encoding. */
export function writeValue(out: Writer, value: AnyValue, key?: string): void {
  out.byte(recordType(value));
  if (key !== undefined) out.string(key);
  if (typeof value === 'string') return out.string(value);
  switch (value.type) {
    case 'string':
      return out.string(value.size > LONGEST_INTEGER ? value.view() : value.toString());
    case 'list':
      return writeList(out, value);
    case 'set':
      return writeSet(out, value);
    case 'hash':
      return writeHash(out, value);
    case 'zset':
      return writeSortedSet(out, value);
    case 'stream':
      return writeStream(out, value);
    default:
      return writeBloomFilter(out, value);
  }
}

function recordType(value: AnyValue): number {
  if (typeof value === 'string') return Type.STRING;
  switch (value.type) {
    case 'string':
      return Type.STRING;
    case 'list':
      return Type.LIST_QUICKLIST;
    case 'set':
      if (value.encoding === 'intset') return Type.SET_INTSET;
      return value.encoding === 'listpack' ? Type.SET_LISTPACK : Type.SET;
    case 'hash':
      if (value.nextDeadline < Infinity) return Type.HASH_WITH_DEADLINES;
      if (value.encoding === 'listpackex') return Type.HASH_LISTPACK_WITH_DEADLINES;
      return value.encoding === 'hashtable' ? Type.HASH : Type.HASH_LISTPACK;
    case 'zset':
      return value.encoding === 'listpack' ? Type.ZSET_LISTPACK : Type.ZSET;
    case 'stream':
      return Type.STREAM_3;
    default:
      return Type.MODULE;
  }
}

function writeList(out: Writer, list: List): void {
  const nodes = out.inner();
  let count = 0;
  for (let i = 0; i < list.size; count++) {
    nodes.length(Type.PACKED_NODE);
    const pack = new ListpackWriter(nodes);
    do pack.add(list.at(i++));
    while (i < list.size && fitsNode(list.at(i), LIST_NODE_BYTES - pack.size));
    pack.end();
  }
  out.length(count);
  out.raw(nodes.view());
}

/** A UTF-16 unit is at most three bytes, which mostly settles it without reading the text. */
function fitsNode(element: string, room: number): boolean {
  return 3 * element.length + 4 <= room || packedText(element) <= room;
}

function writeSet(out: Writer, set: MemberSet): void {
  const members = set.members();
  if (set.encoding === 'listpack') return writeListpack(out, members);
  if (set.encoding === 'intset') {
    const integers = members.map((member) => parseInt64(member)!);
    const width = [2, 4, 8].find((bytes) => integers.every((value) => fits(value, 8 * bytes)))!;
    const intset = out.inner();
    intset.integer(width, 4);
    intset.integer(integers.length, 4);
    for (const integer of integers) intset.integer(integer, width);
    return out.string(intset.view());
  }
  out.length(members.length);
  for (const member of members) out.string(member);
}

function writeHash(out: Writer, hash: Hash): void {
  const fields = hash.members();
  const values = hash.values();
  const earliest = hash.nextDeadline;
  if (earliest < Infinity) {
    out.integer(earliest, 8);
  } else if (hash.encoding === 'listpackex') {
    // It keeps a place for each field's deadline, though none is left. Redis writes those as 0.
    out.integer(0, 8);
    return writeListpack(
      out,
      fields.flatMap((field, i) => [field, values[i], '0']),
    );
  } else if (hash.encoding === 'listpack') {
    return writeListpack(out, fields, values);
  }
  out.length(fields.length);
  fields.forEach((field, i) => {
    if (earliest < Infinity) {
      const deadline = hash.deadlineOf(field);
      out.length(deadline < Infinity ? deadline - earliest + 1 : 0);
    }
    out.string(field);
    out.string(values[i]);
  });
}

function writeSortedSet(out: Writer, set: SortedSet): void {
  const scores: number[] = [];
  const members = set.range(0, set.size, (member, score) => (scores.push(score), member));
  if (set.encoding === 'listpack') return writeListpack(out, members, scores.map(formatDouble));
  out.length(set.size);
  // Highest first, as in Redis, whose skip list then loads without searching.
  for (let i = set.size; i-- > 0;) {
    out.string(members[i]);
    out.double(scores[i]);
  }
}
