import { KeyloftError } from '../../core/error.js';
import type { Change, LookUp, TierHost, TierMember } from '../../loading/tier.js';
import type { News } from './changes.js';
import { toWrite } from './copies.js';
import { fromId, toId } from '../ids.js';
import { Link, type Shared } from './link.js';
import { Outbox } from './outbox.js';
import type { Parts } from './parts.js';
import { permits } from './permits.js';
import { Reads } from './reads.js';
import { Remote } from './remote.js';

/** One cache's part in a fleet. It joins the cache to the link, the outbox and the reads. */
export class Member implements TierMember {
  readonly maxTtl: number;
  readonly guardTtl: number | undefined;
  readonly rebuildGuard: (() => unknown) | undefined;
  readonly permit: TierMember['permit'];
  readonly #parts: Parts;
  readonly #reads: Reads;
  readonly #onClose: () => void;

  constructor(host: TierHost, shared: Shared, onClose: () => void) {
    const { driver, config } = shared;
    const remote = new Remote(driver, config);
    const link: Link = new Link(shared, remote, {
      handlesErrors: host.handlesErrors,
      clock: host.clock,
      report: (error) => host.report(error),
      hear: (news) => this.#apply(news),
      wake: (id) => this.#reads.wake(id),
      replay: () => outbox.replay(),
      listening(missed) {
        if (missed) host.apply({ type: 'clear' });
        host.suspendGuard();
      },
      rolledBack: () => {
        const what = `Redis lost its latest writes, so ${config.name} is cleared`;
        host.report(new KeyloftError(`ROLLBACK ${what}`));
        void this.share({ type: 'clear' });
        host.apply({ type: 'clear' });
      },
    });
    const outbox = new Outbox(host, link, remote);
    this.#parts = { ...shared, host, link, outbox, remote };
    this.#reads = new Reads(this.#parts);
    this.#onClose = onClose;
    this.maxTtl = config.maxTtl;
    this.guardTtl = config.guardTtl;
    this.rebuildGuard = config.rebuildGuard;
    this.permit = (config.rate || config.ratePerKey) && permits(this.#parts);
  }

  get connected(): boolean {
    return this.#parts.link.connected;
  }

  get impaired(): boolean {
    return this.#parts.link.impaired;
  }

  get started(): Promise<void> {
    return this.#parts.link.started;
  }

  lookUp(lookUp: LookUp): void {
    this.#reads.start(lookUp);
  }

  share(change: Change): Promise<void> {
    const { config, outbox } = this.#parts;
    if (change.type === 'clear') return outbox.everywhere((changes) => changes.clear());
    // Whatever may throw is done before the outbox is touched.
    const id = toId(change.type === 'deleteTag' ? change.tag : change.key);
    if (change.type === 'deleteTag') return outbox.everywhere((changes) => changes.deleteTag(id));
    if (change.type === 'exists') return outbox.addToGuard(id);
    if (change.type === 'set') return outbox.write(toWrite(config, id, change.entry));
    return outbox.write({ id, action: change.type === 'delete' ? 'delete' : 'stale' });
  }

  close(): void {
    const { link, outbox } = this.#parts;
    link.close();
    this.#onClose();
    // The last chance for whatever has failed.
    outbox.replay();
  }

  #apply(news: News): void {
    const { host } = this.#parts;
    if (news.cleared) host.apply({ type: 'clear' });
    if (news.suspendsGuard) host.suspendGuard();
    for (const id of news.tags ?? []) host.apply({ type: 'deleteTag', tag: fromId(id) as string });
    for (const id of news.deleted ?? []) host.apply({ type: 'delete', key: fromId(id) });
    for (const id of news.stale ?? []) host.apply({ type: 'markStale', key: fromId(id) });
    for (const id of news.added ?? []) host.apply({ type: 'exists', key: fromId(id) });
  }
}
