import assert from 'node:assert/strict';
import { Database, ManualClock } from 'keyloft';
import { SEED_TIME } from '../../persistence/seed.js';
import { contents } from '../../persistence/support.js';
import { refusal, rethrow } from './fuzzer.js';

/** Options under which time stands still, and nothing goes unnoticed. */
export const frozen = () => ({ clock: new ManualClock(SEED_TIME), seed: 1, onError: rethrow });

/**
 * Damage that a parser lets through must have made ordinary data: it can be read, saved and loaded
 * again, and taken apart piece by piece. This empties `db`.
 */
export function assertSound(db: Database): void {
  const copy = Database.fromSnapshot(db.snapshot(), frozen());
  assert.deepEqual(lasting(copy), lasting(db), 'Its snapshot loads as something else');
  for (const key of db.keys()) {
    assert(db.memoryUsage(key)! > 0, 'A key has no weight');
    dismantle(db, key);
    assert.equal(db.exists(key), 0, 'An emptied key remains');
  }
  assert.equal(db.dbsize(), 0);
}

/** The contents that a snapshot keeps. As in Redis, loading can reorder fields that have deadlines. */
function lasting(db: Database): Map<string, unknown> {
  const all = contents(db);
  for (const key of db.keys()) {
    if (db.type(key) !== 'hash') continue;
    const fields = db.hkeys(key).sort();
    const deadlines = db.hpexpiretime(key, fields);
    if (deadlines.every((deadline) => deadline === -1)) continue;
    all.set(key, [
      db.with({ integers: 'bigint' }).pexpiretime(key),
      fields,
      db.hmget(key, fields),
      deadlines,
    ]);
  }
  return all;
}

function dismantle(db: Database, key: string): void {
  const type = db.type(key);
  if (type === 'list') {
    const elements = db.lrange(key, 0, -1);
    assertCount(db.llen(key), elements);
    assert.deepEqual(db.lpop(key, elements.length), elements);
  } else if (type === 'set') {
    const members = db.smembers(key);
    assertCount(db.scard(key), members);
    assert.equal(db.srem(key, members), members.length, 'A member is repeated or lost');
  } else if (type === 'hash') {
    const fields = db.hkeys(key);
    assertCount(db.hlen(key), fields);
    assert.equal(db.hdel(key, fields), fields.length, 'A field is repeated or lost');
  } else if (type === 'zset') {
    const rows = db.zrange(key, 0, -1, { withScores: true });
    assertCount(db.zcard(key), rows);
    rows.forEach(({ member, score }, rank) => {
      assert(score >= (rows[rank - 1]?.score ?? -Infinity), 'Scores are out of order');
      assert.equal(db.zrank(key, member), rank, 'A member is repeated or lost');
    });
    for (const { member } of rows) db.zrem(key, member);
  } else {
    if (type === 'stream') dismantleStream(db, key);
    else if (type !== 'string') useFilter(db, key);
    db.del(key);
  }
}

function assertCount(count: number, items: unknown[]): void {
  assert(count > 0 && count === items.length, `${count} are counted, and ${items.length} found`);
}

function dismantleStream(db: Database, key: string): void {
  const exact = db.with({ integers: 'bigint' });
  const ids = db.xrange(key, '-', '+').map(({ id }) => id);
  assert.equal(db.xlen(key), ids.length, 'The length of a stream is wrong');
  const ranks = ids.map((id) => id.split('-').reduce((sum, n) => (sum << 64n) + BigInt(n), 0n));
  assert(
    ranks.every((rank, i) => i === 0 || rank > ranks[i - 1]),
    'IDs are out of order',
  );
  for (const { name, pending } of exact.xinfoGroups(key)) {
    const owned = exact.xinfoConsumers(key, name).map((consumer) => consumer.pending);
    assert.equal(
      owned.reduce((sum, count) => sum + Number(count), 0),
      Number(pending),
      'Pending entries disagree',
    );
    db.xautoclaim(key, name, 'heir', 0, '0');
  }
  for (const id of ids) assert.equal(db.xdel(key, id), 1, 'An entry cannot be deleted');
  assert.equal(db.xlen(key), 0);
}

function useFilter(db: Database, key: string): void {
  try {
    db.bfAdd(key, 'new');
  } catch (error) {
    return void refusal(error, 'ERR');
  }
  assert(db.bfExists(key, 'new'), 'A filter forgot an item');
}
