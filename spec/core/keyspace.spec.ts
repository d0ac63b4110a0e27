import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Keyspace } from '../../lib/core/keyspace.js';
import { ManualClock } from '../../lib/core/manual-clock.js';
import { type KeyspaceOptions, POLICIES, Settings } from '../../lib/core/settings.js';

interface Entry {
  bytes: number;
  deadline: number;
  pinned: boolean;
}

function create(options: KeyspaceOptions = {}) {
  const clock = new ManualClock();
  const settings = new Settings({ clock, seed: 1, ...options }, 'allkeys-lru');
  const model = new Map<string, Entry>();
  const keyspace = new Keyspace<string, number>(settings, {
    weigh: (_, bytes) => bytes,
    removed: (key) => expect(model.delete(key)).toBe(true),
  });
  const add = (key: string, bytes = 0, victim = -1) => {
    const slot = keyspace.insert(key, bytes, victim);
    model.set(key, { bytes, deadline: Infinity, pinned: false });
    return slot;
  };
  return { clock, settings, keyspace, model, add };
}

/** Compares every column with the model, then evicts all that may be, which proves the policy. */
function checkInvariants({ keyspace, model, settings }: ReturnType<typeof create>) {
  keyspace.purge();
  const entries = [...model.values()];
  const isEvictable = ({ pinned, deadline }: Entry) =>
    !pinned &&
    (settings.policy.startsWith('allkeys') ||
      (settings.policy.startsWith('volatile') && deadline < Infinity));
  const memoryOf = (some: Entry[]) =>
    some.reduce((sum, { bytes }) => sum + keyspace.memoryFor(bytes), 0);
  for (const [key, entry] of model) {
    const slot = keyspace.find(key);
    expect(keyspace.keyAt(slot)).toBe(key);
    expect({
      bytes: keyspace.valueAt(slot),
      deadline: keyspace.deadlineAt(slot),
      pinned: keyspace.isPinned(slot),
    }).toEqual(entry);
    expect(entry.deadline).toBeGreaterThan(settings.clock.now());
  }
  expect(keyspace.size).toBe(entries.length);
  expect(keyspace.expiringCount).toBe(entries.filter(({ deadline }) => deadline < Infinity).length);
  expect(keyspace.memory).toBe(memoryOf(entries));
  expect(keyspace.evictableMemory).toBe(memoryOf(entries.filter(isEvictable)));
  for (let slot; (slot = keyspace.victim()) >= 0;) keyspace.remove(slot, 'evicted');
  expect([...model.values()]).toEqual(entries.filter((entry) => !isEvictable(entry)));
}

describe('Keyspace', () => {
  const action = fc.constantFrom(
    ...'put put put takeOver touch remove evict expireIn persist'.split(' '),
    ...'pin unpin advance weigh fill drain reconfigure'.split(' '),
  );
  const steps = fc.array(fc.tuple(action, fc.nat(60), fc.nat(500)), {
    maxLength: 150,
    size: 'max',
  });

  it.each(POLICIES)('keeps its columns in step, starting under %s', (policy) => {
    fc.assert(
      fc.property(steps, fc.constantFrom(Infinity, 400), (steps, maxMemory) => {
        const world = create({ policy, maxMemory });
        const { clock, settings, keyspace, model, add } = world;
        for (const [action, id, amount] of steps) {
          const key = `k${id}`;
          const slot = keyspace.find(key);
          const entry = model.get(key);
          expect(slot >= 0).toBe(entry !== undefined);
          if (action === 'advance') clock.advance(amount);
          else if (action === 'weigh') expect(keyspace.memory).toBeGreaterThanOrEqual(0);
          else if (action === 'evict' && keyspace.evictableCount > 0) {
            keyspace.remove(keyspace.victim(), 'evicted');
          } else if (action === 'fill') {
            for (let n = 0; n < id * 2; n++) if (keyspace.find(`k${n}`) < 0) add(`k${n}`);
          } else if (action === 'drain') {
            while (keyspace.size > id) keyspace.remove(amount % keyspace.size, 'deleted');
          } else if (action === 'reconfigure' && id < POLICIES.length) {
            settings.update({ policy: POLICIES[id], maxMemory: amount % 2 ? Infinity : 400 });
            keyspace.reconfigure();
          } else if (!entry) add(key, amount, action === 'takeOver' ? keyspace.victim() : -1);
          else if (action === 'put') keyspace.setValue(slot, (entry.bytes = amount));
          else if (action === 'remove') keyspace.remove(slot, 'deleted');
          else if (action === 'expireIn') {
            keyspace.setDeadline(slot, (entry.deadline = clock.now() + amount));
          } else if (action === 'persist') keyspace.setDeadline(slot, (entry.deadline = Infinity));
          else if (action.endsWith('pin'))
            keyspace.setPinned(slot, (entry.pinned = action === 'pin'));
          else keyspace.touch(slot);
        }
        checkInvariants(world);
      }),
      { numRuns: 40 },
    );
  });

  it('finds moved and removed keys correctly while the shortcut for hot strings is on', () => {
    const { keyspace, add } = create();
    const keys = ['__proto__', 'constructor', '0', '7', ...Array.from('abcdefgh')];
    keys.forEach((key) => add(key));
    for (const removed of keys.slice(0, -1)) {
      keyspace.remove(keyspace.find(removed), 'deleted');
      expect(keyspace.find(removed)).toBe(-1);
      for (let n = 0; n < 1000; n++) {
        const slot = n % keyspace.size;
        expect(keyspace.find(keyspace.keyAt(slot))).toBe(slot);
      }
    }
  });

  it('offers an entry that outweighs the budget before any other', () => {
    const { keyspace, add } = create({ maxMemory: 1000 });
    ['a', 'b', 'huge', 'c', 'vast'].forEach((key) => add(key, key.length > 1 ? 2000 : 1));
    const evict = () => {
      const slot = keyspace.victim();
      const key = keyspace.keyAt(slot);
      keyspace.remove(slot, 'evicted');
      return key;
    };
    expect([evict(), evict(), evict()]).toEqual(['huge', 'vast', 'a']);
  });

  it.each(['allkeys-lru', 'allkeys-adaptive'] as const)(
    'makes the same choices under %s when logical time wraps around',
    (policy) => {
      const survivors = (firstTick: number) => {
        const { keyspace, settings, model, add } = create({ policy });
        settings.tick = firstTick;
        for (let n = 0; n < 5000; n++) {
          const key = `k${(n * n) % 331}`;
          const slot = keyspace.find(key);
          if (slot >= 0) keyspace.touch(slot);
          else add(key, 0, keyspace.size < 50 ? -1 : keyspace.victim());
        }
        return [...model.keys()];
      };
      expect(survivors(2 ** 30 - 4900)).toEqual(survivors(0));
    },
  );

  it('reports an eviction as one after the clock has been set back', () => {
    const { keyspace, clock, add } = create();
    clock.set(1000);
    keyspace.setDeadline(add('far'), 5000);
    keyspace.reclaim();
    clock.set(0);
    keyspace.setDeadline(add('near'), 500);
    keyspace.remove(keyspace.find('near'), 'evicted');
    expect([keyspace.evictions, keyspace.expirations]).toEqual([1, 0]);
  });

  it('leaves the shrinking of much storage to a caller, since it would be a long pause', () => {
    const { keyspace, clock, add } = create();
    const capacities: number[] = [];
    for (let n = 0; n < 50_000; n++) keyspace.setDeadline(add(`k${n}`), n < 5000 ? Infinity : 5);
    keyspace.attach({ resize: (capacity) => capacities.push(capacity), move() {} });
    clock.advance(1000);
    expect([keyspace.size, capacities.length]).toEqual([5000, 1]);
    keyspace.remove(0, 'deleted');
    expect(capacities[1]).toBeLessThan(7000);
  });

  it('limits the work of one cycle and of one write, wherever the cursor stands', () => {
    const { keyspace, add } = create({ clock: { now: () => 10, setTimer: () => () => {} } });
    for (let n = 0; n < 20_000; n++) keyspace.setDeadline(add(`k${n}`), n % 100 ? 50 : 20);
    for (let n = 0; n < 100; n++) keyspace.reclaim(20);
    const before = keyspace.size;
    keyspace.reclaim(50);
    expect(before - keyspace.size).toBeLessThanOrEqual(3);
    for (let slot = 0; slot < keyspace.size; slot++) keyspace.setDeadline(slot, 5);
    expect(keyspace.runExpiryCycle()).toBeLessThanOrEqual(10);
    expect(before - keyspace.size).toBeGreaterThan(400);
    expect(before - keyspace.size).toBeLessThan(600);
  });
});
