import type { Loaded, Miss } from '../../loading/tier.js';
import type { Write } from './changes.js';
import { toWrite } from './copies.js';
import { ignore } from './driver.js';
import type { Parts } from './parts.js';

/** A write, and the load that it stores, if any. */
interface Pending {
  readonly id: string;
  readonly write: Write;
  readonly loaded: Loaded | undefined;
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

  /** Holds the lease on `id` until `miss` settles. Redis alone decides whether it may store. */
  hold(miss: Miss, id: string, owner: string): void {
    const renewal = { id, action: 'renew', owner, life: this.#parts.config.lease } as const;
    this.#renewals.add(renewal);
    this.#setTimer();
    miss.onSettled((loaded) => {
      this.#renewals.delete(renewal);
      if (loaded) this.#send(this.#outcome(loaded, id, owner), loaded);
      else this.release(id, owner);
    });
  }

  /** Gives up a lease that is not wanted, so that others need not wait for it to lapse. */
  release(id: string, owner: string): void {
    this.#send({ id, action: 'release', owner });
  }

  #outcome(loaded: Loaded, id: string, owner: string): Write {
    const { host, config } = this.#parts;
    try {
      if (loaded.entry) return toWrite(config, id, loaded.entry, owner);
    } catch (error) {
      host.report(error);
    }
    return { id, action: 'delete', owner };
  }

  #setTimer(): void {
    const { host, config } = this.#parts;
    if (this.#timerIsSet) return;
    this.#timerIsSet = true;
    host.clock.setTimer(() => {
      this.#timerIsSet = false;
      for (const renewal of this.#renewals) this.#send(renewal);
      if (this.#renewals.size > 0) this.#setTimer();
    }, config.lease / 3);
  }

  #send(write: Write, loaded?: Loaded): void {
    const isFirst = this.#pending.push({ id: write.id, write, loaded }) === 1;
    if (isFirst) this.#parts.host.defer(() => this.#flush());
  }

  #flush(): void {
    const { link, remote } = this.#parts;
    for (const batch of remote.batches(this.#pending)) {
      const writes = batch.map(({ write }) => write);
      // A load that the fleet does not accept is not kept here either.
      const discardRefused = (allowed: number[]): void =>
        batch.forEach(({ loaded }, i) => Number(allowed[i]) || loaded?.discard());
      // If this fails the lease lapses, and another process loads the key.
      link
        .ask(remote.shardOf(batch[0].id), () => remote.write(writes))
        .then(discardRefused, ignore);
    }
    this.#pending = [];
  }
}
