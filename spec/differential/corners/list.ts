// Who is served what when lists wake blocked clients, which random sequences seldom pin down.

import { lines } from './lines.js';

export const listCorners = {
  'a client that waits on two lists pops from the first it named': lines(`
    @ 1; BLPOP p q 0; @ 0; MULTI; RPUSH q 1 2; RPUSH p 3 4; EXEC; DEL p q
    @ 1; BLMPOP 0 2 q p RIGHT COUNT 2; @ 0; MULTI; RPUSH p 1 2 3; RPUSH q 4; EXEC`),
  'the longest waiter is served first, once the whole push is done': lines(`
    @ 1; BLPOP p 0; @ 2; BLPOP p 0; @ 0; LPUSH p a; @ 1; BLPOP p 0; @ 0; LPUSH p b c d`),
  'a list that is gone again by the end of a transaction wakes nobody': lines(`
    @ 1; BRPOP p 0; @ 0; MULTI; RPUSH p a; DEL p; EXEC; MULTI; RPUSH p b; SET p c; EXEC
    RPUSH q d; RENAME q p`),
  'an element is passed along a chain of blocked moves': lines(`
    @ 1; BLMOVE q r LEFT RIGHT 0; @ 2; BRPOPLPUSH p q 0; @ 3; BLPOP r 0; @ 0; RPUSH p a b`),
};
