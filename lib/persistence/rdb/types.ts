// The byte that starts each record of an RDB file: the type of a key's value, or an opcode.

import { unsupported } from '../errors.js';
import type { Reader } from '../reader.js';
import { VALKEY_VERSION } from './versions.js';

export const STRING = 0;
export const LIST = 1;
export const SET = 2;
export const ZSET_TEXT_SCORES = 3;
export const HASH = 4;
export const ZSET = 5;
export const MODULE = 7;
export const HASH_ZIPMAP = 9;
export const LIST_ZIPLIST = 10;
export const SET_INTSET = 11;
export const ZSET_ZIPLIST = 12;
export const HASH_ZIPLIST = 13;
export const LIST_ZIPLISTS = 14;
/** A stream with no counts of the entries added and read, as in Redis 5 and 6. */
export const STREAM_1 = 15;
export const HASH_LISTPACK = 16;
export const ZSET_LISTPACK = 17;
export const LIST_QUICKLIST = 18;
/** A stream whose consumers have no time of last activity, as in Redis 7.0. */
export const STREAM_2 = 19;
export const SET_LISTPACK = 20;
export const STREAM_3 = 21;
/** The release candidates of Redis 7.4 wrote these two, which do not start with the first deadline. */
export const EARLY_HASH_WITH_DEADLINES = 22;
export const EARLY_HASH_LISTPACK_WITH_DEADLINES = 23;
export const HASH_WITH_DEADLINES = 24;
export const HASH_LISTPACK_WITH_DEADLINES = 25;
/** A stream that remembers its idempotent producers, as in Redis 8.6. */
export const STREAM_4 = 26;
/** A stream whose groups list the entries that XNACK released, as in Redis 8.8. */
export const STREAM_5 = 27;

/** Valkey gives its own meanings to the bytes between these two. We add `VALKEY` to such a byte. */
const LAST_SHARED_TYPE = STREAM_3;
const FIRST_SHARED_OPCODE = 244;
const VALKEY = 256;
export const VALKEY_HASH_WITH_DEADLINES = VALKEY + 22;

export const SLOT_INFO = 244;
export const FUNCTION = 245;
export const MODULE_AUX = 247;
export const IDLE_TIME = 248;
export const FREQUENCY = 249;
export const AUX = 250;
export const TABLE_SIZES = 251;
export const DEADLINE = 252;
export const DEADLINE_IN_SECONDS = 253;
export const SELECT = 254;
export const END_OF_FILE = 255;

/** The records that we know of, but cannot load. */
const OTHERS: Record<number, string | undefined> = {
  6: 'a module value of a Redis 4.0 release candidate',
  28: 'an array',
  243: "a module's metadata for a key",
  246: 'a function of a Redis 7.0 release candidate',
  [VALKEY + 243]: 'an unfinished import of slots',
};

/** Reads the byte that starts a record in this `version` of the format. */
export function readType(input: Reader, version: number): number {
  const byte = input.byte();
  const isShared = byte <= LAST_SHARED_TYPE || byte >= FIRST_SHARED_OPCODE;
  return version === VALKEY_VERSION && !isShared ? VALKEY + byte : byte;
}

/** The byte that starts a record of this type. */
export function byteOf(type: number): number {
  return type % VALKEY;
}

/** Refuses a record by name. */
export function refuseType(type: number): never {
  unsupported(`RDB record type ${byteOf(type)} (${OTHERS[type] ?? 'unknown'})`);
}
