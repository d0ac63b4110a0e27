import { elapsed } from '../../core/clock.js';
import { KeyloftError } from '../../core/error.js';
import type { Copy, LookUp, Miss } from '../../loading/tier.js';
import { toCopy } from './copies.js';
import { ignore } from './driver.js';
import { toId } from '../ids.js';
import { Leases } from './leases.js';
import type { Parts } from './parts.js';
import { type Finding, WAVE_SIZE } from './remote.js';
import { HIT, LEASED } from './scripts.js';

/** A waiter asks again this often, in case the message that would wake it is lost. */
const LONGEST_NAP = 500;

/** The misses of one look-up. Those that need the origin go to it together, as a batch. */
interface Group {
  readonly lookUp: LookUp;
  /** How many of them have a question on its way to Redis. */
  asking: number;
  readonly forOrigin: Miss[];
}

/** One miss's dealings with Redis. */
interface Read {
  readonly miss: Miss;
  readonly group: Group;
  readonly id: string;
  /** As `LOOK_UP` describes. */
  accepts: string;
  /** When it began to wait for another process's lease. */
  waitingSince: number | undefined;
  /** Set while it sleeps. */
  cancelNap: (() => void) | undefined;
}

/**
 * Answers the cache's misses from Redis, or gets them the lease and sends them to the origin.
 *
 * One script both reads and leases, so a hit and a miss are each one round trip, and the reads of
 * one turn share it. None of this counts toward the origin's limits.
 */
export class Reads {
  readonly #parts: Parts;
  readonly #leases: Leases;
  readonly #queue: Read[] = [];
  readonly #asleep = new Map<string, Set<Read>>();
  /** For each question in flight, the leases that ended meanwhile. Its reply may not know. */
  readonly #wakeUps = new Set<Set<string>>();

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#leases = new Leases(parts);
  }

  start(lookUp: LookUp): void {
    const group: Group = { lookUp, asking: 0, forOrigin: [] };
    const accepts = this.#acceptable(lookUp);
    for (const miss of lookUp.misses) {
      try {
        const id = toId(miss.key);
        this.#ask({ miss, group, id, accepts, waitingSince: undefined, cancelNap: undefined });
      } catch (error) {
        miss.fail(error);
      }
    }
  }

  /** The lease on `id` has ended. */
  wake(id: string): void {
    for (const ids of this.#wakeUps) ids.add(id);
    for (const read of this.#asleep.get(id) ?? []) this.#rouse(read);
  }

  #acceptable({ purpose }: LookUp): string {
    if (purpose === 'refresh') return 'due';
    if (purpose === 'warm') return '0';
    const { host, config } = this.#parts;
    return `${purpose === 'peek' ? '?' : ''}${Math.min(host.staleWhileRevalidate, config.maxTtl)}`;
  }

  #ask(read: Read): void {
    read.group.asking++;
    if (this.#queue.push(read) === 1) this.#parts.host.defer(() => this.#flush());
  }

  #flush(): void {
    const wave = this.#parts.remote.batches(this.#queue.splice(0, WAVE_SIZE));
    const isLast = this.#queue.length === 0;
    const answered = wave.map((batch) => this.#lookUp(batch));
    if (!isLast) void Promise.all(answered).then(() => this.#flush());
  }

  async #lookUp(batch: Read[]): Promise<void> {
    const { host, link, outbox, remote } = this.#parts;
    const owner = remote.token();
    const askedAt = host.clock.now();
    const woken = new Set<string>();
    let findings: Finding[] | undefined;
    const shard = remote.shardOf(batch[0].id);
    if (link.usable(shard)) {
      this.#wakeUps.add(woken);
      let reply: Promise<Finding[]> | undefined;
      try {
        // The wait for this process's own writes is not Redis's slowness.
        const written = outbox.before(shard, batch);
        if (written) await written;
        findings = await link.ask(shard, () => (reply = remote.lookUp(batch, owner)));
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
        host.report(error);
        read.miss.fail(error);
      }
      if (--read.group.asking === 0) this.#sendOn(read.group);
    });
  }

  #releaseAll(batch: Read[], findings: Finding[], owner: string): void {
    batch.forEach(({ id }, position) => {
      if (findings[position].outcome === LEASED) this.#leases.release(id, owner);
    });
  }

  #bypass({ miss, group }: Read): void {
    this.#parts.counts.bypassed++;
    group.forOrigin.push(miss);
  }

  #follow(read: Read, finding: Finding, owner: string, askedAt: number, woken: boolean): void {
    const { miss, group, id } = read;
    const { counts } = this.#parts;
    const { outcome } = finding;
    if (outcome === LEASED) this.#leases.hold(miss, id, owner);
    if (miss.settled) return;
    const copy = this.#decode(read, finding, askedAt);
    if (outcome === HIT && copy) {
      counts.hits++;
      return miss.answer(copy);
    }
    // A peek has no loader, so the cache just ends it.
    if (group.lookUp.purpose === 'peek') return void group.forOrigin.push(miss);
    if (outcome === HIT) return this.#ask(read);

    if (outcome === LEASED) {
      counts.misses++;
      group.forOrigin.push(miss);
    } else this.#sleep(read, woken ? 0 : outcome);
    if (copy) miss.offerStale(copy);
  }

  /** An entry that can't be read is refused once, which gets the lease to replace it. */
  #decode(read: Read, finding: Finding, askedAt: number): Copy | undefined {
    if (read.accepts === 'never') {
      read.accepts = this.#acceptable(read.group.lookUp);
      return undefined;
    }
    try {
      return toCopy(this.#parts.config, read.id, finding, askedAt);
    } catch (error) {
      this.#parts.host.report(error);
      if (finding.outcome === HIT) read.accepts = 'never';
    }
  }

  #sendOn({ forOrigin, lookUp }: Group): void {
    if (forOrigin.length > 0) lookUp.load(forOrigin.splice(0));
  }

  /** Waits for another process's lease, for no longer in all than a loader may take. */
  #sleep(read: Read, leaseLeft: number): void {
    const { host, config, counts } = this.#parts;
    const { clock, timeout } = host;
    if (read.waitingSince === undefined) counts.waits++;
    read.waitingSince ??= elapsed(clock);
    // The length of a lease is added so that the death of its holder alone never fails a read.
    const patience = read.waitingSince + timeout + config.lease - elapsed(clock);
    if (patience <= 0) {
      const error = new KeyloftError(`TIMEOUT another process's load took over ${timeout} ms`);
      return read.miss.fail(error);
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
    if (!read.miss.settled) this.#ask(read);
  }
}
