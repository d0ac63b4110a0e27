import type { Copy, Loaded, LookUp, Miss } from '../../loading/tier.js';
import { toId } from '../ids.js';
import type { Claim, Leases, Release } from './leases.js';
import type { Parts } from './parts.js';
import type { Position } from './schema.js';
import type { Storage } from './storage.js';
import { sized, type SizedEntry } from './values.js';

/** One miss's dealings with storage. */
interface Read extends Claim {
  /** Where storage last lacked the key; nothing if storage could not be asked. */
  missingAt?: Position;
  release?: Release;
}

/**
 * Answers the cache's misses from storage, or gets them the lease and sends them to the origin.
 * A hit takes no lock. A miss looks again once it has the lease, whose last holder may have stored it.
 */
export class Reads {
  readonly #parts: Parts;
  readonly #storage: Storage;
  readonly #leases: Leases;

  constructor(parts: Parts, storage: Storage, leases: Leases) {
    this.#parts = parts;
    this.#storage = storage;
    this.#leases = leases;
  }

  start(lookUp: LookUp): void {
    const reads: Read[] = [];
    for (const miss of lookUp.misses) {
      try {
        reads.push({ miss, id: toId(miss.key) });
      } catch (error) {
        miss.fail(error);
      }
    }
    this.#parts.host.defer(() => void this.#serve(lookUp, reads));
  }

  async #serve(lookUp: LookUp, reads: Read[]): Promise<void> {
    const missing = await this.#answer(lookUp, reads);
    if (lookUp.purpose === 'peek' || !missing[0]?.missingAt) return this.#load(lookUp, missing);
    await Promise.all(missing.map(async (read) => (read.release = await this.#leases.take(read))));
    const waiting = missing.filter(({ release }) => !release);
    void this.#lookAgain(
      lookUp,
      missing.filter(({ release }) => release),
    );
    this.#parts.counts.waits += waiting.length;
    const woken: Read[] = [];
    for (const read of waiting) {
      void this.#leases.wait(read).then(async (release) => {
        read.release = release;
        if (woken.push(read) > 1) return;
        // A holder lets go of a batch lock by lock. The pause keeps it one batch, should it have failed.
        if (waiting.length > 1) await this.#storage.sync();
        await this.#lookAgain(lookUp, woken.splice(0));
      });
    }
  }

  async #lookAgain(lookUp: LookUp, reads: Read[]): Promise<void> {
    this.#load(lookUp, await this.#answer(lookUp, reads));
  }

  /** Answers the reads that storage can, and gives the rest. */
  async #answer({ purpose }: LookUp, reads: Read[]): Promise<Read[]> {
    const findings = await Promise.all(reads.map(({ id }) => this.#storage.read(id)));
    return reads.filter((read, place) => {
      const { miss } = read;
      const { copy, position } = findings[place] ?? {};
      read.missingAt = position;
      if (copy && !miss.settled) this.#offer(miss, copy, purpose);
      if (miss.settled) read.release?.();
      return !miss.settled;
    });
  }

  #offer(miss: Miss, copy: Copy, purpose: LookUp['purpose']): void {
    const { host, counts } = this.#parts;
    const grace = purpose === 'warm' ? 0 : host.staleWhileRevalidate;
    if (host.clock.now() < (purpose === 'refresh' ? copy.refreshAt : copy.staleAt + grace)) {
      counts.hits++;
      miss.answer(copy);
    } else if (purpose !== 'peek') miss.offerStale(copy);
  }

  #load(lookUp: LookUp, reads: Read[]): void {
    const { counts } = this.#parts;
    for (const read of reads) {
      if (!read.missingAt) counts.bypassed++;
      else if (lookUp.purpose !== 'peek') counts.misses++;
      if (read.release) read.miss.onSettled((loaded) => void this.#keep(read, loaded));
    }
    if (reads.length > 0) lookUp.load(reads.map(({ miss }) => miss));
  }

  /** The lease ends after the entry is stored, so those who wait for it find the entry. */
  async #keep({ id, missingAt: since, release }: Read, loaded: Loaded | undefined): Promise<void> {
    const { host } = this.#parts;
    if (loaded && since) {
      let entry: SizedEntry | undefined;
      try {
        entry = loaded.entry && sized(id, loaded.entry);
      } catch (error) {
        host.report(error);
      }
      if (await this.#storage.put({ id, entry, since, madeAt: host.clock.now() })) loaded.discard();
    }
    release!();
  }
}
