// Finds places in a circle or a box. Places are members of a sorted set, so `zrem` removes one.
import assert from 'node:assert/strict';
import { Database } from 'keyloft';

const db = new Database();

db.geoadd('shops', [
  { member: 'bakery', longitude: 2.3522, latitude: 48.8566 },
  { member: 'books', longitude: 2.347, latitude: 48.8526 },
  { member: 'cheese', longitude: 2.2945, latitude: 48.8584 },
]);

const fromLonLat = { longitude: 2.3499, latitude: 48.853 };
const nearest = db.geosearch('shops', { fromLonLat, byRadius: 1000, count: 5, withDist: true });
assert.deepEqual(
  nearest.map(({ member, distance }) => `${member}, ${Math.round(distance / 10) * 10} m`),
  ['books, 220 m', 'bakery, 430 m'],
);

// What a map 10 km wide and 2 km high would show, once the bookshop has closed.
db.zrem('shops', 'books');
const byBox = { width: 10, height: 2 };
const shown = db.geosearch('shops', { fromLonLat, byBox, unit: 'km', order: 'asc' });
assert.deepEqual(shown, ['bakery', 'cheese']);
