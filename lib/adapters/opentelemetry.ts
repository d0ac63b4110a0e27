import type { Attributes, BatchObservableResult, Meter, Observable } from '@opentelemetry/api';
import type { CacheStats } from '../cache/cache.js';
import type { Results } from '../cache/memoize-results.js';
import type { Simulation, SizeEstimate } from '../cache/sizing/simulation.js';
import type { KeyloftError } from '../core/error.js';
import { INTERNALS } from '../core/internals.js';
import { callback, check, checkOptions, object, type Rules } from '../core/options.js';
import type { LoadingCacheStats } from '../loading/loading-cache.js';
import type { LocalCache } from '../loading/local-cache.js';
import type { Stopwatch } from '../loading/origin/origin.js';
import type { CountedTier, TierStats } from '../tier/counted-tier.js';

/** A `Cache`, a memoized function, a `LoadingCache` or a `Database`. */
export interface StatsSource {
  /** The counts so far, and the present size. */
  stats(): Omit<CacheStats, 'pressureEvictions' | 'deletions' | 'replacements'>;
}

/** Options for `exportStats`. */
export interface ExportStatsOptions {
  /** Where the metrics go, as from `metrics.getMeter('keyloft')`. */
  meter: Meter;
  /** The value of the attribute `keyloft.name`, which tells this source from others. */
  name: string;
  /** More attributes for each metric. */
  attributes?: Attributes;
}

type Field = keyof LoadingCacheStats | `tier.${keyof TierStats}`;
type Reading = Partial<Record<Field, number>>;

/** What a group reads: a `StatsSource`, or a tier. */
type Source = StatsSource | CountedTier;

/** What a cache of any kind has under `INTERNALS`. */
type Inside = Partial<LocalCache<unknown, unknown> & Pick<Results, 'watcher'>>;

/** OpenTelemetry's usual bounds for durations in seconds, and two for faster origins. */
const LOAD_BUCKETS = [
  0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10,
];

/** A total only grows. A level is how much there is now. */
type Metric = [name: string, kind: 'total' | 'level', unit: string, description: string];

const METRICS: Record<Field, Metric> = {
  hits: ['hits', 'total', '{read}', 'Reads answered from the cache'],
  misses: ['misses', 'total', '{read}', 'Reads that the cache could not answer at once'],
  evictions: ['evictions', 'total', '{entry}', 'Entries removed to stay within the bounds'],
  pressureEvictions: [
    'pressure_evictions',
    'total',
    '{entry}',
    'Entries given back to a nearly full heap',
  ],
  expirations: ['expirations', 'total', '{entry}', 'Entries removed because their time had come'],
  deletions: ['deletions', 'total', '{entry}', 'Entries deleted by key, or cleared'],
  tagDeletions: ['tag_deletions', 'total', '{entry}', 'Entries deleted by tag'],
  replacements: ['replacements', 'total', '{entry}', 'Values that another took the place of'],
  size: ['entries', 'level', '{entry}', 'Entries held'],
  memory: ['memory', 'level', 'By', 'Estimated bytes of keys, values and overhead'],
  staleHits: ['stale_hits', 'total', '{read}', 'Hits that were served stale'],
  guarded: ['guarded_hits', 'total', '{read}', 'Hits that the guard answered'],
  loads: ['loads.started', 'total', '{call}', 'Calls of a loader'],
  loadFailures: ['loads.failed', 'total', '{call}', 'Calls that failed or timed out'],
  loadTime: ['loads.time', 'total', 'ms', 'The time that calls of a loader took in all'],
  shed: ['loads.shed', 'total', '{load}', 'Loads that an origin limit refused'],
  active: ['loads.active', 'level', '{call}', 'Calls in progress'],
  queued: ['loads.queued', 'level', '{call}', 'Calls that wait for an origin limit'],
  'tier.hits': ['tier.hits', 'total', '{load}', 'Loads that the tier answered'],
  'tier.misses': ['tier.misses', 'total', '{load}', 'Loads that this process did for all'],
  'tier.waits': ['tier.waits', 'total', '{load}', 'Loads that waited for another process'],
  'tier.bypassed': ['tier.bypassed', 'total', '{load}', 'Loads that went on without the tier'],
  'tier.failures': ['tier.failures', 'total', '{request}', "Failed requests to the tier's storage"],
  'tier.connected': ['tier.connected', 'level', '{tier}', 'Tiers that are connected'],
};

const rules: Rules<ExportStatsOptions> = {
  meter: [
    'an OpenTelemetry Meter',
    (value) => typeof (value as Meter | null)?.addBatchObservableCallback === 'function',
  ],
  name: ['a string that is not empty', (value) => typeof value === 'string' && value !== ''],
  attributes: object,
};

const groupsByMeter = /* @__PURE__ */ new WeakMap<Meter, Map<string, Group>>();

/**
 * Reports the statistics of `source` whenever the meter collects, and returns a function that stops
 * it. Reads and writes cost nothing more. `source` is held weakly, so dropping it also stops it.
 * A cache's tier and its `SizeAdvisor` are reported with it, and the duration of each load as it ends.
 */
export function exportStats(source: StatsSource, options: ExportStatsOptions): () => void {
  // oxlint-disable-next-line typescript/unbound-method -- It is only looked at.
  check("the source's stats", source?.stats, callback);
  checkOptions(options, rules);
  const { meter, name } = options;
  check('meter', meter, rules.meter);
  check('name', name, rules.name);
  const attributes: Attributes = { ...options.attributes, 'keyloft.name': name };
  const id = JSON.stringify(attributes, Object.keys(attributes).sort());
  const groups = groupsByMeter.get(meter) ?? new Map<string, Group>();
  const group = groups.get(id) ?? new Group(meter, attributes, () => groups.delete(id));
  groupsByMeter.set(meter, groups.set(id, group));
  return group.add(source);
}

function insideOf(source: Source | undefined): Inside {
  return (source as { [INTERNALS]?: Inside } | undefined)?.[INTERNALS] ?? {};
}

function curveOf(source: Source | undefined): SizeEstimate[] | undefined {
  const inside = insideOf(source);
  return ((inside.store ?? inside).watcher as Simulation<unknown> | undefined)?.curve();
}

/**
 * The sources that have the same attributes. A meter would keep only the last one's figures, so they
 * are added up here. One that goes or is reset leaves its totals behind, so no counter falls.
 */
class Group {
  readonly #meter: Meter;
  readonly #attributes: Attributes;
  readonly #onEmpty: () => void;
  readonly #instruments = new Map<Field, Observable>();
  readonly #curve: Observable;
  readonly #latest = new Map<WeakRef<Source>, Reading>();
  /** A tier counts once, however many of the group's caches use it. */
  readonly #tiers = new WeakMap<Source, { ref: WeakRef<Source>; users: number }>();
  readonly #departed: Reading = {};
  #hasLeft = false;

  constructor(meter: Meter, attributes: Attributes, onEmpty: () => void) {
    this.#meter = meter;
    this.#attributes = attributes;
    this.#onEmpty = onEmpty;
    for (const [field, [name, kind, unit, description]] of Object.entries(METRICS)) {
      const create = kind === 'total' ? 'createObservableCounter' : 'createObservableUpDownCounter';
      this.#instruments.set(
        field as Field,
        meter[create](`keyloft.${name}`, { unit, description }),
      );
    }
    this.#curve = meter.createObservableGauge('keyloft.estimated_hit_ratio', {
      unit: '1',
      description: 'The hit ratio that the cache would have at keyloft.scale times its size',
    });
    meter.addBatchObservableCallback(this.#collect, [...this.#instruments.values(), this.#curve]);
  }

  /** Returns a function that takes the source out again. */
  add(source: StatsSource): () => void {
    const { options, flights } = insideOf(source);
    const stops = [this.#follow(new WeakRef(source))];
    if (options?.tier) stops.push(this.#followTier(options.tier));
    if (flights) stops.push(this.#timeLoads(flights.origin.stopwatches));
    return () => stops.splice(0).forEach((stop) => stop());
  }

  #follow(source: WeakRef<Source>): () => void {
    this.#latest.set(source, {});
    return () => this.#stop(source);
  }

  #stop(source: WeakRef<Source>): void {
    if (this.#latest.has(source) && this.#read(source)) this.#retire(source);
  }

  #followTier(tier: CountedTier): () => void {
    const use = this.#tiers.get(tier) ?? { ref: new WeakRef(tier), users: 0 };
    this.#tiers.set(tier, use);
    if (use.users++ === 0) this.#latest.set(use.ref, {});
    return () => --use.users === 0 && this.#stop(use.ref);
  }

  #timeLoads(stopwatches: Stopwatch[]): () => void {
    const histogram = this.#meter.createHistogram('keyloft.loads.duration', {
      unit: 's',
      description: 'How long calls of a loader took',
      advice: { explicitBucketBoundaries: LOAD_BUCKETS },
    });
    const success = { ...this.#attributes, 'keyloft.outcome': 'success' };
    const failure = { ...this.#attributes, 'keyloft.outcome': 'failure' };
    const stopwatch: Stopwatch = (duration, succeeded) =>
      histogram.record(duration / 1000, succeeded ? success : failure);
    stopwatches.push(stopwatch);
    return () => stopwatches.splice(stopwatches.indexOf(stopwatch), 1);
  }

  readonly #collect = (result: BatchObservableResult): void => {
    for (const source of Array.from(this.#latest.keys())) this.#read(source);
    const readings = [this.#departed, ...this.#latest.values()];
    for (const [field, instrument] of this.#instruments) {
      const values = readings.flatMap((reading) => reading[field] ?? []);
      if (values.length > 0) result.observe(instrument, values.reduce(add), this.#attributes);
    }
    // Curves can't be added up, so the first stands for the group.
    const curve = Array.from(this.#latest.keys(), (source) => curveOf(source.deref())).find(
      Boolean,
    );
    for (const { scale, hitRatio } of curve ?? []) {
      result.observe(this.#curve, hitRatio, { ...this.#attributes, 'keyloft.scale': scale });
    }
    // A meter may repeat its last figures for ever, so it has first been told that the levels are 0.
    // The SDK is walking its callbacks now, and would skip the next if this one left the list.
    if (this.#latest.size === 0) void Promise.resolve().then(() => this.#leaveIfEmpty());
  };

  #leaveIfEmpty(): void {
    if (this.#hasLeft || this.#latest.size > 0) return;
    this.#hasLeft = true;
    this.#meter.removeBatchObservableCallback(this.#collect, [
      ...this.#instruments.values(),
      this.#curve,
    ]);
    this.#onEmpty();
  }

  /** Takes a new reading, or retires a source that has gone. Says whether it is still there. */
  #read(source: WeakRef<Source>): boolean {
    const reading = statsOf(source.deref());
    const last = this.#latest.get(source)!;
    const wasReset = [...this.#instruments.keys()].some(
      (field) => isTotal(field) && (reading?.[field] ?? 0) < (last[field] ?? 0),
    );
    if (!reading || wasReset) this.#retire(source);
    if (reading) this.#latest.set(source, reading);
    return reading !== undefined;
  }

  #retire(source: WeakRef<Source>): void {
    const last = this.#latest.get(source)!;
    this.#latest.delete(source);
    for (const field of this.#instruments.keys()) {
      if (last[field] === undefined) continue;
      const left = isTotal(field) ? last[field] : 0;
      this.#departed[field] = (this.#departed[field] ?? 0) + left;
    }
  }
}

/** A durable database that has been closed has gone, like a source that has been collected. */
function statsOf(source: Source | undefined): Reading | undefined {
  try {
    const stats = source?.stats();
    if (!stats || !('connected' in stats)) return stats;
    return Object.fromEntries(
      Object.entries(stats).map(([name, figure]) => [`tier.${name}`, Number(figure)]),
    );
  } catch (error) {
    if ((error as KeyloftError).code === 'CLOSED') return undefined;
    throw error;
  }
}

function add(a: number, b: number): number {
  return a + b;
}

function isTotal(field: Field): boolean {
  return METRICS[field][1] === 'total';
}
