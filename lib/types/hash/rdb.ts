import type { EncodingRules } from '../../engine/encodings.js';
import { malformed } from '../../persistence/errors.js';
import { type Manner, type RdbCodec, whole } from '../../persistence/rdb/codec.js';
import { readListpack, writeListpack } from '../../persistence/rdb/listpack.js';
import * as Type from '../../persistence/rdb/types.js';
import type { Reader } from '../../persistence/reader.js';
import type { Writer } from '../../persistence/writer.js';
import { Hash } from './hash.js';

export const hashRdb: RdbCodec<Hash> = {
  reads: [
    Type.HASH,
    Type.HASH_WITH_DEADLINES,
    Type.HASH_LISTPACK,
    Type.HASH_LISTPACK_WITH_DEADLINES,
  ],
  recordTypeOf({ nextDeadline, encoding }) {
    if (nextDeadline < Infinity) return Type.HASH_WITH_DEADLINES;
    if (encoding === 'listpackex') return Type.HASH_LISTPACK_WITH_DEADLINES;
    return encoding === 'hashtable' ? Type.HASH : Type.HASH_LISTPACK;
  },
  write: writeHash,
  read: readHash,
};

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

function readHash(input: Reader, type: number | bigint, manner: Manner): Hash {
  if (type === Type.HASH_LISTPACK) {
    return listpackToHash(readListpack(input).map(String), undefined, manner.rules);
  }
  const pairs: string[] = [];
  const deadlines: number[] = [];
  if (type === Type.HASH_LISTPACK_WITH_DEADLINES) {
    input.skip(8);
    readListpack(input).forEach((cell, i) =>
      i % 3 < 2 ? pairs.push(String(cell)) : deadlines.push(Number(cell)),
    );
    return listpackToHash(pairs, deadlines, manner.rules);
  }
  const earliest = type === Type.HASH ? undefined : Number(input.integer(8));
  input.repeat(() => {
    if (earliest !== undefined) {
      const offset = Number(input.counter());
      deadlines.push(offset && earliest + offset - 1);
    }
    pairs.push(input.text(), input.text());
  });
  return tableToHash(pairs, earliest === undefined ? undefined : deadlines, manner);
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
