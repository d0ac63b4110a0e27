// Keeps each session in a hash, and renews its time to live on every request.
import assert from 'node:assert/strict';
import { Database, ManualClock } from 'keyloft';

const clock = new ManualClock();
const db = new Database({ clock, maxMemory: '64mb', policy: 'volatile-lru' });
const IDLE_SECONDS = 30 * 60;

function signIn(user: string): string {
  const token = crypto.randomUUID();
  db.hset(`session:${token}`, { user, theme: 'dark' });
  db.expire(`session:${token}`, IDLE_SECONDS);
  return token;
}

function resume(token: string): Record<string, string> | null {
  const key = `session:${token}`;
  return db.expire(key, IDLE_SECONDS) ? db.hgetall(key) : null;
}

const token = signIn('ada');
clock.advance(29 * 60_000);
assert.equal(resume(token)?.user, 'ada');
clock.advance(29 * 60_000);
assert.equal(resume(token)?.user, 'ada');
clock.advance(31 * 60_000);
assert.equal(resume(token), null);
