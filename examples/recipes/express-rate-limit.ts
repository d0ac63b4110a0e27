// A store for express-rate-limit with a bound on memory. A flood of new addresses evicts the
// idlest counts.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import express from 'express';
import { rateLimit, type Store } from 'express-rate-limit';
import { Database } from 'keyloft';

const windowMs = 60_000;
const db = new Database({ maxMemory: '16mb', policy: 'allkeys-lru' });

const store: Store = {
  localKeys: true,
  increment(key) {
    const totalHits = db.incr(key);
    db.pexpire(key, windowMs, { nx: true });
    return { totalHits, resetTime: new Date(Date.now() + db.pttl(key)) };
  },
  decrement(key) {
    if (db.exists(key)) db.decr(key);
  },
  resetKey: (key) => void db.del(key),
};

const app = express().use(rateLimit({ windowMs, limit: 2, store }));
app.get('/', (_, response) => response.send('Hello'));

const server = app.listen(0, '127.0.0.1');
await once(server, 'listening');
const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
const status = async () => (await fetch(url)).status;
assert.deepEqual([await status(), await status(), await status()], [200, 200, 429]);
server.close();
