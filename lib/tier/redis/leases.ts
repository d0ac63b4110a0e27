import type { Flight } from '../../loading/flights/flight.js';
import { ignore } from './driver.js';
import type { Parts } from './parts.js';
import type { Write } from './remote.js';

/** A write, and what to do if Redis refuses it. */
interface Pending extends Write {
  readonly refused?: () => void;
}

/** The leases that this process holds. It renews each until its load ends, and then stores. */
export class Leases {
  readonly #parts: Parts;
  readonly #renewals = new Set<Write>();
  #pending: Pending[] = [];
  #timerIsSet = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Holds the lease on `id` until `flight` settles. Redis alone decides whether it may store. */
  hold(flight: Flight<unknown, unknown>, id: string, owner: string): void {
    const renewal = { id, action: 'renew', owner, life: this.#parts.config.lease } as const;
    this.#renewals.add(renewal);
    this.#setTimer();
    const end = (write: Pending): void => {
      this.#renewals.delete(renewal);
      this.#send(write);
    };
    flight.promise.then(
      (value) => end(this.#outcome(flight, value, id, owner)),
      () => end({ id, action: 'release', owner }),
    );
  }

  /** Gives up a lease that is not wanted, so that others need not wait for it to lapse. */
  release(id: string, owner: string): void {
    this.#send({ id, action: 'release', owner });
  }

  #outcome(flight: Flight<unknown, unknown>, value: unknown, id: string, owner: string): Pending {
    const { cache, copies, report } = this.#parts;
    const { store } = cache;
    const { key, revoked } = flight;
    const entry = revoked ? undefined : store.peek(key, Infinity);
    // A load that the fleet does not accept is not kept here either.
    const refused = (): void => {
      if (entry && entry === store.peek(key, Infinity)) store.delete(key);
    };
    try {
      return { ...copies.toWrite(id, value, flight.choices!, owner), refused };
    } catch (error) {
      report(error);
      return { id, action: 'delete', owner, refused };
    }
  }

  #setTimer(): void {
    const { cache, config } = this.#parts;
    if (this.#timerIsSet) return;
    this.#timerIsSet = true;
    cache.settings.clock.setTimer(() => {
      this.#timerIsSet = false;
      for (const renewal of this.#renewals) this.#send(renewal);
      if (this.#renewals.size > 0) this.#setTimer();
    }, config.lease / 3);
  }

  #send(write: Pending): void {
    if (this.#pending.push(write) === 1) void Promise.resolve().then(() => this.#flush());
  }

  #flush(): void {
    const { link, remote } = this.#parts;
    for (const batch of remote.batches(this.#pending)) {
      // If this fails the lease lapses, and another process loads the key.
      link
        .ask(() => remote.write(batch))
        .then(
          (allowed) => batch.forEach((write, i) => Number(allowed[i]) || write.refused?.()),
          ignore,
        );
    }
    this.#pending = [];
  }
}
