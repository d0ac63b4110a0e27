import { expect, it } from 'vitest';
import { Database, type DatabaseOptions, ManualClock } from '../../lib/index.js';

function listen(options: DatabaseOptions) {
  const clock = new ManualClock();
  const db = new Database({ clock, ...options });
  const heard: string[] = [];
  db.psubscribe('__key*', (message, channel) => heard.push(`${channel} ${message}`));
  return { db, clock, heard };
}

it('publishes nothing by default, and then only the chosen classes and channels', () => {
  const { db, heard } = listen({});
  db.set('k', 'v');
  db.configure({ notifyKeyspaceEvents: 'KEl' });
  db.set('k', 'v');
  db.rpush('l', 'a');
  expect(heard).toEqual(['__keyspace@0__:l rpush', '__keyevent@0__:rpush l']);
  expect(() => db.configure({ notifyKeyspaceEvents: 'KQ' })).toThrow('notifyKeyspaceEvents');
});

it('tells of a new key, a miss, and a collection that vanishes', () => {
  const { db, heard } = listen({ notifyKeyspaceEvents: 'KAnm' });
  db.get('k');
  db.rpush('k', 'a');
  db.lpop('k');
  expect(heard.map((line) => line.split(' ')[1]).join()).toBe('keymiss,new,rpush,lpop,del');
});

it('tells of expiry with no command to prompt it, and of eviction', () => {
  const { db, clock, heard } = listen({
    notifyKeyspaceEvents: 'Exe',
    maxEntries: 1,
    policy: 'allkeys-fifo',
  });
  db.set('brief', 'v', { px: 500 });
  clock.advance(600);
  expect(heard).toEqual(['__keyevent@0__:expired brief']);
  db.mset({ a: '', b: '' });
  db.get('b');
  expect(heard.slice(1)).toEqual(['__keyevent@0__:evicted a']);
});
