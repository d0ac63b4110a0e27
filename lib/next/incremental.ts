import type { Durations, Entries } from './entries.js';
import { now } from './revalidations.js';

/** How long a page lasts, in seconds. */
interface CacheControl {
  revalidate: number | false;
  expire?: number;
}

/** The parts that are read here of a page, a route's response, an image or fetched data. */
interface Content {
  kind: string;
  headers?: Record<string, unknown>;
  revalidate?: number | false;
  tags?: string[];
}

/** What Next.js says about a read or a write. */
interface Context {
  kind?: string;
  fetchCache?: boolean;
  tags?: string[];
  softTags?: string[];
  revalidate?: number | false;
  cacheControl?: CacheControl;
}

/** What Next.js gives a handler, which it makes for each request. */
interface Surroundings {
  serverDistDir?: string;
  fs?: { readFileSync(path: string, encoding: 'utf8'): string };
}

/** An entry of the incremental cache. */
interface Item {
  value: Content | null;
  lastModified: number;
  cacheControl?: CacheControl;
}

/** What Next.js expects of the module in `cacheHandler`. */
export type CacheHandlerClass = new (surroundings?: Surroundings) => {
  get(key: string, context?: Context): Promise<Item | null>;
  set(key: string, value: Content | null, context?: Context): Promise<void>;
  revalidateTag(tags: string | string[], durations?: Durations): Promise<void>;
  resetRequestCache(): void;
};

export function handlerOfPages(entries: Entries): CacheHandlerClass {
  let build: string | undefined;

  return class KeyloftCacheHandler {
    readonly #madeAt = now();
    /** Next.js does not say when an entry's work began, but it looks for the entry first. */
    readonly #soughtAt = new Map<string, number>();

    constructor(surroundings: Surroundings = {}) {
      build ??= buildOf(surroundings);
    }

    async get(key: string, context: Context = {}): Promise<Item | null> {
      const { kind, tags = [], softTags = [] } = context;
      const found = await entries.read<Item>(keyOf(key, kind === 'FETCH'), [...tags, ...softTags]);
      const item = found?.isStale ? backdate(found.value, context) : found?.value;
      if (!this.#soughtAt.has(key)) this.#soughtAt.set(key, now());
      return item ?? null;
    }

    set(key: string, value: Content | null, context: Context = {}): Promise<void> {
      const { cacheControl } = context;
      const began = this.#soughtAt.get(key) ?? this.#madeAt;
      this.#soughtAt.delete(key);
      const header = value?.headers?.['x-next-cache-tags'];
      const pageTags = typeof header === 'string' ? header.split(',') : [];
      const tags = [...pageTags, ...(context.tags ?? []), ...(value?.tags ?? [])];
      const item: Item = { value, lastModified: now(), cacheControl };
      const terms = { began, tags, expire: cacheControl?.expire };
      return entries.write(keyOf(key, value?.kind === 'FETCH'), item, terms);
    }

    revalidateTag(tags: string | string[], durations?: Durations): Promise<void> {
      return entries.revalidate([tags].flat(), durations);
    }

    resetRequestCache(): void {}
  };

  /** A page names the scripts of its build. Fetched data outlasts a deployment, as in Next.js. */
  function keyOf(key: string, isData: boolean): string {
    return isData ? `next:data:${key}` : `next:page:${build}:${key}`;
  }
}

/** A development server has no such file, and caches no pages. */
function buildOf({ fs, serverDistDir }: Surroundings): string | undefined {
  try {
    return fs?.readFileSync(`${serverDistDir}/../BUILD_ID`, 'utf8');
  } catch {
    return undefined;
  }
}

/** Next.js takes an entry as stale only by its age. One that no age makes stale has to be a miss. */
function backdate(item: Item, context: Context): Item | undefined {
  const seconds = item.cacheControl?.revalidate ?? (context.revalidate || item.value?.revalidate);
  if (typeof seconds !== 'number') return undefined;
  return { ...item, lastModified: Math.min(item.lastModified, now() - 1000 * seconds - 1) };
}
