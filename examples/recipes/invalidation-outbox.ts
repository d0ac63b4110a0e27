// Invalidates after a write even if Redis is down and the writer then exits. The key is recorded
// in the write's own transaction, and any process works through those records later.
import assert from 'node:assert/strict';
import { KeyloftError, LoadingCache } from 'keyloft';
import { createIoredis } from 'keyloft/ioredis';
import { redisTier } from 'keyloft/redis-tier';
import { StandIn } from 'keyloft/stand-in';

const redis = new StandIn();
const prices = new Map([['anvil', 10]]); // two tables of your database
const outbox = new Set<{ key: string }>();

function startProcess() {
  const client = createIoredis(redis);
  const tier = redisTier(client, { name: 'prices' });
  const load = (sku: string) => prices.get(sku);
  const cache = new LoadingCache({ maxEntries: 1000, load, tier, onError() {} });

  async function invalidate(record: { key: string }): Promise<void> {
    try {
      await cache.delete(record.key);
      outbox.delete(record);
    } catch (error) {
      if (!(error instanceof KeyloftError && error.code === 'UNREACHABLE')) throw error;
    }
  }

  async function setPrice(key: string, price: number): Promise<void> {
    const record = { key };
    prices.set(key, price); // these two in one transaction
    outbox.add(record);
    await invalidate(record);
  }

  return { client, cache, setPrice, sweep: () => Promise.all([...outbox].map(invalidate)) };
}

const [writer, other] = [startProcess(), startProcess()];
assert.equal(await other.cache.get('anvil'), 10);

writer.client.disconnect();
await writer.setPrice('anvil', 12);
assert.equal(await writer.cache.get('anvil'), 12);
writer.cache.close(); // it exits

await other.sweep();
assert.equal(await other.cache.get('anvil'), 12);

other.cache.close();
other.client.disconnect();
