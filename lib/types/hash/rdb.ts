import type { EncodingRules } from '../../engine/encodings.js';
import { malformed } from '../../persistence/errors.js';
import { type Manner, type RdbCodec, whole } from '../../persistence/rdb/codec.js';
import { readListpack, writeListpack } from '../../persistence/rdb/listpack.js';
import * as Type from '../../persistence/rdb/types.js';
import {
  cannotHold,
  FIRST_WITH_LISTPACKS,
  VALKEY_VERSION,
} from '../../persistence/rdb/versions.js';
import { readZiplist, readZipmap } from '../../persistence/rdb/ziplist.js';
import type { Reader } from '../../persistence/reader.js';
import type { Writer } from '../../persistence/writer.js';
import { Hash } from './hash.js';

export const hashRdb: RdbCodec<Hash> = {
  reads: [
    Type.HASH,
    Type.HASH_ZIPMAP,
    Type.HASH_ZIPLIST,
    Type.HASH_LISTPACK,
    Type.EARLY_HASH_WITH_DEADLINES,
    Type.EARLY_HASH_LISTPACK_WITH_DEADLINES,
    Type.HASH_WITH_DEADLINES,
    Type.HASH_LISTPACK_WITH_DEADLINES,
    Type.VALKEY_HASH_WITH_DEADLINES,
  ],
  recordTypeOf({ nextDeadline, encoding }, version) {
    if (nextDeadline < Infinity) {
      if (version < 12) cannotHold('a hash whose fields have deadlines', version);
      return version === VALKEY_VERSION
        ? Type.VALKEY_HASH_WITH_DEADLINES
        : Type.HASH_WITH_DEADLINES;
    }
    if (encoding === 'listpackex' && version === 12) return Type.HASH_LISTPACK_WITH_DEADLINES;
    return encoding === 'hashtable' || version < FIRST_WITH_LISTPACKS
      ? Type.HASH
      : Type.HASH_LISTPACK;
  },
  write: writeHash,
  read: readHash,
};

function writeHash(out: Writer, hash: Hash, type: number | bigint): void {
  const fields = hash.members();
  const values = hash.values();
  const earliest = hash.nextDeadline;
  if (type === Type.HASH_WITH_DEADLINES) {
    out.integer(earliest, 8);
  } else if (type === Type.HASH_LISTPACK_WITH_DEADLINES) {
    // It keeps a place for each field's deadline, though none is left. Redis writes those as 0.
    out.integer(0, 8);
    return writeListpack(
      out,
      fields.flatMap((field, i) => [field, values[i], '0']),
    );
  } else if (type === Type.HASH_LISTPACK) {
    return writeListpack(out, fields, values);
  }
  out.length(fields.length);
  fields.forEach((field, i) => {
    const deadline = type === Type.HASH ? Infinity : hash.deadlineOf(field);
    const isDue = deadline < Infinity;
    if (type === Type.HASH_WITH_DEADLINES) out.length(isDue ? deadline - earliest + 1 : 0);
    out.string(field);
    out.string(values[i]);
    if (type === Type.VALKEY_HASH_WITH_DEADLINES) out.integer(isDue ? deadline : -1, 8);
  });
}

function readHash(input: Reader, type: number | bigint, manner: Manner): Hash {
  switch (type) {
    case Type.HASH_ZIPMAP:
      return tableToHash(readZipmap(input), undefined, manner);
    case Type.HASH_ZIPLIST:
      return listpackToHash(readZiplist(input).map(String), undefined, manner.rules);
    case Type.HASH_LISTPACK:
      return listpackToHash(readListpack(input).map(String), undefined, manner.rules);
    case Type.HASH_LISTPACK_WITH_DEADLINES:
      input.skip(8);
      return readTriples(input, manner.rules);
    case Type.EARLY_HASH_LISTPACK_WITH_DEADLINES:
      return readTriples(input, manner.rules);
    default:
      return readTable(input, type, manner);
  }
}

/** Reads a listpack in which each field has a value and a deadline. */
function readTriples(input: Reader, rules: EncodingRules): Hash {
  const pairs: string[] = [];
  const deadlines: number[] = [];
  readListpack(input).forEach((cell, i) =>
    i % 3 < 2 ? pairs.push(String(cell)) : deadlines.push(Number(cell)),
  );
  return listpackToHash(pairs, deadlines, rules);
}

/** Redis puts a deadline before its field, counted from the earliest. Valkey puts it last, or -1. */
function readTable(input: Reader, type: number | bigint, manner: Manner): Hash {
  const pairs: string[] = [];
  const deadlines: number[] = [];
  const isValkeys = type === Type.VALKEY_HASH_WITH_DEADLINES;
  const base = type === Type.HASH_WITH_DEADLINES ? Number(input.integer(8)) - 1 : 0;
  input.repeat(() => {
    if (type !== Type.HASH && !isValkeys) {
      const offset = Number(input.counter());
      deadlines.push(offset && base + offset);
    }
    pairs.push(input.text(), input.text());
    if (isValkeys) deadlines.push(fromValkeyDeadline(Number(input.integer(8))));
  });
  return tableToHash(pairs, type === Type.HASH ? undefined : deadlines, manner);
}

/** Valkey takes deadlines that are too far off to be exact as numbers. */
function fromValkeyDeadline(deadline: number): number {
  return deadline === -1 ? 0 : Math.min(Math.max(deadline, 1), Number.MAX_SAFE_INTEGER);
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
