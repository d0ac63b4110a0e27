// Gives each day a bitmap with one bit for each user, which suits small, dense integer IDs.
import assert from 'node:assert/strict';
import { Database } from 'keyloft';

const db = new Database();

for (const user of [1, 2, 3, 500]) db.setbit('active:mon', user, 1);
for (const user of [2, 500, 900]) db.setbit('active:tue', user, 1);
assert.equal(db.bitcount('active:mon'), 4);
assert.equal(db.getbit('active:tue', 1), 0);

db.bitop('and', 'active:both', 'active:mon', 'active:tue');
db.bitop('or', 'active:either', 'active:mon', 'active:tue');
assert.deepEqual([db.bitcount('active:both'), db.bitcount('active:either')], [2, 5]);
