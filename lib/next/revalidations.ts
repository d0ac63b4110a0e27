import { Cache } from '../cache/cache.js';
import type { AnyLoadingCache } from '../loading/loading-cache.js';

/** A revalidation of a tag. Entries from before `at` are stale, and from `until` on, expired. */
interface Mark {
  readonly at: number;
  readonly until: number;
}

/** When an entry's work began, and the marks that it is up to date with. */
export interface Lineage {
  readonly began: number;
  readonly tags: readonly string[];
  /** For each of the tags' keys, the `at` of its mark. */
  readonly seen: readonly number[];
}

/** What revalidations have made of an entry. */
export type Standing = 'fresh' | 'stale' | 'expired';

/** How this process has used the marks under one key. */
interface Reading {
  at: number;
  readAt: number;
  /** When it last went by an earlier mark. */
  misledAt: number;
}

/** Next.js begins the tags of paths with this. */
const PATH_TAG = '_N_T_';

/** The keys of the last revalidation of any path, and of any other tag. */
const LATEST_PATH = 'next:latest:path';
const LATEST_TAG = 'next:latest:tag';

const FOR_GOOD = { ttl: Infinity };

/** The time by which Next.js dates its entries. */
export function now(): number {
  return performance.timeOrigin + performance.now();
}

/**
 * The last revalidation of each tag. Marks are entries of the cache, so a tier takes them to every
 * instance. `deleteTag` would not do: Next.js may keep serving a revalidated entry, asks about tags
 * that the entry was not stored with, and stores entries whose work began before the revalidation.
 *
 * A cache may lose any entry. So a tag with no mark counts as revalidated when any tag of its kind
 * last was, and if that is not known either, now. A loss then causes misses and revives nothing.
 */
export class Revalidations {
  readonly #cache: AnyLoadingCache;
  readonly #readings = new Cache<string, Reading>({ maxEntries: 10_000, seed: 0 });

  constructor(cache: AnyLoadingCache) {
    this.#cache = cache;
  }

  /** Marks tags, whose entries may then be served stale for `grace`. */
  mark(tags: readonly string[], grace: number): Promise<unknown> {
    const keys = new Set(tags.flatMap((tag) => [latestKeyOf(tag), keysOf(tag)[grace > 0 ? 1 : 0]]));
    // The last mark may come from an instance whose clock is ahead.
    const at = [...keys].reduce(
      (time, key) => Math.max(time, ((this.#cache.peek(key) as Mark | undefined)?.at ?? 0) + 0.001),
      now(),
    );
    const mark: Mark = { at, until: grace > 0 ? at + grace : 0 };
    return Promise.all([...keys].map(async (key) => this.#cache.set(key, mark, FOR_GOOD)));
  }

  /** Must precede an entry's work, which a first mark would otherwise seem to have overtaken. */
  prepare(): Promise<unknown> {
    return Promise.all([this.#latest(LATEST_PATH), this.#latest(LATEST_TAG)]);
  }

  /** The lineage of a new entry. It has not seen a mark that overtook its work. */
  async trace(began: number, tags: readonly string[]): Promise<Lineage> {
    const marks = await this.#marksOf(tags);
    const seen = tags.flatMap(keysOf).map((key, position) => {
      const { at } = marks[position];
      // Work that began while the news was on its way may have used entries that it ends.
      return Math.max(at, this.#readings.peek(key)?.misledAt ?? 0) < began ? at : 0;
    });
    return { began, tags, seen };
  }

  /** Judges an entry by its own tags, which needs no clock, and by those of its reader. */
  async judge({ began, tags, seen }: Lineage, readerTags: readonly string[]): Promise<Standing> {
    const marks = await this.#marksOf([...tags, ...readerTags.filter((it) => !tags.includes(it))]);
    const later = marks.filter(({ at }, position) => at > (seen[position] ?? began));
    if (later.length === 0) return 'fresh';
    return later.some(({ until }) => until <= now()) ? 'expired' : 'stale';
  }

  #marksOf(tags: readonly string[]): Promise<Mark[]> {
    return Promise.all(tags.flatMap((tag) => keysOf(tag).map((key) => this.#read(key, tag))));
  }

  async #read(key: string, tag: string): Promise<Mark> {
    const mark = await this.#cache.wrap(
      key,
      async ({ wrap }): Promise<Mark> => {
        const { at } = await wrap(latestKeyOf(tag), firstMark, FOR_GOOD);
        return { at, until: 0 };
      },
      FOR_GOOD,
    );
    const reading = this.#readings.get(key);
    const readAt = now();
    if (!reading) this.#readings.set(key, { at: mark.at, readAt, misledAt: 0 });
    else if (reading.at === mark.at) reading.readAt = readAt;
    else Object.assign(reading, { at: mark.at, readAt, misledAt: reading.readAt });
    return mark;
  }

  #latest(key: string): Promise<Mark> {
    return this.#cache.wrap(key, firstMark, FOR_GOOD);
  }
}

function firstMark(): Mark {
  return { at: now(), until: 0 };
}

/** A tag has two marks, so that one which allows stale entries never replaces one which does not. */
function keysOf(tag: string): [expired: string, stale: string] {
  return [`next:expired:${tag}`, `next:stale:${tag}`];
}

function latestKeyOf(tag: string): string {
  return tag.startsWith(PATH_TAG) ? LATEST_PATH : LATEST_TAG;
}
