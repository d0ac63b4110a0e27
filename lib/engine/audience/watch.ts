import { type Key, toText } from '../arguments.js';
import type { Store } from '../store.js';
import { Multimap } from './multimap.js';

/** Notices whether any of some keys changes: by a write, expiry, eviction or a flush. */
export class KeyWatch {
  readonly #watched: [store: Store, key: string][] = [];
  #changed = false;

  /** Whether a key has changed since it was added. */
  get changed(): boolean {
    // A key that has expired unseen is removed by the look, and that trips the watch.
    for (const [store, key] of this.#watched) store.engine.atomically(() => store.peek(key));
    return this.#changed;
  }

  /** The number of keys being watched. */
  get size(): number {
    return this.#watched.length;
  }

  /** Watches one more key. */
  add(store: Store, key: Key): void {
    const name = toText(key);
    store.peek(name);
    store.audience.hasGathered = true;
    const watches = (store.audience.watches ??= new Multimap());
    if (!this.#changed && watches.add(name, this)) this.#watched.push([store, name]);
  }

  /** Forgets every key and any change. */
  reset(): void {
    for (const [store, key] of this.#watched.splice(0)) store.audience.watches!.remove(key, this);
    this.#changed = false;
  }

  /** Records a change. There is then nothing more to learn, so the keys are let go. */
  trip(): void {
    this.reset();
    this.#changed = true;
  }
}
