import { KeyIndex } from '../../core/keys/key-index.js';
import type { KeyObserver } from '../../engine/engine.js';
import type { Store } from '../../engine/store.js';
import { positionsOf } from '../../persistence/journal/codec.js';
import type { Entry, Recorder } from '../../persistence/journal/recorder.js';
import { deadlineAt } from '../snapshot.js';
import type { DurableStore } from './engine.js';
import type { Attachment } from '../../engine/stored.js';

/** A `Set` is quicker to make than an index, but chosen keys can make a large one quadratic. */
const MOST_IN_SET = 64;

/** A long transaction may write a few keys over and over, so its notes are thinned now and then. */
const MOST_REPEATS = 1 << 16;

/** Notes the keys that a command changes, and records what they hold once it has ended. */
export class Changes implements KeyObserver {
  /** Whether a command or transaction has made changes, and has yet to end. */
  isAwaitingEnd = false;
  readonly #store: DurableStore;
  readonly #recorder: Recorder;
  readonly #settled: () => void;
  #keys: string[] = [];
  #deadlines: string[] = [];
  #mostNoted = MOST_REPEATS;

  /** `settled` is called when the records so far hold whole transactions. */
  constructor(store: DurableStore, recorder: Recorder, settled: () => void) {
    this.#store = store;
    this.#recorder = recorder;
    this.#settled = settled;
  }

  changed(_: Store, key: string): void {
    (this.#store.isChangingDeadline ? this.#deadlines : this.#keys).push(key);
    if (this.#keys.length + this.#deadlines.length > this.#mostNoted) this.#dropRepeats();
    this.awaitEnd();
  }

  attached(_: Store, attachment: Attachment): void {
    this.#recorder.attach(attachment);
    this.awaitEnd();
  }

  flushed(): void {
    this.#recorder.clear();
    this.awaitEnd();
  }

  /** Has `record` called at the end of the command or transaction. */
  awaitEnd(): void {
    if (this.isAwaitingEnd) return;
    this.isAwaitingEnd = true;
    this.#store.engine.beforeLeaving(this.record);
  }

  /** Records the keys that have been noted. A lookup may expire its key, which notes it again. */
  readonly record = (): void => {
    const store = this.#store;
    const recorder = this.#recorder;
    this.#mostNoted = Infinity;
    if (this.#deadlines.length > 0) {
      for (const key of this.#deadlines) {
        const slot = store.find(key);
        if (slot >= 0) recorder.setDeadline(key, deadlineAt(store, slot));
      }
      this.#deadlines = [];
    }
    for (const key of distinct(this.#keys)) {
      const slot = store.find(key);
      if (slot < 0) recorder.delete(key);
      else recorder.put(key, store.keyspace.valueAt(slot), deadlineAt(store, slot));
    }
    this.#keys = [];
    this.#mostNoted = MOST_REPEATS;
    this.isAwaitingEnd = false;
    this.#settled();
  };

  #dropRepeats(): void {
    this.#keys = [...distinct(this.#keys)];
    this.#deadlines = [...distinct(this.#deadlines)];
    this.#mostNoted = MOST_REPEATS + 4 * (this.#keys.length + this.#deadlines.length);
  }
}

function distinct(keys: string[]): Iterable<string> {
  if (keys.length <= MOST_IN_SET) return keys.length > 1 ? new Set(keys) : keys;
  const seen = new KeyIndex<string>();
  return keys.filter((key) => seen.find(key) < 0 && seen.push(key) >= 0);
}

/** The attachments and keys of `store`, which may change as they are walked. None that stays is missed. */
export function* entriesOf(store: Store): Generator<Entry | Attachment> {
  for (let i = 0; i < store.attachments.length; i++) yield store.attachments[i];
  const { keyspace } = store;
  for (const slot of positionsOf(keyspace)) {
    yield [keyspace.keyAt(slot), keyspace.valueAt(slot), deadlineAt(store, slot)];
  }
}
