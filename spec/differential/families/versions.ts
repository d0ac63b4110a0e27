// The commands and options that only some servers have. It is recorded from each server.

import { between, command, counted, exactly, flags, keyOf, optional, pick, text } from '../arbitraries.js';
import { FAR_FUTURE } from '../comparisons.js';
import { lines } from '../corners/lines.js';
import type { Family } from '../family.js';

const key = keyOf('string');
const hash = keyOf('hash');
const deadline = ['PXAT', FAR_FUTURE + 1];
const corner = [between(0, 12), between(0, 12)];

export const family: Family = {
  setup: [['GEOADD', 'places', 1.5, 1.1, 'a', 2.3, 7.7, 'b', 5.2, 5.9, 'c', 9.4, 3.3, 'd']],
  steps: [
    command('SET', key, text, flags('NX', 'XX', 'GET', 'KEEPTTL', deadline, [pick('IFEQ', 'IFEQ', 'IFNE'), text])),
    command('DELIFEQ', key, text),
    command('MSETEX', counted([key, text]), flags('NX', 'XX', 'KEEPTTL', 'GET', deadline)),
    exactly('HSETEX', hash, optional(pick('NX', 'XX')), optional(pick('FNX', 'FXX')), 'FIELDS', counted([text, text])),
    exactly('BITCOUNT', 'a-string', between(-2, 2), optional(between(-2, 9), optional('BIT'))),
    exactly('GEOSEARCH', 'places', 'BYPOLYGON', pick([3, corner, corner, corner], [4, corner, corner, corner, corner]), 'ASC', optional('WITHDIST')),
    exactly(pick('ZSCAN', 'HSCAN'), 'places', 0, optional('NOSCORES'), 'MATCH', 'none'),
  ],
  regressions: {
    'options of keys, strings and scans': lines(`
      SET k v NX GET
      SET k v
      EXPIRE k 100 NX
      EXPIRETIME missing
      PERSIST k
      BITPOS k 1 0 7 BIT
      BITOP DIFF d k k
      BITOP ONE d k k
      DIGEST k
      DELEX k
      LCS k k
      HSET h f v
      HSCAN h 0 NOVALUES
      HTTL h FIELDS 1 f
      HGETEX h FIELDS 1 f
      HGETDEL h FIELDS 1 f
      ZADD z 1 a
      ZSCAN z 0 NOSCORES
      ZRANK z a WITHSCORE
      ZINTERCARD 1 z
      ZMPOP 1 z MIN
      SORT_RO missing
      CONFIG GET maxclients no-such-setting
      CONFIG GET set-max-listpack-value
      CONFIG GET hash-max-listpack-value
      CONFIG GET import-mode
      CONFIG GET commandlog-slow-execution-max-len
      CLIENT IMPORT-SOURCE ON
      CLIENT CAPA redirect
      CLIENT NO-TOUCH OFF
      CLIENT SETINFO LIB-NAME x
      CLIENT KILL MAXAGE 100000
      COMMANDLOG RESET slow
      COMMANDLOG GET 0 slow
      COMMANDLOG LEN other
      BGSAVE CANCEL
      INFO none other
    `),
    'options of streams': lines(`
      XADD s 1-1 f v
      XADD s 1-* f v
      XADD s ACKED 2-1 f v
      XTRIM s MAXLEN 5 DELREF
      XDELEX s IDS 1 1-1
      XREAD STREAMS s +
      XGROUP CREATE s g 0
      XGROUP CREATE s h 0 ENTRIESREAD 0
      XREADGROUP GROUP g c CLAIM 0 STREAMS s >
      XREADGROUP GROUP g c COUNT 1 STREAMS s >
      XACKDEL s g IDS 1 1-1
      XAUTOCLAIM s g d 0 0
      XINFO GROUPS s
      XSETID s 9-9 ENTRIESADDED 9
      DEL s
    `),
    'scripts and transactions': [
      ...['server', 'os', 'redis.REDIS_VERSION', 'redis.SERVER_NAME', 'redis.acl_check_cmd'].map((name) => ['EVAL', `return type(${name})`, 0]),
      ['EVAL', 'return server.call("SET", "k", "v", "IFEQ", "w")', 0],
      ['EVAL', 'return redis.call("EXPIRE", "missing", 1, "NX")', 0],
      ['EVAL', 'return redis.call("DELIFEQ", "missing", 1)', 0],
      ['EVAL', 'return redis.call("BLPOP", "a-list", 1)', 0],
      ['EVAL', 'return redis.call("XREAD", "BLOCK", 1, "STREAMS", "missing", 0)', 0],
      ['EVAL', '#!lua\nreturn 1', 0],
      ['SCRIPT', 'LOAD', 'return 1'],
      ['SCRIPT', 'SHOW', 'e0e1f9fabfc9d4800c877a703b823ac0578ff8db'],
      ...lines(`
        FUNCTION LIST
        MULTI
        SET k v
        DELIFEQ k w
        EXEC
        MULTI
        SET k w IFEQ v
        SINTERCARD 1 missing
        EXEC
        MULTI
        WATCH k
        EXEC
      `),
    ],
  },
};
