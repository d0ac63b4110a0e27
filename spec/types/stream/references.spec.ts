import { expect, it } from 'vitest';
import { Database, ManualClock } from '../../../lib/index.js';
import { liveBytes } from '../../support/heap.js';

it('trims past more pending entries than it looks up at once, and no further than its limit', () => {
  const db = new Database();
  const ids = Array.from({ length: 100 }, (_, i) => db.xadd('s', i + 1, { f: 'v' }));
  db.xgroupCreate('s', 'g', 0);
  db.xreadgroup('g', 'c', { s: '>' }, { count: 90 });
  db.xack('s', 'g', ids.slice(70));
  expect(db.xtrim('s', { maxLen: 0, acked: true, approximate: true, limit: 5 })).toBe(5);
  expect(db.xtrim('s', { maxLen: 0, acked: true })).toBe(15);
  expect(db.xrange('s').map(({ id }) => id)).toEqual(ids.toSpliced(70, 20));
});

it('waits for an entry to become idle enough to claim', async () => {
  const clock = new ManualClock(1000);
  const db = new Database({ clock });
  db.xadd('s', 1, { f: 'v' });
  db.xgroupCreate('s', 'g', 0);
  db.xreadgroup('g', 'crashed', { s: '>' });
  const read = db.xreadgroup('g', 'c', { s: '>' }, { claim: 500, block: 0 });
  db.xclaim('s', 'g', 'crashed', 0, 1, { idle: 400, justId: true });
  clock.advance(100);
  expect(await read).toEqual([
    { key: 's', entries: [{ id: '1-0', fields: { f: 'v' }, idle: 500, deliveries: 1 }] },
  ]);
});

it('counts the order that claims keep toward memory, for as long as it is kept', () => {
  const db = new Database({ maxMemory: '1gb', clock: new ManualClock(1e12) });
  const memory = () => db.stats().memory;
  const ids = Array.from({ length: 30_000 }, () => db.xadd('s', '*', { f: 'v' })!);
  db.xgroupCreate('s', 'g', 0);
  db.xgroupCreateconsumer('s', 'g', 'c');
  const idle = memory();
  db.xreadgroup('g', 'c', { s: '>' });
  const [estimated, live] = [memory(), liveBytes()];
  expect(db.xreadgroup('g', 'c', { s: '>' }, { claim: 1000 })).toBeNull();
  const ratio = (liveBytes() - live) / (memory() - estimated);
  expect(ratio).toBeGreaterThan(0.7);
  expect(ratio).toBeLessThan(1.3);
  db.xack('s', 'g', ids);
  expect(memory()).toBe(idle);
});
