import assert from 'node:assert/strict';
import { Database, Lock, ManualClock } from 'keyloft';
import { StandIn } from 'keyloft/stand-in';
import { times } from '../support/dice.js';
import { linear } from './growth.js';

/** Connects `n` clients that each send `request`, and counts the writes that come back later. */
function crowd(redis: StandIn, n: number, request: (id: number) => string) {
  redis.call('CONFIG', 'SET', 'maxclients', n + 1);
  const heard = { count: 0 };
  const links = times(n, () => redis.connect({ onData: () => heard.count++ }));
  links.forEach((link, id) => link.write(`${request(id)}\r\n`));
  heard.count = 0;
  return { heard, leave: () => links.forEach((link) => link.close()) };
}

export const messaging = linear({
  'subscribers to one channel': [
    100_000,
    (n) => {
      const db = new Database();
      const subscriptions = times(n, () => db.subscribe('news', () => {}));
      assert.equal(db.publish('news', 1), n);
      for (const subscription of subscriptions) subscription.unsubscribe();
    },
  ],
  'patterns that match one message': [
    50_000,
    (n) => {
      const db = new Database();
      const subscriptions = times(n, (id) => db.psubscribe(`[n${id}]*`, () => {}));
      assert.equal(db.publish('news', 1), n);
      for (const subscription of subscriptions) subscription.unsubscribe();
    },
  ],
  'unread messages': [
    200_000,
    async (n) => {
      const db = new Database();
      const messages = db.subscribe('news', { capacity: n, overflow: 'drop-oldest' });
      for (let id = 0; id < 2 * n; id++) db.publish('news', id);
      for await (const { message } of messages) if (Number(message) === 2 * n - 1) break;
    },
  ],
  'waiters, served one by one': [
    100_000,
    (n) => {
      const db = new Database();
      const waits = times(n, (id) => db.blpop(['jobs', `own:${id}`]));
      for (let id = 0; id < n; id++) db.rpush('jobs', id);
      return Promise.all(waits);
    },
  ],
  'waiters for another type': [
    32_000,
    (n) => {
      const db = new Database();
      const waits = times(n, () => db.bzpopmin('jobs'));
      for (let id = 0; id < n; id++) db.rpush('jobs', id);
      db.close();
      return Promise.allSettled(waits);
    },
  ],
  'waiters who time out': [
    100_000,
    (n) => {
      const clock = new ManualClock();
      const db = new Database({ clock });
      const waits = times(n, () => db.blpop('jobs', { timeout: 1000 }));
      clock.advance(1000);
      return Promise.all(waits);
    },
  ],
  'waiters who share a signal': [
    32_000,
    (n) => {
      const db = new Database();
      const controller = new AbortController();
      const waits = times(n, () => db.blpop('jobs', { signal: controller.signal }));
      controller.abort('enough');
      return Promise.allSettled(waits);
    },
  ],
  'a chain of blocked moves': [
    50_000,
    (n) => {
      const db = new Database();
      const waits = times(n, (id) => db.blmove(`${id}`, `${id + 1}`, 'left', 'right'));
      db.rpush('0', 'baton');
      assert.equal(db.llen(`${n}`), 1);
      return Promise.all(waits);
    },
  ],
  // The stand-in is left out: like Redis, it tries every blocked consumer at each entry.
  'blocked consumers of one group': [
    32_000,
    (n) => {
      const db = new Database();
      db.xgroupCreate('k', 'group', '$', { mkStream: true });
      const reads = times(n, (id) => db.xreadgroup('group', `c${id}`, { k: '>' }, { block: 0 }));
      for (let id = 0; id < n; id++) db.xadd('k', '*', { id });
      return Promise.all(reads);
    },
  ],
  'watchers of a busy key': [
    100_000,
    (n) => {
      const db = new Database();
      const watches = times(n, () => db.watch('k'));
      for (let id = 0; id < n; id++) db.incr('k');
      assert(watches.every((watch) => watch.exec(() => true) === null));
    },
  ],
  'a queue for a lock': [
    16_000,
    (n) => {
      const lock = new Lock(new Database(), 'lock');
      return Promise.all(times(n, () => lock.run(async () => {})));
    },
  ],
  'connections that subscribe': [
    32_000,
    (n) => {
      const redis = new StandIn();
      const { heard, leave } = crowd(redis, n, () => 'SUBSCRIBE news');
      redis.call('PUBLISH', 'news', 1);
      redis.call('CLIENT', 'LIST');
      assert.equal(heard.count, n);
      leave();
    },
  ],
  'connections that block, and leave': [
    32_000,
    (n) => crowd(new StandIn(), n, () => 'BLPOP jobs 100').leave(),
  ],
  'connections that track, beside a busy key': [
    16_000,
    (n) => {
      const redis = new StandIn();
      const { heard } = crowd(redis, n, (id) => `HELLO 3\r\nCLIENT TRACKING ON\r\nGET ${id}`);
      for (let id = 0; id < n; id++) redis.db.set(`${id}`, 1);
      assert.equal(heard.count, n);
    },
  ],
});
