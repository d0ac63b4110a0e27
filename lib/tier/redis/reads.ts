import { KeyloftError } from '../../core/error.js';
import { Call } from '../../loading/flights/call.js';
import type { Flight } from '../../loading/flights/flight.js';
import type { Waiter } from '../../loading/flights/flights.js';
import type { Copy } from './copies.js';
import { ignore } from './driver.js';
import { toId } from './ids.js';
import { Leases } from './leases.js';
import type { Parts } from './parts.js';
import { type Finding, WAVE_SIZE } from './remote.js';
import { HIT, LEASED } from './scripts.js';

/** A waiter asks again this often, in case the message that would wake it is lost. */
const LONGEST_NAP = 500;

/** Flights that began together. Those that need the origin go to it together, as a batch. */
interface Party {
  readonly waiter: Waiter<unknown, unknown>;
  /** How many of them have a question on its way to Redis. */
  asking: number;
  readonly forOrigin: Flight<unknown, unknown>[];
}

/** One flight's dealings with Redis. */
interface Read {
  readonly flight: Flight<unknown, unknown>;
  readonly party: Party;
  readonly id: string;
  /** As `LOOK_UP` describes. */
  accepts: string;
  /** When it began to wait for another process's lease. */
  waitingSince: number | undefined;
  /** Set while it sleeps. */
  cancelNap: (() => void) | undefined;
}

/**
 * Answers the cache's new flights from Redis, or gets them the lease and sends them to the origin.
 *
 * One script both reads and leases, so a hit and a miss are each one round trip, and the reads of
 * one turn share it. All this happens within the flight: whatever revokes a load also keeps a reply
 * that it overtook from being stored. None of it counts toward the origin's limits.
 */
export class Reads {
  readonly #parts: Parts;
  readonly #leases: Leases;
  /** The call of a flight that is not with the origin, which leaves an ended call alone. */
  readonly #noCall = Object.assign(new Call<unknown, unknown>([]), { ended: true });
  readonly #queue: Read[] = [];
  readonly #asleep = new Map<string, Set<Read>>();
  /** For each question in flight, the leases that ended meanwhile. Its reply may not know. */
  readonly #wakeUps = new Set<Set<string>>();

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#leases = new Leases(parts);
  }

  /** Takes new flights. */
  start(flights: Flight<unknown, unknown>[], waiter: Waiter<unknown, unknown>): void {
    const party: Party = { waiter, asking: 0, forOrigin: [] };
    const accepts = this.#acceptable(waiter);
    for (const flight of flights) {
      flight.call = this.#noCall;
      try {
        const id = toId(flight.key);
        this.#ask({ flight, party, id, accepts, waitingSince: undefined, cancelNap: undefined });
      } catch (error) {
        this.#parts.cache.flights.origin.drop(flight, error);
      }
    }
  }

  /** The lease on `id` has ended. */
  wake(id: string): void {
    for (const ids of this.#wakeUps) ids.add(id);
    for (const read of this.#asleep.get(id) ?? []) this.#rouse(read);
  }

  #acceptable({ purpose }: Waiter<unknown, unknown>): string {
    if (purpose) return purpose === 'refresh' ? 'due' : '0';
    const { cache, config } = this.#parts;
    return String(Math.min(cache.options.staleWhileRevalidate ?? 0, config.maxTtl));
  }

  #ask(read: Read): void {
    read.party.asking++;
    if (this.#queue.push(read) === 1) void Promise.resolve().then(() => this.#flush());
  }

  #flush(): void {
    const wave = this.#parts.remote.batches(this.#queue.splice(0, WAVE_SIZE));
    const isLast = this.#queue.length === 0;
    const answered = wave.map((batch) => this.#lookUp(batch));
    if (!isLast) void Promise.all(answered).then(() => this.#flush());
  }

  async #lookUp(batch: Read[]): Promise<void> {
    const { cache, link, outbox, remote, report } = this.#parts;
    const owner = remote.token();
    const askedAt = cache.settings.clock.now();
    const woken = new Set<string>();
    let findings: Finding[] | undefined;
    if (link.usable) {
      this.#wakeUps.add(woken);
      let reply: Promise<Finding[]> | undefined;
      const send = (): Promise<Finding[]> => remote.lookUp(batch, owner);
      try {
        findings = await link.ask(() => (reply = outbox.before(batch)?.then(send) ?? send()));
      } catch {
        // The link has reported it. A reply that is merely late may bring leases.
        reply?.then((late) => this.#releaseAll(batch, late, owner), ignore);
      }
      this.#wakeUps.delete(woken);
    }
    batch.forEach((read, position) => {
      try {
        if (findings) this.#follow(read, findings[position], owner, askedAt, woken.has(read.id));
        else this.#bypass(read);
      } catch (error) {
        report(error);
        cache.flights.origin.drop(read.flight, error);
      }
      if (--read.party.asking === 0) this.#sendOn(read.party);
    });
  }

  #releaseAll(batch: Read[], findings: Finding[], owner: string): void {
    batch.forEach(({ id }, position) => {
      if (findings[position].outcome === LEASED) this.#leases.release(id, owner);
    });
  }

  #bypass({ flight, party }: Read): void {
    this.#parts.counts.bypassed++;
    party.forOrigin.push(flight);
  }

  #follow(read: Read, finding: Finding, owner: string, askedAt: number, woken: boolean): void {
    const { flight, party, id } = read;
    const { copies, counts } = this.#parts;
    const { outcome } = finding;
    if (outcome === LEASED) this.#leases.hold(flight, id, owner);
    if (flight.settled) return;
    const copy = this.#decode(read, finding, askedAt);
    if (outcome === HIT) return copy ? this.#promote(read, copy) : this.#ask(read);

    if (outcome === LEASED) {
      counts.misses++;
      party.forOrigin.push(flight);
    } else this.#sleep(read, woken ? 0 : outcome);
    try {
      if (copy) copies.keepInReserve(flight, copy);
    } catch {
      // There is no room for it, and the load does not depend on it.
    }
  }

  /** An entry that can't be read is refused once, which gets the lease to replace it. */
  #decode(read: Read, finding: Finding, askedAt: number): Copy | undefined {
    if (read.accepts === 'never') {
      read.accepts = this.#acceptable(read.party.waiter);
      return undefined;
    }
    try {
      return this.#parts.copies.fromFinding(read.id, finding, askedAt);
    } catch (error) {
      this.#parts.report(error);
      if (finding.outcome === HIT) read.accepts = 'never';
    }
  }

  #promote({ flight, party }: Read, copy: Copy): void {
    const { cache, copies, counts, guard } = this.#parts;
    counts.hits++;
    guard.quietly(() => copies.promote(flight, copy));
    if (!cache.store.timed || party.waiter.purpose || copy.value === undefined) return;
    const { refreshAhead, staleWhileRevalidate } = cache.options;
    const dueAt = refreshAhead ? copy.refreshAt : staleWhileRevalidate ? copy.staleAt : Infinity;
    if (dueAt <= cache.settings.clock.now()) cache.flights.refresh([flight.key]);
  }

  #sendOn({ forOrigin, waiter }: Party): void {
    if (forOrigin.length === 0) return;
    const flights = forOrigin.splice(0).filter(({ settled }) => !settled);
    this.#parts.cache.flights.send(flights, waiter);
  }

  /** Waits for another process's lease, for no longer in all than a loader may take. */
  #sleep(read: Read, leaseLeft: number): void {
    const { cache, config, counts } = this.#parts;
    const { clock } = cache.settings;
    const { timeout = 30_000 } = cache.options;
    if (read.waitingSince === undefined) counts.waits++;
    read.waitingSince ??= clock.now();
    // The length of a lease is added so that the death of its holder alone never fails a read.
    const patience = read.waitingSince + timeout + config.lease - clock.now();
    if (patience <= 0) {
      const error = new KeyloftError(`TIMEOUT another process's load took over ${timeout} ms`);
      return cache.flights.origin.drop(read.flight, error);
    }
    if (leaseLeft === 0) return this.#ask(read);
    const nap = Math.min(leaseLeft, patience, LONGEST_NAP);
    read.cancelNap = clock.setTimer(() => this.#rouse(read), nap, true);
    this.#asleep.set(read.id, (this.#asleep.get(read.id) ?? new Set<Read>()).add(read));
  }

  #rouse(read: Read): void {
    const sleepers = this.#asleep.get(read.id)!;
    if (sleepers.delete(read) && sleepers.size === 0) this.#asleep.delete(read.id);
    read.cancelNap!();
    if (!read.flight.settled) this.#ask(read);
  }
}
