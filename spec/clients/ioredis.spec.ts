import { ManualClock } from 'keyloft';
import { createIoredis } from 'keyloft/ioredis';
import { createIovalkey } from 'keyloft/iovalkey';
import { StandIn } from 'keyloft/stand-in';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { tripwire } from './tripwire.js';
import { adoptIoredis, EVERY_BYTE, ioredisVersions, next } from './versions.js';

const { host, port, url } = await tripwire();

afterEach(() => void vi.useRealTimers());

it.each([createIoredis, createIovalkey])('%o makes a client of one stand-in', async (create) => {
  const [used, other] = [new StandIn(), new StandIn()];
  const client = create(used, url);
  await client.set('k', 'v');
  expect([used.db.get('k'), other.db.get('k')]).toEqual(['v', null]);
  expect(await client.quit()).toBe('OK');
  expect(() => create({} as never, url)).toThrow('standIn must be a StandIn');
});

describe.each(ioredisVersions())('$name', ({ open }) => {
  function setUp(options = {}, standIn = new StandIn()) {
    return { standIn, client: open(standIn, url, { retryStrategy: () => 1, ...options }) };
  }

  it('runs pipelines and transactions, with errors in place', async () => {
    const { client } = setUp();
    const wrongType = expect.objectContaining({ message: expect.stringMatching(/^WRONGTYPE/) });
    for (const batch of [client.pipeline(), client.multi()]) {
      const replies = await batch.set('n', 1).lpop('n').incr('n').exec();
      expect(replies!.map(([error, reply]) => error ?? reply)).toEqual(['OK', wrongType, 2]);
    }
  });

  it('aborts a transaction whose watched key changed', async () => {
    const { client, standIn } = setUp();
    await client.watch('k');
    standIn.db.set('k', 'theirs');
    expect(await client.multi().set('k', 'ours').exec()).toBeNull();
  });

  it('pipelines automatically', async () => {
    const { client } = setUp({ enableAutoPipelining: true });
    const counts = Array.from({ length: 1_000 }, (_, i) => i + 1);
    expect(await Promise.all(counts.map(() => client.incr('n')))).toEqual(counts);
  });

  it('carries any bytes, and long text', async () => {
    const { client } = setUp();
    const text = 'é😀\r\n'.repeat(50_000);
    await client.mset(EVERY_BYTE, EVERY_BYTE, 'text', text);
    expect(await client.getBuffer(EVERY_BYTE)).toEqual(EVERY_BYTE);
    expect(await client.get('text')).toBe(text);
  });

  it('prefixes keys and scans them', async () => {
    const { client } = setUp({ keyPrefix: 'app:' });
    const keys = Array.from({ length: 50 }, (_, i) => `k${i}`);
    await Promise.all(keys.map((key) => client.set(key, 1)));
    const pages = await client.scanStream({ count: 7 }).toArray();
    expect(new Set(pages.flat())).toEqual(new Set(keys.map((key) => `app:${key}`)));
  });

  it('wakes a blocked duplicate, and times it out on the clock', async () => {
    const clock = new ManualClock();
    const { client } = setUp({}, new StandIn({ clock }));
    const worker = adoptIoredis(client.duplicate());
    await worker.ping();
    const job = worker.blpop('jobs', 0);
    await client.rpush('jobs', 'a');
    expect(await job).toEqual(['jobs', 'a']);
    const none = worker.blpop('jobs', 60);
    clock.advance(60_001);
    expect(await none).toBeNull();
  });

  it('publishes, and subscribes again after a drop', async () => {
    const { client, standIn } = setUp();
    await client.subscribe('news');
    for (const text of ['before', 'after']) {
      const message = next(client, 'message');
      expect(standIn.call('PUBLISH', 'news', text)).toBe(1);
      expect(await message).toEqual(['news', text]);
      standIn.dropConnections();
      await next(client, 'ready');
      await client.ping();
    }
  });

  it('always has a message delivered by the time its publisher resumes', async () => {
    const { client } = setUp();
    const subscriber = adoptIoredis(client.duplicate());
    let heard = 0;
    await subscriber.on('message', () => heard++).subscribe('news');
    for (let sent = 1; sent <= 600; sent++) {
      await client.publish('news', 'text');
      expect(heard).toBe(sent);
    }
  });

  it('monitors', async () => {
    const { client } = setUp();
    await client.ping();
    const monitor = adoptIoredis(await client.monitor());
    const seen = next(monitor, 'monitor');
    await client.set('k', 'v');
    expect((await seen)[1]).toEqual(['set', 'k', 'v']);
  });

  it('takes the password and database from a URL, ahead of the options', async () => {
    const standIn = new StandIn({ password: 'p@ss' });
    await open(standIn, `redis://:p%40ss@${host}:${port}/3`, { db: 4 }).set('k', 'v');
    expect(standIn.database(3).get('k')).toBe('v');
    const [error] = await next(open(standIn, `redis://:wrong@${host}:${port}`), 'error');
    expect(String(error)).toMatch('WRONGPASS');
  });

  it('logs in as the user in a URL, and is held to its rules', async () => {
    const standIn = new StandIn({ users: { app: 'on >secret ~app:* +@all -@dangerous' } });
    const client = open(standIn, `redis://app:secret@${host}:${port}`, { enableReadyCheck: false });
    expect([await client.set('app:k', 'v'), await client.acl('WHOAMI')]).toEqual(['OK', 'app']);
    await expect(client.get('other')).rejects.toThrow('NOPERM');
  });

  it('sends again a command that a drop swallowed', async () => {
    const { client, standIn } = setUp();
    standIn.drop('incr', { times: 1, when: 'after' });
    expect(await client.incr('n')).toBe(2);
  });

  it('queues commands while the stand-in is down', async () => {
    const { client, standIn } = setUp({ db: 1, maxRetriesPerRequest: null });
    await client.set('k', 'kept');
    standIn.goDown();
    expect(await next(client, 'error')).toMatchObject([{ code: 'ECONNREFUSED' }]);
    const queued = client.get('k');
    standIn.goUp();
    expect(await queued).toBe('kept');
  });

  it('leaves no connection behind, however early it disconnects', async () => {
    const { client, standIn } = setUp({ lazyConnect: true });
    await client.connect();
    const hasty = open(standIn, url);
    for (const each of [client, hasty]) each.disconnect();
    await Promise.all([next(client, 'end'), next(hasty, 'end')]);
    expect(standIn.call('INFO', 'clients')).toMatch('connected_clients:0');
  });

  it('lets timers fire during a loop of awaited commands', async () => {
    const { client, standIn } = setUp();
    await client.ping();
    setTimeout(() => standIn.db.set('done', 1), 1);
    let polls = 0;
    while (!(await client.get('done')) && polls < 100_000) polls++;
    expect(polls).toBeLessThan(100_000);
  });

  it("refuses ioredis-mock's data option, which it would ignore", () => {
    expect(() => open(new StandIn(), { data: { k: 'v' } })).toThrow('option of ioredis-mock');
  });

  it('runs, expires keys and reconnects under fake timers', async () => {
    vi.useFakeTimers();
    const { client, standIn } = setUp();
    for (let i = 0; i < 600; i++) await client.set('k', 'v', 'EX', 60);
    standIn.dropConnections();
    await next(client, 'reconnecting');
    vi.advanceTimersByTime(59_000);
    expect(await client.get('k')).toBe('v');
    vi.advanceTimersByTime(1_001);
    expect(await client.get('k')).toBeNull();
  });
});
