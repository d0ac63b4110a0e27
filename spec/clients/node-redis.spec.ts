import { ManualClock } from 'keyloft';
import { createNodeRedis } from 'keyloft/node-redis';
import { StandIn } from 'keyloft/stand-in';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { tripwire } from './tripwire.js';
import { adoptNodeRedis, EVERY_BYTE, next, nodeRedisVersions } from './versions.js';

const { host, port, url } = await tripwire();

afterEach(() => void vi.useRealTimers());

it('makes a client of one stand-in, and leaves the options alone', async () => {
  const [used, other] = [new StandIn(), new StandIn()];
  const options = Object.freeze({ url, socket: Object.freeze({}), keyPrefix: 'app:' });
  const client = await createNodeRedis(used, options).connect();
  await client.set('k', 'v');
  expect([used.db.get('app:k'), other.db.get('app:k')]).toEqual(['v', null]);
  await client.close();
  expect(() => createNodeRedis({} as never, { url })).toThrow('standIn must be a StandIn');
});

describe.each(nodeRedisVersions())('version $major', ({ open, library, major }) => {
  async function setUp(options = {}, standIn = new StandIn()) {
    const socket = { reconnectStrategy: 1 };
    return { standIn, client: await open(standIn, { url, socket, ...options }) };
  }

  it('runs pipelines and transactions', async () => {
    const { client, standIn } = await setUp();
    expect(await client.multi().set('n', '1').incr('n').execAsPipeline()).toEqual(['OK', 2]);
    expect(await client.multi().incr('n').get('n').exec()).toEqual([3, '3']);
    await expect(client.lPop('n')).rejects.toThrow('WRONGTYPE');
    await client.watch('n');
    standIn.db.incr('n');
    await expect(client.multi().incr('n').exec()).rejects.toThrow(library.WatchError);
  });

  it('carries any bytes, and long text', async () => {
    const { client } = await setUp();
    const text = 'é😀\r\n'.repeat(50_000);
    await Promise.all([client.set(EVERY_BYTE, EVERY_BYTE), client.set('text', text)]);
    const asBytes: object = { returnBuffers: true, typeMapping: { ['$'.charCodeAt(0)]: Buffer } };
    expect(await client.sendCommand(['GET', EVERY_BYTE], asBytes)).toEqual(EVERY_BYTE);
    expect(await client.get('text')).toBe(text);
  });

  it('iterates a scan', async () => {
    const { client } = await setUp();
    const keys = Array.from({ length: 50 }, (_, i) => `k${i}`);
    await Promise.all(keys.map((key) => client.set(key, '1')));
    const pages = [];
    for await (const page of client.scanIterator({ COUNT: 7 })) pages.push(page);
    expect(new Set(pages.flat())).toEqual(new Set(keys));
  });

  it('wakes a blocked duplicate, and times it out on the clock', async () => {
    const clock = new ManualClock();
    const { client, standIn } = await setUp({}, new StandIn({ clock }));
    const worker = await adoptNodeRedis(client.duplicate());
    const job = worker.blPop('jobs', 0);
    await client.rPush('jobs', 'a');
    expect(await job).toEqual({ key: 'jobs', element: 'a' });
    const none = worker.blPop('jobs', 60);
    await expect.poll(() => standIn.call('INFO', 'clients')).toMatch('blocked_clients:1');
    clock.advance(60_001);
    expect(await none).toBeNull();
  });

  it('publishes, and subscribes again after a drop', async () => {
    const { client, standIn } = await setUp();
    const heard: string[] = [];
    await client.subscribe('news', (message) => heard.push(message));
    standIn.call('PUBLISH', 'news', 'before');
    standIn.dropConnections();
    await next(client, 'ready');
    standIn.call('PUBLISH', 'news', 'after');
    await expect.poll(() => heard).toEqual(['before', 'after']);
  });

  it('runs a pool', async () => {
    const { client } = await setUp();
    const pool = major > 4 ? await client.createPool({ minimum: 2 }).connect() : undefined;
    const id = (pooled: { clientId(): Promise<unknown> }) => pooled.clientId();
    const borrow = () => (pool ? pool.execute(id) : Object(client).executeIsolated(id));
    expect(await Promise.all([borrow(), borrow()])).not.toContain(await client.clientId());
    await pool?.close();
  });

  it('takes the password and database from a URL, also in a duplicate', async () => {
    const standIn = new StandIn({ password: 'p@ss' });
    const at = (db: number, password = 'p%40ss') => `redis://:${password}@${host}:${port}/${db}`;
    const client = await open(standIn, { url: at(3) });
    await client.incr('n');
    await (await adoptNodeRedis(client.duplicate())).incr('n');
    await (await adoptNodeRedis(client.duplicate({ url: at(4) }))).incr('n');
    expect([3, 4].map((db) => standIn.database(db).get('n'))).toEqual(['2', '1']);
    const refused = { url: at(0, 'wrong'), socket: { reconnectStrategy: false } };
    await expect(open(standIn, refused)).rejects.toThrow('WRONGPASS');
  });

  it('logs in as the user in a URL, and is held to its rules', async () => {
    const standIn = new StandIn({ users: { app: 'on >secret ~app:* +@all -@dangerous' } });
    const client = await open(standIn, { url: `redis://app:secret@${host}:${port}` });
    expect([await client.set('app:k', 'v'), await client.aclWhoAmI()]).toEqual(['OK', 'app']);
    await expect(client.get('other')).rejects.toThrow('NOPERM');
  });

  it('rejects a command that a drop swallowed, and carries on', async () => {
    const { client, standIn } = await setUp();
    standIn.drop('incr', { times: 1, when: 'after' });
    await expect(client.incr('n')).rejects.toThrow('Socket closed unexpectedly');
    expect(await client.get('n')).toBe('1');
  });

  it('queues commands while the stand-in is down', async () => {
    const { client, standIn } = await setUp({ database: 1 });
    await client.set('k', 'kept');
    standIn.goDown();
    await next(client, 'reconnecting');
    expect(await next(client, 'error')).toMatchObject([{ code: 'ECONNREFUSED' }]);
    const queued = client.get('k');
    standIn.goUp();
    expect(await queued).toBe('kept');
  });

  it.each(['quit', 'disconnect'] as const)('leaves no connection behind after %s', async (end) => {
    const { client, standIn } = await setUp();
    await client[end]();
    expect(standIn.call('INFO', 'clients')).toMatch('connected_clients:0');
  });

  it('runs and expires keys under fake timers', async () => {
    vi.useFakeTimers(major > 4 ? { toFake: ['Date', 'setTimeout', 'clearTimeout'] } : undefined);
    const { client } = await setUp();
    for (let i = 0; i < 600; i++) await client.setEx('k', 60, 'v');
    vi.advanceTimersByTime(59_000);
    expect(await client.get('k')).toBe('v');
    vi.advanceTimersByTime(1_001);
    expect(await client.get('k')).toBeNull();
  });

  it.runIf(major > 4)('invalidates a client-side cache', async () => {
    const { client, standIn } = await setUp({ RESP: 3, clientSideCache: {} });
    const log = standIn.record();
    expect([await client.get('k'), await client.get('k')]).toEqual([null, null]);
    expect(log.commands).toHaveLength(1);
    standIn.db.set('k', 'new');
    await expect.poll(() => client.get('k')).toBe('new');
  });

  it.runIf(major > 4)('times out a silent socket', async () => {
    const { client } = await setUp({ socket: { socketTimeout: 200 } });
    await expect(client.blPop('jobs', 0)).rejects.toThrow(library.SocketTimeoutError);
  });
});
