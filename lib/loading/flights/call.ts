import type { Flight } from './flight.js';

/** One call of a loader, for one flight or a batch of them. */
export class Call<K, V> {
  readonly flights: Flight<K, V>[];
  /** Whether it belongs to a warm-up, which bounds its own use of the queue and is not shed. */
  readonly patient: boolean;
  /** Whether it is the breaker's trial, or nested in that. */
  trial: boolean;
  /** The number of its flights that have not settled. */
  unsettled: number;
  /** When it times out: `undefined` until the loader starts. */
  deadline: number | undefined;
  ended = false;
  holdsSlot = false;
  /** The number of nested reads that its loader awaits. */
  nestedReads = 0;
  /** The flights that those reads joined. */
  awaited: Flight<K, V>[] | undefined;
  /** Its neighbours in a `Chain`. */
  previous: Call<K, V> | undefined;
  next: Call<K, V> | undefined;
  /** For a call that had to wait: runs its loader, in the request that made the call. */
  giveTurn: (() => void) | undefined;
  #controller: AbortController | undefined;

  constructor(flights: Flight<K, V>[], patient = false, trial = false) {
    this.flights = flights;
    this.patient = patient;
    this.trial = trial;
    this.unsettled = flights.length;
    for (const flight of flights) flight.call = this;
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
      for (const flight of call.awaited ?? []) if (!flight.settled) reached.add(flight.call);
    }
    return reached.has(other);
  }
}
