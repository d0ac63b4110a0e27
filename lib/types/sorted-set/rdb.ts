import { formatDouble, parseLaxDouble } from '../../encoding/float.js';
import { malformed } from '../../persistence/errors.js';
import { type Manner, type RdbCodec, whole } from '../../persistence/rdb/codec.js';
import { readListpack, writeListpack } from '../../persistence/rdb/listpack.js';
import * as Type from '../../persistence/rdb/types.js';
import { FIRST_WITH_LISTPACKS } from '../../persistence/rdb/versions.js';
import { readZiplist } from '../../persistence/rdb/ziplist.js';
import type { Reader } from '../../persistence/reader.js';
import type { Writer } from '../../persistence/writer.js';
import { fitsListpack } from '../shared/listpack.js';
import { SortedSet } from './sorted-set.js';

export const sortedSetRdb: RdbCodec<SortedSet> = {
  reads: [Type.ZSET_TEXT_SCORES, Type.ZSET, Type.ZSET_ZIPLIST, Type.ZSET_LISTPACK],
  recordTypeOf: ({ encoding }, version) =>
    encoding === 'listpack' && version >= FIRST_WITH_LISTPACKS ? Type.ZSET_LISTPACK : Type.ZSET,
  write: writeSortedSet,
  read: loadSortedSet,
};

function writeSortedSet(out: Writer, set: SortedSet, type: number | bigint): void {
  const scores: number[] = [];
  const members = set.range(0, set.size, (member, score) => (scores.push(score), member));
  if (type === Type.ZSET_LISTPACK) return writeListpack(out, members, scores.map(formatDouble));
  out.length(set.size);
  // Highest first, as in Redis, whose skip list then loads without searching.
  for (let i = set.size; i-- > 0;) {
    out.string(members[i]);
    out.double(scores[i]);
  }
}

function loadSortedSet(input: Reader, type: number | bigint, manner: Manner): SortedSet {
  const members: string[] = [];
  const scores: number[] = [];
  if (type === Type.ZSET || type === Type.ZSET_TEXT_SCORES) {
    input.repeat(() => {
      members.push(input.text());
      scores.push(type === Type.ZSET ? input.double() : readTextScore(input));
    });
    return skiplistToSortedSet(members, checkScores(members, scores), manner);
  }
  const cells = type === Type.ZSET_ZIPLIST ? readZiplist(input) : readListpack(input);
  cells.forEach((cell, i) =>
    i % 2 === 0 ? members.push(String(cell)) : scores.push(parseLaxDouble(String(cell)) ?? NaN),
  );
  const set = SortedSet.fromListpack(members, checkScores(members, scores), manner.rules);
  return whole(set, members.length);
}

/** Before Redis 4.0, a score was a byte of length and its text. The top three lengths stand alone. */
function readTextScore(input: Reader): number {
  const length = input.byte();
  if (length >= 253) return [NaN, Infinity, -Infinity][length - 253];
  return parseLaxDouble(input.rawText(length)) ?? NaN;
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
