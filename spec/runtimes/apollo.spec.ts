import { LoadingCache } from 'keyloft';
import { createIoredis } from 'keyloft/ioredis';
import { keyvStore } from 'keyloft/keyv';
import { redisTier } from 'keyloft/redis-tier';
import { StandIn } from 'keyloft/stand-in';
import { createHash } from 'node:crypto';
import { Keyv } from 'keyv';
import { expect, it, onTestFinished, vi } from 'vitest';

// The names are in variables so that the specs type-check before this folder's package is installed.
const [SERVER, ADAPTER] = ['@apollo/server', '@apollo/utils.keyvadapter'];
const { ApolloServer } = await import(SERVER);
const { KeyvAdapter } = await import(ADAPTER);

function startServer(redis: StandIn) {
  const client = createIoredis(redis);
  const cache = new LoadingCache({
    maxEntries: 100,
    tier: redisTier(client, { name: 'apollo', deadline: 20_000 }),
  });
  const server = new ApolloServer({
    typeDefs: 'type Query { name: String }',
    resolvers: { Query: { name: () => 'Ada' } },
    cache: new KeyvAdapter(new Keyv({ store: keyvStore(cache) })),
  });
  onTestFinished(async () => {
    await server.stop();
    cache.close();
    client.disconnect();
  });
  return server;
}

it('gives one Apollo server the queries that another has persisted', async () => {
  const redis = new StandIn();
  const [here, there] = [startServer(redis), startServer(redis)];
  const query = '{ name }';
  const extensions = {
    persistedQuery: { version: 1, sha256Hash: createHash('sha256').update(query).digest('hex') },
  };
  const byHash = async () => (await there.executeOperation({ extensions })).body.singleResult;

  expect(await byHash()).toMatchObject({ errors: [{ message: 'PersistedQueryNotFound' }] });
  await here.executeOperation({ query, extensions });
  await vi.waitFor(
    async () => expect(await byHash()).toMatchObject({ data: { name: 'Ada' } }),
    20_000,
  );
});
