import { AsyncLocalStorage } from 'node:async_hooks';
import { expect, it, onTestFinished, vi } from 'vitest';
import { AsyncContext, HomeContext } from '../../lib/core/async-context.js';
import { systemClock } from '../../lib/core/clock.js';
import { ManualClock } from '../../lib/core/manual-clock.js';

const storage = new AsyncLocalStorage<string>();
const settle = () => new Promise(setImmediate);

it.each([AsyncContext, HomeContext])('runs jobs, and theirs, where it was made', async (Kind) => {
  const context = storage.run('maker', () => new Kind());
  const seen: unknown[] = [];
  const note = () => void seen.push(storage.getStore());
  for (const caller of ['a', 'b']) {
    storage.run(caller, () => context.run(() => (note(), context.run(note))));
    await settle();
  }
  context.run(() => storage.enterWith('a job'));
  await settle();
  context.run(note);
  await settle();
  expect(seen).toEqual(Array(5).fill('maker'));
});

it('fires a timer at home', async () => {
  const home = storage.run('maker', () => new HomeContext());
  const fired = new Promise((resolve) =>
    storage.run('a', () => home.setTimer(systemClock, () => resolve(storage.getStore()), 1, true)),
  );
  expect(await fired).toBe('maker');
});

it('fires a timer once and on time, however soon the clock moves', async () => {
  const home = new HomeContext();
  const clock = new ManualClock();
  const fired: number[] = [];
  const set = (delay: number) => home.setTimer(clock, () => fired.push(clock.now()), delay);
  const [, , cancelEarly, cancelLate] = [5, 20, 30, 40].map(set);
  cancelEarly();
  clock.advance(10);
  await settle();
  cancelLate();
  clock.advance(100);
  expect(fired).toEqual([5, 20]);
});

it("runs a job in its caller's request in workerd", async () => {
  vi.stubGlobal('navigator', { userAgent: 'Cloudflare-Workers' });
  onTestFinished(() => void vi.unstubAllGlobals());
  const home = storage.run('maker', () => new HomeContext());
  const ran = new Promise((resolve) => {
    storage.run('a', () => home.run(() => resolve(storage.getStore())));
  });
  expect(await ran).toBe('a');
});
