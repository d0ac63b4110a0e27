import { mock } from 'node:test';
import { afterEach, expect, it, vi } from 'vitest';

const { now } = Date;

async function load() {
  vi.resetModules();
  return (await import('../../lib/stand-in/real-clock.js')).realClock;
}

afterEach(() => {
  vi.useRealTimers();
  mock.timers.reset();
});

const fakes = {
  vitest: () => void vi.useFakeTimers({ now: 0 }),
  'node:test': () => mock.timers.enable({ apis: ['Date', 'setTimeout'] }),
};

it.each(
  Object.entries(fakes).flatMap(([name, fake]) =>
    ['before', 'after'].map((when) => ({ name, when, fake })),
  ),
)("keeps real time under $name's fakes, installed $when it loads", async ({ when, fake }) => {
  if (when === 'before') fake();
  const clock = await load();
  if (when === 'after') fake();
  expect(Date.now()).toBe(0);

  const start = now();
  const unwanted = vi.fn();
  clock.setTimer(unwanted, 1)();
  const cancelDistant = clock.setTimer(unwanted, 2 ** 32);
  await new Promise<void>((resolve) => clock.setTimer(resolve, 20, true));
  cancelDistant();
  expect(clock.now()).toBeGreaterThanOrEqual(start + 15);
  expect(clock.now()).toBeLessThanOrEqual(now());
  expect(unwanted).not.toHaveBeenCalled();
});
