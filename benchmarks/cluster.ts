// What a cluster costs beside a single stand-in: for each command, and to be ready.

import assert from 'node:assert/strict';
import { StandIn, StandInCluster } from 'keyloft/stand-in';
import { isolated } from './support/isolate.js';
import { median, mediansOf, nanosPerOperation } from './support/measure.js';
import { printTable, times } from './support/report.js';

const ROUNDS = 5;
const VALUE = 'a value of a common size';
const ids = Array.from({ length: 1000 }, (_, i) => i);

type Argv = [name: string, ...args: string[]];

/** Each gives a command, with its first key. */
const WORKLOADS: Record<string, (id: number) => [key: string, argv: Argv]> = {
  GET: (id) => [`user:${id}`, ['GET', `user:${id}`]],
  SET: (id) => [`user:${id}`, ['SET', `user:${id}`, VALUE]],
  'HSET, with a hash tag': (id) => [`{${id}}`, ['HSET', `cart:{${id}}:items`, 'field', VALUE]],
  'MGET of 3': (id) => [`{${id}}`, ['MGET', `{${id}}:a`, `{${id}}:b`, `{${id}}:c`]],
  'EVAL of a GET': (id) => [
    `user:${id}`,
    ['EVAL', "return redis.call('GET', KEYS[1])", '1', `user:${id}`],
  ],
};

const CREATORS = {
  single: () => new StandIn(),
  '3 shards': () => new StandInCluster(),
  '3 shards, 1 replica each': () => new StandInCluster({ replicas: 1 }),
};

type Kind = keyof typeof CREATORS;
type Job = { kind: Kind; workload: string } | { kind: Kind; isFirst: boolean };

const encode = (argv: Argv): string =>
  `*${argv.length}\r\n${argv.map((word) => `$${word.length}\r\n${word}\r\n`).join('')}`;

const nodeFor = (server: StandIn | StandInCluster, key: string): StandIn =>
  server instanceof StandIn ? server : server.nodeFor(key);

/** Over connections with no client on them, whose own cost would hide the difference. */
function nanosPerCommand(kind: Kind, workload: string): Promise<number> {
  const server = CREATORS[kind]();
  const onData = (reply: Uint8Array): void => assert(reply[0] !== '-'.charCodeAt(0));
  const nodes = server instanceof StandIn ? [server] : server.nodes;
  const links = new Map<StandIn, ReturnType<StandIn['connect']>>(
    nodes.map((node) => [node, node.connect({ onData })]),
  );
  const requests = ids.map((id) => {
    const [key, argv] = WORKLOADS[workload](id);
    nodeFor(server, `user:${id}`).db.set(`user:${id}`, VALUE);
    return { link: links.get(nodeFor(server, key))!, text: encode(argv) };
  });
  const batch = (): void => requests.forEach(({ link, text }) => link.write(text));
  return nanosPerOperation(requests.length, batch, { time: 200 });
}

/** From construction to the reply to a first write. */
function millisUntilReady(kind: Kind): number {
  const start = performance.now();
  nodeFor(CREATORS[kind](), 'key').call('SET', 'key', VALUE);
  return performance.now() - start;
}

const run = await isolated((job: Job) => {
  if ('workload' in job) return nanosPerCommand(job.kind, job.workload);
  if (job.isFirst) return millisUntilReady(job.kind);
  return median(Array.from({ length: 21 }, () => millisUntilReady(job.kind)));
});

const medians = (jobs: Job[]): number[] => mediansOf(jobs, run, ROUNDS);

printTable(
  'A command over a connection (ns)',
  ['Command', 'Single', 'Cluster', 'As a multiple'],
  Object.keys(WORKLOADS).map((workload) => {
    const [single, cluster] = medians([
      { kind: 'single', workload },
      { kind: '3 shards, 1 replica each', workload },
    ]);
    return [workload, single, cluster, times(cluster / single)];
  }),
);

printTable(
  'Ready for a command (ms)',
  ['Stand-in', 'The first in a process', 'A later one'],
  (Object.keys(CREATORS) as Kind[]).map((kind) => [
    kind,
    ...medians([true, false].map((isFirst) => ({ kind, isFirst }))).map((ms) => ms.toFixed(2)),
  ]),
);
