import { Database, DurableDatabase } from 'keyloft';
import { StandIn } from 'keyloft/stand-in';
import { describe, expect, it } from 'vitest';
import type { Step } from '../../../lib/persistence/journal/codec.js';
import { Log } from '../../../lib/persistence/journal/log.js';
import type { Item } from '../../../lib/persistence/journal/records.js';
import { jsonJournal } from '../../../lib/types/json/journal.js';
import { contents, MemoryStore } from '../../persistence/support.js';

const hex = (digits: string) => Buffer.from(digits.replaceAll(' ', ''), 'hex');

/** A file with no checksum, whose one key is `k`, of this version of ReJSON-RL. */
function fileOf(version: string, items: string): Buffer {
  const record = `07 016b 81 45e25238df912c${version} ${items} 00`;
  return Buffer.concat([Buffer.from('REDIS0011'), hex(`${record} ff 0000000000000000`)]);
}

describe('RDB', () => {
  it("holds a document as RedisJSON's module type, with its text", () => {
    const redis = StandIn.fromSnapshot(fileOf('03', '05 07 5b312c322e305d'));
    expect(redis.call('JSON.GET', 'k')).toBe('[1,2.0]');
    const payload = Buffer.from(redis.db.dump('k')!);
    expect(payload.subarray(0, -10)).toEqual(hex('07 81 45e25238df912c03 05 07 5b312c322e305d 00'));
    redis.db.restore('copy', 0, payload);
    expect(redis.call('JSON.GET', 'copy')).toBe('[1,2.0]');
  });

  it('is read in the form of RedisJSON 1', () => {
    const elements =
      '0201 0210 05c001 0208 0281ffffffffffffffff 0204 04 0000000000000040 0202 050178';
    const file = fileOf('00', `0220 0201 024080 050161 024040 0205 ${elements}`);
    expect(StandIn.fromSnapshot(file).call('JSON.GET', 'k')).toBe('{"a":[null,true,-1,2.0,"x"]}');
  });

  it.each([
    ['03', '05 01 5b'],
    ['03', '05 03 22ff22'],
    ['00', '0203'],
    ['00', '024040 0201'.repeat(600)],
  ])('is refused if a document is damaged: %#', (version, items) => {
    expect(() => Database.fromSnapshot(fileOf(version, items))).toThrow('CORRUPT');
  });
});

describe('the journal', () => {
  /** Opens a journal in which the key `k` is a copy and then these changes. */
  async function replay(...changes: Step[]): Promise<DurableDatabase> {
    const storage = new MemoryStore();
    const log = new Log(await storage.create());
    log.add([6, 1, 'ReJSON-RL']);
    log.add([7, 1, ['replace', [], '{"gone":0,"list":[1,2,3,4],"text":"a"}']]);
    for (const record of [[8, 1], [2, 'k', Infinity, 1], [10]]) log.add(record);
    for (const change of changes) log.add([9, 1, change]);
    await log.commit();
    await log.file.install();
    return DurableDatabase.open(storage);
  }

  // Journals on users' disks hold these steps, so none may change.
  it('has steps that mean what they always have', async () => {
    const steps: Step[] = [
      ['replace', ['list', 0], '1.0'],
      ['put', [], 'new', '{}'],
      ['delete', [], 'gone'],
      ['splice', ['list'], 1, 1, '["x","y"]'],
      ['drop', ['list'], [1, 3]],
      ['append', ['text'], 'b'],
    ];
    expect(steps.map(([name]) => name)).toEqual(Object.keys(jsonJournal.steps));
    await using db = await replay(...steps);
    expect(contents(db).get('k')).toContain('{"new":{},"list":[1.0,"y",4],"text":"ab"}');
  });

  it.each<[string, ...Item[]]>([
    ['replace', ['missing'], '1'],
    ['put', ['list'], 'a', '1'],
    ['splice', ['list'], 4, 1, '[]'],
    ['splice', ['list'], 0, 0, '1'],
    ['drop', ['list'], [2, 1]],
    ['drop', ['list'], []],
    ['append', ['list'], 'a'],
  ])('is refused if a step does not fit: %s at %j', async (...step) => {
    await expect(replay(step)).rejects.toMatchObject({ code: 'CORRUPT' });
  });

  it('grows by what changed, and not by the document', async () => {
    const storage = new MemoryStore();
    await using db = await DurableDatabase.open(storage);
    db.jsonSet('k', '$', { n: 0, list: Array.from({ length: 10_000 }, (_, n) => n) });
    await db.flush();
    const before = storage.bytes.length;
    db.jsonNumincrby('k', '$.n', 1);
    db.jsonArrappend('k', '$.list', [1]);
    db.jsonMerge('k', '$', { other: true });
    await db.flush();
    expect(storage.bytes.length - before).toBeLessThan(200);
  });
});
