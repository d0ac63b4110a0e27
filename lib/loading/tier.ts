// The contract between a cache and its tier. A tier sees nothing of a cache but what is here,
// and is made by `defineTier`.
import type { Clock } from '../core/clock.js';

/** A second level of cache that many processes share, such as `redisTier` makes. */
export interface Tier {
  /** For this package's own use: joins a cache that is being made. */
  attach(host: TierHost): TierMember;
}

/** What a cache offers to its tier. */
export interface TierHost {
  /** The cache's clock. Its timers fire in the context in which the cache was made. */
  readonly clock: Clock;
  /** How long a loader may run. */
  readonly timeout: number;
  /** For how long after its TTL a value may answer a read. */
  readonly staleWhileRevalidate: number;
  /** Whether `report` goes to an `onError` of the user's, and not to the console. */
  readonly handlesErrors: boolean;
  /** Runs `job` soon, in the context in which the cache was made. All shared work starts so. */
  defer(job: () => void): void;
  /** Tells the cache's `onError`, in a later promise job. */
  report(error: unknown): void;
  /** Applies an invalidation to this cache alone, as when another process has made it. */
  apply(invalidation: Invalidation): void;
  /** Additions to the guard may have been missed, so it must pass every key until it is rebuilt. */
  suspendGuard(): void;
}

/** A tier's work for one cache. Its methods are called in the context of the cache's caller. */
export interface TierMember {
  /** The longest that an entry may be kept, in the tier or in memory. */
  readonly maxTtl: number;
  /** Whether it hears of other processes' writes just now. */
  readonly connected: boolean;
  /** Resolves when its first attempt to connect is over. */
  readonly started: Promise<void>;
  /** These stand in for the cache's options of the same names. */
  readonly guardTtl?: number;
  readonly rebuildGuard?: () => unknown;
  /** Takes keys that memory lacks. Sooner or later it must answer, fail or load each. */
  lookUp(lookUp: LookUp): void;
  /**
   * Takes a change to the other processes, in the order of the calls, and settles when they can't
   * miss it. It throws, and shares nothing, if it can't take the key or the value.
   */
  share(change: Change): Promise<void>;
  /**
   * For a tier that limits the origin: resolves when the loader may be called for those of the
   * misses that it has not failed. It never rejects, and is asked about one call at a time.
   */
  readonly permit?: (misses: readonly Miss[]) => Promise<void>;
  close(): void;
}

/** The misses of one read, refresh or warm-up. */
export interface LookUp {
  /**
   * A read takes a copy within `staleWhileRevalidate`, a warm-up a fresh one, and a refresh one not yet due.
   * A peek is a read with no loader: it needs no lease and waits for none, and `load` just ends it.
   */
  readonly purpose: 'read' | 'peek' | 'warm' | 'refresh';
  readonly misses: readonly Miss[];
  /** Sends some of the misses to the origin together, in their caller's context. */
  load(misses: readonly Miss[]): void;
}

/** One key that readers wait for. A write that overtakes it keeps its answer out of memory. */
export interface Miss {
  readonly key: unknown;
  /** Whether nobody waits any more: it was answered, failed or given up. */
  readonly settled: boolean;
  /** Answers it with the tier's copy. */
  answer(copy: Copy): void;
  /** Offers a copy that is too old to answer it, for `previous` and `staleIfError`. */
  offerStale(copy: Copy): void;
  fail(error: unknown): void;
  /** Calls `listener` once it has settled: with what was loaded, or with nothing if nothing was. */
  onSettled(listener: (loaded?: Loaded) => void): void;
}

/** The result of a load. */
export interface Loaded {
  /** What the tier should hold; `undefined` if it is not to be cached. */
  readonly entry: NewEntry | undefined;
  /** Removes it from memory, for when the tier finds that a write has overtaken it. */
  discard(): void;
}

/** An entry on its way to the tier. Its times are whole milliseconds from when it is stored. */
export interface NewEntry {
  /** `undefined` if the key does not exist. */
  readonly value: unknown;
  readonly tags: readonly string[] | undefined;
  readonly refreshIn: number;
  readonly staleIn: number;
  /** When it is too old even to be served stale. */
  readonly expiresIn: number;
}

/** An entry from the tier. Its times are readings of the host's `clock.now()`. */
export interface Copy {
  /** `undefined` if the key does not exist. */
  readonly value: unknown;
  readonly tags: readonly string[] | undefined;
  readonly refreshAt: number;
  readonly staleAt: number;
}

/** A change that carries no value. `exists` is an addition to the guard. */
export type Invalidation =
  | { readonly type: 'delete' | 'markStale' | 'exists'; readonly key: unknown }
  | { readonly type: 'deleteTag'; readonly tag: string }
  | { readonly type: 'clear' };

/** A write, as plain data. The other processes are told of a `set` as a `delete`. */
export type Change =
  Invalidation | { readonly type: 'set'; readonly key: unknown; readonly entry: NewEntry };
