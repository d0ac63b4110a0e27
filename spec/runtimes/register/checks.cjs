// What every runner checks. Each client is aimed at the tripwire, a server that counts its callers.
const assert = require('node:assert/strict');

const host = '127.0.0.1';
const port = Number(process.env.TRIPWIRE_PORT);
const url = `redis://app:secret@${host}:${port}`;

// A client takes long to load, so most runners try only the first few of each list.
const some = (few, rest) => (process.env.EVERY_CLIENT ? [...few, ...rest] : few);

module.exports = (it, load) => {
  // The set-up loads one build of keyloft, and these checks use both.
  const servers = require('keyloft/register');
  const shared = async () => (await load('keyloft/mock')).sharedStandIn();

  it('redirects a copy of which only an inner file is asked for', async () => {
    const loaded = await load('ioredis/built/Redis.js');
    const Redis = loaded.default?.default ?? loaded.default ?? loaded;
    const client = new Redis(url);
    await client.set('inner', 1);
    assert.equal((await shared()).db.get('inner'), '1');
    client.disconnect();
  });

  // iovalkey is linked from outside node_modules.
  for (const name of some(['ioredis6', 'iovalkey'], ['ioredis'])) {
    it(`redirects ${name}, with its cluster and sentinel clients`, async () => {
      const { Redis, Cluster } = await load(name);
      const single = new Redis(url);
      const cluster = new Cluster([{ host, port }]);
      const watched = new Redis({ name: 'orders', sentinels: [{ host, port }] });
      await Promise.all([single.set(name, 1), cluster.set(name, 2), watched.set(name, 3)]);
      assert.equal((await shared()).db.get(name), '1');
      assert.equal(servers.sharedCluster().nodeFor(name).db.get(name), '2');
      assert.equal(servers.sharedSentinel('orders').primary.db.get(name), '3');
      for (const client of [single, cluster, watched]) client.disconnect();
    });
  }

  // The first two have a copy of @redis/client nested in them.
  for (const name of some(['redis5'], ['redis4', '@redis/client', 'redis'])) {
    it(`redirects ${name}, with its cluster client`, async () => {
      const { createClient, createCluster } = await load(name);
      const single = createClient({ url });
      const cluster = createCluster({ rootNodes: [{ url }] });
      await Promise.all([single.connect(), cluster.connect()]);
      await Promise.all([single.set(name, '1'), cluster.set(name, '2')]);
      assert.equal((await shared()).db.get(name), '1');
      assert.equal(servers.sharedCluster().nodeFor(name).db.get(name), '2');
      await Promise.all([single.disconnect(), cluster.disconnect()]);
    });
  }

  for (const name of some(['redis5'], ['redis'])) {
    it(`redirects the sentinel client of ${name}`, async () => {
      const { createSentinel } = await load(name);
      const client = createSentinel({ name: 'orders', sentinelRootNodes: [{ host, port }] });
      await client.connect();
      let hear;
      const heard = new Promise((resolve) => (hear = resolve));
      await client.subscribe('news', (message) => hear(message));
      servers.sharedSentinel('orders').primary.call('PUBLISH', 'news', name);
      assert.equal(await heard, name);
      await client.destroy();
    });
  }

  for (const name of some(['@upstash/redis'], ['@upstash/redis/cloudflare'])) {
    it(`redirects ${name}`, async () => {
      const { Redis } = await load(name);
      await new Redis({ url: `http://${host}:${port}`, token: 'secret' }).set(name, 1);
      assert.equal((await shared()).db.get(name), '1');
    });
  }

  for (const [name, refusal] of [
    ['ioredis4', /refuses ioredis 4\.\d+\.\d+, in .*ioredis4\. .* Use ioredis 5\.3 or later/],
    ['redis3', /refuses redis 3\.\d+\.\d+, in .*redis3\. .* Use redis 4\.6 or later/],
  ]) {
    it(`refuses ${name}, each time`, async () => {
      await assert.rejects(async () => load(name), refusal);
      await assert.rejects(async () => load(name), refusal);
    });
  }
};
