// A second connection logs in as a user whose rules the first keeps changing.

import { exactly, mostly, pick, RELAY, repeat, sequence, some } from '../arbitraries.js';
import { on } from '../connections.js';
import type { Family } from '../family.js';

const rule = mostly(
  pick(
    '+@all',
    '+@all',
    '+@read',
    '+@write',
    '-@write',
    '-@dangerous',
    '+@scripting',
    '+@transaction',
    '-@fast',
    '+get',
    '-set',
    '+publish',
    '+object|encoding',
    '-object',
    '+select|0',
    'nocommands',
    '~app:*',
    '~app:*',
    '%R~ro:*',
    '%W~wo:*',
    'resetkeys',
    'allkeys',
    '&news:*',
    'resetchannels',
    'allchannels',
    '(+get +set ~other:*)',
    'clearselectors',
  ),
  '+nothing',
  '+@nothing',
  '%X~a',
  '(+get',
  'what',
  '<never',
  '#short',
  '-get|a',
  '+object|nothing',
);

const key = pick('app:1', 'app:2', 'ro:1', 'wo:1', 'other:1');
const call = pick(
  ['GET', key],
  ['SET', key, 1],
  ['SET', key, 2, 'GET'],
  ['APPEND', key, 1],
  ['EXISTS', key, key],
  ['MGET', key, key],
  ['COPY', key, key],
  ['DEL', key],
  ['LPOP', key],
  ['OBJECT', 'ENCODING', 'app:missing'],
  ['SORT', 'app:missing', 'BY', pick('nosort', 'weight:*')],
  ['PUBLISH', pick('news:1', 'secrets'), 'text'],
  ['SELECT', 0],
);

const setUp = sequence(
  exactly('ACL', 'SETUSER', 'app', 'reset', 'on', '>secret'),
  some(exactly('ACL', 'SETUSER', 'app', repeat(rule, 1, 3)), 4),
);

export const family: Family = {
  // Redis 7.0 calls every user "this user".
  comparisons: {
    'acl|dryrun': (ours, real) => ours.text === real.text.replace(/^This user/, 'User app'),
  },
  steps: [
    sequence(
      setUp,
      some(exactly('ACL', 'DRYRUN', 'app', call), 6),
      exactly('ACL', 'DELUSER', 'app'),
    ),
    // Before 7.2, Redis put a user's command rules in its own words, so these are of other kinds.
    sequence(
      exactly(
        'ACL',
        'SETUSER',
        'app',
        repeat(
          pick('on', 'reset', 'nopass', '>a', '>b', '~a:*', '%R~b', '&c', '+@all', '(~d +get)'),
          0,
          5,
        ),
      ),
      exactly('ACL', 'GETUSER', 'app'),
      exactly('ACL', 'DELUSER', 'app'),
    ),
    sequence(
      setUp,
      // Redis 6.2 lets a user be refused RESET.
      exactly('ACL', 'SETUSER', 'app', '+reset'),
      exactly(on(1)),
      exactly('AUTH', 'app', mostly('secret', 'wrong')),
      some(exactly(pick([], [], ['EVAL', RELAY, 0]), call), 6),
      sequence(exactly('MULTI'), exactly(call), exactly('EXEC')),
      exactly('RESET'),
      exactly(on(0)),
      exactly('ACL', 'DELUSER', 'app'),
    ),
  ],
};
