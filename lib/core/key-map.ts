import { KeyIndex } from './keys/key-index.js';

/** Keys come in waves, and the storage should not shrink and regrow with each. */
const KEPT_CAPACITY = 1024;

/**
 * A map for keys that users choose, or that come and go quickly. V8's own `Map` takes quadratic time
 * on some strings, such as long ones of one length. Under turnover it also rehashes all the time,
 * and its discarded tables keep dead values alive into the old generation.
 */
export class KeyMap<K, V> {
  /** In no particular order. A deletion moves the last into the gap. */
  readonly values: V[] = [];
  readonly #index = new KeyIndex<K>();

  constructor() {
    this.#index.keptCapacity = KEPT_CAPACITY;
  }

  get(key: K): V | undefined {
    const slot = this.#index.find(key);
    return slot < 0 ? undefined : this.values[slot];
  }

  set(key: K, value: V): void {
    const index = this.#index;
    const slot = index.justMissed(key) ? -1 : index.find(key);
    this.values[slot < 0 ? index.push(key) : slot] = value;
  }

  /** Removes `key`, and says whether it was present. */
  delete(key: K): boolean {
    const slot = this.#index.find(key);
    if (slot < 0) return false;
    const { values } = this;
    const last = values.length - 1;
    values[slot] = values[last];
    // `pop` is much the quicker, but only a change of `length` is sure to give memory back.
    if (last % KEPT_CAPACITY === KEPT_CAPACITY - 1) values.length = last;
    else values.pop();
    this.#index.remove(slot);
    return true;
  }

  /** Visits each entry. `visit` may delete or set the entry that it is given, but no other. */
  forEach(visit: (value: V, key: K) => unknown): void {
    for (let slot = this.values.length; slot-- > 0;)
      visit(this.values[slot], this.#index.keyAt(slot));
  }
}
