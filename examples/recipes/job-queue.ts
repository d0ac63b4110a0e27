// Workers wait on a list, and each job goes to the one that has waited longest.
import assert from 'node:assert/strict';
import { Database } from 'keyloft';

const db = new Database();
const shutdown = new AbortController();

async function work({ signal }: AbortController): Promise<void> {
  while (!signal.aborted) {
    const job = await db.blpop('jobs', { signal });
    db.rpush('results', job!.element.toUpperCase());
  }
}

const workers = Promise.allSettled([work(shutdown), work(shutdown)]);
db.rpush('jobs', 'resize', 'email');
assert.equal((await db.blpop('results'))?.element, 'RESIZE');
assert.equal((await db.blpop('results'))?.element, 'EMAIL');

shutdown.abort();
db.rpush('jobs', 'backup');
await workers;
assert.equal(db.llen('jobs'), 1);
