import { abort } from './abort.js';
import { type Clock, elapsed } from './clock.js';
import { KeyloftError } from './error.js';
import { type Grant, type Lease, toLease } from './lease.js';
import { callback, check } from './options.js';

/** The lease that `run` gives to its work, and renews until that ends. */
export interface RenewedLease extends Lease {
  /** Aborts when the lease is lost, with an error whose code is `LEASE_LOST`. */
  readonly signal: AbortSignal;
}

/** What a lock's `run` does under it. */
export type LockedWork<Result> = (lease: RenewedLease) => Result | PromiseLike<Result>;

/** The `run` of any lock. Its `name` is for the errors. */
export async function runLeased<Result>(
  name: string,
  clock: Clock,
  acquire: () => Promise<Grant | null>,
  work: LockedWork<Result>,
): Promise<Result> {
  check('work', work, callback);
  let grant = await acquire();
  // The news that it was granted can come so late that the lease may have lapsed already.
  if (grant && elapsed(clock) >= grant.askedAt + grant.ttl) {
    const askedAt = elapsed(clock);
    grant = (await grant.extend(grant.ttl)) ? { ...grant, askedAt } : null;
  }
  if (!grant) throw new KeyloftError(`TIMEOUT the lock ${name} was not obtained in time`);

  const renewal = new Renewal(name, clock, grant);
  const lease = { ...toLease(renewal), signal: renewal.signal };
  const [outcome] = await Promise.allSettled([(async () => work(lease))()]);
  const held = await renewal.finish();
  if (outcome.status === 'fulfilled') {
    if (held) return outcome.value;
    throw Object.assign(leaseLost(name, 'before its work finished'), { result: outcome.value });
  }
  if (held) throw outcome.reason;
  throw Object.assign(leaseLost(name, 'and its work failed'), { cause: outcome.reason });
}

function leaseLost(name: string, when: string): KeyloftError {
  return new KeyloftError(`LEASE_LOST the lease on the lock ${name} was lost ${when}`);
}

const ignore = (): void => {};

/**
 * A grant that extends itself when a third of its time has gone, and again soon if that fails. It is
 * lost when the lock says so, or when its time runs out with no extension confirmed. That time counts
 * from the request, so the holder gives up no later than the lock would admit another.
 */
class Renewal implements Grant {
  readonly token: string;
  readonly fence: number;
  readonly ttl: number;
  readonly askedAt: number;
  readonly #name: string;
  readonly #clock: Clock;
  readonly #grant: Grant;
  readonly #controller = new AbortController();
  #endsAt = 0;
  #latestTtl = 0;
  /** Whether the lease was held until it was released. Unset until a release begins. */
  #heldToTheEnd: Promise<boolean> | undefined;
  #cancelRenewal = ignore;
  #cancelLapse = ignore;

  constructor(name: string, clock: Clock, grant: Grant) {
    this.token = grant.token;
    this.fence = grant.fence;
    this.ttl = grant.ttl;
    this.askedAt = grant.askedAt;
    this.#name = name;
    this.#clock = clock;
    this.#grant = grant;
    this.#schedule(grant.askedAt, grant.ttl);
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get #isOver(): boolean {
    return this.signal.aborted || this.#heldToTheEnd !== undefined;
  }

  extend(ttl: number): boolean | Promise<boolean> {
    if (this.#isOver) return false;
    const askedAt = elapsed(this.#clock);
    const note = (held: boolean): boolean => {
      if (this.#isOver) return false;
      // Of two extensions in flight, either may be the last to take effect.
      if (held) this.#schedule(askedAt, Math.min(ttl, this.#latestTtl));
      else this.#lose();
      return held;
    };
    this.#latestTtl = ttl;
    if (askedAt + ttl < this.#endsAt) this.#schedule(askedAt, ttl);
    // A request may never be answered, so the next does not wait for it.
    this.#renewIn(Math.min(ttl, this.ttl) / 3);
    const held = this.#grant.extend(ttl);
    // A manual clock fires its timers without a pause, so an answer that is ready is not awaited.
    return typeof held === 'boolean' ? note(held) : held.then(note);
  }

  release(): Promise<boolean> {
    const inTime = elapsed(this.#clock) < this.#endsAt;
    const released = (async () => this.#grant.release())();
    this.#stop();
    // A release that fails leaves the lease to lapse, and takes nothing from the work before it.
    this.#heldToTheEnd ??= released.catch(() => inTime);
    return released;
  }

  /** Releases it unless the work has, and says whether it was held for all of the work. */
  async finish(): Promise<boolean> {
    if (!this.#heldToTheEnd) this.release().catch(ignore);
    if (!this.signal.aborted && (await this.#heldToTheEnd)) return true;
    this.#lose();
    return false;
  }

  #schedule(askedAt: number, ttl: number): void {
    this.#endsAt = askedAt + ttl;
    const left = this.#endsAt - elapsed(this.#clock);
    this.#cancelLapse();
    this.#cancelLapse = this.#clock.setTimer(() => this.#lose(), Math.max(left, 0));
    this.#renewIn(left - (Math.min(ttl, this.ttl) * 2) / 3);
  }

  #renewIn(delay: number): void {
    const renew = async (): Promise<unknown> => this.extend(this.ttl);
    const retry = (): unknown => this.#isOver || this.#renewIn(this.ttl / 20);
    this.#cancelRenewal();
    this.#cancelRenewal = this.#clock.setTimer(() => void renew().catch(retry), Math.max(delay, 0));
  }

  #stop(): void {
    this.#cancelRenewal();
    this.#cancelLapse();
  }

  #lose(): void {
    this.#stop();
    abort(this.#controller, leaseLost(this.#name, 'while its work was running'));
  }
}
