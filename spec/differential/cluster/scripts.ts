import fc, { type Arbitrary } from 'fast-check';
import type { Argv } from '../../support/resp.js';
import {
  between,
  command,
  exactly,
  mostly,
  oddText,
  pick,
  repeat,
  RELAY,
  sequence,
  some,
} from '../arbitraries.js';
import { loadFamilies, type Step } from '../family.js';
import { CRASH, NODES, REPLICA, SETTLE, type Line, type Script } from './script.js';

/** The slot of `b`, which is node 0's, and is the one that moves. `f` is node 0's too, `c` 1's, `a` 2's. */
const SLOT = 3300;

const STEPS_PER_SCRIPT = 150;

const DATA_FAMILIES =
  'bitmap dump geo hash hash-expiry hyperloglog key list set sort sorted-set stream string';

const inSlot = pick('b', '{b}1', '{b}2');
const key = mostly(inSlot, 'f', 'c', 'a');
const oddKey = repeat(pick('{', '}', '{}', 'b', 'é', '~', oddText), 1, 5).map((parts) =>
  parts.map(String).join(''),
);
const channel = pick('b', 'b', 'f', 'c');
const slot = mostly(SLOT, 0, 16_383, 16_384, -1, 'x');

const dataCall = pick(
  ['GET', key],
  ['SET', key, between(1, 3)],
  ['DEL', repeat(key, 1, 2)],
  ['MGET', repeat(key, 1, 3)],
  ['MSET', key, 1, key, 2],
  ['RENAMENX', key, key],
  ['DBSIZE'],
);

const SHEBANGS = ['', '#!lua\n', '#!lua flags=no-writes\n', '#!lua flags=allow-cross-slot-keys\n'];
const TWO_READS = "return {redis.pcall('GET', ARGV[1]), redis.pcall('GET', ARGV[2])}";
const scriptOf = (body: string) =>
  mostly(pick(...SHEBANGS.map((line) => line + body)), `#!lua flags=no-cluster\n${body}`);
const declared = pick(0, 0, [1, key], [1, key], [2, key, key]);

const call = fc.oneof(
  { weight: 4, arbitrary: exactly(dataCall) },
  { weight: 2, arbitrary: exactly(mostly('EVAL', 'EVAL_RO'), scriptOf(RELAY), declared, dataCall) },
);

const pattern = pick(
  '#',
  'nosort',
  '*',
  '{b}*',
  '{b}*->f',
  '{*}',
  '*{b}',
  '{f}*',
  '{}{b}*',
  'b',
  '{b*',
);

const onAnyNode = fc.oneof(
  { weight: 8, arbitrary: call },
  { weight: 3, arbitrary: sequence(exactly('ASKING'), some(call, 2)) },
  {
    weight: 3,
    arbitrary: sequence(
      exactly(pick('ASKING', 'PING')),
      exactly('MULTI'),
      some(call, 3),
      exactly('EXEC'),
    ),
  },
  ...[
    exactly(mostly('READONLY', 'READWRITE', 'RESET')),
    sequence(exactly('WATCH', repeat(key, 1, 2)), exactly('UNWATCH')),
    command('CLUSTER', 'KEYSLOT', oddKey),
    exactly(
      'CLUSTER',
      pick(['COUNTKEYSINSLOT', slot], ['GETKEYSINSLOT', slot, mostly(9, 0, -1, 'x')]),
    ),
    exactly(
      pick(
        ['CLUSTER', pick('SLOTS', 'MYID', 'NONE')],
        ['CONFIG', 'GET', pick('databases', 'cluster-enabled')],
        ['INFO', 'cluster'],
      ),
    ),
    exactly(
      pick(
        ['SELECT', pick(0, 1, 16, 'x')],
        ['MOVE', key, 1],
        ['SWAPDB', 0, 1],
        ['COPY', key, key, 'DB', pick(0, 1, 'x')],
        ['REPLICAOF', 'NO', 'ONE'],
      ),
    ),
    exactly(pick('SORT', 'SORT_RO'), '{b}none', repeat([pick('BY', 'GET'), pattern], 1, 2)),
    exactly(pick('PUBLISH', 'SPUBLISH'), channel, between(1, 99)),
    exactly('PUBSUB', pick('NUMSUB', 'SHARDNUMSUB'), channel),
  ].map((arbitrary) => ({ weight: 1, arbitrary })),
);

const subscription = exactly(
  pick(
    [pick('SUBSCRIBE', 'UNSUBSCRIBE', 'SUNSUBSCRIBE'), channel],
    ['SSUBSCRIBE', repeat(channel, 1, 2)],
    ['PSUBSCRIBE', 'b*'],
  ),
);

const on = (connection: Arbitrary<unknown>, step: Arbitrary<Step>): Arbitrary<Line[]> =>
  fc
    .tuple(connection, step)
    .map(([number, calls]) => calls.map((argv): Line => [number as number, ...argv]));

const setSlot = (node: number, ...rest: Argv): Line => [node, 'CLUSTER', 'SETSLOT', SLOT, ...rest];
const HALF_WAY = [setSlot(1, 'IMPORTING', '@0'), setSlot(0, 'MIGRATING', '@1')];
const STABLE = [setSlot(0, 'STABLE'), setSlot(1, 'STABLE')];

/** No slot is moving meanwhile, for then Redis looks for the second key in the first one's slot. */
const crossingSlots = on(
  pick(0, 0, REPLICA),
  exactly('EVAL', scriptOf(TWO_READS), declared, pick(key, 'f'), key),
).map((lines) => [...STABLE, ...lines]);

const anyLines = fc.oneof(
  { weight: 30, arbitrary: on(pick(0, 0, 0, 1, 1, 2, REPLICA, REPLICA), onAnyNode) },
  { weight: 2, arbitrary: on(between(NODES, 2 * NODES - 1), subscription) },
  { weight: 2, arbitrary: fc.constant(HALF_WAY) },
  { weight: 2, arbitrary: crossingSlots },
);

const probes = (...nodes: number[]): Line[] =>
  nodes.flatMap((node): Line[] => [
    [node, 'GET', 'b'],
    [node, 'SET', 'f', node],
    [node, 'EVAL', RELAY, 0, 'GET', 'f'],
    [node, 'EVAL', RELAY, 0, 'SET', 'f', 1],
    [node, 'SPUBLISH', 'f', node],
    [node, 'DBSIZE'],
  ]);

/** It changes the cluster for good, and so comes last. */
const UPHEAVAL: Script = {
  title: 'A move, a failover and a crash',
  lines: [
    ...[
      ['NODE', 'x'],
      ['NODE', '@3'],
      ['MIGRATING', 'x'],
      ['IMPORTING', '@1'],
      ['STABLE', 1],
      ['ELSE'],
    ].map((rest) => setSlot(0, ...rest)),
    setSlot(1, 'MIGRATING', '@0'),
    setSlot(REPLICA, 'STABLE'),
    [0, 'CLUSTER', 'SETSLOT', 16_384, 'STABLE'],
    [0, 'CLUSTER', 'FAILOVER'],
    [0, 'CLUSTER', 'REPLICAS', '@3'],
    [0, 'SET', 'b', 1],
    setSlot(0, 'NODE', '@1'),
    [0, 'WAIT', 1, 0],
    [NODES, 'BLPOP', '{b}list', 0],
    [NODES + REPLICA, 'SSUBSCRIBE', 'b'],
    [REPLICA, 'READONLY'],
    ...HALF_WAY,
    setSlot(1, 'NODE', '@1'),
    [0, SETTLE],
    [0, 'CLUSTER', 'SLOTS'],
    ...probes(0, 1, REPLICA),

    [NODES, 'BLPOP', '{f}list', 0],
    [0, 'MULTI'],
    [0, 'SET', 'f', 'queued'],
    [REPLICA, 'CLUSTER', 'FAILOVER'],
    [0, SETTLE],
    [0, 'EXEC'],
    [1, 'CLUSTER', 'SLOTS'],
    ...probes(0, 1, REPLICA),

    [NODES + 1, 'BLPOP', '{c}list', 0],
    [2, CRASH],
    ...probes(1, REPLICA),
    [REPLICA, 'CONFIG', 'SET', 'cluster-allow-reads-when-down', 'yes'],
    ...probes(REPLICA),
  ],
};

/** Scripts of about `commands` lines in all. Every other one only asks where the families' commands go. */
export async function* scripts(seed: number, commands: number): AsyncGenerator<Script> {
  const { steps } = await loadFamilies(DATA_FAMILIES.split(' '));
  // In a transaction, a command is placed but not run.
  const placements = fc
    .oneof(...steps)
    .map((step) => step.filter(isPlain).map((argv): Line => [0, ...argv]));

  for (let round = 0, count = 0; count < commands; round++) {
    const random = { seed: seed * 1_000_003 + round, unbiased: true, numRuns: STEPS_PER_SCRIPT };
    const lines: Line[] =
      round % 2 === 0
        ? [...fc.sample(anyLines, random).flat(), ...STABLE]
        : [[0, 'MULTI'], ...fc.sample(placements, random).flat(), [0, 'DISCARD']];
    count += lines.length;
    yield { title: `Seed ${seed}, round ${round}`, lines };
  }
  yield UPHEAVAL;
}

/** Whether a family's command can be queued on the first connection. */
function isPlain(argv: Argv): boolean {
  return (
    !/^(?:multi|exec|discard|watch)$/i.test(`${argv[0]}`) &&
    !argv.some((word) => `${word}`[0] === '@')
  );
}
