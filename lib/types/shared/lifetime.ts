import { flag, type Rules } from '../../core/options.js';
import { addInt64, type Int64, toInt64 } from '../../encoding/int64.js';
import { numericRule, toExactInteger } from '../../engine/arguments.js';
import { fail, invalidExpiry, SYNTAX } from '../../engine/errors.js';
import type { Store } from '../../engine/store.js';

/** A lifetime, in one of Redis's four ways. */
export interface LifetimeOptions {
  /** Expires after this many seconds. */
  ex?: number | bigint;
  /** Expires after this many milliseconds. */
  px?: number | bigint;
  /** Expires at this Unix time in seconds. */
  exAt?: number | bigint;
  /** Expires at this Unix time in milliseconds. */
  pxAt?: number | bigint;
}

export const lifetimeRules: Rules<LifetimeOptions> = {
  ex: numericRule,
  px: numericRule,
  exAt: numericRule,
  pxAt: numericRule,
};

/** Conditions on the deadline that a key has now. No deadline counts as the latest of all. */
export interface ExpireOptions {
  /** Only if it has none. */
  nx?: boolean;
  /** Only if it has one. */
  xx?: boolean;
  /** Only if the new one is later. */
  gt?: boolean;
  /** Only if the new one is earlier. */
  lt?: boolean;
}

export const expireRules: Rules<ExpireOptions> = { nx: flag, xx: flag, gt: flag, lt: flag };

/** Throws Redis's error if the conditions contradict each other. */
export function checkConditions({ nx, xx, gt, lt }: ExpireOptions): void {
  if (nx && (xx || gt || lt)) {
    fail('ERR NX and XX, GT or LT options at the same time are not compatible');
  }
  if (gt && lt) fail('ERR GT and LT options at the same time are not compatible');
}

/** Whether a deadline may go from `current` to `next`. `Infinity` stands for none. */
export function meetsConditions(options: ExpireOptions, current: Int64, next: Int64): boolean {
  if (current === Infinity ? options.xx : options.nx) return false;
  return !(options.gt && next <= current) && !(options.lt && next >= current);
}

/** The time that is `amount` units after `start`. `command` is blamed if it overflows 64 bits. */
export function timeAfter(start: number, amount: Int64, unit: 1 | 1000, command: string): Int64 {
  const rough = Number(amount) * unit;
  const isSafe = Number.isSafeInteger(rough) && Number.isSafeInteger(start + rough);
  return isSafe ? start + rough : farTimeAfter(start, amount, unit, command);
}

function farTimeAfter(start: number, amount: Int64, unit: number, command: string): Int64 {
  const span = toInt64(BigInt(amount) * BigInt(unit));
  return (span === undefined ? span : addInt64(start, span)) ?? fail(invalidExpiry(command));
}

/** The deadline `amount` units from now, brought forward by any jitter. */
export function deadlineIn(store: Store, amount: Int64, unit: 1 | 1000, command: string): Int64 {
  const now = store.now();
  const deadline = timeAfter(now, amount, unit, command);
  if (typeof deadline === 'bigint' || deadline <= now) return deadline;
  return now + store.engine.settings.jittered(deadline - now);
}

/**
 * The time in `options`, if any. It fails with `conflict` if there are several, or if there is one
 * beside a `rival` flag such as KEEPTTL.
 */
export function loneLifetime(
  { ex, px, exAt, pxAt }: LifetimeOptions,
  rival: boolean | undefined,
  conflict: string,
): number | bigint | undefined {
  if (count(ex) + count(px) + count(exAt) + count(pxAt) > (rival ? 0 : 1)) fail(conflict);
  return ex ?? px ?? exAt ?? pxAt;
}

/** The deadline that `options` ask for, if any. `rival` is as for `loneLifetime`. */
export function deadlineFrom(
  store: Store,
  options: LifetimeOptions,
  rival: boolean | undefined,
  command: string,
): Int64 | undefined {
  const given = loneLifetime(options, rival, SYNTAX);
  if (given === undefined) return undefined;
  const { ex, px, exAt } = options;
  const amount = toExactInteger(given);
  if (amount <= 0) fail(invalidExpiry(command));
  const unit = (ex ?? exAt) === undefined ? 1 : 1000;
  return (ex ?? px) === undefined
    ? timeAfter(0, amount, unit, command)
    : deadlineIn(store, amount, unit, command);
}

function count(option: unknown): number {
  return option === undefined ? 0 : 1;
}
