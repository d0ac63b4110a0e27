import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { StandIn } from '../../lib/stand-in/index.js';
import { WireClient } from '../support/wire-client.js';

const HOUR = 3_600_000;

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

describe.each([
  ['back', -HOUR],
  ['forward', HOUR],
])('when the system clock is set %s', (_, step) => {
  let redis: StandIn;
  beforeEach(() => void (redis = new StandIn()));
  const setClock = () => vi.setSystemTime(Date.now() + step);

  function expectBlockedFor(milliseconds: number): void {
    vi.advanceTimersByTime(milliseconds - 1);
    expect(redis.call('INFO', 'clients')).toContain('blocked_clients:1');
    vi.advanceTimersByTime(1);
    expect(redis.call('INFO', 'clients')).toContain('blocked_clients:0');
  }

  it.each(['BLPOP q 0.1', 'BZPOPMIN z 0.1', 'XREAD BLOCK 100 STREAMS s $', 'WAIT 1 100'])(
    '%s waits for its own time',
    (line) => {
      new WireClient(redis).write(`${line}\n`);
      setClock();
      expectBlockedFor(100);
    },
  );

  it('a typed blocking command waits for its own time', async () => {
    const settled = vi.fn();
    void redis.db.blpop(['q'], { timeout: 100 }).then(settled);
    setClock();
    await vi.advanceTimersByTimeAsync(99);
    expect(settled).not.toHaveBeenCalled();
    await vi.advanceTimersByTimeAsync(1);
    expect(settled).toHaveBeenCalledWith(null);
  });

  it.each([
    [100, 10],
    [10, 100],
  ])('pauses of %i and %i ms last for the longer', (first, second) => {
    redis.call('CLIENT', 'PAUSE', first);
    new WireClient(redis).write('PING\n');
    setClock();
    redis.call('CLIENT', 'PAUSE', second);
    expectBlockedFor(100);
  });

  it('no age is negative', () => {
    new WireClient(redis).write('PING\n');
    setClock();
    expect(redis.call('CLIENT', 'LIST')).toMatch(/age=\d+ idle=\d+/);
    expect(redis.call('INFO', 'server')).toMatch(/uptime_in_seconds:\d+/);
  });

  it('a deadline stays the same date', () => {
    redis.call('SET', 'k', 'v', 'PX', 2 * HOUR);
    setClock();
    expect(redis.call('PTTL', 'k')).toBe(2 * HOUR - step);
  });
});

it('closes an idle search cursor on time after the system clock is set back', () => {
  const redis = new StandIn();
  const stats = () => (redis.call('FT.INFO', 'i') as unknown[]).flat().join(' ');
  redis.call('FT.CREATE', 'i', 'SCHEMA', 'n', 'NUMERIC');
  for (const n of [1, 2, 3]) redis.call('HSET', `k${n}`, 'n', n);
  redis.call('FT.AGGREGATE', 'i', '*', 'WITHCURSOR', 'COUNT', 1, 'MAXIDLE', 100);
  vi.setSystemTime(Date.now() - HOUR);
  expect(stats()).toContain('index_total 1');
  vi.advanceTimersByTime(101);
  expect(stats()).toContain('index_total 0');
});
