import type { Int64 } from '../../encoding/int64.js';
import { type Attachment, type Stored, type Structure, typeOf } from '../../engine/stored.js';
import { codecOf, type JournalFormat, type Step } from './codec.js';
import type { Log } from './log.js';
import {
  ATTACH,
  BEGIN,
  BIND,
  CLEAR,
  COMPLETE,
  DEADLINE,
  DELETE,
  EDIT,
  END,
  type Item,
  PART,
  SET,
} from './records.js';

/** A structure that takes more of the heap than this is not written whole at each change. */
const LARGE_BYTES = 512;

/** A key as it stands. A deadline of `Infinity` is none. */
export type Entry = [key: string, value: Stored, deadline: Int64];

/** What a compaction copies. It may change as it is walked. */
export type Contents = Iterable<Entry | Attachment>;

/** A log that is being filled with the whole database. */
type Draft = Pick<Log, 'add' | 'commit' | 'failure' | 'pendingBytes'>;

/** A large value's place in the journal. */
interface Tracked {
  readonly id: number;
  /** The number of the latest draft in which its copy has begun. */
  copiedTo: number;
}

/**
 * Turns changes into records, and compacts them.
 *
 * Compaction writes a draft while the database goes on changing. It copies key after key, and every
 * new record goes to the draft as well as to the log. A record says what its key has become, so the
 * later of the two wins whichever it is. A large value is known by an ID, so that renaming it costs
 * nothing. The draft gets its edits from the moment that its copy begins.
 */
export class Recorder {
  log: Log;
  /** The next log, while it is being written. */
  draft: Draft | undefined;
  /** A running count of the bytes of values that have gone to the log. */
  dataBytes = 0;

  readonly #format: JournalFormat;
  readonly #edited: () => void;
  readonly #tracked = new WeakMap<Structure, Tracked>();
  /** The large values that the draft names, and has yet to copy. */
  readonly #owed = new Set<Structure>();
  #lastId: number;
  #drafts = 0;

  /** `log` has used IDs up to `lastId`. `edited` is called for each change to a large value. */
  constructor(format: JournalFormat, log: Log, lastId: number, edited: () => void) {
    this.#format = format;
    this.log = log;
    this.#lastId = lastId;
    this.#edited = edited;
  }

  /** Follows the changes to a large value that the log has under `id`. */
  track(value: Structure, id: number): Tracked {
    const tracked = { id, copiedTo: this.#drafts };
    this.#tracked.set(value, tracked);
    const { density = 1 } = codecOf(this.#format, value.type);
    value.trail = {
      add: (step: Step) => {
        const record = [EDIT, id, step];
        const before = this.log.total;
        this.log.add(record);
        this.dataBytes += density * (this.log.total - before);
        if (tracked.copiedTo === this.#drafts) this.draft?.add(record);
        this.#edited();
      },
    };
    return tracked;
  }

  /** Records what a key now holds. */
  put(key: string, value: Stored, deadline: Int64): void {
    if (typeof value === 'string') return this.#addData([SET, key, deadline], value);
    let tracked = this.#tracked.get(value);
    if (!tracked) {
      const codec = codecOf(this.#format, value.type);
      const isLarge = value.bytes > LARGE_BYTES || codec.changesUnreported?.(value);
      if (!isLarge) return this.#addData([SET, key, deadline], value);
      tracked = this.track(value, ++this.#lastId);
      const steps = codec.copy(value);
      for (const record of copyRecords(tracked.id, value.type, steps)) this.#addData(record);
    }
    if (this.draft && tracked.copiedTo < this.#drafts) this.#owed.add(value);
    this.#add([BIND, key, deadline, tracked.id]);
  }

  setDeadline(key: string, deadline: Int64): void {
    this.#add([DEADLINE, key, deadline]);
  }

  delete(key: string): void {
    this.#add([DELETE, key]);
  }

  attach({ type, saved }: Attachment): void {
    this.#add([ATTACH, type, saved]);
  }

  clear(): void {
    this.#add([CLEAR]);
  }

  /** Fills `draft`, and yields after each record. `entries` may change at each of those points. */
  *compact(draft: Draft, entries: Contents): Generator<void> {
    this.draft = draft;
    this.#drafts++;
    try {
      for (const entry of entries) {
        if (!Array.isArray(entry)) {
          yield draft.add([ATTACH, entry.type, entry.saved]);
          continue;
        }
        const [key, value, deadline] = entry;
        const tracked = typeof value === 'string' ? undefined : this.#tracked.get(value);
        const steps = tracked ? undefined : codecOf(this.#format, typeOf(value)).split?.(value);
        if (tracked) {
          this.#owed.add(value as Structure);
          yield draft.add([BIND, key, deadline, tracked.id]);
        } else if (steps) {
          // Any change to it will bind the key anew, so this copy needs no edits.
          const id = ++this.#lastId;
          draft.add([BIND, key, deadline, id]);
          for (const record of copyRecords(id, typeOf(value), steps)) yield draft.add(record);
        } else {
          yield draft.add([SET, key, deadline], value, this.#format.values);
        }
        if (this.#owed.size > 0) yield* this.#copyOwed(draft);
      }
      yield* this.#copyOwed(draft);
      draft.add([COMPLETE]);
    } finally {
      this.#owed.clear();
    }
  }

  *#copyOwed(draft: Draft): Generator<void> {
    for (const value of this.#owed) {
      this.#owed.delete(value);
      const tracked = this.#tracked.get(value)!;
      if (tracked.copiedTo === this.#drafts) continue;
      tracked.copiedTo = this.#drafts;
      for (const record of copyRecords(
        tracked.id,
        value.type,
        codecOf(this.#format, value.type).copy(value),
      )) {
        draft.add(record);
        // The copy shows the value as of its first step, so no edit may come before that.
        if (record[0] !== BEGIN) yield;
      }
    }
  }

  #addData(record: readonly Item[], value?: Stored): void {
    const before = this.log.total;
    this.#add(record, value);
    this.dataBytes += this.log.total - before;
  }

  #add(record: readonly Item[], value?: Stored): void {
    const { values } = this.#format;
    this.log.add(record, value, values);
    this.draft?.add(record, value, values);
  }
}

function* copyRecords(id: number, type: string, steps: Iterable<Step>): Generator<Item[]> {
  yield [BEGIN, id, type];
  for (const step of steps) yield [PART, id, step];
  yield [END, id];
}
