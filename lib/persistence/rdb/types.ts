// The byte that starts each record of an RDB file: the type of a key's value, or an opcode.

import { unsupported } from '../errors.js';

/** What Redis 7.4 and 8.0 write. 7.0 writes 10, and 7.2 writes 11. */
export const RDB_VERSION = 12;
export const OLDEST_RDB_VERSION = 10;

export const STRING = 0;
export const SET = 2;
export const HASH = 4;
export const ZSET = 5;
export const MODULE = 7;
export const SET_INTSET = 11;
export const HASH_LISTPACK = 16;
export const ZSET_LISTPACK = 17;
export const LIST_QUICKLIST = 18;
/** A stream whose consumers have no time of last activity, as in Redis 7.0. */
export const STREAM_2 = 19;
export const SET_LISTPACK = 20;
export const STREAM_3 = 21;
export const HASH_WITH_DEADLINES = 24;
export const HASH_LISTPACK_WITH_DEADLINES = 25;

export const SLOT_INFO = 244;
export const FUNCTION = 245;
export const MODULE_AUX = 247;
export const IDLE_TIME = 248;
export const FREQUENCY = 249;
export const AUX = 250;
export const TABLE_SIZES = 251;
export const DEADLINE = 252;
export const SELECT = 254;
export const END_OF_FILE = 255;

/** The records that only other versions of Redis write. */
const OTHERS: Record<number, string | undefined> = {
  1: 'linked list',
  3: 'zset with text scores',
  6: 'pre-release module value',
  9: 'hash zipmap',
  10: 'list ziplist',
  12: 'zset ziplist',
  13: 'hash ziplist',
  14: 'quicklist of ziplists',
  15: 'stream of Redis 5 and 6',
  22: 'pre-release hash with deadlines',
  23: 'pre-release hash with deadlines',
  246: 'pre-release function',
  253: 'deadline in seconds',
};

/** Refuses a record by name. */
export function refuseType(type: number): never {
  unsupported(`RDB record type ${type} (${OTHERS[type] ?? 'unknown'})`);
}
