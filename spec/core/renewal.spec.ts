// Renewal against a lock whose answers are slow or lost.

import { setImmediate as settle } from 'node:timers/promises';
import { expect, it } from 'vitest';
import type { Grant } from '../../lib/core/lease.js';
import { ManualClock } from '../../lib/core/manual-clock.js';
import { type LockedWork, runLeased } from '../../lib/core/renewal.js';

const never = () => new Promise<never>(() => {});
const fail = () => Promise.reject(new Error('down'));

function create(answers: Partial<Grant>) {
  const clock = new ManualClock();
  const grant = { token: 't', fence: 1, ttl: 900, askedAt: 0, extend: fail, release: fail };
  const pass = async (time: number) => {
    for (; time > 0; time -= 10) {
      clock.advance(10);
      await settle();
    }
  };
  const run = <Result>(work: LockedWork<Result>) =>
    runLeased('k', clock, async () => ({ ...grant, ...answers }), work);
  return { clock, pass, run };
}

it.each([fail, never])('survives a renewal that ends in %o', async (mishap) => {
  let renewals = 0;
  const { pass, run } = create({ extend: async () => (++renewals === 1 ? mishap() : true) });
  expect(await run(({ signal }) => pass(2000).then(() => signal.aborted))).toBe(false);
});

it.each([fail, never])('aborts on time if all renewals end in %o', async (extend) => {
  const { clock, pass, run } = create({ extend, release: never });
  const outcome = run(async ({ signal }) => {
    while (!signal.aborted) await pass(10);
    return clock.now();
  });
  await expect(outcome).rejects.toMatchObject({ code: 'LEASE_LOST', result: 900 });
});

it('makes sure of a grant that came late before it starts the work', async () => {
  const work = () => 'done';
  expect(await create({ askedAt: -900, extend: () => true }).run(work)).toBe('done');
  const lapsed = create({ askedAt: -900, extend: () => false }).run(work);
  await expect(lapsed).rejects.toMatchObject({ code: 'TIMEOUT' });
});
