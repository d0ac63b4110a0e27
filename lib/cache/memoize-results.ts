import { INTERNALS } from '../core/internals.js';
import type { Keyspace } from '../core/keyspace.js';
import { compactCopy } from '../encoding/compact-text.js';
import { Cache, type CacheStats } from './cache.js';
import { Path, RECEIVER } from './memoize-paths.js';
import { type Receiver, Receivers } from './memoize-receivers.js';
import type { Joined } from './memoize-rejoin.js';
import type { CacheSettings } from './options.js';
import { PendingMap } from './pending-map.js';
import { releaseContext } from './promises.js';
import { refuseSingleUse } from './single-use.js';
import { ISOLATION, type Isolation, protectedBy } from './values.js';
import type { Watcher } from './watcher.js';

const OUTCOME_BYTES = 56;
/** With the fields that async hooks give it. */
const PROMISE_BYTES = 80;
/** Calls that may have hung are forgotten only when at least this many are pending. */
const MANY_PENDING = 10_000;
/** So many ids are hashes. Those beyond are handed out in turn. */
const HASHED_IDS = 2 ** 29;

/** The options that concern the keeping of results. */
export interface ResultOptions extends Omit<
  CacheSettings<unknown, unknown>,
  'sizeOf' | 'onRemove'
> {
  sizeOf?: (value: unknown) => number;
  shareFor?: number;
}

/** In place of a result that its `Receiver` holds. */
const WITH_RECEIVER = /* @__PURE__ */ Symbol();

/** What a call returned. */
interface Outcome {
  returned: unknown;
  /** The same, or what it was fulfilled with if it is a promise. Until then, a promise of that. */
  value: unknown;
  /** Held for as long as this is pending or stored. */
  path: Path | undefined;
  /** While it is pending: when other calls stop sharing it. */
  sharedUntil: number | undefined;
}

/**
 * The outcomes of a function's calls. The key of a plain call with one argument is that argument.
 * Any other call has a `Path`, and its key is that path's id, a negative integer: integers are what
 * the cache finds fastest. Pending promises are kept apart, safe from eviction and expiry.
 *
 * A promise that has been pending for `shareFor` may never settle, so the next call runs the function
 * again. It may also just be slow, so whichever of the two is fulfilled first is stored.
 */
export class Results {
  readonly cache: Cache<unknown, Outcome>;
  readonly isolation: Isolation;
  watcher: Watcher<unknown> | undefined;
  /** Exists only where a call in progress can die with its request. */
  readonly joined: Joined | undefined;
  readonly #receivers = new Receivers();
  readonly #pending = new PendingMap<unknown, Outcome>();
  readonly #root = new Path();
  readonly #keyspace: Keyspace<unknown, Outcome>;
  readonly #keepsNothing: boolean;
  readonly #slides: boolean;
  readonly #weighs: boolean;
  readonly #shareFor: number;
  #hasPaths = false;
  #pruneAt = MANY_PENDING;
  #lastId = -HASHED_IDS;
  readonly counts = { hits: 0, misses: 0 };

  constructor({ sizeOf, shareFor = 60_000, values = 'shared', ...options }: ResultOptions) {
    this.isolation = ISOLATION[values];
    this.#shareFor = shareFor;
    this.cache = new Cache({
      ...options,
      maxEntries: options.maxEntries ?? (options.maxMemory ? Infinity : 10_000),
      sizeOf: ({ returned, value, path }): number =>
        OUTCOME_BYTES +
        (returned instanceof Promise ? PROMISE_BYTES : 0) +
        (sizeOf ? sizeOf(value) : scale.sizeOf(value)) +
        (path ? Path.bytes(path, scale) : 0),
    });
    const { keyspace, scale } = this.cache[INTERNALS];
    this.#keyspace = keyspace;
    this.joined = keyspace.settings.home.isReachable ? undefined : new WeakMap();
    this.#weighs = keyspace.settings.maxMemory < Infinity;
    this.#keepsNothing = Math.min(options.ttl ?? 1, options.maxAge ?? 1) <= 0;
    this.#slides = options.sliding === true;
  }

  /**
   * The outcome of the call with this `this` and these arguments, if there is one. `steps` is never
   * passed on whole, so the engine need not make an array of it.
   */
  find(receiver: unknown, ...steps: unknown[]): Pick<Outcome, 'returned'> | undefined {
    let outcome: Pick<Outcome, 'returned'> | undefined;
    if (receiver === undefined && steps.length === 1 && isOwnKey(steps[0])) {
      outcome = this.#get(steps[0]);
    } else {
      let path: Path | undefined = this.#root;
      for (let i = 0; path !== undefined && i < steps.length; i++) path = path.child(steps[i]);
      if (receiver !== undefined) outcome = this.#getFor(receiver, path?.child(RECEIVER));
      else if (path !== undefined && path.id !== 0) outcome = this.#getAt(path);
    }
    if (outcome === undefined) this.counts.misses++;
    else this.counts.hits++;
    return outcome;
  }

  /** Keeps what a call has returned, and gives what its caller should get. */
  keep(returned: unknown, receiver: unknown, ...steps: unknown[]): unknown {
    // Some thenables do their work again for each `then`.
    const promise = isThenable(returned) ? Promise.resolve(returned) : undefined;
    if (promise === undefined) returned = this.#admit(returned);
    const owner = receiver === undefined ? undefined : this.#receivers.add(receiver);
    if (receiver !== undefined) steps.push(RECEIVER, owner?.token ?? receiver);
    const path = steps.length === 1 && isOwnKey(steps[0]) ? undefined : this.#holdPath(steps);
    const key = path ? (path.id ||= this.#idFor(steps)) : steps[0];
    const outcome = { returned, value: returned, path, sharedUntil: undefined };
    if (promise) return this.#await(key, outcome, promise, owner);
    this.#store(key, outcome, owner);
    return returned;
  }

  /** Forgets the calls with these arguments, on every object, and says whether there were any. */
  forget(steps: unknown[]): boolean {
    const path = steps.reduce<Path | undefined>((node, step) => node?.child(step), this.#root);
    const paths = path ? [path, ...(path.child(RECEIVER)?.children() ?? [])] : [];
    const keys: unknown[] = paths.map(({ id }) => id).filter(Boolean);
    if (steps.length === 1 && isOwnKey(steps[0])) keys.push(steps[0]);
    // A call that re-entered itself may be both pending and stored.
    return keys.flatMap((key) => [this.#abandon(key), this.cache.delete(key)]).includes(true);
  }

  clear(): void {
    this.#pending.forEach((_, key) => this.#abandon(key));
    this.cache.clear();
  }

  stats(): CacheStats {
    return { ...this.cache.stats(), ...this.counts };
  }

  #holdPath(steps: unknown[]): Path {
    // Until there is a path to release, a removal needs no attention.
    if (!this.#hasPaths) this.cache[INTERNALS].listen((_key, outcome) => release(outcome));
    this.#hasPaths = true;
    return Path.hold(this.#root, this.#weighs ? steps.map(compactCopy) : steps);
  }

  /** `result`, fit to be stored. It throws if only one caller could read it. */
  #admit(result: unknown): unknown {
    refuseSingleUse(result);
    result = protectedBy(this.isolation.admit, result);
    return this.#weighs ? compactCopy(result) : result;
  }

  /**
   * An id that no other path has. A policy that learns must know an evicted call when it comes back,
   * as must a watcher, so for them the id is a hash of the arguments, unless that is taken.
   */
  #idFor(steps: unknown[]): number {
    const keyspace = this.#keyspace;
    const learner = this.watcher ?? keyspace.learner;
    if (learner === undefined) return --this.#lastId;
    let hash = 0;
    for (const step of steps)
      hash = Math.imul(hash ^ (hash >>> 15) ^ learner.fingerprint(step), 0x2c9277b5);
    const id = ~(hash >>> 3);
    const isPending = this.#pending.values.length > 0 && this.#pending.get(id) !== undefined;
    if (isPending || keyspace.find(id, -Infinity) >= 0) return --this.#lastId;
    keyspace.learner?.miss(id);
    this.watcher?.miss(id);
    return id;
  }

  #get(key: unknown): Outcome | undefined {
    return this.cache.get(key) ?? (this.#pending.values.length > 0 ? this.#join(key) : undefined);
  }

  /** The outcome of a method's call, among those with the same arguments at `calls`. */
  #getFor(object: unknown, calls: Path | undefined): Pick<Outcome, 'returned'> | undefined {
    const receiver = this.#receivers.find(object);
    const path = calls?.child(receiver?.token ?? object);
    const outcome = path?.id ? this.#getAt(path) : undefined;
    return outcome?.returned === WITH_RECEIVER ? receiver!.results!.get(outcome) : outcome;
  }

  /** A path remembers its slot, so that walking it is the only lookup. */
  #getAt(path: Path): Outcome | undefined {
    const keyspace = this.#keyspace;
    const { slot } = path;
    const outcome = slot >= 0 && slot < keyspace.size ? keyspace.valueAt(slot) : undefined;
    if (outcome !== undefined && outcome.path === path && !keyspace.isExpired(slot)) {
      keyspace.touch(slot);
      this.watcher?.hit(slot);
      return outcome;
    }
    // A sliding TTL is restarted only by the cache's own read.
    if (!this.#slides) path.slot = keyspace.find(path.id, -Infinity);
    return this.#get(path.id);
  }

  #join(key: unknown): Outcome | undefined {
    const outcome = this.#pending.get(key);
    if (!outcome || outcome.sharedUntil! <= this.#keyspace.settings.clock.now()) return undefined;
    // When the request that made a call ends, an edge runtime drops its reactions, and rejects those
    // who join from other requests. So each of them looks out for that.
    const promise = outcome.returned as Promise<unknown>;
    const checked = outcome.value as Promise<unknown>;
    checked.catch(() => this.#rejected(key, promise));
    this.joined?.set(promise, checked);
    return outcome;
  }

  /**
   * Stores the outcome once its promise is fulfilled, unless it has been forgotten by then.
   * Returns the promise for callers to share.
   */
  #await(
    key: unknown,
    latest: Outcome,
    promise: Promise<unknown>,
    receiver: Receiver | undefined,
  ): Promise<unknown> {
    const pending = this.#pending;
    const now = this.#keyspace.settings.clock.now();
    if (pending.values.length >= this.#pruneAt) this.#prune(now);
    const outcome = pending.get(key) ?? latest;
    if (outcome === latest) pending.set(key, outcome);
    else release(latest);
    const fail = (error: unknown): never => {
      this.joined?.delete(shared);
      this.#rejected(key, shared);
      // Nobody has to handle it, just as nobody has to handle the function's own promise.
      checked.catch(() => {});
      throw error;
    };
    const checked = promise.then((result) => {
      let value: unknown;
      try {
        value = this.#admit(result);
      } catch (error) {
        fail(error);
      }
      this.joined?.delete(shared);
      if (pending.get(key) !== outcome) return value;
      pending.delete(key);
      outcome.returned = shared;
      outcome.value = value;
      outcome.sharedUntil = undefined;
      this.#store(key, outcome, receiver);
      releaseContext(shared);
      return value;
    }, fail);
    // A promise that has members of its own, such as `cancel`, is handed out as it is, if it may be.
    const shared: Promise<unknown> =
      Object.keys(promise).length > 0 && !this.isolation.admit ? promise : checked;
    outcome.value = checked;
    outcome.sharedUntil = now + this.#shareFor;
    return (outcome.returned = shared);
  }

  #rejected(key: unknown, promise: Promise<unknown>): void {
    if (this.#pending.get(key)?.returned === promise) this.#abandon(key);
  }

  #prune(now: number): void {
    this.#pending.forEach(({ sharedUntil }, key) => sharedUntil! <= now && this.#abandon(key));
    this.#pruneAt = Math.max(MANY_PENDING, 2 * this.#pending.values.length);
  }

  /** Forgets the key's pending call, and says whether there was one. */
  #abandon(key: unknown): boolean {
    const outcome = this.#pending.get(key);
    if (outcome) release(outcome);
    return this.#pending.delete(key);
  }

  /** A result that there is no room for is still the right answer, so the call does not fail. */
  #store(key: unknown, outcome: Outcome, receiver: Receiver | undefined): void {
    if (this.#keepsNothing) return release(outcome);
    try {
      this.cache.set(key, outcome);
      const { returned } = outcome;
      if (receiver === undefined || Object(returned) !== returned) return;
      (receiver.results ??= new WeakMap()).set(outcome, { returned });
      outcome.returned = WITH_RECEIVER;
      outcome.value = undefined;
    } catch (error) {
      release(outcome);
      this.#keyspace.settings.onError(error);
    }
  }
}

/** Whether an argument could be taken neither for an id nor, as -0, for 0. */
function isOwnKey(step: unknown): boolean {
  return typeof step !== 'number' || step > 0 || !Number.isInteger(step) || Object.is(step, 0);
}

function release(outcome: Outcome): void {
  if (outcome.path) Path.release(outcome.path);
  outcome.path = undefined;
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | undefined)?.then === 'function';
}
