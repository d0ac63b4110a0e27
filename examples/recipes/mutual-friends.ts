// Keeps a set for each tag or person, and combines them.
import assert from 'node:assert/strict';
import { Database } from 'keyloft';

const db = new Database();

db.sadd('tag:vegan', 'dal', 'salad', 'sorbet');
db.sadd('tag:hot', 'dal', 'stew');
assert.deepEqual(db.sinter('tag:vegan', 'tag:hot'), ['dal']);
assert.deepEqual(db.sdiff('tag:vegan', 'tag:hot').sort(), ['salad', 'sorbet']);

function befriend(a: string, b: string): void {
  db.sadd(`friends:${a}`, b);
  db.sadd(`friends:${b}`, a);
}

befriend('ada', 'bo');
befriend('ada', 'cy');
befriend('di', 'bo');
befriend('di', 'cy');
befriend('ed', 'cy');
assert.deepEqual(db.sinter('friends:ada', 'friends:di').sort(), ['bo', 'cy']);

// People whom Ada may know. A union of plain sets scores each member by the sets that it is in.
const circles = db.smembers('friends:ada').map((friend) => `friends:${friend}`);
const suggestions = db
  .zunion(circles, { withScores: true })
  .filter(({ member }) => member !== 'ada' && !db.sismember('friends:ada', member))
  .reverse();
assert.deepEqual(suggestions, [
  { member: 'di', score: 2 },
  { member: 'ed', score: 1 },
]);
