// What keyloft/register does once a client is loaded. spec/runtimes has the runners and loaders.
import { Redis as Upstash } from '@upstash/redis';
import { Cluster, Redis } from 'ioredis';
import { StandIn } from 'keyloft/stand-in';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { tripwire } from './tripwire.js';

const { host, port, path, url } = await tripwire();
const elsewhere = await tripwire();
const unlisted = await tripwire();

vi.stubEnv('KEYLOFT_ADDRESSES', `localhost:${port}, ${host}:${elsewhere.port},${path}`);
vi.stubEnv('KEYLOFT_SERVER', 'redis@7.2');
const outerFetch = vi.fn<typeof fetch>(async () => new Response('outer'));
vi.stubGlobal('fetch', outerFetch);
const { redirectAll, sharedCluster, sharedStandIn, standInAt } = await import('keyloft/register');
const shared = sharedStandIn({ policy: 'allkeys-lfu' });

afterEach(() => {
  vi.useRealTimers();
  redirectAll();
  shared.reset();
});

function connect(address: string) {
  const client = new Redis(address, { retryStrategy: () => null, lazyConnect: true });
  onTestFinished(() => client.disconnect());
  return client.on('error', () => {});
}

describe('the shared stand-in', () => {
  it('serves a client that was loaded first, with the settings of the environment', async () => {
    expect(await connect(url).info('server')).toContain('redis_version:7.2');
  });

  it('keeps real time under fake timers', () => {
    vi.useFakeTimers();
    shared.call('SET', 'key', 'value', 'EX', 1000);
    vi.advanceTimersByTime(2_000_000);
    expect(shared.db.get('key')).toBe('value');
  });

  it.each([
    ['a password', ['CONFIG', 'SET', 'requirepass', 'other']],
    ['a user', ['ACL', 'SETUSER', 'app', 'on', '>other']],
  ])('accepts any credentials until there is %s', async (_, [name, ...args]) => {
    const client = connect(url);
    expect(await client.auth('app', 'secret')).toBe('OK');
    expect(await client.auth('secret')).toBe('OK');
    shared.call(name, ...args);
    await expect(client.auth('app', 'secret')).rejects.toThrow('WRONGPASS');
  });

  it('gives its options to the cluster', async () => {
    const client = new Cluster([{ host, port }], { redisOptions: { password: 'secret' } });
    onTestFinished(() => client.disconnect());
    await client.set('key', 'value');
    const node = sharedCluster().nodeFor('key');
    expect(node.db.get('key')).toBe('value');
    expect(node.call('INFO')).toMatch(/redis_version:7\.2.*maxmemory_policy:allkeys-lfu/s);
  });
});

describe('KEYLOFT_ADDRESSES', () => {
  it('gives each address a server of its own, and the first the shared one', async () => {
    for (const address of [url, elsewhere.url, path]) await connect(address).set('at', address);
    expect(shared.db.get('at')).toBe(url);
    expect(standInAt(`localhost:${elsewhere.port}`).db.get('at')).toBe(elsewhere.url);
    expect(standInAt(path).db.get('at')).toBe(path);
  });

  it('refuses any other address', async () => {
    const client = connect(unlisted.url);
    const errors: Error[] = [];
    await expect(client.on('error', (error) => errors.push(error)).ping()).rejects.toThrow(
      'closed',
    );
    const message = `connect ECONNREFUSED ${host}:${unlisted.port}`;
    expect(errors).toMatchObject([{ message, code: 'ECONNREFUSED', syscall: 'connect' }]);
    expect(() => standInAt(`${host}:${unlisted.port}`)).toThrow('one of KEYLOFT_ADDRESSES');
  });
});

describe('redirectAll', () => {
  it('chooses the server of later connections, until it is called with none', async () => {
    const own = new StandIn();
    redirectAll(own);
    await connect(url).set('key', 'own');
    redirectAll();
    await connect(url).set('key', 'shared');
    expect([own.db.get('key'), shared.db.get('key')]).toEqual(['own', 'shared']);
  });

  it('refuses what is no server', () => {
    expect(() => redirectAll({} as never)).toThrow('a StandIn');
  });
});

describe('@upstash/redis', () => {
  const config = { url: `http://${host}:${port}`, token: 'secret' };

  it.each([{}, { responseEncoding: false as const, enableAutoPipelining: false }])(
    'gets replies and errors with %j',
    async (options) => {
      const client = new Upstash({ ...config, ...options });
      expect(await client.set('key', 'é OK')).toBe('OK');
      expect(await client.multi().get('key').incr('count').exec()).toEqual(['é OK', 1]);
      await expect(client.lpush('key', 1)).rejects.toThrow('WRONGTYPE');
      expect(outerFetch).not.toHaveBeenCalled();
    },
  );

  it.each([{}, { responseEncoding: false as const }])(
    'is answered with %j behind a later wrapper that makes a Request',
    async (options) => {
      const inner = fetch;
      vi.stubGlobal('fetch', (href: string, init: RequestInit) => inner(new Request(href, init)));
      onTestFinished(() => void vi.stubGlobal('fetch', inner));
      await new Upstash({ ...config, ...options }).set('key', 'é');
      expect(shared.db.get('key')).toBe('é');
    },
  );

  it('subscribes', async () => {
    const subscriber = new Upstash(config).subscribe('news');
    await new Promise((resolve) => subscriber.on('subscribe', resolve));
    const heard = new Promise((resolve) => subscriber.on('message', resolve));
    shared.call('PUBLISH', 'news', '{"id":1}');
    expect(await heard).toEqual({ channel: 'news', message: { id: 1 } });
    await subscriber.unsubscribe();
    await expect.poll(() => shared.call('PUBSUB', 'CHANNELS')).toEqual([]);
  });

  it('leaves other requests to fetch', async () => {
    const response = await fetch(config.url, { headers: { authorization: 'Bearer secret' } });
    expect(await response.text()).toBe('outer');
    outerFetch.mockClear();
  });
});
