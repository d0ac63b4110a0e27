import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { delimiter, join } from 'node:path';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { promisify } from 'node:util';
import { duplexOf } from 'keyloft/node-stream';
import { StandIn, StandInCluster } from 'keyloft/stand-in';
import { describe, expect, it, onTestFinished } from 'vitest';

const clientCount = (standIn: StandIn) =>
  Number(/connected_clients:(\d+)/.exec(standIn.call('INFO', 'clients') as string)![1]);

it('answers what was written before its end, and then ends', async () => {
  const standIn = new StandIn();
  expect(await text(duplexOf(standIn).end('SET k v\r\nGET k\r\n'))).toBe('+OK\r\n$1\r\nv\r\n');
  expect(clientCount(standIn)).toBe(0);
});

it('takes no commands while its replies go unread', async () => {
  const standIn = new StandIn();
  standIn.db.set('big', 'x'.repeat(100_000));
  const stream = duplexOf(standIn);
  for (let i = 0; i < 50; i++) stream.write('INCR n\r\nGET big\r\n');
  await setImmediate();
  expect(standIn.db.get('n')).toBe('1');
  expect((await text(stream.end())).length).toBeGreaterThan(5_000_000);
  expect(standIn.db.get('n')).toBe('50');
});

it('closes when the server hangs up', async () => {
  const standIn = new StandIn();
  const stream = duplexOf(standIn).resume();
  standIn.dropConnections();
  await once(stream, 'close');
  expect(stream.errored).toBeNull();
});

it('gives up a blocked command when it is destroyed', () => {
  const standIn = new StandIn();
  const stream = duplexOf(standIn);
  stream.write('BLPOP jobs 0\r\n');
  stream.destroy();
  standIn.db.rpush('jobs', 'a');
  expect([standIn.db.llen('jobs'), clientCount(standIn)]).toEqual([1, 0]);
});

it('fails while the stand-in is down', async () => {
  const standIn = new StandIn();
  standIn.goDown();
  await expect(text(duplexOf(standIn).end('PING\r\n'))).rejects.toMatchObject({
    code: 'ECONNREFUSED',
  });
});

describe("served from the user's own server", () => {
  const directories = [
    join(import.meta.dirname, '../runtimes/node_modules/.bin'),
    ...process.env.PATH!.split(delimiter),
  ];
  const find = (name: string) => directories.map((path) => join(path, name)).find(existsSync);
  const programs = {
    'a child process': [
      process.execPath,
      '-e',
      `const redis = new (require('ioredis'))(process.argv[1]);
       redis.incr('n').then((n) => (process.stdout.write(String(n)), redis.quit()))`,
    ],
    "Bun's client": [
      find('bun'),
      '-e',
      `const redis = new Bun.RedisClient(process.argv[1]);
       process.stdout.write(String(await redis.incr('n')));
       redis.close()`,
    ],
    'redis-cli': [find('redis-cli'), '-u'],
  };

  async function serve(standIn: () => StandIn) {
    const host = '127.0.0.1';
    const server = createServer({ noDelay: true }, (socket) =>
      pipeline(socket, duplexOf(standIn()), socket, () => {}),
    );
    await once(server.listen(0, host), 'listening');
    onTestFinished(() => void server.close());
    return { host, port: (server.address() as AddressInfo).port };
  }

  it("leads a child's cluster client to each node of a cluster", async () => {
    const addresses = await Promise.all(
      [0, 1, 2].map((n) => serve((): StandIn => cluster.nodes[n])),
    );
    const cluster = new StandInCluster({ addresses });
    const script = `const redis = new (require('ioredis').Cluster)([JSON.parse(process.argv[1])]);
      Promise.all(['b', 'c', 'a'].map((key) => redis.incr(key))).then(() => redis.quit())`;
    await promisify(execFile)(process.execPath, ['-e', script, JSON.stringify(addresses[0])]);
    expect(cluster.nodes.map(({ db }) => db.keys())).toEqual([['b'], ['c'], ['a']]);
  });

  it.for(Object.entries(programs))('answers %s', async ([name, [program, ...args]], { skip }) => {
    if (!program) return skip();
    const standIn = new StandIn();
    standIn.db.set('n', '41');
    const { host, port } = await serve(() => standIn);

    const url = `redis://${host}:${port}`;
    const command = name === 'redis-cli' ? ['incr', 'n'] : [];
    const { stdout } = await promisify(execFile)(program, [...(args as string[]), url, ...command]);
    expect([stdout.trim(), standIn.db.get('n')]).toEqual(['42', '42']);
    await expect.poll(() => clientCount(standIn)).toBe(0);
  });
});
