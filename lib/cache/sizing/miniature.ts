import { Keyspace } from '../../core/keyspace.js';
import { Settings } from '../../core/settings.js';

/** What is known of a sampled key's latest write. */
export interface Write {
  readonly memory: number;
  readonly ttl: number;
  readonly slides: boolean;
}

/** A small copy of a cache, which holds hashes in place of keys and no values. */
export class Miniature {
  misses = 0;
  readonly #keyspace: Keyspace<number, Write>;
  readonly #maxEntries: number;
  readonly #maxMemory: number;
  #memory = 0;

  constructor(model: Settings, share: number) {
    const { policy, samples, lfuLogFactor, lfuDecayTime, clock } = model;
    const maxEntries = (this.#maxEntries = Math.max(1, Math.round(model.maxEntries * share)));
    this.#maxMemory = model.maxMemory * share;
    // Its writes remove what has expired, so it needs no timer.
    const timerless = { now: () => clock.now(), setTimer: () => () => {} };
    const options = { maxEntries, samples, lfuLogFactor, lfuDecayTime, clock: timerless, seed: 1 };
    this.#keyspace = new Keyspace<number, Write>(new Settings(options, policy), {
      weigh: () => 0,
      removed: (_, { memory }) => (this.#memory -= memory),
    });
  }

  /** Counts a read that stands for `worth` of them, and says whether it is a hit. */
  read(id: number, now: number, worth: number): boolean {
    const keyspace = this.#keyspace;
    const slot = keyspace.find(id, now);
    if (slot < 0) {
      keyspace.learner?.miss(id);
      this.misses += worth;
      return false;
    }
    keyspace.touch(slot);
    const { slides, ttl } = keyspace.valueAt(slot);
    if (slides) keyspace.setDeadline(slot, now + ttl, now);
    return true;
  }

  peek(id: number): Write | undefined {
    const slot = this.#keyspace.find(id, -Infinity);
    return slot < 0 ? undefined : this.#keyspace.valueAt(slot);
  }

  /** A write that `fills` a miss elsewhere would not have been made if this held the key. */
  write(id: number, write: Write, now: number, fills: boolean): void {
    const keyspace = this.#keyspace;
    keyspace.reclaim(now);
    let slot = keyspace.findForWrite(id, now);
    if (slot >= 0) {
      if (fills) return;
      this.#memory -= keyspace.valueAt(slot).memory;
      keyspace.touch(slot);
      keyspace.setValue(slot, write);
    } else {
      const isFull =
        keyspace.size >= this.#maxEntries || this.#memory + write.memory > this.#maxMemory;
      const victim = isFull ? keyspace.victim() : -1;
      if (isFull && victim < 0) return;
      slot = keyspace.insert(id, write, victim);
    }
    this.#memory += write.memory;
    keyspace.setDeadline(slot, now + write.ttl, now);
    while (this.#memory > this.#maxMemory && keyspace.evictableCount > 0) {
      keyspace.remove(keyspace.victim(), 'evicted');
    }
  }

  delete(id: number): void {
    const slot = this.#keyspace.find(id, -Infinity);
    if (slot >= 0) this.#keyspace.remove(slot, 'deleted');
  }

  clear(): void {
    this.#keyspace.clear();
    this.#memory = 0;
  }
}
