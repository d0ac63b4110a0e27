import type { Columns } from './columns.js';
import { Deadlines } from './expiry/deadlines.js';
import type { Learner } from './eviction/adaptive/learner.js';
import { overheadOf, type Scope } from './eviction/policies.js';
import type { Policy } from './eviction/policy.js';
import { SlotSet } from './eviction/slot-set.js';
import { Usage } from './eviction/usage.js';
import { ExpiryTimer } from './expiry/expiry-timer.js';
import { HotStrings } from './keys/hot-strings.js';
import { KeyIndex } from './keys/key-index.js';
import type { EvictionPolicy, Settings } from './settings.js';
import { ENTRY_BYTES, Weights } from './weights.js';

/** The sweep's budget for one timer cycle: 500 removals, which is brief even in cold code. */
const CYCLE_BUDGET = 4000;
/** The sweep's budget for one write: three removals, or a few blocks searched. */
const WRITE_BUDGET = 24;

/** Spare slots are not counted in `memory`, so a keyspace that is evicting keeps few of them. */
const SPARSE_WHEN_FULL = 2 / 3;
/** To shrink the storage of more entries would be a long pause, so the timer leaves it to a caller. */
const MOST_TO_SHRINK_IN_CYCLE = 4096;

/** Why an entry left. */
export type RemovalReason = 'expired' | 'evicted' | 'deleted' | 'replaced';

/** What a keyspace needs from the cache or database that it serves. */
export interface KeyspaceOwner<K, V> {
  /** The bytes that a key and its value hold. The keyspace adds its own overhead. */
  weigh(key: K, value: V): number;
  /** An entry is leaving. This is called mid-operation, so it must not use the keyspace. */
  removed?(key: K, value: V, reason: RemovalReason): void;
  /** The timer's expiry cycle has finished, and deferred work may run. */
  settled?(): void;
}

/**
 * The entries of one cache or database, with their expiry, weights and eviction order.
 *
 * Entries are addressed by slot. A slot is good until the next removal, which moves the last entry
 * into the vacated slot; note that `find` removes an expired entry. Since entries only ever move
 * down, a walk from the last slot to the first meets every entry that stays throughout, which is
 * the guarantee that SCAN needs.
 */
export class Keyspace<K, V> {
  declare readonly settings: Settings;
  declare readonly usage: Usage;
  /** How many entries have been evicted. */
  evictions = 0;
  /** How many entries have expired. */
  expirations = 0;
  /** Whether entries are weighed as they change even without `maxMemory`, so `memory` is O(1). */
  weighsAtOnce = false;
  /** The bytes that entries hold in common, which the owner keeps out of their weights. */
  sharedMemory = 0;
  /** Owners tell it of their misses. */
  learner: Learner | undefined;

  declare private readonly owner: KeyspaceOwner<K, V>;
  declare index: KeyIndex<K, V>;
  declare private hotStrings: HotStrings;
  /** The length of the columns. */
  private capacity = 0;
  declare private policy: Policy;
  declare private policyName: EvictionPolicy;
  declare private scope: Scope;
  /** The bytes that the policy adds to each entry. */
  declare private overhead: number;
  declare private candidates: number;
  private deadlines: Deadlines | undefined;
  private weights: Weights | undefined;
  private pins: SlotSet | undefined;
  private attached: Columns | undefined;
  private timer: ExpiryTimer | undefined;
  /** The time of the latest sweep. */
  private sweptAt = -Infinity;
  private isInCycle = false;

  constructor(settings: Settings, owner: KeyspaceOwner<K, V>) {
    this.settings = settings;
    this.usage = new Usage(settings);
    this.owner = owner;
    this.reset();
  }

  /** The number of entries, counting expired ones until `purge` or an access removes them. */
  get size(): number {
    return this.index.size;
  }

  /** The number of entries that have a deadline. */
  get expiringCount(): number {
    return this.deadlines?.count ?? 0;
  }

  /** The number of entries that the policy may evict. */
  get evictableCount(): number {
    return this.candidates;
  }

  /** The bytes that all entries hold. Without `maxMemory`, entries are weighed only when asked. */
  get memory(): number {
    return this.weighAll().total + this.size * this.overhead + this.sharedMemory;
  }

  /** The part of `memory` that eviction can free, apart from `sharedMemory`. */
  get evictableMemory(): number {
    return this.weighAll().evictable + this.candidates * this.overhead;
  }

  /** `memory`, or if that could mean weighing over `most` entries, an estimate from so many. */
  estimateMemory(most: number, mayGoOn?: () => boolean): number {
    const weights = this.ownWeights();
    const unweighed = weights.incomplete ? weights.catchUp(most, mayGoOn) : 0;
    return weights.total + unweighed + this.size * this.overhead + this.sharedMemory;
  }

  /** What `console.log` prints of the owner. */
  summary(): object {
    const { maxEntries, maxMemory, policy } = this.settings;
    return { size: this.size, maxEntries, maxMemory, policy, evictions: this.evictions };
  }

  /** The slot of `key`, or -1. An expired entry is removed. This does not count as an access. */
  find(key: K, now?: number): number {
    const slot = typeof key === 'string' ? this.hotStrings.find(key) : this.index.find(key);
    return this.deadlines === undefined || slot < 0 ? slot : this.unlessExpired(slot, now);
  }

  /** Like `find`, for a write. It is quicker when a read has just missed the same key. @inline */
  findForWrite(key: K, now?: number): number {
    return this.index.justMissed(key) ? -1 : this.find(key, now);
  }

  /** Records an access to the entry. @flatten @inline */
  touch(slot: number): void {
    this.usage.touch(slot);
    if (this.learner !== undefined) this.learner.hit(slot);
  }

  keyAt(slot: number): K {
    return this.index.keyAt(slot);
  }

  /** @inline */
  valueAt(slot: number): V {
    return this.index.valueAt(slot);
  }

  /**
   * Adds an absent key, with no deadline, and returns its slot. It checks no bound; if `victim` is
   * given, that entry is evicted and its slot reused. `bytes` saves a call to the owner's `weigh`.
   */
  insert(key: K, value: V, victim = -1, bytes?: number): number {
    return victim < 0 ? this.append(key, value, bytes) : this.replace(victim, key, value, bytes);
  }

  /**
   * `insert` with a victim. Evicting in place spares the move and the append, which are most of a full
   * cache's write.
   * @inline
   */
  replace(slot: number, key: K, value: V, bytes?: number): number {
    const { learner, index } = this;
    if (learner !== undefined) learner.evict(slot);
    this.vacate(slot, 'evicted', true);
    index.replace(slot, key);
    index.setValue(slot, value);
    this.usage.touch(slot, true);
    if (learner !== undefined) learner.add(slot, index.missedHash);
    else if (this.scope === 'all') this.policy.replace(slot);
    else this.updateCandidacy(slot, true);
    if (this.weights !== undefined) this.reweigh(slot, bytes);
    return slot;
  }

  /** Makes room for `count` entries in one step, ahead of inserting them. */
  reserve(count: number): void {
    this.index.reserve(count);
    this.followCapacity();
  }

  /** Changes the entry's value. It keeps its deadline and pin, and reports no removal. */
  setValue(slot: number, value: V, bytes?: number): void {
    this.index.setValue(slot, value);
    if (this.learner !== undefined) this.learner.rewrite(slot);
    if (this.weights !== undefined) this.reweigh(slot, bytes);
  }

  /** Takes note that the entry's value has changed size. */
  reweigh(slot: number, bytes?: number): void {
    if (this.weights === undefined) return;
    if (this.settings.maxMemory < Infinity || this.weighsAtOnce) this.weights.weigh(slot, bytes);
    else this.weights.postpone(slot);
  }

  /** The bytes that the entry's key and value hold, weighed afresh. */
  bytesAt(slot: number): number {
    return this.owner.weigh(this.keyAt(slot), this.valueAt(slot));
  }

  /** The entry's share of `memory`. */
  memoryAt(slot: number): number {
    const weight = this.weights?.at(slot);
    return weight ? weight + this.overhead : this.memoryFor(this.bytesAt(slot));
  }

  /** What an entry would add to `memory`. */
  memoryOf(key: K, value: V): number {
    return this.memoryFor(this.owner.weigh(key, value));
  }

  /** What an entry would add to `memory` if its key and value held `bytes`. */
  memoryFor(bytes: number): number {
    return bytes + ENTRY_BYTES + this.overhead;
  }

  /** Removes the entry, and moves the last one into its slot. */
  remove(slot: number, reason: RemovalReason): void {
    const index = this.index;
    const last = index.size - 1;
    const wasCandidate = this.isEvictable(slot);
    if (wasCandidate) {
      this.candidates--;
      this.policy.dismiss(slot, reason === 'evicted');
    } else if (this.isPinned(slot)) {
      this.pins!.delete(slot);
    }
    this.vacate(slot, reason, wasCandidate);
    if (slot !== last) {
      this.hotStrings.forget(last);
      this.usage.move(last, slot);
      this.policy.move(last, slot);
      this.deadlines?.move(last, slot);
      this.weights?.move(last, slot);
      this.pins?.move(last, slot);
      this.attached?.move(last, slot);
    }
    if (this.isInCycle && last > MOST_TO_SHRINK_IN_CYCLE) index.remove(slot, 0);
    else index.remove(slot, reason === 'evicted' ? SPARSE_WHEN_FULL : undefined);
    this.followCapacity();
  }

  /** Drops every entry, with all storage and the timer. It reports no removals. */
  clear(): void {
    this.timer?.stop();
    this.sharedMemory = 0;
    this.deadlines = this.weights = this.pins = undefined;
    this.reset();
  }

  /** When the entry expires, or `Infinity` if it does not. */
  deadlineAt(slot: number): number {
    return this.deadlines === undefined ? Infinity : this.deadlines.at(slot);
  }

  /** Makes the entry expire once the clock reaches `deadline`; `Infinity` is never. */
  setDeadline(slot: number, deadline: number, now?: number): void {
    if (deadline === Infinity && this.deadlines === undefined) return;
    const mattersToPolicy = this.scope === 'expiring';
    const wasCandidate = mattersToPolicy && this.isEvictable(slot);
    (this.deadlines ??= this.sized(new Deadlines())).set(slot, deadline);
    if (mattersToPolicy) this.updateCandidacy(slot, wasCandidate);
    if (deadline === Infinity) return;
    const { clock } = this.settings;
    this.timer ??= new ExpiryTimer(this, this.settings);
    this.timer.watch(this, deadline, now ?? clock.now());
  }

  /** Whether the entry's deadline has come. The clock is asked only if it has one. */
  isExpired(slot: number, now?: number): boolean {
    const deadline = this.deadlineAt(slot);
    return deadline < Infinity && deadline <= (now ?? this.settings.clock.now());
  }

  /** Does a write's share of removing expired entries, so that nothing depends on the timer. */
  reclaim(now?: number, budget = WRITE_BUDGET): void {
    const deadlines = this.deadlines;
    if (deadlines === undefined || deadlines.count === 0) return;
    this.sweptAt = now ??= this.settings.clock.now();
    if (deadlines.soonest <= now) deadlines.sweep(now, budget, this.expire);
  }

  /** Removes every expired entry. It costs next to nothing when there are none. */
  purge(): void {
    this.reclaim(undefined, Infinity);
  }

  /** The timer's entry point. */
  runExpiryCycle(): number {
    this.isInCycle = true;
    this.reclaim(undefined, CYCLE_BUDGET);
    this.isInCycle = false;
    this.owner.settled?.();
    return this.deadlines?.count ? this.deadlines.soonest : Infinity;
  }

  isPinned(slot: number): boolean {
    return this.pins !== undefined && this.pins.has(slot);
  }

  /** A pinned entry is never evicted. It can still expire or be deleted. */
  setPinned(slot: number, pinned: boolean): void {
    if (pinned === this.isPinned(slot)) return;
    const wasCandidate = this.isEvictable(slot);
    this.pins ??= this.sized(new SlotSet());
    if (pinned) this.pins.add(slot);
    else this.pins.delete(slot);
    this.updateCandidacy(slot, wasCandidate);
  }

  /** Whether the policy, or one with another `scope`, may evict the entry. */
  isEvictable(slot: number, scope = this.scope): boolean {
    const isInScope = scope === 'all' || (scope === 'expiring' && this.deadlineAt(slot) < Infinity);
    return isInScope && !this.isPinned(slot);
  }

  /**
   * The entry to evict next, or -1 if none may be. An entry that outweighs the whole budget goes
   * first, since evicting the others could never make room for it.
   * @inline
   */
  victim(): number {
    if (this.candidates === 0) return -1;
    if (this.weights === undefined) return this.policy.victim();
    const oversized = this.weights.findHeavierThan(this.settings.maxMemory - this.overhead);
    return oversized >= 0 ? oversized : this.policy.victim();
  }

  /** Keeps the owner's own columns in step with the entries from now on. */
  attach<Attached extends Columns>(columns: Attached): Attached {
    return (this.attached = this.sized(columns));
  }

  /** Follows a change of settings. The owner then evicts whatever no longer fits. */
  reconfigure(): void {
    const { settings } = this;
    this.index.expectedSize = settings.maxEntries;
    this.index.isLikelyToFill = settings.maxMemory === Infinity;
    this.usage.reconfigure();
    this.overhead = overheadOf(settings.traits, settings.tracksIdleTime);
    if (settings.policy !== this.policyName) this.startPolicy();
    if (settings.maxMemory < Infinity) this.weighAll();
  }

  private readonly expire = (slot: number): void => this.remove(slot, 'expired');

  private unlessExpired(slot: number, now: number | undefined): number {
    if (!this.isExpired(slot, now)) return slot;
    const key = this.keyAt(slot);
    this.remove(slot, 'expired');
    // The index then knows the key as its latest miss, which the policy and an insert both use.
    return this.index.find(key);
  }

  private reset(): void {
    this.index = new KeyIndex(this.settings.random() * 2 ** 32, true);
    this.index.awaitsSpareCells = this.settings.traits.hasMarks;
    this.hotStrings = new HotStrings(this.index, this.settings);
    this.startPolicy();
    this.resize();
    this.reconfigure();
  }

  private startPolicy(): void {
    this.policyName = this.settings.policy;
    this.learner = undefined;
    this.scope = this.settings.traits.scope;
    this.policy = this.sized(this.settings.traits.create(this, this.index));
    this.candidates = 0;
    if (this.weights) this.weights.evictable = 0;
    // The queueing policies take their order from this, so the least recently used goes first.
    Array.from({ length: this.size }, (_, slot) => slot)
      .sort((a, b) => this.usage.age(b) - this.usage.age(a))
      .forEach((slot) => this.updateCandidacy(slot, false));
  }

  private updateCandidacy(slot: number, wasCandidate: boolean): void {
    if (wasCandidate === this.isEvictable(slot)) return;
    const change = wasCandidate ? -1 : 1;
    this.candidates += change;
    this.weights?.countAsEvictable(slot, change);
    if (wasCandidate) this.policy.dismiss(slot, false);
    else this.policy.admit(slot);
  }

  private append(key: K, value: V, bytes: number | undefined): number {
    const slot = this.index.push(key);
    this.index.setValue(slot, value);
    this.followCapacity();
    this.usage.touch(slot, true);
    this.updateCandidacy(slot, false);
    this.reweigh(slot, bytes);
    return slot;
  }

  /** Reports an entry that is leaving, and blanks its bookkeeping. @inline */
  private vacate(slot: number, reason: RemovalReason, wasCandidate: boolean): void {
    this.hotStrings.forget(slot);
    if (this.weights !== undefined) this.weights.set(slot, 0, wasCandidate);
    if (this.deadlines !== undefined) {
      // The latest sweep's time spares most evictions the clock, but may since have been set back.
      const isDue = reason === 'evicted' && this.deadlines.at(slot) <= this.sweptAt;
      if (isDue && this.isExpired(slot)) reason = 'expired';
      this.deadlines.set(slot, Infinity);
    }
    if (reason === 'evicted') this.evictions++;
    else if (reason === 'expired') this.expirations++;
    this.owner.removed?.(this.keyAt(slot), this.valueAt(slot), reason);
  }

  private ownWeights(): Weights {
    return (this.weights ??= this.sized(new Weights(this)));
  }

  private weighAll(): Weights {
    const weights = this.ownWeights();
    if (weights.incomplete === true) weights.catchUp();
    return weights;
  }

  private sized<Sized extends Columns>(columns: Sized): Sized {
    columns.resize(this.index.capacity);
    return columns;
  }

  private followCapacity(): void {
    if (this.index.capacity !== this.capacity) this.resize();
  }

  private resize(): void {
    const capacity = (this.capacity = this.index.capacity);
    const all = [this.usage, this.policy, this.deadlines, this.weights, this.pins, this.attached];
    for (const columns of all) columns?.resize(capacity);
  }
}
