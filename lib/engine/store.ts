import { Keyspace, type KeyspaceOwner, type RemovalReason } from '../core/keyspace.js';
import type { Random } from '../core/random.js';
import { compactCopy } from '../encoding/compact-text.js';
import type { Int64 } from '../encoding/int64.js';
import { type Key, toText } from './arguments.js';
import { Audience } from './audience/audience.js';
import type { EventClass } from './audience/notifications.js';
import type { EncodingRules } from './encodings.js';
import { FieldReclaimer } from './field-reclaimer.js';
import type { StoreHost } from './host.js';
import {
  ofClass,
  isSpent,
  type Attachment,
  type ClassOf,
  type Stored,
  type Structure,
  typeOf,
  weigh,
} from './stored.js';

/**
 * One numbered database, as commands see it.
 *
 * A read looks its key up with `read`. A write looks it up with `edit`, validates, changes the
 * value or calls `put`, and finally reports what it did with `changed`. Keys may be given as the
 * user gave them; they are made canonical here, and only when a lookup misses.
 */
export class Store {
  readonly engine: StoreHost<Store>;
  readonly index: number;
  readonly random: Random;
  readonly encodings: EncodingRules;
  readonly audience: Audience<Store>;
  keyspace: Keyspace<string, Stored>;
  /** Change them through `attach`. A flush drops them. */
  attachments: readonly Attachment[] = [];

  #owner: KeyspaceOwner<string, Stored>;
  /** It exists once any key has had a field with a deadline. */
  private fields: FieldReclaimer | undefined;
  /** Deadlines beyond 2^53, which the keyspace rounds. Some clients use them to mean "never". */
  #farDeadlines = new Map<string, bigint>();
  /** Where the last key was found, which spares a write its second lookup. */
  private recentSlot = -1;

  constructor(engine: StoreHost<Store>, index: number) {
    this.engine = engine;
    this.index = index;
    this.random = engine.settings.random;
    this.encodings = engine.encodings;
    this.audience = new Audience<Store>(this, engine);
    this.#owner = { weigh, removed: this.#removed, settled: () => engine.catchUp() };
    this.keyspace = new Keyspace(engine.settings, this.#owner);
  }

  /** How many hashes have a field with a deadline. */
  get hashesWithDeadlines(): number {
    return this.fields?.size ?? 0;
  }

  /** The estimated bytes of the keys and the attachments. */
  get memory(): number {
    let { memory } = this.keyspace;
    for (let i = 0; i < this.attachments.length; i++) memory += this.attachments[i].bytes;
    return memory;
  }

  /** The time, which is the same throughout a command. */
  now(): number {
    return this.engine.clock.now();
  }

  /** The slot of `key` in `keyspace`, or -1. It is good until the next lookup or removal. @inline */
  find(key: Key): number {
    const slot = this.#locate(key);
    return slot < 0 || this.fields === undefined ? slot : this.#expireFields(slot);
  }

  /** `find` for a read: it counts a hit or a miss, and is observed. @inline */
  findToRead(key: Key, publishesMiss = true): number {
    const { engine } = this;
    const slot = this.find(key);
    if (slot >= 0) engine.hits++;
    else this.#miss(key);
    if (engine.isOverheard === true) this.audience.tellOfRead(key, slot < 0 && publishesMiss);
    return slot;
  }

  /** The value of `key`, leaving no trace of the look. */
  peek(key: Key): Stored | undefined {
    const slot = this.find(key);
    return slot < 0 ? undefined : this.keyspace.valueAt(slot);
  }

  /** The value of `key`, of whatever type, for a read. @flatten */
  readAny(key: Key): Stored | undefined {
    return this.#access(this.findToRead(key));
  }

  /** The value of `key`, of whatever type, for a write. @flatten */
  editAny(key: Key): Stored | undefined {
    return this.#access(this.find(key));
  }

  /** The value of `key` for a read. Throws WRONGTYPE unless it is missing or of this `type`. @flatten */
  read<Value extends Structure>(key: Key, type: ClassOf<Value>): Value | undefined {
    return ofClass(this.readAny(key), type);
  }

  /** The value of `key` for a write. Throws WRONGTYPE unless it is missing or of this `type`. @flatten */
  edit<Value extends Structure>(key: Key, type: ClassOf<Value>): Value | undefined {
    return ofClass(this.editAny(key), type);
  }

  /** `value`, fit to be stored: under a memory bound, text must not keep a larger string alive. */
  keep<Value extends Stored>(value: Value): Value {
    return this.engine.weighs ? compactCopy(value) : value;
  }

  /** Gives `key` a new value in the course of editing it, or creates it. Any deadline stays. */
  put<Value extends Stored>(key: Key, value: Value): Value {
    const slot = this.relocate(key);
    if (slot < 0) this.#insert(toText(key), value, -1);
    else this.keyspace.setValue(slot, this.keep(value));
    return value;
  }

  /** Overwrites `key`, whatever it held, and drops its deadline. */
  overwrite(key: Key, value: Stored): void {
    const slot = this.find(key);
    if (slot < 0) return void this.#insert(toText(key), value, -1);
    this.#replace(slot, value);
    this.#setDeadlineAt(slot, Infinity);
  }

  /**
   * SET: `overwrite`, `setDeadline` and `changed` in one, since no write is more common. With no
   * `deadline`, the key keeps the one that it has.
   */
  setString(key: Key, value: Stored, deadline: Int64 | undefined): void {
    const isPlain = typeof key === 'string' && this.fields === undefined;
    let slot = isPlain ? this.keyspace.findForWrite(key) : -1;
    if (slot < 0) slot = this.#setUnfound(key, value, isPlain);
    else this.#replace(slot, value);
    const needsNone = deadline === Infinity && this.keyspace.expiringCount === 0;
    if (deadline !== undefined && !needsNone) this.#setDeadlineAt(slot, deadline);
    this.#announce(slot, 'set', '$');
  }

  /** When `key`, which must exist, expires, or `Infinity` if it does not. */
  deadlineOf(key: Key): Int64 {
    const slot = this.relocate(key);
    const deadline = this.keyspace.deadlineAt(slot);
    if (deadline <= Number.MAX_SAFE_INTEGER || deadline === Infinity) return deadline;
    return this.#farDeadlines.get(this.keyspace.keyAt(slot)) ?? deadline;
  }

  /** Sets when `key`, which must exist, expires. `Infinity` is never. */
  setDeadline(key: Key, deadline: Int64): void {
    this.#setDeadlineAt(this.relocate(key), deadline);
  }

  /** Ends a command that stores its result: overwrites `key`, or deletes it if there is none. */
  storeResult(key: Key, result: Stored | undefined, event: string, eventClass?: EventClass): void {
    if (result === undefined || isSpent(result)) {
      this.delete(key);
    } else {
      this.overwrite(key, result);
      this.changed(key, event, eventClass);
    }
  }

  /**
   * Reports a write to `key`, which must exist. This weighs it again, publishes `event` (by default
   * in the class of the key's type), tells waiters, watches and observers, and deletes the key
   * if it is a collection with nothing left.
   * @flatten
   */
  changed(key: Key, event?: string, eventClass?: EventClass): void {
    const slot = this.relocate(key);
    const { index } = this.keyspace;
    const value = index.valueAt(slot);
    this.#announce(slot, event, eventClass);
    if (typeof value !== 'string') this.#review(slot, index.keyAt(slot), value);
  }

  /** `changed` for a write to `count` elements, unless that is none. Returns `count`. */
  changedElements(key: Key, event: string, count: number): number {
    if (count === 0) return 0;
    this.changed(key, event);
    this.engine.countAs(count);
    return count;
  }

  /** Reports a write that Redis hides from watches and waiters, such as to a consumer group. */
  changedQuietly(key: Key): void {
    this.keyspace.reweigh(this.relocate(key));
    this.engine.wrote();
  }

  /** Publishes a keyspace event, and does nothing else. */
  notify(key: Key, event: string, eventClass: EventClass): void {
    const { engine } = this;
    if (engine.publishes(eventClass)) engine.notify(this.index, toText(key), event, eventClass);
  }

  /** Deletes `key` with an `event`, by default a generic one, and says whether it existed. */
  delete(key: Key, event = 'del', eventClass: EventClass = 'g'): boolean {
    const slot = this.#locate(key);
    if (slot < 0) return false;
    this.keyspace.remove(slot, 'deleted');
    this.engine.wrote();
    this.notify(key, event, eventClass);
    return true;
  }

  /** Adds `attachment` in place of any of its type. Call it again when what it saves has changed. */
  attach(attachment: Attachment): void {
    const { engine, attachments } = this;
    const others = attachments.filter(({ type }) => type !== attachment.type);
    this.attachments = attachment.isEmpty ? others : [attachment, ...others];
    this.audience.hasGathered = true;
    if (!attachments.includes(attachment)) this.showKeysTo(attachment);
    engine.wrote();
    for (const observer of engine.observers) observer.attached?.(this, attachment);
  }

  /** Has `follower` hear of every key. */
  showKeysTo(follower: Pick<Attachment, 'follow'>): void {
    const { keyspace } = this;
    for (let slot = 0; slot < keyspace.size; slot++) {
      follower.follow(keyspace.keyAt(slot), keyspace.valueAt(slot));
    }
  }

  /** Removes every key that has expired, or whose every field has. */
  purge(): void {
    this.keyspace.purge();
    this.fields?.purge();
  }

  /** Deletes every key. Whoever flushes several databases may tell the observers itself, once. */
  flush(isObserved = true): void {
    const { engine, keyspace } = this;
    this.audience.tellOfReplacement();
    for (let slot = 0; engine.onRemove && slot < keyspace.size; slot++) {
      const reason = keyspace.isExpired(slot) ? 'expired' : 'deleted';
      this.#reportRemoval(keyspace.keyAt(slot), keyspace.valueAt(slot), reason);
    }
    const { size } = keyspace;
    keyspace.clear();
    this.fields?.clear();
    this.#farDeadlines.clear();
    this.attachments = [];
    engine.countAs(size);
    if (isObserved) for (const observer of engine.observers) observer.flushed?.(this);
  }

  /** Exchanges all data with `other`. Waiters and watches stay with their database number. */
  swap(other: Store): void {
    if (other === this) return;
    this.audience.tellOfReplacement(other);
    other.audience.tellOfReplacement(this);
    [this.keyspace, other.keyspace] = [other.keyspace, this.keyspace];
    [this.attachments, other.attachments] = [other.attachments, this.attachments];
    [this.#owner, other.#owner] = [other.#owner, this.#owner];
    [this.fields, other.fields] = [other.fields, this.fields];
    [this.#farDeadlines, other.#farDeadlines] = [other.#farDeadlines, this.#farDeadlines];
    for (const store of [this, other]) {
      store.#owner.removed = store.#removed;
      store.audience.hasGathered ||= store.attachments.length > 0;
      if (store.fields) store.fields.reclaim = store.#reclaimFields;
    }
    this.engine.countAs(0);
  }

  /** @inline */
  #locate(key: Key): number {
    if (typeof key === 'string') {
      const slot = (this.recentSlot = this.keyspace.find(key));
      if (slot >= 0 || key.isWellFormed()) return slot;
    }
    return (this.recentSlot = this.keyspace.find(toText(key)));
  }

  /** `#locate` for a key that this command has already looked up, and so knows to be unexpired. */
  private relocate(key: Key): number {
    const slot = this.recentSlot;
    const index = this.keyspace.index;
    return slot >= 0 && slot < index.size && index.keyAt(slot) === key ? slot : this.#locate(key);
  }

  #miss(key: Key): void {
    this.engine.misses++;
    this.keyspace.learner?.miss(toText(key));
  }

  /** @inline */
  #access(slot: number): Stored | undefined {
    if (slot < 0) return undefined;
    if (this.engine.touches === true) this.keyspace.touch(slot);
    return this.keyspace.index.valueAt(slot);
  }

  #insert(key: string, value: Stored, victim: number): number {
    const { keyspace } = this;
    if (victim < 0) keyspace.reclaim();
    const slot = keyspace.insert(this.keep(key), this.keep(value), victim);
    if (victim < 0) this.engine.grew();
    this.engine.notify(this.index, key, 'new', 'n');
    return (this.recentSlot = slot);
  }

  /** The rest of `setString`, kept apart so that the compiler can inline an overwrite whole. */
  #setUnfound(key: Key, value: Stored, wasSought: boolean): number {
    const name = toText(key);
    const slot = wasSought && name === key ? -1 : this.find(name);
    if (slot < 0) return this.#insert(name, value, this.engine.victimForInsert(this.keyspace));
    this.#replace(slot, value);
    return slot;
  }

  #setDeadlineAt(slot: number, deadline: Int64): void {
    if (typeof deadline === 'number') return this.keyspace.setDeadline(slot, deadline);
    this.keyspace.setDeadline(slot, Number(deadline));
    this.#farDeadlines.set(this.keyspace.keyAt(slot), deadline);
  }

  #replace(slot: number, value: Stored): void {
    const { engine, keyspace } = this;
    if (engine.touches) keyspace.touch(slot);
    if (engine.onRemove !== undefined || this.fields !== undefined) this.#reportReplaced(slot);
    keyspace.setValue(slot, engine.weighs ? this.keep(value) : value);
  }

  #reportReplaced(slot: number): void {
    this.#reportRemoval(this.keyspace.keyAt(slot), this.keyspace.valueAt(slot), 'replaced');
  }

  /** @inline */
  #announce(slot: number, event: string | undefined, eventClass: EventClass | undefined): void {
    this.engine.wrote();
    const { audience, keyspace } = this;
    if (audience.any) {
      audience.tellOfWrite(keyspace.keyAt(slot), keyspace.valueAt(slot), event, eventClass);
    }
  }

  /** Follows up a change to a structure, and returns its slot, or -1 if it is gone. */
  #review(slot: number, key: string, value: Structure): number {
    if (isSpent(value)) {
      this.keyspace.remove(slot, 'deleted');
      this.notify(key, 'del', 'g');
      return -1;
    }
    this.keyspace.reweigh(slot);
    const deadline = value.nextDeadline ?? Infinity;
    if (deadline < Infinity) {
      this.fields ??= new FieldReclaimer(this.engine.clock, this.#reclaimFields);
    }
    this.fields?.schedule(key, deadline);
    return slot;
  }

  #expireFields(slot: number, limit = Infinity, reminded = false): number {
    const value = this.keyspace.valueAt(slot);
    if (typeof value === 'string') return slot;
    const deadline = value.nextDeadline ?? Infinity;
    if (deadline === Infinity || (!reminded && deadline > this.now())) return slot;
    const key = this.keyspace.keyAt(slot);
    const expired = value.expire!(this.now(), limit);
    if (expired > 0) {
      this.engine.expiredFields += expired;
      this.audience.signal(key, value);
      this.notify(key, value.traits.expiryEvent!, value.traits.eventClass);
    }
    return this.#review(slot, key, value);
  }

  readonly #reclaimFields = (key: string, limit: number): void =>
    this.engine.atomically(() => {
      const slot = this.#locate(key);
      if (slot >= 0) this.#expireFields(slot, limit, true);
    });

  readonly #removed = (key: string, value: Stored, reason: RemovalReason): void => {
    if (this.#farDeadlines.size > 0) this.#farDeadlines.delete(key);
    this.#reportRemoval(key, value, reason);
    if (!this.audience.any) return;
    this.audience.signal(key, undefined);
    if (reason !== 'deleted') this.notify(key, reason, reason === 'expired' ? 'x' : 'e');
  };

  #reportRemoval(key: string, value: Stored, reason: RemovalReason): void {
    const { onRemove } = this.engine;
    this.fields?.schedule(key, Infinity);
    if (onRemove) this.engine.afterLeaving(onRemove, key, typeOf(value), reason);
  }
}
