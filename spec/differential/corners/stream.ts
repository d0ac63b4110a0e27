// The corners of the stream commands' options, which random sequences seldom reach.

import { withCounters } from './counters.js';
import { lines } from './lines.js';

const MAX = '9223372036854775807';
const three = 'XADD s 1 f a; XADD s 2 f b; XADD s 3 f c';
const delivered = `${three}; XGROUP CREATE s g 0; XREADGROUP GROUP g ada STREAMS s >`;

export const streamCorners = {
  'only a new entry wakes a reader whose group has been set back': lines(`
    ${delivered}; @ 1; XREADGROUP GROUP g bo BLOCK 0 STREAMS s >; @ 0; XGROUP SETID s g 0
    XDEL s 1; XTRIM s MAXLEN 1; EXPIRE s 1000; PERSIST s; XINFO GROUPS s; XADD s 4 f d`),
  'XAUTOCLAIM reads its key before its arguments': withCounters(
    lines(`
      XGROUP CREATE s g 0 MKSTREAM; XAUTOCLAIM s g c x 0; XAUTOCLAIM missing g c 0 x
      XAUTOCLAIM a-string g c 0 0 COUNT 0; XAUTOCLAIM s g c 0 0`),
  ),
  'XADD: options that look like fields, and the reverse': lines(`
    XADD s NOMKSTREAM 1 f v; EXISTS s; XADD s NOMKSTREAM 0-0 f v; XADD s MAXLEN 0 1 f v; XLEN s
    XADD s MINID 9 2 f v; XADD s 3 MAXLEN 1; XADD s 4 f v f w "" ""; XADD s MAXLEN 1 5 f
    XADD s MAXLEN = ~ 5 f v; XADD s MAXLEN ~ 5 6; XADD s MAXLEN 1 MAXLEN 2 7 f v; XADD s MAXLEN ~ ~
    XADD s LIMIT 1 MAXLEN ~ 9 8 f v; XADD s LIMIT 0 9 f v; XADD s MAXLEN 9 LIMIT 0 9 f v
    XADD s NOMKSTREAM NOMKSTREAM NOMKSTREAM; XADD s 9-* f v; XADD s 8-* f v; XADD t 0-* f v
    XADD s *-1 f v; XADD s *-* f v; XADD s MINID - 10 f v; XADD s MINID 1-* 10 f v
    XADD s 10-18446744073709551615 f v; XADD s 10-* f v; XADD a-string 0-0 f v`),
  'an ID ends at a NUL': lines(`
    XADD s MINID ~\0x 0\0x 1\0-1 f v; XADD s 2-*\0 f v; XRANGE s -\0 (2-0\0; XREAD STREAMS s $\0x
    XGROUP CREATE s g $\0; XGROUP SETID s g 0\0; XREADGROUP GROUP g c STREAMS s >\0; XACK s g 1\0
    XPENDING s g -\0 +\0 9; XCLAIM s g d 0 2\0 LASTID 3\0; XAUTOCLAIM s g c 0 -\0; XDEL s 1\0x
    XSETID s 9\0 MAXDELETEDID 2\0`),
  'XTRIM and XSETID: strategies and counters': lines(`
    ${three}; XTRIM s MAXLEN ~; XTRIM s MAXLEN =; XTRIM s MAXLEN 9 NOMKSTREAM; XTRIM missing MAXLEN x
    XTRIM s MAXLEN ~ 0 LIMIT 0 LIMIT 1; XTRIM s MAXLEN ${MAX}; XTRIM s MINID +; XTRIM s LIMIT 0
    XTRIM s MINID 2; XINFO STREAM s; XSETID s 3 ENTRIESADDED 1; XSETID s 3 ENTRIESADDED 2
    XSETID s 9 MAXDELETEDID 8; XSETID s 7; XSETID s 9 MAXDELETEDID 0; XINFO STREAM s; XSETID s $
    XSETID missing 1; XTRIM s MAXLEN 0; XSETID s 8 ENTRIESADDED 0; XINFO STREAM s FULL`),
  'ranges and reads: open ends and special IDs': lines(`
    ${three}; XRANGE s (- +; XRANGE s - (+; XRANGE s (1 (3; XRANGE s + -; XRANGE s - (0-0
    XRANGE s (18446744073709551615-18446744073709551615 +; XRANGE s - + COUNT 0; XRANGE s ( +
    XRANGE missing - + COUNT 0; XRANGE s - + COUNT 1 COUNT 2; XREVRANGE s (3 (1 COUNT -1
    XREAD COUNT 0 STREAMS s 0; XREAD COUNT 2 STREAMS s s + 0; XREAD STREAMS s -; XREAD STREAMS s (1
    XDEL s 3; XREAD STREAMS s +; XREAD BLOCK 1 STREAMS s 2; XDEL s 1 x; XDEL s 1 1 2; XREAD STREAMS s +
    XREAD STREAMS STREAMS 0; XREAD COUNT 1 STREAMS; XREAD BLOCK 0.5 STREAMS s 0; XDEL missing x
    XREAD STREAMS missing a-string x 0; XREADGROUP GROUP g c GROUP h d STREAMS s >`),
  'history and claims meet deleted entries': lines(`
    ${delivered}; XDEL s 2; XREADGROUP GROUP g ada COUNT 2 NOACK BLOCK 0 STREAMS s 0
    XREADGROUP GROUP g bob BLOCK 0 STREAMS s s 0 >; XPENDING s g - + 9; XCLAIM s g cy 50000 2 1
    XPENDING s g; XCLAIM s g cy 0 1 1 1 RETRYCOUNT 0; XCLAIM s g cy 0 1 1; XPENDING s g - + 9 cy
    XACK s g 1 1; XCLAIM s g dee 50000 1 9 FORCE JUSTID; XPENDING s g - + 9; XCLAIM s g eve 0 FORCE
    XCLAIM s g eve 0 9 LASTID 7; XCLAIM s g eve 0 1 FORCE 3; XTRIM s MAXLEN 0
    XAUTOCLAIM s g fay 50000 0 COUNT 1; XAUTOCLAIM s g fay 0 + JUSTID; XINFO CONSUMERS s g`),
  'a group that is moved back delivers pending entries again': lines(`
    ${delivered}; XCLAIM s g ada 0 1 RETRYCOUNT 7; XGROUP SETID s g 0
    XREADGROUP GROUP g bob COUNT 1 STREAMS s >; XREADGROUP GROUP g bob NOACK STREAMS s >
    XPENDING s g - + 9; XGROUP SETID s g + ENTRIESREAD 99; XINFO GROUPS s; XGROUP SETID s g -
    XGROUP CREATE s h $ ENTRIESREAD 99; XGROUP CREATE s "" 2 ENTRIESREAD 0; XINFO GROUPS s
    XPENDING s g - + -1; XPENDING s g IDLE 0 - + 1 ""; XPENDING s g IDLE 0 - +; XPENDING s g - + 1 a b
    XGROUP DELCONSUMER s g ada; XINFO STREAM s FULL COUNT 1; XINFO STREAM s FULL COUNT -1`),
  'XAUTOCLAIM looks at ten entries for each that it may claim': lines(`
    ${Array.from({ length: 25 }, () => 'XADD s 1-* f v').join(';')}
    XGROUP CREATE s g 0; XREADGROUP GROUP g ada STREAMS s >; XCLAIM s g ada 0 1-22 IDLE 100000
    XAUTOCLAIM s g bob 50000 0 COUNT 1; XAUTOCLAIM s g bob 50000 (1-4 COUNT 2 JUSTID`),
  'blocked members are all retried, and wake when their group or stream goes': lines(`
    XGROUP CREATE s g $ MKSTREAM; XGROUP CREATE s h $
    @ 1; XREADGROUP GROUP g ada BLOCK 0 STREAMS s >; @ 2; XREADGROUP GROUP h bob BLOCK 0 STREAMS s >
    @ 3; XREADGROUP GROUP g cy BLOCK 0 STREAMS s >; @ 4; XREADGROUP GROUP g dee BLOCK 0 STREAMS s >
    @ 5; XREAD BLOCK 0 STREAMS s 5; @ 0; XGROUP DELCONSUMER s g dee; XADD s 1 f v; XINFO GROUPS s
    XGROUP SETID s g 0; XPENDING s g; XGROUP DESTROY s h; XPENDING s g; SET s text; DEL s; XADD s 6 f v`),
  'a blocked read of the last entry, and one whose entry is trimmed at once': lines(`
    XADD s 1 f v; XDEL s 1; XGROUP CREATE s g $; @ 1; XREAD BLOCK 0 STREAMS s +
    @ 2; XREAD BLOCK 0 STREAMS t +; @ 3; XREADGROUP GROUP g ada BLOCK 0 STREAMS s >
    @ 0; XADD s MAXLEN 0 2 f v; MULTI; XADD s 3 f v; XADD s 4 f v; XADD t 1 f v; XADD t 2 f v; EXEC`),
};
