import { AsyncContext } from '../../core/async-context.js';
import { check } from '../../core/options.js';
import { homeClock, reporter } from '../at-home.js';
import type { Call, Flight } from '../flights/flight.js';
import type { Waiter } from '../flights/flights.js';
import { isExpiring } from '../guard/guard.js';
import type { WriteOptions } from '../loader.js';
import type { LimitedCall, Limiter } from '../origin/limit.js';
import type { Change, Invalidation, Tier, TierHost, TierMember } from '../tier.js';
import type { Writes } from '../writes.js';
import { FlightMiss, newEntry, quietly, type TieredParts } from './miss.js';

const ignore = (): void => {};

/** Settles a flight that has no loader. That the tier lacks the key proves nothing, so it stores nothing. */
function answerUnknown<K, V>({ flights }: TieredParts<K, V>, flight: Flight<K, V>): void {
  if (!flight.revoked) flights.revoke(flight.key);
  flights.answer(flight, undefined);
}

/**
 * The cache's side of the contract in `tier.ts`. It hands new flights to the tier as misses, and
 * has each write take effect here at once and be shared with the other processes.
 */
export class TierBinding<K, V> implements Writes<K, V> {
  readonly member: TierMember;
  readonly #cache: TieredParts<K, V>;

  constructor(cache: TieredParts<K, V>, tier: Tier) {
    const { options, flights, home } = cache;
    check('guard', options.guard, [
      'a BloomGuard in a cache with a tier, which must be able to suspend it',
      (guard) => guard === undefined || isExpiring(guard),
    ]);
    this.#cache = cache;
    const host: TierHost = {
      clock: homeClock(cache.settings),
      timeout: flights.origin.timeout,
      staleWhileRevalidate: options.staleWhileRevalidate ?? 0,
      handlesErrors: options.onError !== undefined,
      defer: (job) => home.run(job),
      report: reporter(cache.settings),
      apply: (invalidation) => quietly(cache, () => this.#apply(invalidation)),
      suspendGuard: () => cache.guardUpkeep?.suspend(),
    };
    const { permit, maxTtl } = (this.member = tier.attach(host));
    // A copy that outlived its original would stay for good if an invalidation were lost.
    cache.store.maxTtl = maxTtl;
    if (!permit) return;
    if (options.origin?.maxQueue === 0) {
      this.member.close();
      throw new TypeError(
        "maxQueue must be above 0, since a call queues for the tier's rate limits",
      );
    }
    flights.origin.limiters.push(this.#limitBy(permit));
  }

  /** Asks the tier about new flights. It may come back to them at any time, from any context. */
  lookUp(flights: Flight<K, V>[], waiter: Waiter<K, V>): void {
    if (flights.length === 0) return;
    const cache = this.#cache;
    const purpose = waiter.purpose ?? (waiter.source || cache.flights.hasLoader ? 'read' : 'peek');
    const caller = purpose === 'refresh' && !flights[0].source ? cache.home : new AsyncContext();
    const reader = purpose === 'read' ? caller : undefined;
    this.member.lookUp({
      purpose,
      misses: flights.map((flight) => new FlightMiss(flight, cache, reader)),
      load(misses: readonly FlightMiss<K, V>[]) {
        caller.run(() => {
          const wanted = misses.filter(({ settled }) => !settled).map(({ flight }) => flight);
          if (purpose !== 'peek') cache.flights.send(wanted, waiter);
          else for (const flight of wanted) answerUnknown(cache, flight);
        });
      },
    });
  }

  set(key: K, value: V, options: WriteOptions): Promise<void> {
    const cache = this.#cache;
    const entry = newEntry(cache, value, options);
    return this.#share(entry ? { type: 'set', key, entry } : { type: 'delete', key }, () => {
      try {
        cache.set(key, value, options);
      } catch (error) {
        // The others get the value even if there is no room for it here, so the old one must go.
        cache.delete(key);
        reporter(cache.settings)(error);
      }
    });
  }

  delete(key: K): Promise<unknown> {
    return this.#share({ type: 'delete', key }, () => this.#cache.delete(key));
  }

  markStale(key: K): Promise<unknown> {
    return this.#share({ type: 'markStale', key }, () => this.#cache.markStale(key));
  }

  deleteTag(tag: string): Promise<unknown> {
    return this.#share({ type: 'deleteTag', tag }, () => this.#cache.deleteTag(tag));
  }

  clear(): Promise<unknown> {
    return this.#share({ type: 'clear' }, () => this.#cache.clear());
  }

  /** The change is shared first, so that one which a removal listener makes comes after it. */
  #share<Result>(change: Change, applyHere: () => Result): Promise<Result> {
    const cache = this.#cache;
    // A key that the guard refuses must throw here, and not in every process that hears of it.
    if ('key' in change) quietly(cache, () => cache.options.guard?.add(change.key as K));
    const shared = this.member.share(change);
    const result = quietly(cache, applyHere);
    const outcome = shared.then(() => result);
    // A caller who does not wait has `onError`, and must not crash because the tier is down.
    outcome.catch(ignore);
    return outcome;
  }

  #apply(invalidation: Invalidation): unknown {
    const cache = this.#cache;
    switch (invalidation.type) {
      case 'clear':
        return cache.clear();
      case 'deleteTag':
        return cache.deleteTag(invalidation.tag);
      case 'exists':
        return cache.options.guard?.add(invalidation.key as K);
      default:
        return cache[invalidation.type](invalidation.key as K);
    }
  }

  /**
   * The tier's limit goes last, and is asked about the head of the queue once nothing else holds
   * that back. So quota is taken just as a call starts, and calls that wait for it are bounded by
   * `maxQueue` and use up none of their `timeout`.
   */
  #limitBy(permit: NonNullable<TierMember['permit']>): Limiter {
    const cache = this.#cache;
    const delays = new WeakMap<LimitedCall, number>();
    const obtain = async (call: Call<K, V>): Promise<void> => {
      await permit(call.flights.map((flight) => new FlightMiss(flight, cache)));
      delays.set(call, 0);
      cache.flights.origin.advance();
    };
    return {
      delay(call: Call<K, V>) {
        if (!delays.has(call)) {
          delays.set(call, Infinity);
          cache.home.run(() => void obtain(call));
        }
        return delays.get(call)!;
      },
    };
  }
}
