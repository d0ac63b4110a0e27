import {
  command,
  exactly,
  flags,
  integer,
  mostly,
  oddText,
  optional,
  pick,
  repeat,
  sequence,
  text,
} from '../arbitraries.js';
import { normalised, sameShape } from '../comparisons.js';
import { idOf, on } from '../connections.js';
import type { Family } from '../family.js';
import { DATABASES } from '../final-state.js';

const database = mostly(pick(...DATABASES), -1, 16, 'x', '2147483648', '');
const onOrOff = mostly(pick('ON', 'OFF'), text);
const nobody = mostly(999_999_999, 0, -1, 'x');

/** The fields of CLIENT INFO that depend on the socket, the buffers or the time. */
const INCIDENTAL = /\b(id|addr|laddr|fd|age|idle|qbuf|qbuf-free|\w+-mem|rbs|rbp|obl|oll|omem)=\S*/g;

/** The harness has a connection of its own to Redis, and asks each of the others for its id. */
const HARNESS = /id=[^\n]* name=control [^\n]*\n|cmd=(?:NULL|client\|id)/g;

/** Redis lists its clients in no fixed order. */
const sameClients = normalised((frame) => {
  // A client that has just been served has the flag `u` until Redis's event loop turns.
  const text = frame.text
    .replace(HARNESS, '')
    .replace(INCIDENTAL, '')
    .replaceAll('flags=u ', 'flags=N ');
  return {
    ...frame,
    text: text
      .replace(/^txt:|redir=[1-9]\d*/g, '')
      .split('\n')
      .sort()
      .join(),
  };
});

const tracking = command(
  ['CLIENT', 'TRACKING', mostly('ON', 'OFF', 'x')],
  flags('BCAST', 'OPTIN', 'OPTOUT', 'NOLOOP', ['PREFIX', text], ['REDIRECT', nobody]),
);

export const family: Family = {
  steps: [
    command('PING', optional(text)),
    command('ECHO', text),
    command('SELECT', database),
    // No login fails here: Redis 8.0 sends no WRONGPASS while it has other replies to send.
    exactly('AUTH', pick([], 'default', ['a', 'b']), text),
    command(pick('NOSUCH', oddText, 'x'.repeat(200)), repeat(pick(text, 'é'.repeat(50)), 0)),
    command(pick('CLIENT', 'CONFIG', 'PUBSUB', 'MEMORY'), text, optional(text)),
    command('CLIENT', 'SETNAME', text),
    command('CLIENT', pick('GETNAME', 'GETREDIR', 'TRACKINGINFO', 'INFO', 'ID', 'UNPAUSE')),
    command('CLIENT', 'SETINFO', mostly(pick('LIB-NAME', 'LIB-VER'), 'x'), text),
    command('CLIENT', 'NO-EVICT', onOrOff),
    // NO-TOUCH does not stay on: Redis 8.0 crashes if such a client wakes a blocked one.
    sequence(
      command('CLIENT', 'NO-TOUCH', onOrOff),
      exactly('CLIENT', 'INFO'),
      exactly('CLIENT', 'NO-TOUCH', 'OFF'),
    ),
    command('CLIENT', 'UNBLOCK', nobody, optional(pick('TIMEOUT', 'ERROR', 'x'))),
    command('CLIENT', 'PAUSE', pick(-1, 'x', '9223372036854775807'), optional(pick('ALL', 'x'))),
    exactly('CLIENT', 'LIST'),
    command('CLIENT', 'LIST', pick(['TYPE', pick('MASTER', 'PUBSUB', 'x')], ['ID', nobody])),
    command(
      'CLIENT',
      'KILL',
      'ID',
      nobody,
      flags(['TYPE', 'x'], ['USER', 'default'], ['MAXAGE', integer]),
    ),
    command('CLIENT', 'KILL', pick('x', ['SKIPME', 'x'], ['USER', 'ada'], ['ADDR', 'x'])),
    sequence(
      tracking,
      tracking,
      command('CLIENT', 'CACHING', pick('YES', 'NO', 'x')),
      exactly('CLIENT', 'TRACKINGINFO'),
      exactly('CLIENT', 'TRACKING', 'OFF'),
    ),
    command(
      ['HELLO', mostly(pick(2, 3), 1, 4, 'x')],
      flags(['AUTH', 'default', text], ['SETNAME', text]),
    ),
    sequence(
      exactly('CLIENT', 'REPLY', pick('OFF', 'SKIP', 'x')),
      exactly(pick('ECHO', 'NOSUCH'), 'a'),
      exactly('PING'),
      exactly('CLIENT', 'REPLY', 'ON'),
    ),
    command('RESET'),
  ],
  regressions: {
    'RESET ends silence, but its own reply can be skipped': ['OFF', 'SKIP'].flatMap((mode) => [
      ['CLIENT', 'REPLY', mode],
      ['RESET'],
      ['PING'],
    ]),
    'clients in each state are listed': [
      on(1),
      ['BLPOP', 'q', 0],
      on(2),
      ['SELECT', 1],
      ['WATCH', 'a', 'b'],
      ['MULTI'],
      ['PING'],
      on(3),
      ['SUBSCRIBE', 'a'],
      ['PSUBSCRIBE', 'a', 'b'],
      ['SSUBSCRIBE', 'a'],
      on(4),
      ['CLIENT', 'TRACKING', 'ON', 'BCAST', 'REDIRECT', idOf(3)],
      on(5),
      ['WATCH', 'a-string'],
      ['NOSUCH'],
      on(0),
      ['DEL', 'a-string'],
      on(0),
      ['CLIENT', 'LIST'],
      ['CLIENT', 'LIST', 'TYPE', 'normal'],
      ['CLIENT', 'LIST', 'ID', idOf(3), idOf(1), idOf(3)],
      ['CLIENT', 'KILL', 'TYPE', 'pubsub'],
      ['CLIENT', 'KILL', 'ID', idOf(1), 'ID', idOf(2)],
      ['CLIENT', 'KILL', 'ID', idOf(1), 'MAXAGE', 1000],
      ['CLIENT', 'KILL', 'ID', idOf(0)],
      ['CLIENT', 'LIST'],
    ],
    'a killed client takes nothing': [
      on(1),
      ['BLPOP', 'q', 0],
      on(0),
      ['CLIENT', 'KILL', 'ID', idOf(1)],
      ['RPUSH', 'q', 'a'],
    ],
    'an unblocked client goes on with its pipeline': [
      on(1),
      ['BLPOP', 'q', 0],
      ['LLEN', 'q'],
      ['BLPOP', 'r', 0],
      ['PING'],
      on(0),
      ['RPUSH', 'q', 'a', 'b'],
      on(0),
      ['CLIENT', 'UNBLOCK', idOf(1), 'ERROR'],
    ],
    'a wait for replicas is unblocked': [
      on(1),
      ['WAIT', 1, 0],
      on(2),
      ['WAITAOF', 0, 1, 0],
      on(3),
      ['WAIT', 1, 0],
      on(0),
      ...[1, 2].map((client) => ['CLIENT', 'UNBLOCK', idOf(client)]),
      ['CLIENT', 'UNBLOCK', idOf(3), 'ERROR'],
    ],
    'a pause holds writes, and whatever may write': [
      ['CLIENT', 'PAUSE', 100_000, 'WRITE'],
      on(1),
      ['GET', 'k'],
      ['SET', 'k', 'v'],
      ['GET', 'k'],
      on(2),
      ['MULTI'],
      ['GET', 'a-string'],
      ['EXEC'],
      ['MULTI'],
      ['SET', 'j', 'v'],
      ['EXEC'],
      on(3),
      ['EVAL_RO', 'return 1', 0],
      ['EVAL', 'return 1', 0],
      on(4),
      ['PUBLISH', 'a', 'b'],
      on(5),
      ['PFCOUNT', 'h'],
      on(0),
      ['CLIENT', 'LIST', 'ID', idOf(1), idOf(3)],
      // No CLIENT UNBLOCK here: Redis 8.0 crashes if the client is held by a pause.
      ['EXISTS', 'k', 'j'],
      ['CLIENT', 'UNPAUSE'],
      on(0),
    ],
    'a password leaves open connections in, until they reset': [
      ['CONFIG', 'SET', 'requirepass', 'p'],
      ['PING'],
      ['RESET'],
      ['PING'],
      ['NOSUCH'],
      ['GET'],
      ['MULTI'],
      ['HELLO'],
      ['HELLO', 4],
      ['HELLO', 3, 'SETNAME', 'a'],
      ['AUTH', 'p'],
      ['RESET'],
      ['HELLO', 2, 'AUTH', 'default', 'p'],
      ['CONFIG', 'SET', 'requirepass', ''],
    ],
    'a monitor sees commands, but no password': [
      on(1),
      ['MONITOR'],
      ['PING'],
      ['GET', 'a'],
      ['PUBLISH', 'a', 'b'],
      ['MONITOR'],
      on(0),
      ['SET', 'é\udcff', '"\n'],
      ['SELECT', 1],
      ['NOSUCH'],
      ['GET'],
      ['INCRBY', 'k', 'x'],
      ['MULTI'],
      ['GET', 'a'],
      ['EXEC'],
      ['CONFIG', 'GET', 'hz0'],
      ['AUTH', 'default', 'p'],
      ['EVAL', 'redis.call("select", 15) return redis.call("get", "a")', 0],
      ['HELLO', 2, 'AUTH', 'default', 'p'],
      ['BLPOP', 'q', '0.001'],
      ['CLIENT', 'GETNAME'],
      on(2),
      ['BLPOP', 'q', 0],
      on(3),
      ['RPUSH', 'q', 'a'],
      on(1),
      ['RESET'],
      on(0),
    ],
    'killing clients by type and by local address': [
      ...['master', 'slave', 'replica', 'pubsub'].map((type) => ['CLIENT', 'KILL', 'TYPE', type]),
      ['CLIENT', 'KILL', 'LADDR', 'x', 'SKIPME', 'no'],
      ['CLIENT', 'LIST', 'TYPE', 'replica'],
      ['ACL', 'USERS'],
      ['ROLE'],
    ],
    'a flag or a cursor ends at a NUL': [
      ['SET', 'k', 'v', 'nx\0x'],
      ['CLIENT', 'NO-TOUCH', 'OFF\0x'],
      ...['0\0x', '-1\0'].map((cursor) => ['SCAN', cursor, 'MATCH', 'k', 'COUNT', 1000]),
    ],
    'a name is checked only as far as a NUL': [
      ['CLIENT', 'SETNAME', 'a\0 b'],
      ['CLIENT', 'SETINFO', 'LIB-VER', 'a\0b'],
      ['CLIENT', 'GETNAME'],
      ['CLIENT', 'INFO'],
    ],
  },
  comparisons: {
    'client|id': sameShape,
    // Its replication offset depends on all that the real server has done.
    role: sameShape,
    'client|info': sameClients,
    'client|list': sameClients,
  },
};
