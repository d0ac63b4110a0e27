import { KeyloftError } from '../../core/error.js';
import { KeyIndex } from '../../core/keys/key-index.js';
import type { Int64 } from '../../encoding/int64.js';
import {
  type Attachment,
  dormant,
  isSpent,
  type Stored,
  type Structure,
  type TypeName,
} from '../../engine/stored.js';
import { corrupt } from '../errors.js';
import type { Reader } from '../reader.js';
import { codecOf, type JournalCodec, type JournalFormat, type Step } from './codec.js';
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
  PART,
  readItem,
  SET,
} from './records.js';
import { count, demandShape, int64, type Shape, text } from './shapes.js';

type AnyRecord =
  | [kind: typeof SET | typeof DEADLINE | typeof DELETE, key: string, deadline: Int64]
  | [kind: typeof BIND, key: string, deadline: Int64, id: number]
  | [kind: typeof BEGIN, id: number, type: TypeName]
  | [kind: typeof PART | typeof EDIT | typeof END, id: number, step: Step]
  | [kind: typeof ATTACH, type: string, saved: string]
  | [kind: typeof CLEAR | typeof COMPLETE];

const isDeadline = (item: unknown): item is Int64 => item === Infinity || int64(item);
const isStep = (item: unknown): item is Step => Array.isArray(item) && text(item[0]);

const shapes = /* @__PURE__ */ new Map<unknown, Shape<unknown[]>>([
  [SET, [text, isDeadline]],
  [BIND, [text, isDeadline, count]],
  [DEADLINE, [text, isDeadline]],
  [DELETE, [text]],
  [CLEAR, []],
  [BEGIN, [count, text]],
  [PART, [count, isStep]],
  [END, [count]],
  [EDIT, [count, isStep]],
  [COMPLETE, []],
  [ATTACH, [text, text]],
]);

/** A large value, with the edits that wait for the end of its copy. */
interface Large {
  readonly value: Structure;
  readonly codec: JournalCodec<Structure>;
  waiting: Step[] | undefined;
}

/** The data that a journal's records come to. Nothing expires here: a later record may save it. */
export class Replay {
  /** Whether the records so far hold a whole database. */
  isComplete = false;
  /** The highest ID of a large value. */
  lastId = 0;
  readonly attachments = new Map<string, Attachment>();

  #keys = new KeyIndex<string>();
  /** For each key: its value, the ID of its large value, or nothing if it has been deleted. */
  #values: (Stored | number | undefined)[] = [];
  #deadlines: Int64[] = [];
  /** How many of the keys came before the `COMPLETE` record. */
  #compacted = 0;
  readonly #large = new Map<number, Large>();
  readonly #format: JournalFormat;

  constructor(format: JournalFormat) {
    this.#format = format;
  }

  /** How many keys there have been, deleted ones included. */
  get keyCount(): number {
    return this.#keys.size;
  }

  /** Applies the records of one frame. */
  apply(input: Reader): void {
    try {
      while (input.remaining > 0) this.#apply(readItem(input) as AnyRecord, input);
    } catch (error) {
      if (error instanceof KeyloftError) throw error;
      corrupt(`a record cannot be applied (${String(error)})`);
    }
  }

  /** Throws unless the records have come to a whole database. */
  end(): void {
    // No file becomes the current one before it is complete, so no crash can explain this.
    if (!this.isComplete) corrupt('the journal has been cut short');
    const unclaimed = new Map(this.#large);
    for (const value of this.#values) {
      if (typeof value !== 'number') continue;
      const large = unclaimed.get(value);
      if (!large || large.waiting || isSpent(large.value)) corrupt('a value is missing');
      unclaimed.delete(value);
    }
  }

  /**
   * Visits each key, with the ID of its value if that is large. The oldest come first, as far as
   * can be told, since that is the order in which they would be evicted.
   */
  forEach(visit: (key: string, value: Stored, deadline: Int64, id?: number) => void): void {
    for (let i = 0; i < this.#values.length; i++) {
      // Compaction walks from the newest key to the oldest.
      const slot = i < this.#compacted ? this.#compacted - 1 - i : i;
      const key = this.#keys.keyAt(slot);
      const value = this.#values[slot];
      const deadline = this.#deadlines[slot];
      if (typeof value === 'number') visit(key, this.#large.get(value)!.value, deadline, value);
      else if (value !== undefined) visit(key, value, deadline);
    }
  }

  #apply(record: AnyRecord, input: Reader): void {
    demandShape(record, shapes.get(record[0]) ?? corrupt('a record is of an unknown kind'));
    switch (record[0]) {
      case SET:
        return this.#put(record[1], this.#format.values.read(input), record[2]);
      case BIND:
        return this.#put(record[1], record[3], record[2]);
      case DELETE:
        return this.#put(record[1], undefined, Infinity);
      case DEADLINE:
        // In a draft, the key itself may come later.
        return this.#put(record[1], this.#values[this.#keys.find(record[1])], record[2]);
      case ATTACH:
        return void this.attachments.set(record[1], dormant(record[1], record[2]));
      case CLEAR:
        this.attachments.clear();
        this.#keys = new KeyIndex();
        this.#values = [];
        this.#deadlines = [];
        this.#compacted = 0;
        return;
      case COMPLETE:
        this.isComplete = true;
        this.#compacted = this.#keys.size;
        return;
      case BEGIN: {
        const codec = codecOf(this.#format, record[2]);
        this.#large.set(record[1], { value: codec.create(), codec, waiting: [] });
        this.lastId = Math.max(this.lastId, record[1]);
        return;
      }
      case PART:
      case EDIT:
      case END:
        return advance(this.#large.get(record[1])!, record[0], record[2]);
    }
  }

  #put(key: string, value: Stored | number | undefined, deadline: Int64): void {
    let slot = this.#keys.find(key);
    if (slot < 0) slot = this.#keys.push(key);
    this.#values[slot] = value;
    this.#deadlines[slot] = deadline;
  }
}

function advance(large: Large, kind: number, step: Step): void {
  if (kind === END) {
    for (const edit of large.waiting!) applyStep(large, edit);
    large.waiting = undefined;
  } else if (kind === EDIT && large.waiting) {
    large.waiting.push(step);
  } else {
    applyStep(large, step);
  }
}

function applyStep({ value, codec }: Large, step: Step): void {
  const [name, ...args] = step;
  if (!Object.hasOwn(codec.steps, name)) corrupt('a step is of an unknown kind');
  demandShape(step, codec.shapes[name]);
  codec.steps[name](value, ...(args as never[]));
}
