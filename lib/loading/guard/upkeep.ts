import type { Clock } from '../../core/clock.js';
import { KeyloftError } from '../../core/error.js';
import type { Settings } from '../../core/settings.js';
import { homeClock, reporter } from '../at-home.js';
import type { TierMember } from '../tier.js';
import { setWeakTimer } from '../weak-timer.js';
import type { GuardOptions, GuardUpkeep } from './guard.js';

/** What an upkeep needs of its cache. A guard may outlive that, so this holds no reference to it. */
interface GuardHost extends GuardOptions {
  /** Its timers fire in the context in which the cache was made. */
  readonly clock: Clock;
  readonly tier: TierMember | undefined;
  /** Runs `job` soon, in the context in which the cache was made. */
  readonly defer: (job: () => void) => void;
  readonly report: (error: unknown) => void;
  readonly random: () => number;
}

export function hostOf(options: GuardOptions, settings: Settings, tier?: TierMember): GuardHost {
  const { home, random } = settings;
  return {
    guardTtl: options.guardTtl ?? tier?.guardTtl,
    rebuildGuard: options.rebuildGuard ?? tier?.rebuildGuard,
    clock: homeClock(settings),
    tier,
    defer: (job) => home.run(job),
    report: reporter(settings),
    random,
  };
}

/** A guard, as its upkeep knows it. Caches may share one. */
export interface KeptGuard {
  readonly upkeeps: Set<Upkeep>;
  /** Whether its additions are not news just now. */
  quiet: boolean;
  suspend(): boolean;
}

/**
 * Bounds the time for which one cache's guard is believed, and has it rebuilt before that is up.
 *
 * Another process may create a row and never say so, even under a tier, if it exits while cut off.
 * So a guard's "does not exist" has a TTL, as every other copy has: it counts for `guardTtl` from
 * the start of the rebuild behind it.
 */
export class Upkeep implements GuardUpkeep {
  readonly #guard: KeptGuard;
  readonly #host: GuardHost;
  readonly #ttl: number;
  #rebuildStart = -Infinity;
  #trustedUntil = -Infinity;
  /** When to rebuild the guard, or to suspend one that nothing rebuilds. */
  #dueAt = Infinity;
  #cancelTimer: (() => void) | undefined;

  constructor(guard: KeptGuard, host: GuardHost) {
    this.#guard = guard;
    this.#host = host;
    this.#ttl = host.guardTtl ?? 600_000;
    guard.upkeeps.add(this);
    // A tier asks for the first rebuild itself, once it hears of the other processes' additions.
    if (host.tier || !host.rebuildGuard) return;
    host.defer(() => this.#rebuildStart === -Infinity && this.#rebuild());
  }

  /** What a rebuild must wait for, since keys that were listed sooner may be out of date. */
  get started(): Promise<void> | undefined {
    return this.#host.tier?.started;
  }

  /** Whether the guard may be believed when it rules a key out. */
  vouches(): boolean {
    const { clock, tier } = this.#host;
    const now = clock.now();
    // The timer is late after a sleep, and lost in an edge runtime.
    if (now >= this.#dueAt) this.#renew();
    return now < this.#trustedUntil && (tier?.connected ?? true);
  }

  added(key: unknown): void {
    // The tier reports its own failures.
    if (!this.#guard.quiet) this.#host.tier?.share({ type: 'exists', key }).catch(() => {});
  }

  /** A rebuild began `age` milliseconds ago. */
  rebuilding(age = 0): void {
    this.#rebuildStart = this.#host.clock.now() - age;
    this.#schedule(age);
  }

  /** The latest rebuild has taken effect. */
  rebuilt(): void {
    this.#trustedUntil = this.#rebuildStart + this.#ttl;
  }

  suspend(): void {
    const wasInUse = this.#guard.suspend();
    if (this.#host.rebuildGuard) return this.#rebuild();
    this.#unschedule();
    if (!wasInUse) return;
    const advice = 'It passes every key until it is rebuilt, as by the option rebuildGuard';
    this.#host.report(new KeyloftError(`SUSPENDED the guard may have missed additions. ${advice}`));
  }

  quietly<Result>(action: () => Result): Result {
    const guard = this.#guard;
    if (guard.quiet) return action();
    guard.quiet = true;
    try {
      return action();
    } finally {
      guard.quiet = false;
    }
  }

  close(): void {
    this.#unschedule();
    const guard = this.#guard;
    // A closed cache still answers, but with no upkeep left its guard would hide new rows for good.
    if (guard.upkeeps.delete(this) && guard.upkeeps.size === 0) guard.suspend();
  }

  readonly #renew = (): void => (this.#host.rebuildGuard ? this.#rebuild() : this.suspend());

  #rebuild(): void {
    if (!this.#guard.upkeeps.has(this)) return;
    const { defer, rebuildGuard, report } = this.#host;
    // For a second try, should this one fail before it reaches the guard.
    this.#schedule(0);
    defer(() => void Promise.resolve().then(rebuildGuard).catch(report));
  }

  #schedule(age: number): void {
    const { clock, rebuildGuard, random } = this.#host;
    this.#unschedule();
    if (this.#ttl === Infinity) return;
    // Early enough to finish in time, and spread so that a fleet does not list its keys together.
    const delay = Math.max(0, this.#ttl * (rebuildGuard ? 0.9 - 0.2 * random() : 1) - age);
    this.#dueAt = clock.now() + delay;
    try {
      this.#cancelTimer = setWeakTimer(clock, this.#renew, delay);
    } catch {
      // Edge runtimes refuse timers at global scope. A read will find that the time has come.
    }
  }

  #unschedule(): void {
    this.#cancelTimer?.();
    this.#dueAt = Infinity;
  }
}
