import { KeyloftError } from '../../core/error.js';
import type { LocalCache } from '../../loading/local-cache.js';
import type { WriteOptions } from '../../loading/options.js';
import { observe, type Writes } from '../../loading/seam.js';
import type { Changes, News } from './changes.js';
import { Copies } from './copies.js';
import { ignore } from './driver.js';
import { GuardRelay } from './guard-relay.js';
import { fromId, toId } from './ids.js';
import { Link, type Shared } from './link.js';
import { Outbox } from './outbox.js';
import type { Parts } from './parts.js';
import { checkPermits, permits } from './permits.js';
import { Reads } from './reads.js';
import { Remote } from './remote.js';

/** One cache's part in a fleet. It joins the cache to the link, the outbox and the reads. */
export class Member {
  readonly #parts: Parts;

  constructor(cache: LocalCache<unknown, unknown>, shared: Shared, onClose: () => void) {
    const { driver, config } = shared;
    const { options, settings, flights } = cache;
    checkPermits(config, options);

    // A turn later, so that a handler which throws or writes can't upset what was being done.
    const report = (error: unknown): void => void Promise.resolve(error).then(settings.onError);
    const guard = new GuardRelay(cache, config, report);
    const remote = new Remote(driver, config, () => {
      report(
        new KeyloftError(`ROLLBACK Redis lost its latest writes, so ${config.name} is cleared`),
      );
      this.writes.clear();
    });
    const link: Link = new Link(shared, remote, {
      clock: settings.clock,
      report,
      hear: (news) => guard.quietly(() => this.#apply(JSON.parse(news) as News)),
      wake: (id) => reads.wake(id),
      replay: () => outbox.replay(),
      listening(missed) {
        if (missed) cache.clear();
        guard.distrust();
      },
    });
    const outbox = new Outbox(link, remote);
    const copies = new Copies(cache, config);
    this.#parts = { ...shared, cache, copies, guard, link, outbox, remote, report };
    const reads = new Reads(this.#parts);

    flights.detour = (opened, waiter) => reads.start(opened, waiter);
    if (config.rate || config.ratePerKey) flights.origin.gates.push(permits(this.#parts));
    guard.open(link, (key) => void outbox.add(({ added }) => added.add(toId(key))));
    observe(cache, {
      closed() {
        link.close();
        guard.close();
        onClose();
        // The last chance for whatever has failed.
        outbox.replay().catch(ignore);
      },
    });
  }

  get connected(): boolean {
    return this.#parts.link.connected;
  }

  /** The writes that replace the cache's own. Bad input throws, as there, and changes nothing. */
  readonly writes: Writes<unknown, unknown> = {
    set: (key, value, options) => {
      const write = this.#parts.copies.toWrite(this.#idOf(key), value, options);
      return this.#share(
        (changes) => changes.write(write),
        () => this.#setHere(key, value, options),
      );
    },
    delete: (key) => {
      const write = { id: this.#idOf(key), action: 'delete' } as const;
      return this.#share(
        (changes) => changes.write(write),
        () => this.#parts.cache.delete(key),
      );
    },
    markStale: (key) => {
      const write = { id: this.#idOf(key), action: 'stale' } as const;
      return this.#share(
        (changes) => changes.write(write),
        () => this.#parts.cache.markStale(key),
      );
    },
    deleteTag: (tag) =>
      this.#share(
        (changes) => changes.deleteTag(toId(tag)),
        () => this.#parts.cache.deleteTag(tag),
      ),
    clear: () =>
      this.#share(
        (changes) => changes.clear(),
        () => this.#parts.cache.clear(),
      ),
  };

  /** A key that the guard refuses must throw here, and not in every process that hears of it. */
  #idOf(key: unknown): string {
    const { guard } = this.#parts;
    const id = toId(key);
    guard.quietly(() => guard.add(key));
    return id;
  }

  /** The fleet gets the value even if this process has no room for it, so the old one must go. */
  #setHere(key: unknown, value: unknown, options: WriteOptions): void {
    try {
      this.#parts.cache.set(key, value, options);
    } catch (error) {
      this.#parts.cache.delete(key);
      this.#parts.report(error);
    }
  }

  /** The change is queued first, so that one which a removal listener makes comes after it. */
  #share<Result>(change: (changes: Changes) => void, applyHere: () => Result): Promise<Result> {
    const { outbox, guard } = this.#parts;
    const sent = outbox.add(change);
    const result = guard.quietly(applyHere);
    const outcome = sent.then(() => result);
    // A caller who does not wait has `onError`, and must not crash because Redis is down.
    outcome.catch(ignore);
    return outcome;
  }

  #apply(news: News): void {
    const { cache, guard } = this.#parts;
    if (news.cleared) cache.clear();
    if (news.suspendsGuard) guard.distrust();
    for (const id of news.tags ?? []) cache.deleteTag(fromId(id) as string);
    for (const id of news.deleted ?? []) cache.delete(fromId(id));
    for (const id of news.stale ?? []) cache.markStale(fromId(id));
    for (const id of news.added ?? []) guard.add(fromId(id));
  }
}
