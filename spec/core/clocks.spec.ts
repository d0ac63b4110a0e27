import { CoarseClock, ManualClock } from 'keyloft';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { systemClock } from '../../lib/core/clock.js';

afterEach(() => vi.useRealTimers());

describe('ManualClock', () => {
  it('fires timers in order, each at its own time, those set on the way included', () => {
    const clock = new ManualClock(100);
    const fired: string[] = [];
    const note = (name: string) => () => fired.push(`${name}@${clock.now()}`);
    clock.setTimer(note('c'), 30);
    clock.setTimer(() => clock.setTimer(note('nested'), 5), 10);
    clock.setTimer(note('a'), 20);
    clock.setTimer(note('cancelled'), 20)();
    clock.setTimer(note('b'), 20);
    clock.advance(25);
    expect(fired).toEqual(['nested@115', 'a@120', 'b@120']);
    expect(clock.now()).toBe(125);
  });

  it('takes a delay of NaN for none', () => {
    const clock = new ManualClock();
    const fired: number[] = [];
    for (const delay of [NaN, 5]) clock.setTimer(() => fired.push(clock.now()), delay);
    clock.advance(10);
    expect(fired).toEqual([0, 5]);
  });

  it('can be set back, but not advanced by a negative time', () => {
    const clock = new ManualClock(100);
    clock.set(40);
    expect(() => clock.advance(-1)).toThrow(/duration must be/);
    expect(clock.now()).toBe(40);
  });
});

describe('the system clock', () => {
  it('waits longer than setTimeout can', () => {
    vi.useFakeTimers();
    const callback = vi.fn();
    systemClock.setTimer(callback, 2 ** 33);
    vi.advanceTimersByTime(2 ** 33 - 1);
    expect(callback).not.toHaveBeenCalled();
    vi.advanceTimersByTime(1);
    expect(callback).toHaveBeenCalledOnce();
  });
});

describe('CoarseClock', () => {
  it('reuses a reading for its resolution, and leaves no timer running when idle', () => {
    vi.useFakeTimers({ now: 0 });
    const clock = new CoarseClock(10);
    expect(clock.now()).toBe(0);
    vi.advanceTimersByTime(9);
    expect(clock.now()).toBe(0);
    vi.advanceTimersByTime(1);
    expect(vi.getTimerCount()).toBe(0);
    expect(clock.now()).toBe(10);
  });

  it('catches up by itself where timers never fire', () => {
    vi.useFakeTimers({ now: 0 });
    const clock = new CoarseClock();
    clock.now();
    vi.setSystemTime(5000);
    for (let n = 0; n < 1024; n++) clock.now();
    expect(clock.now()).toBe(5000);
  });
});
