import type { Durations, Entries } from './entries.js';

/** The result of a `'use cache'` function. Its durations are seconds. */
export interface UseCacheEntry {
  value: ReadableStream<Uint8Array>;
  tags: string[];
  stale: number;
  /** When the function was called, in milliseconds since the epoch. */
  timestamp: number;
  expire: number;
  revalidate: number;
}

/** What Next.js expects of a module in `cacheHandlers`. */
export interface UseCacheHandler {
  get(key: string, softTags: string[]): Promise<UseCacheEntry | undefined>;
  set(key: string, pending: Promise<UseCacheEntry>): Promise<void>;
  refreshTags(): Promise<void>;
  getExpiration(tags: string[]): Promise<number>;
  updateTags(tags: string[], durations?: Durations): Promise<void>;
}

type Result = Omit<UseCacheEntry, 'value'> & { bytes: Uint8Array<ArrayBuffer> };

const PREFIX = 'next:function:';

/** Next.js puts the build in each key itself. */
export function handlerOfFunctions(entries: Entries): UseCacheHandler {
  /** Next.js requires a `get` to wait for a `set` of its key that has begun. */
  const writes = new Map<string, Promise<void>>();

  async function write(key: string, pending: Promise<UseCacheEntry>): Promise<void> {
    let result: Result;
    try {
      const { value, ...rest } = await pending;
      result = { ...rest, bytes: new Uint8Array(await new Response(value).arrayBuffer()) };
    } catch {
      // The function failed, which Next.js tells its caller. Part of a result is of no use.
      return;
    }
    const { timestamp: began, tags, expire } = result;
    await entries.write(PREFIX + key, result, { began, tags, expire });
  }

  return {
    async get(key, softTags = []) {
      await writes.get(key);
      const found = await entries.read<Result>(PREFIX + key, softTags);
      if (!found) return undefined;
      const { bytes, tags, revalidate, ...rest } = found.value;
      const value = new ReadableStream<Uint8Array>({
        start(controller) {
          controller.enqueue(bytes.slice());
          controller.close();
        },
      });
      return { ...rest, value, tags: [...tags], revalidate: found.isStale ? -1 : revalidate };
    },
    async set(key, pending) {
      const written = write(key, pending);
      writes.set(key, written);
      await written;
      if (writes.get(key) === written) writes.delete(key);
    },
    // The tier brings other instances' revalidations as they are made.
    async refreshTags() {},
    // This tells Next.js that `get` checks the tags of the path.
    getExpiration: async () => Infinity,
    updateTags: (tags, durations) => entries.revalidate(tags, durations),
  };
}
