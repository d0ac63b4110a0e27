import { Cache } from '../cache/cache.js';
import type { CachedFetchOptions } from './options.js';
import type { Query } from './query.js';
import type { Variant } from './variant.js';

/** A look-up tries each of a URL's variants, so their number is bounded. */
const MAX_VARIANTS = 32;

/** For how long it is remembered that a URL's response could not be stored. */
const UNSTORABLE_TTL = 60_000;

/**
 * The stored responses: for each URL its variants, the newest first. An empty list says that the
 * last response could not be stored, so that callers need not wait for each other to find that out.
 */
export class Shelf {
  readonly urls: Cache<string, readonly Variant[]>;
  readonly #maxBytes: number;

  constructor(maxMemory: number, { clock }: CachedFetchOptions) {
    this.urls = new Cache({ maxMemory, clock, sizeOf: bytesOf });
    this.#maxBytes = maxMemory / 2;
  }

  /** Puts `variant`, or nothing, in the place of whatever matched the query. */
  replace(query: Query, variant: Variant | undefined): void {
    const url = query.address.href;
    const kept = variant ? [variant] : [];
    let bytes = bytesOf(kept);
    for (const other of this.urls.peek(url) ?? []) {
      if (other.matches(query)) continue;
      bytes += other.bytes;
      if (kept.length < MAX_VARIANTS && bytes <= this.#maxBytes) kept.push(other);
    }
    this.urls.set(url, kept, { ttl: kept.length > 0 ? Infinity : UNSTORABLE_TTL });
  }
}

function bytesOf(variants: readonly Variant[]): number {
  return variants.reduce((sum, { bytes }) => sum + bytes, 32);
}
