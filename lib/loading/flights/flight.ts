import type { Source, WriteOptions } from '../loader.js';

const NO_CHOICES = { ttl: undefined, tags: undefined };

// Each miss makes a flight and a call. Their constructors assign every field, because initialisers and
// `#private` members would take another function to set up, which is slow until V8 has optimised it.

/** One load of one key, shared by everyone who asks for that key meanwhile. */
export class Flight<K, V> {
  declare readonly key: K;
  /** The number of tag deletions that came before this flight. */
  declare readonly epoch: number;
  /** Set if `wrap` opened it. */
  declare readonly source: Source<K, V> | undefined;
  declare readonly promise: Promise<V | undefined>;
  declare resolve: (value: V | undefined) => void;
  declare reject: (error: unknown) => void;
  /** The call to the origin that is to answer it: none until it is sent there, as while a tier has it. */
  declare call: Call<K, V> | undefined;
  /** What the loader has said about the entry so far. */
  declare choices: WriteOptions;
  /** The one that opened it, and those that have joined, less those that have aborted. */
  declare waiters: number;
  /** Whether the one that opened it is a refresh, which wants the answer only to store it. */
  declare refreshes: boolean;
  /** Whether it waits for the end of the tick, to go in a batch. It needs no timer until then. */
  declare gathering: boolean;
  declare settled: boolean;
  /** Whether the key changed meanwhile, so that the answer may be given but not stored. */
  declare revoked: boolean;
  /** Whether it died with the request that opened it, so that those who joined should ask again. */
  declare abandoned: boolean;
  /** Whether `onError` has been told of its failure. */
  declare reported: boolean;

  constructor(key: K, epoch: number, source: Source<K, V> | undefined) {
    this.key = key;
    this.source = source;
    this.choices = source ?? NO_CHOICES;
    this.epoch = epoch;
    this.call = undefined;
    this.waiters = 1;
    this.refreshes = this.gathering = this.settled = false;
    this.revoked = this.abandoned = this.reported = false;
    this.promise = new Promise(this.hold.bind(this));
  }

  /** The promise's executor. Bound, it is less garbage than a closure. */
  private hold(resolve: this['resolve'], reject: this['reject']): void {
    this.resolve = resolve;
    this.reject = reject;
  }
}

/** Those of `flights` that have not settled. If that is all of them, it is the same array. */
export function unsettled<K, V>(flights: Flight<K, V>[]): Flight<K, V>[] {
  return flights.some(({ settled }) => settled)
    ? flights.filter(({ settled }) => !settled)
    : flights;
}

/** One call of a loader, for one flight or a batch of them. */
export class Call<K, V> {
  declare readonly flights: Flight<K, V>[];
  /** Whether it belongs to a warm-up, which bounds its own use of the queue and is not shed. */
  declare readonly patient: boolean;
  /** Whether it is the breaker's trial, or nested in that. */
  declare trial: boolean;
  /** The number of its flights that have not settled. */
  declare unsettled: number;
  /** When it times out, in elapsed time: `undefined` until the loader starts. */
  declare deadline: number | undefined;
  declare startedAt: number;
  declare ended: boolean;
  declare holdsSlot: boolean;
  /** The number of nested reads that its loader awaits. */
  declare nestedReads: number;
  /** The flights that those reads joined. */
  declare awaited: Flight<K, V>[] | undefined;
  /** Its neighbours in a `Chain`. */
  declare previous: Call<K, V> | undefined;
  declare next: Call<K, V> | undefined;
  /** For a call that had to wait: runs its loader, in the context that made the call. */
  declare giveTurn: (() => void) | undefined;
  declare private aborter: AbortController | undefined;

  constructor(flights: Flight<K, V>[], patient = false, trial = false) {
    this.flights = flights;
    this.patient = patient;
    this.trial = trial;
    this.unsettled = flights.length;
    this.deadline = this.awaited = this.giveTurn = this.aborter = undefined;
    this.previous = this.next = undefined;
    this.startedAt = this.nestedReads = 0;
    this.ended = this.holdsSlot = false;
    for (let at = 0; at < flights.length; at++) flights[at].call = this;
  }

  /** Made on first use, since it costs more than the whole of a load that has no need of it. */
  get controller(): AbortController {
    return (this.aborter ??= new AbortController());
  }

  /** Whether this call is `other`, or waits for it through any chain of nested reads. */
  dependsOn(other: Call<K, V>): boolean {
    // A set visits what is added while it is walked.
    const reached = new Set<Call<K, V>>([this]);
    for (const call of reached) {
      for (const flight of call.awaited ?? []) {
        if (!flight.settled && flight.call) reached.add(flight.call);
      }
    }
    return reached.has(other);
  }
}
