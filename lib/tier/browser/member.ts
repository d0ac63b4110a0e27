import type { Change, Invalidation, LookUp, TierHost, TierMember } from '../../loading/tier.js';
import type { TierCounts } from '../counted-tier.js';
import { toId } from '../ids.js';
import { Channel, type Message } from './channel.js';
import { Leases } from './leases.js';
import { followPage } from './lifecycle.js';
import type { Config } from './options.js';
import type { Parts } from './parts.js';
import { Reads } from './reads.js';
import { Storage } from './storage.js';
import { Troubles } from './troubles.js';
import { Writes } from './writes.js';

/** One cache's part among the tabs and workers of a site. */
export class Member implements TierMember {
  readonly maxTtl: number;
  readonly guardTtl: number | undefined;
  readonly rebuildGuard: (() => unknown) | undefined;
  readonly started: Promise<void>;
  readonly #parts: Parts;
  readonly #storage: Storage;
  readonly #leases: Leases;
  readonly #reads: Reads;
  readonly #writes: Writes;
  readonly #leave: () => void;
  readonly #unfollowPage: () => void;
  #isClosed = false;

  constructor(host: TierHost, config: Config, counts: TierCounts, leave: () => void) {
    const channel = new Channel(config.address, (message) => this.#hear(message));
    const parts = { host, config, counts, channel, troubles: new Troubles(host, config.name) };
    this.maxTtl = config.maxTtl;
    this.guardTtl = config.guardTtl;
    this.rebuildGuard = config.rebuildGuard;
    this.#parts = parts;
    this.#storage = new Storage(parts);
    this.#leases = new Leases(parts);
    this.#reads = new Reads(parts, this.#storage, this.#leases);
    this.#writes = new Writes(parts, this.#storage);
    this.#leave = leave;
    this.#unfollowPage = followPage({ sleep: () => this.#sleep(), wake: () => this.#wake() });
    channel.listen();
    // This asks for the guard's first rebuild, now that no addition to it can be missed.
    host.defer(() => host.suspendGuard());
    this.started = this.#storage.sync().then(() => {});
  }

  get connected(): boolean {
    return this.#storage.works && this.#parts.channel.isListening;
  }

  lookUp(lookUp: LookUp): void {
    if (this.#isClosed) lookUp.load(lookUp.misses);
    else this.#reads.start(lookUp);
  }

  share(change: Change): Promise<void> {
    const shared = this.#writes.share(change);
    this.#endLeases(change);
    return shared;
  }

  close(): void {
    this.#isClosed = true;
    this.#unfollowPage();
    this.#parts.channel.close();
    this.#leases.close();
    this.#storage.close();
    this.#leave();
  }

  #hear({ notice, invalidations = [], rollCall, holding }: Message): void {
    if (rollCall) this.#leases.answerRollCall();
    if (holding) this.#leases.confirm(holding);
    if (notice) void this.#storage.ensure(notice);
    for (const invalidation of notice?.invalidations ?? invalidations) this.#apply(invalidation);
  }

  #apply(invalidation: Invalidation): void {
    this.#endLeases(invalidation);
    this.#parts.host.apply(invalidation);
  }

  #endLeases(change: Change): void {
    if (change.type === 'clear') this.#leases.releaseAll();
    else if (change.type !== 'exists' && 'key' in change) this.#leases.release(toId(change.key));
  }

  /** A message would make the browser drop the page from its back/forward cache. */
  #sleep(): void {
    this.#parts.channel.close();
    this.#leases.pause();
    this.#storage.pause();
  }

  /** Any invalidation may have been missed. What still holds comes back from storage. */
  #wake(): void {
    const { host, channel } = this.#parts;
    channel.listen();
    host.apply({ type: 'clear' });
    host.suspendGuard();
    this.#storage.resume();
    this.#leases.resume();
  }
}
