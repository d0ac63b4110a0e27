import type { Copy, Invalidation } from '../../loading/tier.js';
import { toId } from '../ids.js';
import { type Head, resultOf, type State, type Stores } from './schema.js';
import type { SizedEntry } from './values.js';

/** How many heads are read at a time to make room. */
const EVICTION_BATCH = 64;

/** The stored entries, for the length of one transaction. It keeps their total size in `state`. */
export class Entries {
  readonly #heads: IDBObjectStore;
  readonly #values: IDBObjectStore;
  readonly #state: State;

  constructor({ heads, values }: Stores, state: State) {
    this.#heads = heads;
    this.#values = values;
    this.#state = state;
  }

  /** The heads of those of the ids that have one. */
  async heads(ids: Iterable<string>): Promise<Map<string, Head>> {
    const reads = [...new Set(ids)].map((id) => resultOf<Head | undefined>(this.#heads.get(id)));
    const found = (await Promise.all(reads)).filter((head) => head !== undefined);
    return new Map(found.map((head) => [head.id, head]));
  }

  /** The entry, unless it has expired, with times that count from `now`. */
  async copy(head: Head | undefined, now: number): Promise<Copy | undefined> {
    const { time } = this.#state;
    if (!head || head.expiresAt <= time) return undefined;
    const request: IDBRequest<[unknown] | undefined> = this.#values.get(head.id);
    // A large value is kept in a file, which may have gone. That is a miss, and must abort nothing.
    request.addEventListener('error', (event) => event.preventDefault());
    const stored = await resultOf(request).catch(() => undefined);
    if (!stored) return undefined;
    const { tags, refreshAt, staleAt } = head;
    return {
      value: stored[0],
      tags,
      refreshAt: now + refreshAt - time,
      staleAt: now + staleAt - time,
    };
  }

  touch(head: Head): void {
    this.#heads.put({ ...head, used: ++this.#state.serial });
  }

  /** Stores an entry that was made `age` ago, under an id that has none. */
  add(id: string, { value, tags, bytes, ...life }: SizedEntry, age: number): Head {
    const state = this.#state;
    const start = state.time - age;
    const serial = ++state.serial;
    const head: Head = {
      id,
      tags,
      bytes,
      written: serial,
      used: serial,
      refreshAt: start + life.refreshIn,
      staleAt: start + life.staleIn,
      expiresAt: start + life.expiresIn,
    };
    this.#heads.put(head);
    this.#values.put([value], id);
    state.entryBytes += bytes;
    return head;
  }

  remove({ id, bytes }: Head): void {
    this.#heads.delete(id);
    this.#values.delete(id);
    this.#state.entryBytes -= bytes;
  }

  /** Invalidations only take away, so their order makes no difference. */
  async invalidate(invalidations: readonly Invalidation[]): Promise<void> {
    const ids = { delete: new Set<string>(), markStale: new Set<string>() };
    const tags = new Set<string>();
    for (const invalidation of invalidations) {
      if (invalidation.type === 'clear') return this.#clear();
      if (invalidation.type === 'deleteTag') tags.add(invalidation.tag);
      else if (invalidation.type !== 'exists') ids[invalidation.type].add(toId(invalidation.key));
    }
    const tagged = [...tags].map((tag) => resultOf(this.#heads.index('tags').getAllKeys(tag)));
    for (const id of (await Promise.all(tagged)).flat()) ids.delete.add(id as string);
    for (const head of (await this.heads([...ids.delete, ...ids.markStale])).values()) {
      if (ids.delete.has(head.id)) this.remove(head);
      else this.#markStale(head);
    }
  }

  /** Removes what has expired, and then the least recently used, until the rest fit. */
  async evict(maxBytes: number): Promise<void> {
    const state = this.#state;
    const expired = this.#heads.index('expiresAt').getAll(IDBKeyRange.upperBound(state.time));
    for (const head of await resultOf<Head[]>(expired)) this.remove(head);
    while (state.entryBytes > maxBytes) {
      const oldest = await resultOf<Head[]>(this.#heads.index('used').getAll(null, EVICTION_BATCH));
      if (oldest.length === 0) return this.#clear();
      for (const head of oldest) if (state.entryBytes > maxBytes) this.remove(head);
    }
  }

  /** Its TTL ends now, and the time for which it may be served stale begins. */
  #markStale(head: Head): void {
    const cut = Math.max(0, head.staleAt - this.#state.time);
    const [staleAt, expiresAt] = [head.staleAt - cut, head.expiresAt - cut];
    this.#heads.put({ ...head, refreshAt: -Infinity, staleAt, expiresAt });
  }

  #clear(): void {
    this.#heads.clear();
    this.#values.clear();
    this.#state.entryBytes = 0;
  }
}
