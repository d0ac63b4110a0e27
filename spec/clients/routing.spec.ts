import * as upstash from '@upstash/redis';
import { redirect, sharedStandIn } from 'keyloft/mock';
import { StandIn, type Address } from 'keyloft/stand-in';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { setSharedDefaults } from '../../lib/adapters/clients/shared.js';
import { tripwire } from './tripwire.js';
import {
  adoptIoredis,
  adoptNodeRedis,
  ioredisVersions,
  next,
  nodeRedisVersions,
} from './versions.js';

const { host, port, path, url } = await tripwire();

/** Serves the tripwire's address and its path from two stand-ins, and refuses `localhost`. */
function twoServers() {
  const [byPort, byPath] = [new StandIn(), new StandIn()];
  const asked: Address[] = [];
  const router = (address: Address) => {
    asked.push(address);
    return address.path ? byPath : address.host === host ? byPort : undefined;
  };
  const check = () => {
    expect([byPort.db.get('k'), byPath.db.get('k')]).toEqual(['port', 'path']);
    expect(asked).toEqual([
      { host, port },
      { host: '', port: 0, path },
      { host: 'localhost', port },
    ]);
  };
  return { router, check };
}

it.each(ioredisVersions())('$name goes where the router says', async ({ library }) => {
  const { router, check } = twoServers();
  const { Redis } = redirect(library, router);
  const client = adoptIoredis(new Redis(url));
  await client.set('k', 'port');
  await adoptIoredis(client.duplicate({ path })).set('k', 'path');
  const refused = adoptIoredis(new Redis(port, { retryStrategy: null }));
  expect(await next(refused, 'error')).toMatchObject([{ code: 'ECONNREFUSED' }]);
  check();
});

it.each(nodeRedisVersions())('node-redis $major goes where the router says', async (version) => {
  const { router, check } = twoServers();
  const library = redirect(version.library, router);
  const open = (options: object) => adoptNodeRedis(library.createClient<{}, {}, {}>(options));
  await (await open({ url })).set('k', 'port');
  await (await open({ socket: { path } })).set('k', 'path');
  await expect(open({ socket: { port, reconnectStrategy: false } })).rejects.toMatchObject({
    code: 'ECONNREFUSED',
  });
  check();
});

it('sends Upstash where the router says', async () => {
  const standIn = new StandIn();
  const { Redis } = redirect(upstash, (to) =>
    to.host === host && to.port === port ? standIn : undefined,
  );
  await new Redis({ url: `http://${host}:${port}`, token: 't' }).set('k', 'v');
  expect(standIn.db.get('k')).toBe('v');
  const refused = new Redis({ url: `http://localhost:${port}`, token: 't' });
  await expect(refused.get('k')).rejects.toThrow(`No stand-in is at localhost:${port}`);
});

it('fails the connection for which a router returns something else', async () => {
  const { Redis } = redirect(ioredisVersions()[0].library, () => ({}) as never);
  const [error] = await next(adoptIoredis(new Redis(url)), 'error');
  expect(String(error)).toMatch(`The stand-in for ${host}:${port} must be a StandIn`);
});

describe('the shared stand-in', () => {
  afterEach(() => {
    vi.unstubAllEnvs();
    setSharedDefaults({});
    Reflect.deleteProperty(globalThis, Symbol.for('keyloft.shared'));
  });

  it('takes options over the environment, and that over the defaults', () => {
    setSharedDefaults({ maxMemory: '1mb', password: 'default', notifyKeyspaceEvents: 'Kg' });
    vi.stubEnv('KEYLOFT_MAX_MEMORY', '5000000');
    vi.stubEnv('KEYLOFT_PASSWORD', 'environment');
    const standIn = sharedStandIn({ password: 'given' });
    const setting = (name: string) => Object(standIn.call('CONFIG', 'GET', name))[1];
    expect(['maxmemory', 'requirepass', 'notify-keyspace-events'].map(setting)).toEqual([
      '5000000',
      'given',
      'gK',
    ]);
  });

  it('takes options after redirect, but no others once it exists', () => {
    redirect(ioredisVersions()[0].library);
    const standIn = sharedStandIn({ seed: 1 });
    expect(sharedStandIn({ seed: 1 })).toBe(standIn);
    expect(sharedStandIn()).toBe(standIn);
    expect(() => sharedStandIn({ seed: 2 })).toThrow('already exists with other options');
  });

  it('refuses a variable that it cannot read', () => {
    vi.stubEnv('KEYLOFT_CLOCK', 'slow');
    expect(sharedStandIn).toThrow('KEYLOFT_CLOCK must be one of real, fakeable; got "slow"');
  });
});
