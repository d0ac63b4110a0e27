import { DeadlineQueue } from '../../core/deadline-queue.js';
import { MAP_ENTRY_BYTES, POINTER_BYTES, stringBytes } from '../../encoding/heap.js';
import { defaultRules, type Encoding, type EncodingRules } from '../../engine/encodings.js';
import type { TypeTraits } from '../../engine/stored.js';
import type { Trail } from '../../engine/trail.js';
import { fitsListpack } from '../shared/listpack.js';
import { MemberTable } from '../shared/table/member-table.js';

const TRAITS: TypeTraits = { eventClass: 'h', vanishesWhenEmpty: true, expiryEvent: 'hexpired' };

/** A `DeadlineQueue` with the room that it starts with, and its owner's reminder to visit it. */
const QUEUE_BYTES = 620;

/** A deadline's place in the queue. */
const DEADLINE_BYTES = MAP_ENTRY_BYTES + 2 * POINTER_BYTES;

/** What has become of one field. */
export type HashChange =
  | [name: 'put', field: string, value: string]
  | [name: 'expire', field: string, deadline: number]
  | [name: 'del' | 'persist', field: string];

/**
 * A Redis hash. A field may have a deadline, but the hash knows no clock: its owner calls
 * `expire` before looking at it.
 */
export class Hash extends MemberTable {
  declare trail?: Trail<HashChange>;
  #encoding: Encoding<'listpack' | 'listpackex' | 'hashtable'>;
  #deadlines: DeadlineQueue<string> | undefined;

  constructor(rules: EncodingRules = defaultRules) {
    super();
    this.#encoding = rules.listpack;
  }

  /** The hash of a stored listpack, whose text Redis does not measure. */
  static fromListpack(pairs: string[], rules: EncodingRules): Hash {
    const hash = new Hash(rules);
    hash.setAll(pairs);
    if (hash.size <= rules.limits.hashEntries) hash.#encoding = rules.listpack;
    return hash;
  }

  get type(): 'hash' {
    return 'hash';
  }

  get traits(): TypeTraits {
    return TRAITS;
  }

  /** How Redis would store a hash with the same history. */
  get encoding(): string {
    return this.#encoding.name;
  }

  override get bytes(): number {
    const deadlines = this.#deadlines;
    if (!deadlines) return super.bytes;
    let bytes = super.bytes + QUEUE_BYTES + deadlines.size * DEADLINE_BYTES;
    // The queue needs its own copies of packed fields, of which there are never many.
    if (this.isPacked) deadlines.forEach((field) => (bytes += stringBytes(field)));
    return bytes;
  }

  /** The earliest deadline of any field, or `Infinity`. */
  get nextDeadline(): number {
    return this.#deadlines ? this.#deadlines.earliest : Infinity;
  }

  /** Sets a field and drops its deadline. Tells whether the field is new. */
  set(field: string, value: string): boolean {
    this.persist(field);
    return this.update(field, value);
  }

  /** `set` for each of `pairs`, in which fields and values alternate. Counts the new fields. */
  setAll(pairs: string[]): number {
    const before = this.size;
    this.expectFields(pairs.length / 2);
    if (before > 0 || pairs.length === 2) {
      for (let i = 0; i < pairs.length; i += 2) this.set(pairs[i], pairs[i + 1]);
    } else {
      const { hashtable, limits } = this.#encoding.rules;
      this.load(
        pairs.filter((_, i) => i % 2 === 0),
        limits.hashEntries,
        pairs.filter((_, i) => i % 2 === 1),
      );
      if (!pairs.every((text) => fitsListpack(text, limits.hashValue))) this.#encoding = hashtable;
    }
    return this.size - before;
  }

  /** Sets a field and keeps its deadline. Tells whether the field is new. */
  update(field: string, value: string): boolean {
    this.trail?.add(['put', field, value]);
    const { hashtable, limits } = this.#encoding.rules;
    const isNew = this.put(field, value, limits.hashEntries);
    if (this.#encoding === hashtable) return isNew;
    const fits = fitsListpack(field, limits.hashValue) && fitsListpack(value, limits.hashValue);
    if (!fits || this.size > limits.hashEntries) this.#encoding = hashtable;
    return isNew;
  }

  override delete(field: string): boolean {
    this.persist(field);
    if (!super.delete(field)) return false;
    this.trail?.add(['del', field]);
    return true;
  }

  /** The deadline of a field, or `Infinity` if it has none. */
  deadlineOf(field: string): number {
    return this.#deadlines ? this.#deadlines.get(field) : Infinity;
  }

  /** Announces a batch of `count` fields. Redis picks an encoding by that, duplicates and all. */
  expectFields(count: number): void {
    const { hashtable, limits } = this.#encoding.rules;
    if (count > limits.hashEntries) this.#encoding = hashtable;
  }

  /** Redis changes the encoding at any attempt to set a deadline, even one that sets none. */
  expectDeadlines(): void {
    if (this.#encoding.name === 'listpack') this.#encoding = this.#encoding.rules.listpackex;
  }

  /** Gives an existing field a deadline. */
  setDeadline(field: string, deadline: number): void {
    this.trail?.add(['expire', field, deadline]);
    this.expectDeadlines();
    (this.#deadlines ??= new DeadlineQueue()).set(this.shared(field), deadline);
  }

  /** Drops the deadline of a field, and tells whether it had one. */
  persist(field: string): boolean {
    if (!this.#deadlines?.delete(field)) return false;
    this.trail?.add(['persist', field]);
    if (this.#deadlines.size === 0) this.#deadlines = undefined;
    return true;
  }

  /** Deletes up to `limit` fields whose deadline is `now` or earlier, and counts them. */
  expire(now: number, limit = Infinity): number {
    let deleted = 0;
    for (; deleted < limit && this.nextDeadline <= now; deleted++) {
      this.delete(this.#deadlines!.first);
    }
    return deleted;
  }

  clone(): Hash {
    const hash = new Hash();
    hash.copy(this);
    hash.#encoding = this.#encoding;
    this.#deadlines?.forEach((field, deadline) => hash.setDeadline(field, deadline));
    return hash;
  }
}
