import type { Clock } from '../core/clock.js';
import { SIMPLE_TRAITS } from '../core/eviction/policies.js';
import { KeyMap } from '../core/key-map.js';
import { Keyspace } from '../core/keyspace.js';
import { BaseSettings } from '../core/settings.js';

/** About how many fields one cycle removes, shared among the keys that are due. */
const CYCLE_BUDGET = 2000;

/**
 * Reclaims the expired fields of keys that nobody reads. It is a keyspace of reminders, each of
 * which expires with its key's earliest field, so the ordinary expiry cycle finds the keys to visit.
 */
export class FieldReclaimer {
  /** Removes up to `limit` expired fields of `key`, and schedules the key again. */
  reclaim: (key: string, limit: number) => void;
  readonly #reminders: Keyspace<string, undefined>;
  #due = new KeyMap<string, string>();

  constructor(clock: Clock, reclaim: (key: string, limit: number) => void) {
    this.reclaim = reclaim;
    this.#reminders = new Keyspace(new BaseSettings({ clock }, 'noeviction', SIMPLE_TRAITS), {
      weigh: () => 0,
      removed: (key) => this.#due.set(key, key),
      settled: () => this.#visitDueKeys(CYCLE_BUDGET),
    });
  }

  /** How many keys have a field with a deadline. */
  get size(): number {
    return this.#reminders.size + this.#due.values.length;
  }

  /** Has `key` visited at `deadline`, in place of any earlier plan. `Infinity` is never. */
  schedule(key: string, deadline: number): void {
    const reminders = this.#reminders;
    const slot = reminders.find(key);
    if (deadline < Infinity) {
      reminders.setDeadline(slot < 0 ? reminders.insert(key, undefined) : slot, deadline);
    } else if (slot >= 0) {
      reminders.remove(slot, 'deleted');
    }
    this.#due.delete(key);
  }

  /** Reclaims every expired field now. */
  purge(): void {
    this.#reminders.purge();
    this.#visitDueKeys(Infinity);
  }

  /** Forgets every key, and stops the timer. */
  clear(): void {
    this.#reminders.clear();
    this.#takeDueKeys();
  }

  #takeDueKeys(): string[] {
    const keys = this.#due.values;
    if (keys.length > 0) this.#due = new KeyMap();
    return keys;
  }

  #visitDueKeys(budget: number): void {
    const keys = this.#takeDueKeys();
    for (const key of keys) this.reclaim(key, Math.ceil(budget / keys.length));
  }
}
