import { INTERNALS } from '../core/internals.js';
import type { AnyLoadingCache } from '../loading/loading-cache.js';
import { type Lineage, Revalidations } from './revalidations.js';

/** The second argument of `revalidateTag`, as Next.js passes it on. */
export interface Durations {
  /** The seconds for which an entry may still be served stale. */
  expire?: number;
}

/** What is stored, besides the value. */
interface Terms {
  readonly began: number;
  readonly tags: readonly string[];
  /** In seconds. Unset, it is the cache's `ttl`. */
  readonly expire: number | undefined;
}

interface Stored<Value> extends Lineage {
  readonly value: Value;
}

const entriesOfCaches = new WeakMap<AnyLoadingCache, Entries>();

/** The entries of Next.js in one cache. No method rejects: a failure is reported, and is a miss. */
export class Entries {
  readonly #cache: AnyLoadingCache;
  readonly #revalidations: Revalidations;

  /** A page is made of the other handler's entries, so the two must share what they know. */
  static of(cache: AnyLoadingCache): Entries {
    if (!entriesOfCaches.has(cache)) entriesOfCaches.set(cache, new Entries(cache));
    return entriesOfCaches.get(cache)!;
  }

  private constructor(cache: AnyLoadingCache) {
    this.#cache = cache;
    this.#revalidations = new Revalidations(cache);
  }

  read<Value>(
    key: string,
    readerTags: readonly string[],
  ): Promise<{ value: Value; isStale: boolean } | undefined> {
    return this.#atHome(async () => {
      const [found] = await Promise.all([this.#cache.get(key), this.#revalidations.prepare()]);
      const stored = found as Stored<Value> | undefined;
      if (!stored) return undefined;
      const standing = await this.#revalidations.judge(stored, readerTags);
      if (standing === 'expired') return undefined;
      return { value: stored.value, isStale: standing === 'stale' };
    });
  }

  write(key: string, value: unknown, { began, tags, expire }: Terms): Promise<void> {
    return this.#atHome(async () => {
      const lineage = await this.#revalidations.trace(began, [...new Set(tags)]);
      if ((await this.#revalidations.judge(lineage, [])) === 'expired') return;
      const ttl = expire === undefined ? undefined : 1000 * expire;
      await this.#cache.set(key, { ...lineage, value }, { ttl });
    });
  }

  async revalidate(tags: readonly string[], durations: Durations | undefined): Promise<void> {
    const grace = durations ? 1000 * (durations.expire ?? Infinity) : 0;
    await this.#atHome(() => this.#revalidations.mark(tags, grace));
  }

  /** Leaves the context of a prerender, which a reading of the clock or a random number would end. */
  async #atHome<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    const { home, settings } = this.#cache[INTERNALS];
    try {
      return await new Promise<Result>((resolve) => home.run(() => resolve(work())));
    } catch (error) {
      // The tier reports an outage once, and replays the invalidations that it failed.
      if ((error as { code?: string } | undefined)?.code !== 'UNREACHABLE')
        home.run(() => settings.onError(error));
      return undefined;
    }
  }
}
