import type { Source, WriteOptions } from '../loader.js';

const NO_CHOICES = { ttl: undefined, tags: undefined };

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
  call: Call<K, V> | undefined;
  /** What the loader has said about the entry so far. */
  declare choices: WriteOptions;
  /** The one that opened it, and those that have joined, less those that have aborted. */
  waiters = 1;
  /** Whether the one that opened it is a refresh, which wants the answer only to store it. */
  refreshes = false;
  /** Whether it waits for the end of the tick, to go in a batch. It needs no timer until then. */
  gathering = false;
  settled = false;
  /** Whether the key changed meanwhile, so that the answer may be given but not stored. */
  revoked = false;
  /** Whether it died with the request that opened it, so that those who joined should ask again. */
  abandoned = false;
  /** Whether `onError` has been told of its failure. */
  reported = false;

  constructor(key: K, epoch: number, source: Source<K, V> | undefined) {
    this.key = key;
    this.source = source;
    this.choices = source ?? NO_CHOICES;
    this.epoch = epoch;
    this.promise = new Promise((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
    });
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
  deadline: number | undefined;
  startedAt = 0;
  ended = false;
  holdsSlot = false;
  /** The number of nested reads that its loader awaits. */
  nestedReads = 0;
  /** The flights that those reads joined. */
  awaited: Flight<K, V>[] | undefined;
  /** Its neighbours in a `Chain`. */
  previous: Call<K, V> | undefined;
  next: Call<K, V> | undefined;
  /** For a call that had to wait: runs its loader, in the context that made the call. */
  giveTurn: (() => void) | undefined;
  #controller: AbortController | undefined;

  constructor(flights: Flight<K, V>[], patient = false, trial = false) {
    this.flights = flights;
    this.patient = patient;
    this.trial = trial;
    this.unsettled = flights.length;
    for (let at = 0; at < flights.length; at++) flights[at].call = this;
  }

  /** Made on first use, since it costs more than the whole of a load that has no need of it. */
  get controller(): AbortController {
    return (this.#controller ??= new AbortController());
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
