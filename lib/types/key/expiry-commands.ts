import { checkOptions } from '../../core/options.js';
import { addInt64, type Int64 } from '../../encoding/int64.js';
import { type Key, toExactInteger } from '../../engine/arguments.js';
import { Commands, type IntegerOf, type Mode } from '../../engine/family.js';
import type { Store } from '../../engine/store.js';
import {
  checkConditions,
  deadlineIn,
  type ExpireOptions,
  expireRules,
  meetsConditions,
  timeAfter,
} from '../shared/lifetime.js';

const MISSING = -2;
const PERSISTENT = -1;

/** Commands on the lifetimes of keys. A deadline that has already come deletes its key. */
export class ExpiryCommands<M extends Mode> extends Commands<M> {
  /** Makes `key` expire after `seconds`. Says whether the key exists and met the conditions. */
  expire(key: Key, seconds: number | bigint, options?: ExpireOptions): boolean {
    const deadline = deadlineIn(this.store, toExactInteger(seconds), 1000, 'expire');
    return expireIf(this.store, key, deadline, options);
  }

  /** `expire`, in milliseconds. */
  pexpire(key: Key, milliseconds: number | bigint, options?: ExpireOptions): boolean {
    const deadline = deadlineIn(this.store, toExactInteger(milliseconds), 1, 'pexpire');
    return expireIf(this.store, key, deadline, options);
  }

  /** `expire`, at a Unix time in seconds. */
  expireat(key: Key, time: number | bigint, options?: ExpireOptions): boolean {
    return expireIf(this.store, key, timeAfter(0, toExactInteger(time), 1000, 'expireat'), options);
  }

  /** `expire`, at a Unix time in milliseconds. */
  pexpireat(key: Key, time: number | bigint, options?: ExpireOptions): boolean {
    return expireIf(this.store, key, toExactInteger(time), options);
  }

  /** Takes away the deadline of `key`, and says whether it had one. */
  persist(key: Key): boolean {
    return this.store.editAny(key) !== undefined && persist(this.store, key);
  }

  /** The seconds that `key` has left, rounded; -1 if it has no deadline, -2 if it is missing. */
  ttl(key: Key): IntegerOf<M> {
    return this.asInteger(inSeconds(deadlineSince(this.store, key, this.store.now())));
  }

  /** `ttl`, in milliseconds. */
  pttl(key: Key): IntegerOf<M> {
    return this.asInteger(deadlineSince(this.store, key, this.store.now()));
  }

  /** The Unix time in seconds when `key` expires; -1 if it has no deadline, -2 if it is missing. */
  expiretime(key: Key): IntegerOf<M> {
    return this.asInteger(inSeconds(deadlineSince(this.store, key, 0)));
  }

  /** `expiretime`, in milliseconds. */
  pexpiretime(key: Key): IntegerOf<M> {
    return this.asInteger(deadlineSince(this.store, key, 0));
  }
}

function expireIf(store: Store, key: Key, deadline: Int64, conditions?: ExpireOptions): boolean {
  if (conditions !== undefined) {
    checkOptions(conditions, expireRules);
    checkConditions(conditions);
  }
  if (store.editAny(key) === undefined) return false;
  if (conditions && !meetsConditions(conditions, store.deadlineOf(key), deadline)) return false;
  expireAt(store, key, deadline);
  return true;
}

/** Gives `key`, which must exist, a deadline. */
export function expireAt(store: Store, key: Key, deadline: Int64): void {
  if (deadline <= store.now()) return void store.delete(key);
  store.setDeadline(key, deadline);
  store.changed(key, 'expire', 'g');
}

/** Takes away the deadline of `key`, which must exist, and says whether it had one. */
export function persist(store: Store, key: Key): boolean {
  if (store.deadlineOf(key) === Infinity) return false;
  store.setDeadline(key, Infinity);
  store.changed(key, 'persist', 'g');
  return true;
}

function deadlineSince(store: Store, key: Key, start: number): Int64 {
  if (store.findToRead(key) < 0) return MISSING;
  const deadline = store.deadlineOf(key);
  return deadline === Infinity ? PERSISTENT : addInt64(deadline, -start)!;
}

function inSeconds(milliseconds: Int64): Int64 {
  if (typeof milliseconds === 'bigint') return (milliseconds + 500n) / 1000n;
  return milliseconds < 0 ? milliseconds : Math.round(milliseconds / 1000);
}
