// Sends instances of a class through the tier, with a codec that can rebuild them.
import assert from 'node:assert/strict';
import { parse, stringify } from 'devalue';
import { LoadingCache } from 'keyloft';
import { createIoredis } from 'keyloft/ioredis';
import { type Codec, redisTier } from 'keyloft/redis-tier';
import { StandIn } from 'keyloft/stand-in';

class Money {
  readonly cents: bigint;
  constructor(cents: bigint) {
    this.cents = cents;
  }
}

const codec: Codec = {
  encode: (value) => stringify(value, { Money: (it) => it instanceof Money && [it.cents] }),
  decode: (text) => parse(text as string, { Money: ([cents]) => new Money(cents) }),
};

const client = createIoredis(new StandIn());
const [here, there] = [1, 2].map(
  () => new LoadingCache({ maxEntries: 1000, tier: redisTier(client, { name: 'carts', codec }) }),
);

await here.set('ada', { total: new Money(250n) });
assert.deepEqual(await there.get('ada'), { total: new Money(250n) });

here.close();
there.close();
client.disconnect();
