import { LONGEST_ENGINE_KEY } from './key-folder.js';
import type { KeyIndex } from './key-index.js';
import type { Settings } from '../settings.js';

/** Beyond this many keys a lookup waits on memory, and hashing is no longer what it costs. */
const MOST_KEYS = 8192;
/** The run of hits that switches the shortcut on. */
const FULL_CREDIT = 256;
/** How many hits it takes to pay for one miss. */
const MISS_COST = 16;

/** Only JavaScriptCore, as in Safari and Bun, gives an error a `line`. */
const IS_JAVASCRIPT_CORE = /* @__PURE__ */ Object.hasOwn(/* @__PURE__ */ new Error(), 'line');

/** Slots by string. The quickest for hits is a `Map` in JavaScriptCore, and an object in V8. */
type Table = Map<string, number> & Record<string, number | undefined>;

/**
 * A shortcut to the slots of string keys, for a small index in which nearly every lookup hits.
 *
 * An engine remembers each string's hash, but only its own tables can use it. Their misses are slow,
 * though. So hits earn credit and misses spend it, and the table exists only while there is some.
 */
export class HotStrings {
  /** The shortcut. It may lack a key that is present. */
  slots: Table | undefined;
  declare private readonly index: KeyIndex<unknown, unknown>;
  declare private readonly settings: Settings;
  private credit = 0;
  /** Hits on the shortcut are not counted, to keep them short; logical time tells how many. */
  private creditedAt = 0;

  constructor(index: KeyIndex<unknown, unknown>, settings: Settings) {
    this.index = index;
    this.settings = settings;
  }

  /** The slot of `key`, or -1. */
  find(key: string): number {
    const { slots } = this;
    if (slots === undefined) return this.search(key);
    return (IS_JAVASCRIPT_CORE ? slots.get(key) : slots[key]) ?? this.search(key);
  }

  /** Must be called before a key leaves `slot`. @inline */
  forget(slot: number): void {
    if (this.slots === undefined) return;
    const key = this.index.keyAt(slot);
    if (typeof key !== 'string') return;
    if (IS_JAVASCRIPT_CORE) this.slots.delete(key);
    else delete this.slots[key];
  }

  /**
   * Finds a key in the index. Flattened, this is too long for V8 to inline, which leaves a cache's
   * `get` short enough to be inlined into its caller.
   * @flatten
   */
  private search(key: string): number {
    const slot = this.index.probe(key);
    const { slots } = this;
    if (slots === undefined) {
      this.credit = (this.credit + 1) & ~(slot >> 31);
      if (this.credit < FULL_CREDIT) return slot;
      this.creditedAt = this.settings.tick;
      this.slots = (IS_JAVASCRIPT_CORE ? new Map() : Object.create(null)) as Table;
    } else {
      const { tick } = this.settings;
      this.credit = Math.min(this.credit + Math.abs(tick - this.creditedAt), FULL_CREDIT);
      this.creditedAt = tick;
      if (slot < 0 || key.length > LONGEST_ENGINE_KEY) this.credit -= MISS_COST;
      else if (IS_JAVASCRIPT_CORE) slots.set(key, slot);
      else slots[key] = slot;
    }
    if (this.credit < 0 || this.index.size > MOST_KEYS || this.settings.buildsKeys) {
      this.credit = 0;
      this.slots = undefined;
    }
    return slot;
  }
}
