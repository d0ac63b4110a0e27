import { HomeContext } from './async-context.js';
import { type Clock, SystemClock } from './clock.js';
import {
  type EvictionPolicy,
  POLICIES,
  type PolicyTable,
  type PolicyTraits,
  TRAITS,
} from './eviction/policies.js';
import {
  callback,
  finiteNumber,
  fraction,
  limit,
  nonNegativeNumber,
  numberRule,
  oneOf,
  type Rules,
} from './options.js';
import { createRandom, type Random } from './random.js';
import { readHeap } from './runtime-heap.js';

export { type EvictionPolicy, POLICIES };

/**
 * Bytes, a size such as `'64mb'`, or a share of the heap's limit such as `'25%'`. As in Redis, `kb`
 * is 1,024 bytes and `k` is 1,000.
 */
export type MemorySize = number | string;

/** The bounds and the policy. All of them can change at run time. */
export interface EvictionOptions {
  /** The most entries to hold. */
  maxEntries?: number;
  /** The most memory to hold, counting keys, values and overhead: bytes, `'64mb'` or `'25%'`. */
  maxMemory?: MemorySize;
  /** How to choose what to evict. */
  policy?: EvictionPolicy;
  /** How many entries to compare for each eviction, from 1 to 64. Defaults to 5; 8 if adaptive. */
  samples?: number;
  /** How slowly an LFU counter grows with use. Defaults to 10, which saturates at a million hits. */
  lfuLogFactor?: number;
  /** The idle milliseconds that take 1 off an LFU counter. Defaults to a minute; 0 is never. */
  lfuDecayTime?: number;
}

/** The options that every kind of cache and database takes. */
export interface KeyspaceOptions extends EvictionOptions {
  /** Shortens each TTL by a random share of itself, up to this fraction. Defaults to 0. */
  jitter?: number;
  /** The source of time and timers. Defaults to `Date.now` and `setTimeout`. */
  clock?: Clock;
  /** Makes every random choice repeatable. */
  seed?: number;
  /** Receives errors that have no caller to go to, such as a listener's. Defaults to logging. */
  onError?: (error: unknown) => void;
}

const MEMORY_SIZE = /^(\d+(?:\.\d+)?) ?(?:([kmgt]?)(b?)|(%))$/i;

/** The bytes in `size`, or NaN if it is not a size. */
export function parseMemorySize(size: unknown): number {
  if (typeof size === 'number') return size;
  const [, amount, prefix = '', binary, percent] =
    (typeof size === 'string' && MEMORY_SIZE.exec(size)) || [];
  if (percent) return +amount! <= 100 ? Math.floor((heapLimit() * +amount!) / 100) : NaN;
  const power = prefix ? 'kmgt'.indexOf(prefix.toLowerCase()) + 1 : 0;
  return Math.floor(Number(amount) * (binary ? 1024 : 1000) ** power);
}

function heapLimit(): number {
  const heap = readHeap();
  if (!heap)
    throw new TypeError("maxMemory can't be a percentage: this runtime states no heap limit");
  return heap.limit;
}

/** What `EvictionOptions` must satisfy. */
export const evictionRules: Rules<EvictionOptions> = {
  maxEntries: limit,
  maxMemory: [
    "a number of bytes above 0, or such as '64mb' or '25%'",
    (size) => parseMemorySize(size) > 0,
  ],
  policy: /* @__PURE__ */ oneOf(POLICIES),
  samples: /* @__PURE__ */ numberRule(
    'an integer from 1 to 64',
    (count) => Number.isInteger(count) && count >= 1 && count <= 64,
  ),
  lfuLogFactor: nonNegativeNumber,
  lfuDecayTime: nonNegativeNumber,
};

/** What `KeyspaceOptions` must satisfy. */
export const keyspaceRules: Rules<KeyspaceOptions> = {
  ...evictionRules,
  jitter: fraction,
  clock: [
    'an object with now() and setTimer()',
    (clock) => ['now', 'setTimer'].every((name) => typeof Object(clock)[name] === 'function'),
  ],
  seed: finiteNumber,
  onError: callback,
};

type Options = KeyspaceOptions & { onRemove?: unknown };

/** Checked options with their defaults filled in. Keyspaces that share a budget share one. */
export class BaseSettings {
  maxEntries = Infinity;
  maxMemory = Infinity;
  policy: EvictionPolicy;
  /** Unset leaves the number to the policy. */
  samples: number | undefined;
  lfuLogFactor = 10;
  lfuDecayTime = 60_000;
  /** Whether to ask the clock at every access, so that `Usage.idleTime` can answer. */
  tracksIdleTime = false;
  /** Whether each string key is built for its lookup, so that the engine has no hash of it. */
  buildsKeys = false;
  /** Logical time: it counts accesses, so recency needs no clock. */
  tick = 0;
  /** The clock's time at the latest access that asked it. */
  accessedAt = 0;
  /** Whether the user is told of removals, and so would notice a late one. */
  hasListener: boolean;
  /** The async context in which timers fire. */
  home = new HomeContext();
  clock: Clock;
  readonly random: Random;
  readonly onError: (error: unknown) => void;
  readonly #jitter: number;
  readonly #policies: PolicyTable;

  constructor(options: Options, defaultPolicy: EvictionPolicy, policies: PolicyTable) {
    this.#policies = policies;
    this.hasListener = options.onRemove !== undefined;
    this.policy = defaultPolicy;
    this.clock = options.clock ?? new SystemClock();
    this.random = createRandom(options.seed);
    this.onError = options.onError ?? ((error) => console.error(error));
    this.#jitter = options.jitter ?? 0;
    this.update(options);
  }

  /** What the policy needs and does. */
  get traits(): PolicyTraits {
    return this.#policies[this.policy]!;
  }

  /** Takes the options that are set. Each keyspace must then be told, by `reconfigure`. */
  update(options: EvictionOptions): void {
    this.maxEntries = options.maxEntries ?? this.maxEntries;
    this.maxMemory = parseMemorySize(options.maxMemory ?? this.maxMemory);
    this.policy = options.policy ?? this.policy;
    this.samples = options.samples ?? this.samples;
    this.lfuLogFactor = options.lfuLogFactor ?? this.lfuLogFactor;
    this.lfuDecayTime = options.lfuDecayTime ?? this.lfuDecayTime;
  }

  /** `ttl` with the jitter applied, which only ever shortens it. */
  jittered(ttl: number): number {
    return this.#jitter > 0 && ttl < Infinity
      ? ttl - Math.floor(ttl * this.#jitter * this.random())
      : ttl;
  }
}

/** Settings that can have any policy. */
export class Settings extends BaseSettings {
  constructor(options: Options, defaultPolicy: EvictionPolicy) {
    super(options, defaultPolicy, TRAITS);
  }
}
