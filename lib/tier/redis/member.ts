import { KeyloftError } from '../../core/error.js';
import type { Change, LookUp, TierHost, TierMember } from '../../loading/tier.js';
import type { Changes, News } from './changes.js';
import { toWrite } from './copies.js';
import { ignore } from './driver.js';
import { fromId, toId } from './ids.js';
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
    const remote = new Remote(driver, config, () => {
      host.report(
        new KeyloftError(`ROLLBACK Redis lost its latest writes, so ${config.name} is cleared`),
      );
      void this.share({ type: 'clear' });
      host.apply({ type: 'clear' });
    });
    const link: Link = new Link(shared, remote, {
      clock: host.clock,
      report: (error) => host.report(error),
      hear: (news) => this.#apply(JSON.parse(news) as News),
      wake: (id) => this.#reads.wake(id),
      replay: () => outbox.replay(),
      listening(missed) {
        if (missed) host.apply({ type: 'clear' });
        host.suspendGuard();
      },
    });
    const outbox = new Outbox(link, remote);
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

  get started(): Promise<void> {
    return this.#parts.link.started;
  }

  lookUp(lookUp: LookUp): void {
    this.#reads.start(lookUp);
  }

  share(change: Change): Promise<void> {
    return this.#parts.outbox.add(this.#toEdit(change));
  }

  close(): void {
    const { link, outbox } = this.#parts;
    link.close();
    this.#onClose();
    // The last chance for whatever has failed.
    outbox.replay().catch(ignore);
  }

  /** Whatever may throw is done here, before the outbox is touched. */
  #toEdit(change: Change): (changes: Changes) => unknown {
    if (change.type === 'clear') return (changes) => changes.clear();
    if (change.type === 'deleteTag') return (changes) => changes.deleteTag(toId(change.tag));
    const id = toId(change.key);
    if (change.type === 'exists') return ({ added }) => added.add(id);
    const write =
      change.type === 'set'
        ? toWrite(this.#parts.config, id, change.entry)
        : ({ id, action: change.type === 'delete' ? 'delete' : 'stale' } as const);
    return (changes) => changes.write(write);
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
