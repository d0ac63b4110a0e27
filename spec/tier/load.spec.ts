// Bursts of writes, a full server and outages, on the stand-in.

import { expect, it, onTestFinished, vi } from 'vitest';
import { ManualClock } from '../../lib/index.js';
import { StandIn } from '../../lib/stand-in/index.js';
import { settle } from '../loading/support.js';
import { createFleet, eventually } from './support/fleet.js';
import { standInTargets } from './support/targets.js';

/** Gives a reply to a script that changes entries, without the stand-in having to run it. */
const skipWrites = (send: () => Promise<unknown>, command: string) =>
  / keyloft:\S+:\d+ /.test(command) ? Promise.resolve([command.split(' ').at(-1), []]) : send();

it('confirms 20,000 deletions in two round trips', async () => {
  const { join } = await createFleet(standInTargets()[0]);
  const { cache, tap } = await join();
  const inFlight: (() => void)[] = [];
  tap.intercept = (...request) =>
    new Promise<void>((arrive) => inFlight.push(arrive)).then(() => skipWrites(...request));
  const deleted = Promise.all(Array.from({ length: 20_000 }, (_, key) => cache.delete(key)));
  for (const scripts of [200, 1]) {
    await eventually(() => expect(inFlight).toHaveLength(scripts));
    for (const arrive of inFlight.splice(0)) arrive();
  }
  await deleted;
});

it('does not blame Redis for the time that a read waits behind its own writes', async () => {
  const { join, rows } = await createFleet(standInTargets()[0]);
  const clock = new ManualClock();
  const { cache, tap, tier } = await join({ clock }, { deadline: 250 });
  await Promise.all([cache.clear(), cache.deleteTag('t'), cache.delete(0), cache.get(0)]);
  tap.intercept = (send) => new Promise<void>((arrive) => clock.setTimer(arrive, 200)).then(send);
  rows.set('k', 'v');
  let done = false;
  const work = Promise.all([cache.clear(), cache.deleteTag('t'), cache.delete(0), cache.get('k')]);
  void work.finally(() => (done = true));
  for (await settle(); !done; await settle()) clock.advance(10);
  expect(clock.now()).toBeGreaterThan(750);
  expect(tier.stats()).toMatchObject({ failures: 0, bypassed: 0, connected: true });
});

it('clears the name in place of a queue that has grown too long', async () => {
  const { join } = await createFleet(standInTargets()[0]);
  const [a, b] = [await join(), await join()];
  await b.cache.set('untouched', 1);
  a.tap.intercept = skipWrites;
  a.tap.commands.length = 0;
  for (let key = 0; key < 501_000; key++) void a.cache.delete(key);
  await a.cache.delete('last');
  expect(a.tap.commands.length).toBeLessThan(100);
  expect(a.errors).toMatchObject([{ code: 'OVERFLOW' }]);
  await eventually(() => expect(b.cache.size).toBe(0));
  expect(await b.cache.get('untouched')).toBeUndefined();
});

it("keeps the fleet's rate by itself while Redis is full, and stays connected", async () => {
  const { join, admin } = await createFleet(standInTargets()[0]);
  const ratePerKey = { limit: 1, window: 600_000 };
  const { cache, tier } = await join({ notFound: false }, { ratePerKey });
  await admin.config('SET', 'maxmemory', 1);
  await cache.getMany([...Array(10).keys()]);
  await expect(cache.get(0)).rejects.toMatchObject({ reason: 'key-rate' });
  expect(tier.stats()).toMatchObject({ connected: true, failures: 0 });
});

it('logs one line for an outage, however many caches it hits, and one for the next', async () => {
  const log = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  const redis = new StandIn();
  const { join } = await createFleet(standInTargets(redis)[0]);
  const start = () => join({ onError: undefined }, { heartbeat: 100 });
  const members = [await start(), await start(), await start()];
  for (const outages of [1, 2]) {
    const mends = members.map(({ tap }) => tap.cut());
    await Promise.allSettled(members.flatMap(({ cache }) => [cache.get(1), cache.delete(2)]));
    const line = expect.stringMatching(/^keyloft: .*Cut off.* load the rest from the origin.*$/);
    expect(log.mock.calls).toEqual(Array(outages).fill([line]));
    for (const mend of mends) mend();
    // An outage is over once a whole heartbeat has passed without a failure.
    for (const { connected, tap } of members) {
      await connected();
      tap.commands.length = 0;
      await eventually(() => expect(tap.commands.length).toBeGreaterThan(3));
    }
  }
});
