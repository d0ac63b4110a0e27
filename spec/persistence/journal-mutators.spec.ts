// The journal hears of changes to a large value through its `trail`. So each member of each
// structure is listed here: as one that the journal must follow, which is then tried, or as one
// that it need not. A new member fails until it is listed.

import { Database } from 'keyloft';
import { describe, expect, it } from 'vitest';
import type { Step } from '../../lib/persistence/journal/codec.js';
import { placeAt } from '../../lib/types/json/path/path.js';
import { limitsFor } from '../../lib/types/stream/rdb.js';
import { MemberSet } from '../../lib/types/set/set.js';
import { contents } from './support.js';
import { storeOf } from '../../lib/database/base.js';
import { codecOf } from '../../lib/persistence/journal/codec.js';
import { JOURNAL_FORMAT } from '../../lib/types/codecs.js';
import type { Structure } from '../../lib/engine/stored.js';

/* oxlint-disable typescript/no-explicit-any -- one table covers ten unrelated classes. */
interface Subject {
  /** Fills the key `k`. */
  fill(db: Database): unknown;
  /** The object in question, if it is only a part of the value. */
  part?(value: any): any;
  /** A use of each member that changes the data. */
  writes: Record<string, (part: any) => unknown>;
  /** The members that do not, or that only the listed ones use to do so. */
  others: string;
}

const id = (ms: number) => ({ ms, seq: 0 });
const FAR = 2 ** 45;
const TABLE = 'size bytes has get memberAt members values isPacked shared put load copy';

function fillStream(db: Database): void {
  for (const ms of [1, 2, 3]) db.xadd('k', `${ms}-0`, { ms });
  db.xgroupCreate('k', 'g', '0');
  const group = groupOf(storeOf(db).peek('k'));
  group.assign(id(1), group.addConsumer('ada', 1), 1, 1);
}

function groupOf(stream: any) {
  return stream.groups.get('g');
}

const subjects: Record<string, Subject> = {
  StringBuffer: {
    fill: (db) => db.setrange('k', 1, 'text'),
    writes: {
      resize: (buffer) => buffer.resize(2),
      write: (buffer) => buffer.write(3, 'longer'),
      wrote: (buffer) => (buffer.data.fill(1, 1, 3), buffer.wrote(1, 3)),
    },
    others: 'type traits data size landmarks bytes view clone toString',
  },
  List: {
    fill: (db) => db.rpush('k', 'a', 'b', 'a', 'c'),
    writes: {
      set: (list) => list.set(1, 'x'),
      push: (list) => list.push('left', 'x'),
      pop: (list) => list.pop('right'),
      insert: (list) => list.insert(1, 'x'),
      remove: (list) => list.remove('a', 'right', 1),
      trim: (list) => list.trim(1, 3),
    },
    others: 'encodingUnder type traits encoding size bytes at find slice toArray clone',
  },
  Hash: {
    fill: (db) => db.hsetex('k', { a: 1, b: 2 }, { pxAt: FAR }),
    writes: {
      set: (hash) => hash.set('a', 'x'),
      setAll: (hash) => hash.setAll(['a', 'x', 'c', 'y']),
      update: (hash) => hash.update('a', 'x'),
      delete: (hash) => hash.delete('a'),
      setDeadline: (hash) => hash.setDeadline('a', FAR + 1),
      persist: (hash) => hash.persist('a'),
      expire: (hash) => hash.expire(FAR, 1),
    },
    others: `${TABLE} type traits encoding nextDeadline deadlineOf expectFields expectDeadlines clone`,
  },
  MemberSet: {
    fill: (db) => db.sadd('k', 'a', 'b', 'c'),
    writes: {
      add: (set) => set.add('x'),
      addAll: (set) => set.addAll(['x', 'y']),
      absorb: (set) => set.absorb(MemberSet.from(['a', 'x'])),
      delete: (set) => set.delete('a'),
      pop: (set) => set.pop(2, () => 0),
    },
    others: `${TABLE} type traits encoding clone`,
  },
  SortedSet: {
    fill: (db) => ['a', 'b', 'c'].map((member, score) => db.zadd('k', score, member)),
    writes: {
      set: (set) => set.set('a', 9),
      delete: (set) => set.delete('a'),
      deleteRange: (set) => set.deleteRange(1, 3),
    },
    others: `type traits size encoding bytes clone expect score rank countBelow range
      select at isCompact unpack`,
  },
  Stream: {
    fill: fillStream,
    writes: {
      append: (stream) => stream.append(id(4), ['f', 'v'], limitsFor(false)),
      setLastId: (stream) => stream.setLastId(id(9)),
      delete: (stream) => stream.delete(id(2)),
      trim: (stream) => stream.trim({ threshold: id(3), approximate: false, limit: Infinity }),
      setCounters: (stream) => stream.setCounters(9, id(1)),
    },
    others: `size lastId nodes type traits encoding bytes radixNodes groups openGroups firstId has get
      lastEntry range after hasGapFrom countUpTo clone maxDeletedId entriesAdded`,
  },
  ConsumerGroups: {
    fill: fillStream,
    part: (stream) => stream.groups,
    writes: {
      create: (groups) => groups.create('new', id(1), 1).addConsumer('bob', 2),
      delete: (groups) => groups.delete('g'),
    },
    others: 'bytes stream size get list copyTo',
  },
  ConsumerGroup: {
    fill: fillStream,
    part: groupOf,
    writes: {
      moveTo: (group) => group.moveTo(id(2), 2),
      setTimes: (group) => group.setTimes(group.consumers.get('ada'), 7, 8),
      addConsumer: (group) => group.addConsumer('bob', 2),
      deleteConsumer: (group) => group.deleteConsumer(group.consumers.get('ada')),
      advance: (group) => group.advance(2),
      assign: (group) => group.assign(id(1), group.consumers.get('ada'), 5, 6),
      acknowledge: (group) => group.acknowledge(id(1)),
    },
    others:
      'idlest isClaimedFrom bytesPerPending name pending consumers stream lag listConsumers lastId entriesRead',
  },
  StoredBloomFilter: {
    fill: (db) => db.bfAdd('k', 'a'),
    writes: { add: (filter) => filter.add('x') },
    others: 'filter type traits size bytes clone',
  },
  JsonDocument: {
    fill: (db) => db.jsonSet('k', '$', { list: [1, 2, 3], text: 'a' }),
    writes: {
      replace: (json) => json.replace(placeAt(json, ['list', 1]), null),
      put: (json) => json.put(placeAt(json, []), 'new', [0.5]),
      delete: (json) => json.delete(placeAt(json, []), 'list'),
      splice: (json) => json.splice(placeAt(json, ['list']), 1, 1, ['x', 'y']),
      drop: (json) => json.drop(placeAt(json, ['list']), [0, 2]),
      append: (json) => json.append(placeAt(json, ['text']), 'b'),
    },
    others: 'root type traits size bytes at clone',
  },
};

function membersOf(object: object): string[] {
  if (object === Object.prototype) return [];
  const own = Object.getOwnPropertyNames(object).filter((name) => name !== 'constructor');
  return [...own, ...membersOf(Object.getPrototypeOf(object))];
}

describe.each(Object.entries(subjects))('%s', (_, subject) => {
  const { writes, others } = subject;
  const partOf = (value: Structure) => subject.part?.(value) ?? value;

  function create() {
    const db = new Database({ seed: 1 });
    subject.fill(db);
    return { db, value: storeOf(db).peek('k') as Structure };
  }

  it('has no member that the journal has not been checked against', () => {
    const listed = new Set([...Object.keys(writes), ...others.split(/\s+/)]);
    expect(membersOf(partOf(create().value)).filter((name) => !listed.has(name))).toEqual([]);
  });

  it.each(Object.keys(writes))('is followed through %s', (name) => {
    const [original, follower] = [create(), create()];
    const codec = codecOf(JOURNAL_FORMAT, original.value.type);
    const steps: Step[] = [];
    original.value.trail = { add: (step: Step) => steps.push(structuredClone(step)) };
    writes[name](partOf(original.value));
    expect(contents(follower.db)).not.toEqual(contents(original.db));
    for (const [step, ...args] of steps) codec.steps[step](follower.value, ...(args as never[]));
    expect(contents(follower.db)).toEqual(contents(original.db));
  });
});
