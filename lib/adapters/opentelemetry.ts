import type { Attributes, BatchObservableResult, Meter, Observable } from '@opentelemetry/api';
import type { CacheStats } from '../cache/cache.js';
import type { KeyloftError } from '../core/error.js';
import { callback, check, checkOptions, object, type Rules } from '../core/options.js';
import type { LoadingCacheStats } from '../loading/loading-cache.js';

/** A `Cache`, a memoized function, a `LoadingCache` or a `Database`. */
export interface StatsSource {
  /** The counts so far, and the present size. */
  stats(): Omit<CacheStats, 'pressureEvictions'>;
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

type Field = keyof LoadingCacheStats;
type Reading = Partial<Record<Field, number>>;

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
  size: ['entries', 'level', '{entry}', 'Entries held'],
  memory: ['memory', 'level', 'By', 'Estimated bytes of keys, values and overhead'],
  staleHits: ['stale_hits', 'total', '{read}', 'Hits that were served stale'],
  guarded: ['guarded_hits', 'total', '{read}', 'Hits that the guard answered'],
  loads: ['loads.started', 'total', '{call}', 'Calls of a loader'],
  loadFailures: ['loads.failed', 'total', '{call}', 'Calls that failed or timed out'],
  shed: ['loads.shed', 'total', '{load}', 'Loads that an origin limit refused'],
  active: ['loads.active', 'level', '{call}', 'Calls in progress'],
  queued: ['loads.queued', 'level', '{call}', 'Calls that wait for an origin limit'],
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
  return group.add(new WeakRef(source));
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
  readonly #latest = new Map<WeakRef<StatsSource>, Reading>();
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
    meter.addBatchObservableCallback(this.#collect, [...this.#instruments.values()]);
  }

  /** Returns a function that takes the source out again. */
  add(source: WeakRef<StatsSource>): () => void {
    this.#latest.set(source, {});
    return () => {
      if (this.#latest.has(source) && this.#read(source)) this.#retire(source);
    };
  }

  readonly #collect = (result: BatchObservableResult): void => {
    for (const source of Array.from(this.#latest.keys())) this.#read(source);
    const readings = [this.#departed, ...this.#latest.values()];
    for (const [field, instrument] of this.#instruments) {
      const values = readings.flatMap((reading) => reading[field] ?? []);
      if (values.length > 0) result.observe(instrument, values.reduce(add), this.#attributes);
    }
    // A meter may repeat its last figures for ever, so it has first been told that the levels are 0.
    // The SDK is walking its callbacks now, and would skip the next if this one left the list.
    if (this.#latest.size === 0) void Promise.resolve().then(() => this.#leaveIfEmpty());
  };

  #leaveIfEmpty(): void {
    if (this.#hasLeft || this.#latest.size > 0) return;
    this.#hasLeft = true;
    this.#meter.removeBatchObservableCallback(this.#collect, [...this.#instruments.values()]);
    this.#onEmpty();
  }

  /** Takes a new reading, or retires a source that has gone. Says whether it is still there. */
  #read(source: WeakRef<StatsSource>): boolean {
    const reading = statsOf(source.deref());
    const last = this.#latest.get(source)!;
    const wasReset = [...this.#instruments.keys()].some(
      (field) => isTotal(field) && (reading?.[field] ?? 0) < (last[field] ?? 0),
    );
    if (!reading || wasReset) this.#retire(source);
    if (reading) this.#latest.set(source, reading);
    return reading !== undefined;
  }

  #retire(source: WeakRef<StatsSource>): void {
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
function statsOf(source: StatsSource | undefined): Reading | undefined {
  try {
    return source?.stats();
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
