import { expect, it } from 'vitest';
import { type Clock, ManualClock } from '../../lib/index.js';
import { within } from '../../lib/tier/redis/deadline.js';
import { deferred, settle } from '../loading/support.js';

function send(clock: Clock) {
  const { promise, resolve } = deferred<void>();
  const request = { state: 'waiting', answer: () => resolve() };
  within(clock, 100, promise).then(
    () => (request.state = 'answered'),
    (error) => (request.state = error.code),
  );
  return request;
}

async function pass(clock: ManualClock, time: number) {
  await settle();
  clock.advance(time);
  await settle();
}

it('gives each request its own deadline, whatever is answered after it', async () => {
  const clock = new ManualClock();
  const first = send(clock);
  await pass(clock, 33);
  const second = send(clock);
  send(clock).answer();
  const states = [];
  for (const time of [66, 1, 32, 1]) {
    await pass(clock, time);
    states.push([first, second].filter(({ state }) => state === 'UNREACHABLE').length);
  }
  expect(states).toEqual([0, 1, 1, 2]);
});

it('gives up on time, whatever the rounding of its slices', async () => {
  const requests = Array.from({ length: 200 }, (_, tenths) => {
    const clock = new ManualClock(tenths / 10);
    const request = send(clock);
    clock.advance(100.001);
    return request;
  });
  await settle();
  await settle();
  expect(requests.filter(({ state }) => state !== 'UNREACHABLE')).toEqual([]);
});

it('waits behind requests that are being answered, up to eight deadlines', async () => {
  const clock = new ManualClock();
  const burst = Array.from({ length: 10 }, () => send(clock));
  for (const request of burst) {
    await pass(clock, 90);
    request.answer();
  }
  expect(burst.map(({ state }) => state)).toEqual([
    ...Array(8).fill('answered'),
    ...Array(2).fill('UNREACHABLE'),
  ]);
});

it("waits behind another cache's requests too", async () => {
  const [ours, theirs] = [new ManualClock(), new ManualClock()];
  const [ahead, request] = [send(theirs), send(ours)];
  await pass(ours, 90);
  ahead.answer();
  await pass(ours, 90);
  expect(request.state).toBe('waiting');
});

it('takes a late answer for no progress', async () => {
  const clock = new ManualClock();
  const late = send(clock);
  await pass(clock, 60);
  const request = send(clock);
  await pass(clock, 60);
  late.answer();
  await pass(clock, 40);
  expect(request.state).toBe('UNREACHABLE');
});

it('does not count a stall of this process', async () => {
  const timers = new ManualClock();
  let stalled = 0;
  const request = send({
    now: () => timers.now() + stalled,
    setTimer: (callback, delay) => timers.setTimer(callback, delay),
  });
  stalled = 60_000;
  await pass(timers, 99);
  expect(request.state).toBe('waiting');
  await pass(timers, 1);
  expect(request.state).toBe('UNREACHABLE');
});
