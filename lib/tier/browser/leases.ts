import type { Miss } from '../../loading/tier.js';
import type { Parts } from './parts.js';

/** How many roll calls there are in the length of a lease. */
const ROLL_CALLS = 4;

/** Ends a lease. It may be called again. */
export type Release = () => void;

const NO_LEASE: Release = () => {};

/** A miss that wants the lease on its key. */
export interface Claim {
  readonly id: string;
  readonly miss: Miss;
}

/** A claim that waits for another tab's lease. */
interface Wait extends Claim {
  /** Ends the wait, with a lease or with the right to go on without one. */
  readonly end: (release: Release) => void;
  /** Takes its request out of the lock's queue. */
  queued: AbortController;
  rollCalls: number;
  /** The roll calls since the holder last answered. */
  unanswered: number;
}

/**
 * The right to load a key for all tabs, as a Web Lock. The browser frees the locks of a tab that
 * closes, but not of one that is frozen, so waiters call the roll and take over from a holder that
 * is silent. Holders answer messages and set no timers, which a hidden tab would run late.
 *
 * Leases only save loads. What may be stored is decided in a `Round`.
 */
export class Leases {
  readonly #parts: Parts;
  readonly #held = new Map<string, { miss: Miss; release: Release }>();
  readonly #waits = new Set<Wait>();
  #isPaused = false;
  #cancelRollCall: (() => void) | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Takes the lease on a key, unless another tab has it. */
  async take(claim: Claim): Promise<Release | undefined> {
    if (this.#isPaused) return NO_LEASE;
    try {
      // If this cache has it, that is for a load which a write has overtaken.
      const options = this.#held.has(claim.id) ? { steal: true } : { ifAvailable: true };
      return await this.#request(claim, options);
    } catch (error) {
      this.#parts.troubles.begin('UNSUPPORTED', error);
      return NO_LEASE;
    }
  }

  /** Waits for the lease, for no longer than a loader may take and a silent holder may keep it. */
  wait({ id, miss }: Claim): Promise<Release> {
    return new Promise((resolve) => {
      const end = (release: Release): void => {
        if (!this.#waits.delete(wait)) return release();
        wait.queued.abort();
        if (this.#waits.size === 0) this.#stopRollCalls();
        resolve(release);
      };
      const wait: Wait = {
        id,
        miss,
        end,
        queued: new AbortController(),
        rollCalls: 0,
        unanswered: 0,
      };
      this.#waits.add(wait);
      if (!this.#isPaused) this.#enqueue(wait);
    });
  }

  /** A write has overtaken the load of this key, so nobody need wait for it. */
  release(id: string): void {
    this.#held.get(id)?.release();
  }

  releaseAll(): void {
    for (const { release } of this.#held.values()) release();
  }

  answerRollCall(): void {
    if (this.#held.size > 0) this.#parts.channel.post({ holding: [...this.#held.keys()] });
  }

  /** Another tab is still loading these. */
  confirm(ids: readonly string[]): void {
    const held = new Set(ids);
    for (const wait of this.#waits) if (held.has(wait.id)) wait.unanswered = 0;
  }

  /** Holds and asks for no lock until `resume`, for a page that is about to be frozen. */
  pause(): void {
    this.#isPaused = true;
    this.#stopRollCalls();
    for (const { queued } of this.#waits) queued.abort();
    this.releaseAll();
  }

  resume(): void {
    this.#isPaused = false;
    for (const wait of this.#waits) this.#enqueue(wait);
  }

  /** Ends the waits and the leases, but for those whose entries are on their way to storage. */
  close(): void {
    for (const wait of this.#waits) wait.end(NO_LEASE);
    for (const { miss, release } of this.#held.values()) if (!miss.settled) release();
  }

  #enqueue(wait: Wait): void {
    const { signal } = (wait.queued = new AbortController());
    this.#request(wait, { signal }).then(
      (release) => wait.end(release!),
      () => signal.aborted || wait.end(NO_LEASE),
    );
    this.#scheduleRollCall();
  }

  #scheduleRollCall(): void {
    const { host, config } = this.#parts;
    const interval = config.lease / ROLL_CALLS;
    this.#cancelRollCall ??= host.clock.setTimer(() => this.#callRoll(interval), interval, true);
  }

  #stopRollCalls(): void {
    this.#cancelRollCall?.();
    this.#cancelRollCall = undefined;
  }

  /** Time is counted in roll calls, so a spell for which this tab was frozen is held against nobody. */
  #callRoll(interval: number): void {
    const { host, config, channel } = this.#parts;
    this.#cancelRollCall = undefined;
    channel.post({ rollCall: true });
    for (const wait of this.#waits) {
      const waited = ++wait.rollCalls * interval;
      if (wait.miss.settled || waited > host.timeout + config.lease) wait.end(NO_LEASE);
      else if (++wait.unanswered % ROLL_CALLS === 0)
        this.#takeOver(wait).catch(() => wait.end(NO_LEASE));
    }
    if (this.#waits.size > 0) this.#scheduleRollCall();
  }

  /**
   * Waiters give up on a holder together, so a second lock picks the one that steals the lease.
   * Its name changes as the silence grows, in case that one is frozen too.
   */
  async #takeOver(wait: Wait): Promise<void> {
    const { address } = this.#parts.config;
    const turn = await lock(`${address}/${wait.unanswered}:${wait.id}`, { ifAvailable: true });
    if (!turn) return;
    if (!this.#waits.has(wait)) return turn();
    wait.queued.abort();
    wait.end((await this.#request(wait, { steal: true }, turn))!);
  }

  async #request(
    { id, miss }: Claim,
    options: LockOptions,
    onEnd?: Release,
  ): Promise<Release | undefined> {
    const unlock = await lock(`${this.#parts.config.address}:${id}`, options);
    if (!unlock) return undefined;
    const release = (): void => {
      if (this.#held.get(id)?.release === release) this.#held.delete(id);
      unlock();
      onEnd?.();
    };
    this.#held.set(id, { miss, release });
    if (this.#isPaused) release();
    return release;
  }
}

/** Gives nothing if the lock was asked for `ifAvailable`, and is not. */
function lock(name: string, options: LockOptions): Promise<Release | undefined> {
  return new Promise((resolve, reject) => {
    const hold = (granted: Lock | null): Promise<void> | void =>
      granted ? new Promise((release) => resolve(release)) : resolve(undefined);
    navigator.locks.request(name, options, hold).catch(reject);
  });
}
