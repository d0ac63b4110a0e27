// The corners of the sorted-set commands' options, which random sequences seldom reach.

import { lines } from './lines.js';

const MAX = '9223372036854775807';
const MIN = '-9223372036854775808';
const LONG = 'x'.repeat(65);
const many = Array.from({ length: 130 }, (_, n) => `${n + 1} m${n}`).join(' ');
const abc = 'ZADD z 1 a 2 b 3 c';

export const sortedSetCorners = {
  'ZADD: conditions meet INCR, infinities and repeated members': lines(`
    ZADD z XX INCR 1 a; EXISTS z; ZADD z GT INCR -1 a; ZADD z GT INCR 0 a; ZADD z LT INCR 0 a
    ZADD z INCR 0 a; ZADD z CH INCR 0 a; ZADD z inf a; ZADD z NX INCR -inf a; ZADD z GT INCR -inf a
    ZADD z LT INCR -inf a; ZINCRBY z -inf a; ZADD z GT INCR inf a; ZADD z CH 1 b 2 b 2 b 1 b
    ZADD z NX CH 1 c 2 c; ZADD z GT CH 1 d 3 d 2 d; ZADD z 1e308 e; ZINCRBY z 1e308 e
    ZADD z 1 f x g; ZADD z nx NX nX 1 nx; ZADD z NX XX; ZADD z NX XX x y; ZADD z INCR 1 a x b
    ZADD a-string x a; ZADD a-string XX 1 a; ZINCRBY z nan a; ZINCRBY z -0 zero; ZINCRBY z INCR a
    ZADD z XX\0x CH\0 7 b; ZINCRBY z nx\0 a; ZRANK z b WITHSCORE\0x; ZRANGE z 0 0 REV\0x`),
  'ZADD: spellings of a score': lines(`
    ZADD z .5 a 5. b +5 c 1E2 d INFINITY e -Inf f 0x1p-2 g 0x.8 h 4.9e-324 i 00012 j 1e+0 k
    ZADD z infinit a; ZADD z 1e400 a; ZADD z 1e-400 a; ZADD z 0x a; ZADD z . a; ZADD z +-1 a
    ZADD z 1_0 a; ZADD z 0b1 a; ZADD z nan(1) a; ZADD z 0.${'0'.repeat(300)}1 l 1${'0'.repeat(300)} m
    ZADD z 1.${'1'.repeat(6000)} n; ZADD z 9007199254740993 o ${MAX} p ${MIN} q 1e17 r 1e21 s`),
  'bounds: spellings and empty ranges': lines(`
    ${abc}; ZADD z -inf low inf high; ZCOUNT z (-inf (inf; ZCOUNT z inf inf; ZCOUNT z (inf inf
    ZCOUNT z 1e400 1e400; ZCOUNT z "" 1; ZCOUNT z ( 1; ZCOUNT z nan 1; ZCOUNT z (1 (1; ZCOUNT z -0 0
    ZCOUNT z \t1 2; ZCOUNT z (\t1 2; ZCOUNT z 1\t 2; ZCOUNT z -infinity +INFINITY; ZCOUNT z .5 2.
    ZCOUNT missing x 1; ZCOUNT a-string x 1; ZREMRANGEBYSCORE z 3 1; ZRANGE z (3 (1 BYSCORE REV
    ZADD l 0 "" 0 a 0 - 0 +; ZLEXCOUNT l [ [; ZLEXCOUNT l ( +; ZLEXCOUNT l - (; ZLEXCOUNT l + +
    ZLEXCOUNT l - -; ZLEXCOUNT l + -; ZLEXCOUNT l [+ [-; ZRANGE l + - BYLEX REV LIMIT 1 -1
    ZADD o 1 a 2 b 3 c; ZRANGEBYLEX o [a [b; ZREMRANGEBYLEX l - +; EXISTS l`),
  'ZRANGE: limits and the ends of 64 bits': lines(`
    ${abc}; ZRANGE z ${MIN} ${MAX}; ZRANGE z ${MAX} ${MIN} REV; ZRANGE z 0 -1 LIMIT 1 -1
    ZRANGE z 0 -1 LIMIT 0 -2; ZRANGE z 0 -1 LIMIT 0 0; ZRANGE z 1 3 BYSCORE LIMIT 0 0
    ZRANGE z 1 3 BYSCORE LIMIT 1 ${MIN}; ZRANGE z 1 3 BYSCORE LIMIT ${MAX} ${MAX}
    ZRANGE z 1 3 BYSCORE LIMIT 0 1 LIMIT 1 1; ZRANGE z 1 3 BYSCORE BYSCORE; ZRANGE z 0 1 REV REV
    ZRANGE z 1 3 BYSCORE LIMIT 0; ZRANGE z - + BYLEX WITHSCORES; ZRANGE z x y LIMIT a b
    ZREVRANGE z 0 -1 LIMIT 0 -1; ZREMRANGEBYRANK z ${MIN} ${MIN}; ZREMRANGEBYRANK z -2 ${MAX}`),
  'a stored result replaces any type and deadline, and an empty one deletes': lines(`
    ${abc}; SET d v EX 100; ZRANGESTORE d z 0 0; TTL d; EXPIRE d 100; ZUNIONSTORE d 2 d z; TTL d
    EXPIRE d 100; ZINTERSTORE d 2 d d WEIGHTS 2 3; TTL d; ZRANGE d 0 -1 WITHSCORES
    ZDIFFSTORE d 2 d d; EXISTS d; ZRANGESTORE a-list missing 0 -1; EXISTS a-list
    ZRANGESTORE z z 3 2 BYSCORE REV LIMIT 0 1; ZRANGESTORE z a-string 0 1; ZRANGESTORE z z 5 9`),
  'a stored result takes the encoding that its members call for': lines(`
    ZADD big 1 ${LONG} -0 zero 2 b; ZADD one 1 ${LONG}; ZRANGESTORE d big 0 0; OBJECT ENCODING d
    ZSCORE d zero; ZRANGESTORE d big 0 -1; OBJECT ENCODING d; ZSCORE d zero
    ZRANGESTORE d big -1 5 BYSCORE; ZSCORE d zero; ZRANGESTORE d big 0 -1 REV; ZSCORE d zero
    ZUNIONSTORE d 1 big; OBJECT ENCODING d; ZSCORE d zero; ZINTERSTORE d 1 big; ZSCORE d zero
    ZDIFFSTORE d 1 big; ZSCORE d zero; ZDIFFSTORE d 2 big one; OBJECT ENCODING d; ZSCORE d zero
    ZADD small 0 a; ZUNION 1 small WEIGHTS -1 WITHSCORES; ZUNIONSTORE d 1 small WEIGHTS -1
    ZSCORE d a; ZUNIONSTORE d 2 small one WEIGHTS -1 1; ZSCORE d a; DEL big one
    ZADD many ${'1 a '.repeat(129)}1 b; OBJECT ENCODING many; ZADD few 1 a
    ZADD few XX ${'1 a '.repeat(129)}1 b; OBJECT ENCODING few; ZADD small XX 1 ${LONG}
    OBJECT ENCODING small`),
  'a large set: negative offsets, and the sign of a stored zero': lines(`
    ZADD m ${many} -0 zero; ZRANGEBYSCORE m 5 10 LIMIT -2 5; ZRANGEBYSCORE m 5 10 LIMIT -7 5
    ZREVRANGEBYSCORE m 10 5 LIMIT -6 5; ZRANGEBYSCORE m 5 100 LIMIT -30 2; ZRANGESTORE d m 0 -1
    ZSCORE d zero; ZRANGESTORE d m -1 200 BYSCORE; ZSCORE d zero; ZRANGESTORE d m 200 -1 BYSCORE REV`),
  'unions and intersections: infinities, repeats and counts of keys': lines(`
    ZADD p inf a 1 b; ZADD n -inf a 1 b; SADD ints 1 2; ZADD z 5 1 6 02
    ZUNION 2 p n WITHSCORES; ZINTER 2 p n WITHSCORES; ZUNION 2 p n WEIGHTS 0 0 WITHSCORES
    ZINTER 2 p n WEIGHTS 1 0 WITHSCORES; ZINTER 2 p n WEIGHTS 0 1 AGGREGATE MIN WITHSCORES
    ZINTER 2 p n WEIGHTS 1 0 AGGREGATE MAX WITHSCORES; ZUNION 3 p n p WITHSCORES
    ZINTER 2 ints z WITHSCORES; ZDIFF 2 ints z WITHSCORES; ZUNION 1 ints WEIGHTS inf WITHSCORES
    ZUNION 1 p WEIGHTS 2 WEIGHTS 3 AGGREGATE MIN AGGREGATE max WITHSCORES WITHSCORES
    ZUNION 1 p WEIGHTS nan; ZUNION 1 p WEIGHTS 1 2; ZUNION 1 p AGGREGATE; ZUNION ${MAX} p
    ZUNION 0 p; ZDIFF -1 p; ZINTERCARD 0 p; ZINTERCARD 1 p LIMIT 1 LIMIT 0; ZINTERCARD 1 p LIMIT
    ZINTERCARD 2 missing a-string; ZDIFF 2 missing a-string; ZINTERCARD 1 p LIMIT x`),
  'pops and picks: counts and timeouts': lines(`
    ${abc}; ZPOPMIN z 0; ZPOPMIN a-string 0; ZPOPMIN a-string -1; ZPOPMAX missing 1; ZPOPMIN z 1 1
    ZMPOP 1 z MIN COUNT 1 COUNT 1; ZMPOP 1 z MIN COUNT; ZMPOP 2 z MIN; ZMPOP ${MAX} z MIN
    ZMPOP 2 z a-string MIN; ZMPOP 2 a-string z MIN; BZPOPMIN missing 0.0001; BZPOPMIN z -0
    BZPOPMIN z -0.0001; BZPOPMIN z 1e18; BZMPOP x 0 z MIN; BZMPOP 0.001 1 missing MAX
    ZADD one 1 a; ZRANDMEMBER one -3 WITHSCORES; ZRANDMEMBER one 0; ZRANDMEMBER one ${MAX}
    ZRANDMEMBER one ${MAX} WITHSCORES; ZRANDMEMBER one ${MIN}; ZRANDMEMBER one 1 WITHVALUES
    ZSCAN one 0 NOVALUES; ZSCAN one 0 TYPE zset; ZSCAN one 7; ZMPOP 1 one MAX COUNT ${MAX}`),
};
