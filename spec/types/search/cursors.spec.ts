import { describe, expect, it } from 'vitest';
import { ManualClock } from '../../../lib/index.js';
import { StandIn } from '../../../lib/stand-in/index.js';

function filled() {
  const clock = new ManualClock();
  const redis = new StandIn({ clock });
  const run = (line: string) => redis.call(...(line.split(' ') as [string])) as unknown[];
  run('FT.CREATE i SCHEMA n NUMERIC');
  for (const n of [3, 1, 4, 2]) run(`HSET k${n} n ${n}`);
  return { clock, run };
}

const rows = (total: number, ...numbers: number[]) => [total, ...numbers.map((n) => ['n', `${n}`])];

describe('a cursor', () => {
  it('gives rows until a reply is short', () => {
    const { run } = filled();
    expect(run('FT.AGGREGATE i * SORTBY 1 @n WITHCURSOR COUNT 1')).toEqual([rows(4, 1), 1]);
    expect(run('FT.CURSOR READ i 1 COUNT 3')).toEqual([rows(0, 2, 3, 4), 1]);
    expect(run('FT.CURSOR READ i 1')).toEqual([rows(0), 0]);
    expect(() => run('FT.CURSOR READ i 1')).toThrow('Cursor not found');
    expect(run('FT.AGGREGATE i * WITHCURSOR LOAD 1 n')).toEqual([rows(4, 3, 1, 4, 2), 0]);
  });

  it('passes over keys that have gone, unless it has grouped them', () => {
    const { run } = filled();
    run('FT.AGGREGATE i * LOAD 1 n WITHCURSOR COUNT 1');
    run('FT.AGGREGATE i * GROUPBY 1 @n WITHCURSOR COUNT 1');
    run('DEL k1');
    expect(run('FT.CURSOR READ i 1 COUNT 9')).toEqual([rows(2, 4, 2), 0]);
    expect(run('FT.CURSOR READ i 2 COUNT 9')).toEqual([rows(0, 1, 4, 2), 0]);
  });

  it('lasts for MAXIDLE after each read', () => {
    const { clock, run } = filled();
    run('FT.AGGREGATE i * WITHCURSOR MAXIDLE 100 COUNT 1');
    for (let reads = 0; reads < 2; reads++) {
      clock.advance(100);
      expect(run('FT.CURSOR READ i 1')[1]).toBe(1);
    }
    clock.advance(101);
    expect(() => run('FT.CURSOR READ i 1')).toThrow('Cursor not found');
  });

  it.each(['', ' MAXIDLE 0', ' MAXIDLE 999999'])('lasts for 300 s at most, given "%s"', (idle) => {
    const { clock, run } = filled();
    run(`FT.AGGREGATE i * WITHCURSOR COUNT 1${idle}`);
    clock.advance(300_000);
    expect(run('FT.CURSOR READ i 1')[1]).toBe(1);
    clock.advance(300_001);
    expect(() => run('FT.CURSOR READ i 1')).toThrow('Cursor not found');
  });

  it('belongs to its index, under any alias, and goes with it', () => {
    const { run } = filled();
    run('FT.CREATE other SCHEMA n NUMERIC');
    run('FT.ALIASADD alias i');
    run('FT.AGGREGATE alias * WITHCURSOR COUNT 1');
    expect(run('FT.CURSOR READ i 1')[1]).toBe(1);
    expect(() => run('FT.CURSOR READ other 1')).toThrow('Cursor not found');
    run('FLUSHALL');
    expect(() => run('FT.CURSOR READ i 1')).toThrow('no such index');
    run('FT.CREATE i SCHEMA n NUMERIC');
    expect(() => run('FT.CURSOR READ i 1')).toThrow('Cursor not found');
  });

  it('is one of at most 128 on an index', () => {
    const { clock, run } = filled();
    const open = () => run('FT.AGGREGATE i * WITHCURSOR COUNT 1');
    for (let i = 0; i < 128; i++) open();
    expect(open).toThrow('INDEX_CURSOR_LIMIT');
    expect(run('FT.CURSOR DEL i 7')).toBe('OK');
    expect(() => run('FT.CURSOR DEL i 7')).toThrow('Cursor does not exist');
    expect(open()[1]).toBe(129);
    expect(open).toThrow('INDEX_CURSOR_LIMIT');
    clock.advance(300_001);
    expect(open()[1]).toBe(130);
  });
});

describe('under maxMemory, a cursor', () => {
  function bounded(policy: 'noeviction' | 'allkeys-lru') {
    const clock = new ManualClock();
    const redis = new StandIn({ clock, maxMemory: 4e6, policy });
    const run = (line: string) => redis.call(...(line.split(' ') as [string])) as unknown[];
    run('FT.CREATE i SCHEMA n NUMERIC');
    for (let n = 0; n < 2000; n++) run(`HSET k${n} n ${n} text ${'x'.repeat(100)}`);
    const open = () => run('FT.AGGREGATE i * LOAD 2 n text WITHCURSOR COUNT 1');
    return { clock, run, open, db: redis.db, memory: () => redis.db.stats().memory };
  }

  it('counts until it is closed, read to its end, idle or without an index', () => {
    const { clock, run, open, memory } = bounded('noeviction');
    const before = memory();
    const ends = [
      () => run('FT.CURSOR DEL i 1'),
      () => run('FT.CURSOR READ i 2 COUNT 9999'),
      () => clock.advance(300_001),
      () => (run('FT.DROPINDEX i'), run('FT.CREATE i SCHEMA n NUMERIC')),
    ];
    for (const end of ends) {
      open();
      expect(memory()).toBeGreaterThan(before + 2000 * 200);
      end();
      expect(memory()).toBe(before);
    }
  });

  it('is refused when there is no room, unless one reply ends it', () => {
    const { run, open, memory } = bounded('noeviction');
    expect(() => Array.from({ length: 20 }, open)).toThrow('OOM');
    expect(memory()).toBeLessThan(4e6);
    expect(run('FT.AGGREGATE i * LOAD 2 n text WITHCURSOR COUNT 9999')[1]).toBe(0);
  });

  it.each(['noeviction', 'allkeys-lru'] as const)(
    'leaves its room once idle, under %s',
    (policy) => {
      const { clock, run, open, db, memory } = bounded(policy);
      const free = 4e6 - memory();
      open();
      clock.advance(300_001);
      run(`SET large ${'x'.repeat(free - 10_000)}`);
      run('SET small x');
      expect(db.dbsize()).toBe(2002);
    },
  );

  it('has keys evicted for it', () => {
    const { open, db, memory } = bounded('allkeys-lru');
    for (let i = 0; i < 5; i++) open();
    expect(db.dbsize()).toBeLessThan(2000);
    expect(memory()).toBeLessThan(4e6);
  });
});
