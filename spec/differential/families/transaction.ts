import fc from 'fast-check';
import { command, exactly, keyOf, pick, repeat, sequence, text } from '../arbitraries.js';
import { on, swapping } from '../connections.js';
import type { Family } from '../family.js';

const key = keyOf('watched');

const work = fc.oneof(
  command('SET', key, text),
  command('GET', key),
  command('INCR', key),
  command('DEL', key),
  command('RPUSH', key, text),
  command('PERSIST', key),
  command('RENAME', key, key),
  command('PING'),
);

const trouble = fc.oneof(
  command(pick('MULTI', 'UNWATCH', 'NOSUCH', 'FLUSHDB')),
  command('WATCH', key),
  command('SELECT', pick(0, 1)),
  swapping(command('SWAPDB', 0, 1)),
  exactly('WAIT', 1, 1),
);

const some = fc
  .array(fc.oneof({ arbitrary: work, weight: 4 }, { arbitrary: trouble, weight: 1 }), {
    maxLength: 4,
  })
  .map((steps) => steps.flat());

export const family: Family = {
  steps: [
    work,
    command(pick('EXEC', 'DISCARD', 'UNWATCH')),
    sequence(
      command('WATCH', repeat(key, 1, 2)),
      some,
      command('MULTI'),
      some,
      command(pick('EXEC', 'EXEC', 'EXEC', 'DISCARD', 'RESET')),
      exactly('DISCARD'),
    ),
  ],
  regressions: {
    'a watch is tripped by a swap or a flush only if its key exists': [
      ['SWAPDB', 0, 1],
      ['FLUSHDB'],
      ['FLUSHALL'],
    ].flatMap((change) => [
      ['SET', 'k', 'v'],
      on(1),
      ['WATCH', 'k'],
      on(2),
      ['WATCH', 'missing'],
      on(0),
      change,
      ...[1, 2].flatMap((client) => [on(client), ['MULTI'], ['EXEC']]),
      on(0),
    ]),
    'commands that are not queued': [
      ['MULTI'],
      ['WATCH'],
      ['EXEC'],
      ['MULTI'],
      ['MULTI', 'x'],
      ['EXEC'],
      ['MULTI'],
      ['EXEC', 'x'],
      ['EXEC'],
      ['MULTI'],
      ['DISCARD', 'x'],
      ['EXEC'],
      ['MULTI'],
      ['WATCH', 'k'],
      ['EXEC'],
      ['MULTI'],
      ['CLIENT', 'NOSUCH'],
      ['EXEC'],
    ],
    'a reply keeps the protocol that its command ran in': [
      ['MULTI'],
      ['GET', 'nothing'],
      ['HELLO', 3],
      ['GET', 'nothing'],
      ['HELLO', 2],
      ['GET', 'nothing'],
      ['EXEC'],
    ],
    'a command that may not be queued dooms the transaction': [['MULTI'], ['SAVE'], ['EXEC']],
    'MONITOR is queued, and then refused': [['MULTI'], ['MONITOR'], ['EXEC']],
  },
};
