// Libraries tell clients apart by their looks. Each client here is compared with one that was made
// before its library was hooked. None of them connects.

import { redirect } from 'keyloft/mock';
import { StandIn } from 'keyloft/stand-in';
import { describe, expect, it } from 'vitest';
import { createOn } from '../../lib/adapters/clients/node-redis-hook.js';
import { tripwire } from './tripwire.js';
import { ioredisVersions, nodeRedisVersions } from './versions.js';

const { host, port, path, url } = await tripwire();

function looks(client: { options?: object; duplicate: Function }) {
  const lineage = [];
  for (let link = client; link; link = Object.getPrototypeOf(link)) {
    lineage.push([link.constructor.name, Object.getOwnPropertyNames(link), Object.keys(link)]);
  }
  // Notifications are off, since they would need a look-up.
  const options = Object.entries(client.options ?? {}).filter(
    ([name]) => !name.startsWith('maint'),
  );
  return {
    lineage,
    ownKeys: Reflect.ownKeys(client),
    isOwnInstance: client instanceof client.constructor,
    duplicate: [client.duplicate.name, client.duplicate.length],
    options: JSON.parse(JSON.stringify(Object.fromEntries(options))),
  };
}

const withDuplicate = (client: Parameters<typeof looks>[0]) =>
  [client, client.duplicate()].map(looks);

describe.each(ioredisVersions())('$name', ({ library, open }) => {
  const args = [`${url}/2`, { lazyConnect: true, keyPrefix: 'app:' }] as const;
  const unhooked = withDuplicate(new library.Redis(...args));

  it('looks the same on a stand-in', () => {
    const client = open(new StandIn(), ...args);
    expect(withDuplicate(client)).toEqual(unhooked);
    expect(Object.getPrototypeOf(client)).toBe(library.Redis.prototype);
  });

  it('looks the same once redirected', () => {
    expect(withDuplicate(new (redirect(library, new StandIn()).Redis)(...args))).toEqual(unhooked);
  });
});

describe.each(nodeRedisVersions())('node-redis $major', ({ library }) => {
  const options = (): object[] => [
    {},
    { url: `redis://ada:secret@${host}:${port}/2` },
    { url: `rediss://${host}`, socket: { connectTimeout: 1 } },
    { socket: { host, port, tls: true } },
    { socket: { path }, name: 'app' },
  ];
  const all = (create: (options: object) => object) =>
    options().map((each) => withDuplicate(create(each) as never));
  const unhooked = all(library.createClient);

  it('looks the same on a stand-in', () => {
    expect(all((each) => createOn(library, new StandIn(), each))).toEqual(unhooked);
  });

  it('looks the same when it is not for a stand-in', () => {
    expect(all(library.createClient)).toEqual(unhooked);
  });

  it('looks the same once redirected', () => {
    expect(all(redirect(library, new StandIn()).createClient)).toEqual(unhooked);
  });
});
