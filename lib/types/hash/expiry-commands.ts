import { checkOptions, flag, type Rules } from '../../core/options.js';
import {
  type EntriesLike,
  type Key,
  type Many,
  type OneOrMany,
  toInteger,
  toPairs,
  toTextList,
  toTexts,
  type Value,
} from '../../engine/arguments.js';
import { fail, invalidExpiry, SYNTAX } from '../../engine/errors.js';
import { Commands, type Mode, type Names, type StringOf } from '../../engine/family.js';
import type { Store } from '../../engine/store.js';
import {
  type ExpireOptions,
  expireRules,
  type LifetimeOptions,
  lifetimeRules,
  loneLifetime,
  meetsConditions,
} from '../shared/lifetime.js';
import { Hash } from './hash.js';

/** -2: no such field. 0: the condition was not met. 1: set. 2: deleted, as the time has passed. */
export type HexpireResult = -2 | 0 | 1 | 2;

/** The options of `hgetex`. */
export interface HgetexOptions extends LifetimeOptions {
  /** Drops the fields' deadlines. */
  persist?: boolean;
}

/** The options of `hsetex`. */
export interface HsetexOptions extends LifetimeOptions {
  /** Only if the key is missing. */
  nx?: boolean;
  /** Only if the key exists. */
  xx?: boolean;
  /** Only if none of the fields exists. */
  fnx?: boolean;
  /** Only if all of them exist. */
  fxx?: boolean;
  /** Keeps the fields' deadlines, which are otherwise dropped. */
  keepTtl?: boolean;
}

type Fields = OneOrMany<Value>;
type TimeUnit = keyof LifetimeOptions;

export const CONFLICTING_CONDITIONS = 'ERR Only one of FXX or FNX arguments can be specified';
export const CONFLICTING_EXPIRIES =
  'ERR Only one of EX, PX, EXAT, PXAT or KEEPTTL arguments can be specified';

/** Redis keeps a field's deadline in 46 bits. */
const LATEST_DEADLINE = 2 ** 46 - 1;
const NO_FIELD = -2;
const NO_DEADLINE = -1;

const hgetexRules: Rules<HgetexOptions> = /* @__PURE__ */ Object.assign(
  { persist: flag },
  lifetimeRules,
);
const hsetexRules: Rules<HsetexOptions> = /* @__PURE__ */ Object.assign(
  { nx: flag, xx: flag, fnx: flag, fxx: flag, keepTtl: flag },
  lifetimeRules,
);

/**
 * Deadlines on the fields of a hash. An expired field is never seen, and the key vanishes with its
 * last field. Each result has an item for each field. A call takes one of `nx`, `xx`, `gt` and `lt`
 * at most.
 */
export class HashExpiryCommands<M extends Mode> extends Commands<M> {
  static override readonly needsMemory: Names<HashExpiryCommands<Mode>> = ['hsetex'];

  /** Has fields expire in so many seconds. */
  hexpire(key: Key, seconds: number, fields: Fields, options?: ExpireOptions): HexpireResult[] {
    return expire(this.store, 'hexpire', key, 'ex', seconds, fields, options);
  }

  /** Has fields expire in so many milliseconds. */
  hpexpire(
    key: Key,
    milliseconds: number,
    fields: Fields,
    options?: ExpireOptions,
  ): HexpireResult[] {
    return expire(this.store, 'hpexpire', key, 'px', milliseconds, fields, options);
  }

  /** Has fields expire at a time in seconds since the epoch. */
  hexpireat(key: Key, time: number, fields: Fields, options?: ExpireOptions): HexpireResult[] {
    return expire(this.store, 'hexpireat', key, 'exAt', time, fields, options);
  }

  /** Has fields expire at a time in milliseconds since the epoch. */
  hpexpireat(key: Key, time: number, fields: Fields, options?: ExpireOptions): HexpireResult[] {
    return expire(this.store, 'hpexpireat', key, 'pxAt', time, fields, options);
  }

  /** The seconds that fields have left, rounded up; -1 for no deadline, and -2 for no field. */
  httl(key: Key, ...fields: Many<Value>): number[] {
    return readDeadlines(this.store, key, toTexts(fields, 'httl'), this.store.now(), 1000);
  }

  /** The milliseconds that fields have left; -1 for no deadline, and -2 for no field. */
  hpttl(key: Key, ...fields: Many<Value>): number[] {
    return readDeadlines(this.store, key, toTexts(fields, 'hpttl'), this.store.now(), 1);
  }

  /** The deadlines of fields in seconds since the epoch; -1 for none, and -2 for no field. */
  hexpiretime(key: Key, ...fields: Many<Value>): number[] {
    return readDeadlines(this.store, key, toTexts(fields, 'hexpiretime'), 0, 1000);
  }

  /** The deadlines of fields in milliseconds since the epoch; -1 for none, and -2 for no field. */
  hpexpiretime(key: Key, ...fields: Many<Value>): number[] {
    return readDeadlines(this.store, key, toTexts(fields, 'hpexpiretime'), 0, 1);
  }

  /** Drops the deadlines of fields: 1 if it did, -1 for no deadline, and -2 for no field. */
  hpersist(key: Key, ...fields: Many<Value>): (-2 | -1 | 1)[] {
    const names = toTexts(fields, 'hpersist');
    const hash = this.store.edit(key, Hash);
    const results = names.map((name) => {
      if (!hash?.has(name)) return NO_FIELD;
      return hash.persist(name) ? 1 : NO_DEADLINE;
    });
    if (results.includes(1)) this.store.changed(key, 'hpersist');
    return results;
  }

  /** Returns the values of fields, and sets or drops their deadlines. */
  hgetex(key: Key, fields: Fields, options: HgetexOptions = {}): (StringOf<M> | null)[] {
    const { store } = this;
    const names = toTextList(fields, 'hgetex');
    checkOptions(options, hgetexRules);
    const conflict = 'ERR Only one of EX, PX, EXAT, PXAT or PERSIST arguments can be specified';
    const deadline = chosenDeadline(store, 'hgetex', options, options.persist, conflict);
    const hash = store.edit(key, Hash);
    if (deadline !== undefined || options.persist) hash?.expectDeadlines();
    let event = 'hpersist';
    let changes = 0;
    const values = names.map((name) => {
      const value = hash?.get(name);
      if (!hash || value === undefined) return null;
      if (deadline !== undefined) event = applyDeadline(store, hash, name, deadline);
      if (deadline !== undefined || (options.persist && hash.persist(name))) changes++;
      return this.asString(value);
    });
    store.changedElements(key, event, changes);
    return values;
  }

  /** Sets fields and their deadline, all or none, and tells which. */
  hsetex<Given>(key: Key, entries: EntriesLike<Given>, options: HsetexOptions = {}): boolean {
    const { store } = this;
    const pairs = toPairs(entries, 'hsetex');
    const names = pairs.filter((_, i) => i % 2 === 0);
    checkOptions(options, hsetexRules);
    const { nx, xx, fnx, fxx, keepTtl } = options;
    if (nx && xx) fail(SYNTAX);
    if (fnx && fxx) fail(CONFLICTING_CONDITIONS);
    const deadline = chosenDeadline(store, 'hsetex', options, keepTtl, CONFLICTING_EXPIRIES);
    const old = store.edit(key, Hash);
    if (old ? nx : xx) return false;
    const exists = (name: string): boolean => old?.has(name) ?? false;
    if (fnx ? names.some(exists) : fxx && !names.every(exists)) return false;

    const hash = old ?? store.put(key, new Hash(store.encodings));
    hash.expectFields(names.length);
    for (let i = 0; i < pairs.length; i += 2) {
      // A deadline that is about to be replaced is cheaper moved than dropped and added again.
      if (!keepTtl && deadline === undefined) hash.persist(pairs[i]);
      hash.update(store.keep(pairs[i]), store.keep(pairs[i + 1]));
    }
    let event = 'hset';
    if (deadline !== undefined) {
      store.notify(key, event, 'h');
      hash.expectDeadlines();
      for (const name of names) event = applyDeadline(store, hash, name, deadline);
    }
    store.changedElements(key, event, names.length);
    return true;
  }
}

/** The deadline that `time` stands for, within Redis's limits for a field. */
export function toFieldDeadline(
  command: string,
  unit: TimeUnit,
  time: number | bigint,
  now: number,
): number {
  const amount = toInteger(time);
  if (amount < 0) fail('ERR invalid expire time, must be >= 0');
  const milliseconds = unit === 'ex' || unit === 'exAt' ? amount * 1000 : amount;
  const deadline = unit === 'ex' || unit === 'px' ? now + milliseconds : milliseconds;
  return deadline > LATEST_DEADLINE ? fail(invalidExpiry(command)) : deadline;
}

/** The deadline in `options`, if any. It excludes the command's `alternative` to a deadline. */
function chosenDeadline(
  store: Store,
  command: string,
  options: LifetimeOptions,
  alternative: boolean | undefined,
  conflict: string,
): number | undefined {
  const { ex, px, exAt } = options;
  const time = loneLifetime(options, alternative, conflict);
  if (time === undefined) return undefined;
  const unit = time === ex ? 'ex' : time === px ? 'px' : time === exAt ? 'exAt' : 'pxAt';
  return toFieldDeadline(command, unit, time, store.now());
}

/** Gives a field its deadline, or deletes it if that has passed. Returns the event for this. */
function applyDeadline(store: Store, hash: Hash, field: string, deadline: number): string {
  if (deadline <= store.now()) {
    hash.delete(field);
    return 'hdel';
  }
  hash.setDeadline(field, deadline);
  return 'hexpire';
}

function expire(
  store: Store,
  command: string,
  key: Key,
  unit: TimeUnit,
  time: number,
  fields: Fields,
  options: ExpireOptions = {},
): HexpireResult[] {
  const deadline = toFieldDeadline(command, unit, time, store.now());
  const names = toTextList(fields, command);
  checkOptions(options, expireRules);
  const { nx, xx, gt, lt } = options;
  if ([nx, xx, gt, lt].filter(Boolean).length > 1) {
    fail('ERR Only one of NX, XX, GT or LT arguments can be specified');
  }
  const hash = store.edit(key, Hash);
  hash?.expectDeadlines();
  let event: string | undefined;
  const results = names.map((name) => {
    if (!hash?.has(name)) return NO_FIELD;
    if (!meetsConditions(options, hash.deadlineOf(name), deadline)) return 0;
    event = applyDeadline(store, hash, name, deadline);
    return event === 'hdel' ? 2 : 1;
  });
  if (event) store.changedElements(key, event, results.filter((result) => result > 0).length);
  return results;
}

/** The deadlines of `fields`, counted from `origin` in units of `unit` milliseconds. */
function readDeadlines(
  store: Store,
  key: Key,
  fields: string[],
  origin: number,
  unit: number,
): number[] {
  const hash = store.read(key, Hash);
  return fields.map((field) => {
    if (!hash?.has(field)) return NO_FIELD;
    const deadline = hash.deadlineOf(field);
    return deadline === Infinity ? NO_DEADLINE : Math.ceil((deadline - origin) / unit);
  });
}
