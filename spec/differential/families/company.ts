// The data families' steps among other clients: ones that block, watch, cache and listen. These
// stay from step to step, so they also meet whatever else the sequence does.

import fc, { type Arbitrary } from 'fast-check';
import type { Argv } from '../../support/resp.js';
import {
  exactly,
  optional,
  pick,
  RELAY,
  repeat,
  sequence,
  some,
  type Part,
} from '../arbitraries.js';
import { BLOCKERS, from, idOf } from '../connections.js';
import { loadFamilies, type Family, type Step } from '../family.js';

const [SECOND, WATCHER, CACHE, LISTENER] = [1, 2, 3, 4];

/** Each data family's steps, and the keys that they mostly use. */
const subjects = await Promise.all(
  Object.entries({
    bitmap: 'bits',
    dump: 'dump',
    geo: 'geo',
    hash: 'hash',
    'hash-expiry': 'expiring-hash',
    hyperloglog: 'hll',
    key: 'key',
    list: 'list',
    set: 'set',
    'sorted-set': 'zset',
    stream: 'stream',
    string: 'string',
  }).map(async ([name, stem]) => ({
    name,
    step: fc.oneof(...(await loadFamilies([name])).steps),
    key: pick(`${stem}1`, `${stem}1`, `${stem}2`, `${stem}3`),
  })),
);

const isTransaction = (step: Step) => step.some(([name]) => name === 'MULTI');
const inTransaction = (step: Step): Step =>
  isTransaction(step) ? step : [['MULTI'], ...step, ['EXEC']];

/** A script's SELECT ends with it, and a step of several commands may count on what the first did. */
const inScript = (step: Step): Step =>
  step.length > 1 || step[0][0] === 'SELECT' ? step : [['EVAL', RELAY, 0, ...step[0]] as Argv];

/** Steps as they are, in transactions and in scripts, from either of two connections. */
function work(step: Arbitrary<Step>): Arbitrary<Step> {
  const dressed = fc.oneof(step, step.map(inScript));
  const run = fc.oneof(some(dressed, 6), some(dressed, 3).map(inTransaction));
  return fc.oneof(run, from(SECOND, run));
}

const end = pick('LEFT', 'RIGHT');

function blockingCommands(key: Part): Record<string, Part> {
  const keys = pick([1, key], [2, key, key]);
  const list = pick(
    [pick('BLPOP', 'BRPOP'), repeat(key, 1, 2), 0],
    ['BLMPOP', 0, keys, end, optional('COUNT', 2)],
    ['BLMOVE', key, pick(key, 'a-string'), end, end, 0],
    ['BRPOPLPUSH', key, key, 0],
  );
  const sortedSet = pick(
    [pick('BZPOPMIN', 'BZPOPMAX'), repeat(key, 1, 2), 0],
    ['BZMPOP', 0, keys, pick('MIN', 'MAX'), optional('COUNT', 2)],
  );
  const options = [optional('COUNT', 1), 'BLOCK', 0];
  const stream = pick(
    ['XREAD', options, 'STREAMS', pick([key, pick('$', '3-0')], [key, key, '$', '$'])],
    ['XREADGROUP', 'GROUP', 'g', 'waiting', options, optional('NOACK'), 'STREAMS', key, '>'],
  );
  return { list, 'sorted-set': sortedSet, stream, key: pick(list, sortedSet) };
}

/** A client gives up any wait that it is in, and starts another. */
const blocks = (command: Part) =>
  fc.oneof(
    ...BLOCKERS.map((blocker) =>
      sequence(
        exactly('CLIENT', 'UNBLOCK', idOf(blocker), optional(pick('TIMEOUT', 'ERROR'))),
        from(blocker, exactly(command)),
      ),
    ),
  );

const blocking = subjects.flatMap(({ name, step, key }) => {
  const command = blockingCommands(key)[name];
  if (!command) return [];
  const emptied = exactly('DEL', name === 'stream' ? 'stream2' : key);
  return sequence(emptied, some(blocks(command), 2), work(step));
});

const watching = subjects.map(({ step, key }) =>
  sequence(
    from(WATCHER, exactly('WATCH', key)),
    fc.oneof(step, step.map(inScript)),
    from(WATCHER, exactly('MULTI'), exactly('EXEC')),
  ),
);

const caching = subjects.map(({ step, key }) =>
  sequence(
    from(CACHE, exactly('HELLO', 3), exactly('CLIENT', 'TRACKING', 'ON'), exactly('TYPE', key)),
    work(step),
  ),
);

const listening = subjects.map(({ step }) =>
  sequence(
    exactly('CONFIG', 'SET', 'notify-keyspace-events', 'EAn'),
    from(LISTENER, exactly('PSUBSCRIBE', '__key*')),
    work(step),
    exactly('CONFIG', 'SET', 'notify-keyspace-events', ''),
  ),
);

export const family: Family = {
  setup: [['CONFIG', 'SET', 'stream-node-max-entries', 3, 'stream-node-max-bytes', 64]],
  steps: [blocking, blocking, watching, caching, listening].map((each) => fc.oneof(...each)),
};
