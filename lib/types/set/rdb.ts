import { parseInt64 } from '../../encoding/int64.js';
import { malformed } from '../../persistence/errors.js';
import { type RdbCodec, whole } from '../../persistence/rdb/codec.js';
import { readListpack, writeListpack } from '../../persistence/rdb/listpack.js';
import * as Type from '../../persistence/rdb/types.js';
import { Reader } from '../../persistence/reader.js';
import { fits, type Writer } from '../../persistence/writer.js';
import { MemberSet } from './set.js';

export const setRdb: RdbCodec<MemberSet> = {
  reads: [Type.SET, Type.SET_LISTPACK, Type.SET_INTSET],
  recordTypeOf({ encoding }, version) {
    if (encoding === 'intset') return Type.SET_INTSET;
    return encoding === 'listpack' && version >= 11 ? Type.SET_LISTPACK : Type.SET;
  },
  write: writeSet,
  read(input, type, { rules }) {
    const toSet = (members: string[], encoding: 'intset' | 'listpack' | 'hashtable'): MemberSet =>
      whole(MemberSet.fromStored(members, encoding, rules), members.length);
    if (type === Type.SET_LISTPACK) return toSet(readListpack(input).map(String), 'listpack');
    if (type === Type.SET_INTSET) return toSet(readIntset(new Reader(input.blob())), 'intset');
    return toSet(
      input.list(() => input.text()),
      'hashtable',
    );
  },
};

function writeSet(out: Writer, set: MemberSet, type: number | bigint): void {
  const members = set.members();
  if (type === Type.SET_LISTPACK) return writeListpack(out, members);
  if (type === Type.SET_INTSET) {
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

function readIntset(intset: Reader): string[] {
  const [width, count] = [Number(intset.integer(4)), intset.integer(4)];
  if (![2, 4, 8].includes(width) || count !== intset.remaining / width) malformed();
  const members: string[] = [];
  while (intset.remaining > 0) members.push(String(intset.integer(width)));
  return members;
}
