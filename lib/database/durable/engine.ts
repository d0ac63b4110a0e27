import { TRAITS } from '../../core/eviction/policies.js';
import type { KeyloftError } from '../../core/error.js';
import { type Key, toText } from '../../engine/arguments.js';
import type { EventClass } from '../../engine/audience/notifications.js';
import { Engine } from '../../engine/engine.js';
import type { DatabaseOptions } from '../../engine/options.js';
import { Store } from '../../engine/store.js';
import { closed } from './errors.js';

/** An engine with one database, which refuses writes that its journal could not keep. */
export class DurableEngine extends Engine {
  /** Why the journal cannot be written. While it is set, commands that need memory are refused. */
  #failure: KeyloftError | undefined;
  #isClosed = false;

  constructor(options: DatabaseOptions) {
    super(TRAITS, options);
    this.stores.push(new DurableStore(this, 0));
  }

  get failure(): KeyloftError | undefined {
    return this.#failure;
  }

  set failure(error: KeyloftError | undefined) {
    this.#failure = error;
    // The next command works out afresh whether there is room.
    this.outOfMemory = false;
    this.grew();
  }

  /** Refuses every later command. */
  close(): void {
    this.#isClosed = true;
  }

  override enter(): void {
    super.enter();
    if (this.nested) return;
    if (this.#isClosed) throw closed();
    if (this.#failure) this.outOfMemory = true;
  }

  override refusal(): KeyloftError {
    return this.#failure ?? super.refusal();
  }
}

/** A store that tells its observers of every write. */
export class DurableStore extends Store {
  /** Whether the change being reported is to a key's deadline alone. */
  isChangingDeadline = false;

  override changed(key: Key, event?: string, eventClass?: EventClass): void {
    this.isChangingDeadline = event === 'expire' || event === 'persist';
    super.changed(key, event, eventClass);
    this.isChangingDeadline = false;
  }

  override changedQuietly(key: Key): void {
    super.changedQuietly(key);
    for (const observer of this.engine.observers) observer.changed?.(this, toText(key));
  }
}
