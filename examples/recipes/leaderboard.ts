// A leaderboard on sorted sets, which change a score, find a rank and start a page in O(log n).
import assert from 'node:assert/strict';
import { Database } from 'keyloft';

const db = new Database();

// `gt` keeps each player's best score.
const record = (day: string, player: string, score: number) =>
  db.zadd(`scores:${day}`, score, player, { gt: true });

record('mon', 'ada', 90);
record('mon', 'ada', 40);
record('mon', 'bo', 70);
record('tue', 'bo', 50);
record('tue', 'cy', 80);
record('tue', 'di', 10);

db.zunionstore('scores:week', ['scores:mon', 'scores:tue']);
assert.deepEqual(db.zrange('scores:week', 0, 1, { rev: true, withScores: true }), [
  { member: 'bo', score: 120 },
  { member: 'ada', score: 90 },
]);

// A player's place, and those on either side.
const rank = db.zrevrank('scores:week', 'cy')!;
assert.equal(rank, 2);
const around = db.zrange('scores:week', Math.max(rank - 1, 0), rank + 1, { rev: true });
assert.deepEqual(around, ['ada', 'cy', 'di']);
