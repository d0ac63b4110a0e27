import type { Clock } from '../../core/clock.js';
import { KeyloftError } from '../../core/error.js';
import { check, type Rule } from '../../core/options.js';
import type { BloomGuard, Relay } from '../../loading/bloom-guard.js';
import type { LocalCache } from '../../loading/local-cache.js';
import type { BloomItem } from '../../structures/bloom-filter.js';
import type { Link } from './link.js';
import type { Config } from './options.js';

const relayable: Rule = [
  'a BloomGuard in a cache with a tier, which must be able to suspend it',
  (guard) => guard === undefined || 'relays' in (guard as object),
];

/** Guards whose additions are not news just now. It is by guard, since caches may share one. */
const quiet = /* @__PURE__ */ new WeakSet<object>();

/**
 * Joins a cache's guard, if it has one, to those of the other processes.
 *
 * A process that can't reach Redis may create a row and exit, and nobody can tell that from one that
 * had nothing to say. So a guard's "does not exist" has a TTL, as every other copy has: it counts
 * for `guardTtl` from the start of the rebuild behind it.
 */
export class GuardRelay {
  readonly #guard: BloomGuard | undefined;
  readonly #clock: Clock;
  readonly #config: Config;
  readonly #report: (error: unknown) => void;
  #relay: Relay<BloomItem> | undefined;
  #trustedUntil = -Infinity;
  #cancelTimer: (() => void) | undefined;

  constructor(
    { options, settings }: LocalCache<unknown, unknown>,
    config: Config,
    report: (error: unknown) => void,
  ) {
    check('guard', options.guard, relayable);
    this.#guard = options.guard as BloomGuard | undefined;
    this.#clock = settings.clock;
    this.#config = config;
    this.#report = report;
  }

  /** Has `pass` told of each addition that begins in this process. */
  open(link: Link, pass: (key: BloomItem) => void): void {
    const guard = this.#guard;
    if (!guard) return;
    this.#relay = {
      started: link.started,
      vouches: () => link.connected && this.#clock.now() < this.#trustedUntil,
      added: (key) => quiet.has(guard) || pass(key),
      rebuilding: () => {
        const trustedUntil = this.#clock.now() + this.#config.guardTtl;
        this.#schedule();
        return () => (this.#trustedUntil = trustedUntil);
      },
    };
    guard.relays.add(this.#relay);
  }

  /** Runs `action`, whose additions the other processes know of or will be told of anyway. */
  quietly<Result>(action: () => Result): Result {
    const guard = this.#guard;
    if (!guard || quiet.has(guard)) return action();
    quiet.add(guard);
    try {
      return action();
    } finally {
      quiet.delete(guard);
    }
  }

  add(key: unknown): void {
    this.#guard?.add(key as BloomItem);
  }

  /** The guard may have missed additions, so it must pass every key until it has been rebuilt. */
  distrust(): void {
    if (!this.#guard) return;
    const wasInUse = this.#guard.suspend();
    if (this.#config.rebuildGuard) this.#rebuild();
    else if (wasInUse) {
      const advice = "It passes every key until it is rebuilt, as by the tier's rebuildGuard";
      this.#report(new KeyloftError(`SUSPENDED the guard may have missed additions. ${advice}`));
    }
  }

  close(): void {
    this.#cancelTimer?.();
    const guard = this.#guard;
    // A closed cache still answers, but with no relay left its guard would hide new rows for good.
    if (guard?.relays.delete(this.#relay!) && guard.relays.size === 0) guard.suspend();
  }

  #rebuild(): void {
    // For a second try, should this one fail before it reaches the guard.
    this.#schedule();
    Promise.resolve().then(this.#config.rebuildGuard).catch(this.#report);
  }

  #schedule(): void {
    const { guardTtl, rebuildGuard } = this.#config;
    this.#cancelTimer?.();
    if (guardTtl === Infinity) return;
    // Early enough to finish in time, and spread so that a fleet does not list its keys together.
    this.#cancelTimer = rebuildGuard
      ? this.#clock.setTimer(() => this.#rebuild(), guardTtl * (0.9 - 0.2 * Math.random()))
      : this.#clock.setTimer(() => this.distrust(), guardTtl);
  }
}
