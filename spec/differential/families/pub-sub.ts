import fc from 'fast-check';
import {
  atomically,
  command,
  exactly,
  mostly,
  oddText,
  optional,
  pick,
  repeat,
  sequence,
  some,
  text,
} from '../arbitraries.js';
import { unordered } from '../comparisons.js';
import { from } from '../connections.js';
import type { Family } from '../family.js';

const channel = mostly(pick('a', 'b', 'ab'), oddText);
const pattern = pick('*', 'a*', '?', '??', '[a-b]', '[^a]*', '*b', '\\a', '[', 'é');

const publish = command(pick('PUBLISH', 'PUBLISH', 'SPUBLISH'), channel, text);

// Redis walks its patterns, and a client's channels, in no fixed order. So a session holds one
// pattern at most, and leaves its channels by name.
const whileSubscribed = fc.oneof(
  command(pick('SUBSCRIBE', 'SSUBSCRIBE'), repeat(channel)),
  exactly(pick('UNSUBSCRIBE', 'SUNSUBSCRIBE'), repeat(channel)),
  command('PUNSUBSCRIBE', optional(pattern)),
  publish,
  command('PUBSUB', pick('CHANNELS', 'SHARDCHANNELS'), optional(pattern)),
  command('PUBSUB', pick('NUMSUB', 'SHARDNUMSUB'), repeat(channel, 0)),
  command('PUBSUB', 'NUMPAT'),
  command('PING', optional(text)),
  command('GET', 'a-string'),
);

export const family: Family = {
  steps: [
    command(pick('UNSUBSCRIBE', 'PUNSUBSCRIBE', 'SUNSUBSCRIBE')),
    sequence(
      exactly('HELLO', pick(2, 3, 3)),
      exactly(pick(['PSUBSCRIBE', pattern], ['SUBSCRIBE', channel])),
      some(whileSubscribed, 10),
      exactly('RESET'),
    ),
    sequence(
      from(1, exactly('HELLO', pick(2, 3)), exactly('PSUBSCRIBE', pattern)),
      some(fc.oneof(from(1, whileSubscribed), publish, atomically(publish, publish)), 8),
      from(1, exactly('RESET')),
    ),
  ],
  comparisons: { 'pubsub|channels': unordered(), 'pubsub|shardchannels': unordered() },
  regressions: {
    'a subscriber hears its own transaction and script after their replies': [
      ['HELLO', 3],
      ['SUBSCRIBE', 'a'],
      ['MULTI'],
      ['PUBLISH', 'a', 1],
      ['UNSUBSCRIBE', 'b'],
      ['PING'],
      ['EXEC'],
      ['EVAL', 'return redis.call("publish", "a", 2)', 0],
      ['MULTI'],
      ['PUBLISH', 'a', 3],
      ['UNSUBSCRIBE', 'a'],
      ['EXEC'],
    ],
    'no wildcard matches the empty channel': [
      ['HELLO', 3],
      ['PSUBSCRIBE', '*'],
      ['SUBSCRIBE', ''],
      ['PUBLISH', '', 'm'],
      ['PUBSUB', 'CHANNELS', '*'],
      ['PUBSUB', 'CHANNELS'],
    ],
    'subscriptions in a transaction': [
      ['MULTI'],
      ['SUBSCRIBE', 'a'],
      ['SSUBSCRIBE', 'a'],
      ['PING'],
      ['EXEC'],
    ],
    'pushes are sent while replies are off': [
      ['CLIENT', 'REPLY', 'OFF'],
      ['SUBSCRIBE', 'a', 'b'],
      ['PUBLISH', 'a', 'm'],
    ],
    'keyspace notifications': [
      ['CONFIG', 'SET', 'notify-keyspace-events', 'KEA'],
      ['PSUBSCRIBE', '__key*'],
      ['SET', 'k', 'v', 'EX', 1000],
      ['DEL', 'k'],
      ['RESET'],
      ['CONFIG', 'SET', 'notify-keyspace-events', ''],
    ],
  },
};
