// Lua on the stand-in: a small script, BullMQ and the interpreter alone. Needs REDIS_SERVER.

import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { createIoredis } from 'keyloft/ioredis';
import { StandIn, type Link, type LinkListener } from 'keyloft/stand-in';
import { createRequire } from 'node:module';
import { startRedis } from '../spec/support/redis-server.js';
import { LIMITER } from './clients/works.js';
import { isolated } from './support/isolate.js';
import { nanosPerOperation } from './support/measure.js';
import { printTable, times } from './support/report.js';

const require = createRequire(import.meta.url);
const options = { maxRetriesPerRequest: null };

/** Adds up the time that it spends serving, which leaves what the client itself costs. */
class TimedStandIn extends StandIn {
  static milliseconds = 0;

  override connect(listener: LinkListener): Link {
    const link = super.connect(listener);
    const write: Link['write'] = (chunk) => {
      const start = performance.now();
      link.write(chunk);
      TimedStandIn.milliseconds += performance.now() - start;
    };
    return { write, close: () => link.close() };
  }
}

const contestants = {
  keyloft: () => createIoredis(new StandIn(), options),
  'Redis on loopback': async () => {
    const { host, port } = await startRedis();
    return new Redis({ ...options, host, port });
  },
  'js-redis-server': (): Promise<Redis> => require('js-redis-server').createIoredisMock(),
  'ioredis-mock': (): Redis => new (require('ioredis-mock'))(),
};
type Contestant = keyof typeof contestants;

const programs: Record<string, string> = {
  'Arithmetic loop': 'local n = 0 for i = 1, 1e5 do n = (n + i * 3) % 1000 end return n',
  Recursion:
    'local function f(n) if n < 2 then return n end return f(n - 1) + f(n - 2) end return f(20)',
  'Tables and sorting': `local t = {} for i = 1, 5000 do t[i] = {id = i, rank = i * 7919 % 5003} end
    table.sort(t, function(a, b) return a.rank < b.rank end) return t[1].id`,
  'Strings and patterns': `local n = 0 for i = 1, 2000 do
    local kind, id = string.match(string.format('user:%d:', i) .. 'name', '^(%a+):(%d+)') n = n + #kind + id end return n`,
  'cjson and cmsgpack': `local job = {name = 'send', tags = {'a', 'b'}, delay = 5000, data = {to = 'ada', cost = 1.5}}
    for i = 1, 500 do job = cmsgpack.unpack(cmsgpack.pack(cjson.decode(cjson.encode(job)))) end return job.delay`,
  'redis.call': `for i = 1, 2000 do redis.call('hset', 'h', i, i) redis.call('hget', 'h', i) end return 1`,
};

const binary = (length: number) =>
  Buffer.from(Array.from({ length }, (_, i) => Math.imul(i * i + 1, 0x9e3779b1) >>> 24));

const FILL = `for i = 1, 10000 do
  redis.call('rpush', 'list', 'item:' .. i) redis.call('rpush', 'accented', 'élément:' .. i)
  redis.call('hset', 'hash', 'field:' .. i, i) redis.call('zadd', 'zset', i / 4, 'member:' .. i) end`;
const RELAY = `redis.call('set', 'k', ARGV[1]) return #redis.call('get', 'k')`;
const BUILD = `for i = 1, ARGV[2] do redis.call('set', 'k', ARGV[1] .. i) end`;

/** Scripts whose time goes on moving data between Lua and commands, with their arguments. */
const transfers: Record<string, [source: string, ...args: (string | number | Buffer)[]]> = {
  'LRANGE of 10,000': [`return #redis.call('lrange', 'list', 0, -1)`],
  'LRANGE of 10,000, non-ASCII': [`return #redis.call('lrange', 'accented', 0, -1)`],
  'HGETALL of 10,000': [`return #redis.call('hgetall', 'hash')`],
  'ZRANGE of 10,000 with scores': [`return #redis.call('zrange', 'zset', 0, -1, 'withscores')`],
  '100 kB from ARGV and back, ASCII': [RELAY, 'x'.repeat(1e5)],
  '100 kB from ARGV and back, non-ASCII': [RELAY, 'héllo 日本'.repeat(8000)],
  '100 kB from ARGV and back, binary': [RELAY, binary(1e5)],
  '1,000 new values of 100 B, non-ASCII': [BUILD, 'héllo 日本'.repeat(8), 1000],
  '1,000 new values of 100 B, binary': [BUILD, binary(100), 1000],
};

interface Job {
  contestant: Contestant;
  task: 'small' | 'programs' | 'transfers' | 'bullmq';
  concurrency?: number;
}

async function smallScript(client: Redis): Promise<number> {
  client.defineCommand('limit', { numberOfKeys: 1, lua: LIMITER });
  const limiter = client as Redis & { limit(key: string, window: number): Promise<number> };
  const batch = async () => {
    for (let i = 0; i < 100; i++) await limiter.limit(`user:${i}`, 60_000);
  };
  return (await nanosPerOperation(100, batch, { time: 1000, warmupTime: 1000 })) / 1000;
}

async function timeEach(client: Redis, scripts: (typeof transfers)[string][]): Promise<number[]> {
  const milliseconds = [];
  for (const [source, ...args] of scripts) {
    const run = async () => client.eval(source, 0, ...args);
    milliseconds.push((await nanosPerOperation(1, run, { warmupTime: 500 })) / 1e6);
  }
  return milliseconds;
}

/**
 * Jobs are added by as many producers as the worker has lanes, while it takes them. Returns the jobs
 * a second, and how many there would be if a `TimedStandIn` took no time.
 */
async function jobsPerSecond(connection: Redis, concurrency: number): Promise<number[]> {
  const JOBS = 500;
  const queue = new Queue('jobs', { connection, defaultJobOptions: { removeOnComplete: 100 } });
  const worker = new Worker('jobs', async (job) => job.data.n, { connection, concurrency });
  const batch = async () => {
    let left = JOBS;
    const drained = new Promise((resolve) => worker.on('completed', () => --left || resolve(0)));
    const produce = async () => {
      for (let n = 0; n < JOBS / concurrency; n++) await queue.add('send', { n, to: 'ada' });
    };
    await Promise.all([drained, ...Array.from({ length: concurrency }, produce)]);
    worker.removeAllListeners('completed');
  };
  await nanosPerOperation(JOBS, batch, { time: 6000 });
  const start = performance.now();
  TimedStandIn.milliseconds = 0;
  const rate = 1e9 / (await nanosPerOperation(JOBS, batch, { time: 4000 }));
  return [rate, rate / (1 - TimedStandIn.milliseconds / (performance.now() - start))];
}

const measure = await isolated(async ({ contestant, task, concurrency = 1 }: Job) => {
  if (task === 'bullmq' && contestant === 'keyloft') {
    return jobsPerSecond(createIoredis(new TimedStandIn(), options), concurrency);
  }
  const client = await contestants[contestant]();
  if (task === 'small') return [await smallScript(client)];
  if (task === 'bullmq') return jobsPerSecond(client, concurrency);
  if (task === 'programs')
    return timeEach(
      client,
      Object.values(programs).map((source) => [source]),
    );
  await client.eval(FILL, 0);
  return timeEach(client, Object.values(transfers));
});

const sideBySide = (job: Omit<Job, 'contestant'>) =>
  (['keyloft', 'Redis on loopback'] as const).map((contestant) => measure({ ...job, contestant }));

function compareScripts(title: string, task: Job['task'], names: string[]): void {
  const [ours, real] = sideBySide({ task });
  printTable(
    `${title}, in milliseconds`,
    ['Script', 'keyloft', 'Redis on loopback', "keyloft's lead"],
    names.map((name, i) => [
      name,
      ours[i].toFixed(2),
      real[i].toFixed(2),
      times(real[i] / ours[i]),
    ]),
  );
}

const sections = {
  small() {
    const names = Object.keys(contestants) as Contestant[];
    const micros = names.map((contestant) => measure({ contestant, task: 'small' })[0]);
    printTable(
      'A small script through ioredis, awaited',
      ['Server', 'µs a call', "keyloft's lead"],
      names.map((name, i) => [name, micros[i], times(micros[i] / micros[0])]),
    );
  },
  bullmq() {
    printTable(
      'BullMQ jobs added and completed each second',
      [
        'Concurrency',
        'keyloft',
        'Redis on loopback',
        "keyloft's lead",
        'Lead if the stand-in took no time',
      ],
      [1, 20].map((concurrency) => {
        const [[ours, ceiling], [real]] = sideBySide({ task: 'bullmq', concurrency });
        return [concurrency, ours, real, times(ours / real), times(ceiling / real)];
      }),
    );
  },
  programs: () => compareScripts('Long scripts', 'programs', Object.keys(programs)),
  transfers: () => compareScripts('Data through redis.call', 'transfers', Object.keys(transfers)),
};

const [only] = process.argv.slice(2);
for (const [name, print] of Object.entries(sections)) if (!only || only === name) print();
