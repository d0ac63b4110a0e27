import { Changes } from './changes.js';
import { ignore } from './driver.js';

/** A round takes one round trip, so over a link of 100 ms this allows 250,000 changes a second. */
const ROUND_SIZE = 25_000;

/** Well under the 8 MB by which Redis lets a subscriber fall behind. */
const ROUND_LENGTH = 4_000_000;

/** Changes that go to Redis together. */
export class Round extends Changes {
  resolve!: () => void;
  reject!: (error: unknown) => void;
  /** Settles when its queue has sent it. */
  readonly sent = new Promise<void>((resolve, reject) => {
    this.resolve = resolve;
    this.reject = reject;
  });
  /** Settles when whatever follows from that is over too. */
  done = this.sent;
  /** Whether it is on its way, and so takes no more. */
  sealed = false;
}

/** Where a queue's rounds go. */
interface Destination {
  /** Runs `job` soon, in no caller's async context. */
  defer(job: () => void): void;
  /** `era` is the number of failures so far. */
  send(round: Round, era: number): Promise<unknown>;
  /** Gives a new round's `done`. */
  follow(round: Round): Promise<void>;
  /** A round has failed, and is in the backlog. */
  failed(): void;
}

/**
 * Sends changes in order. One round is in flight at a time, and the changes made meanwhile form the
 * next. What fails is kept in a backlog, with a `set` as a deletion, since by the time of a replay
 * its value may be older than another process's.
 */
export class Queue {
  readonly rounds: Round[] = [];
  backlog = new Changes();
  readonly #destination: Destination;
  #era = 0;

  constructor(destination: Destination) {
    this.#destination = destination;
  }

  /** The round that takes the next change. */
  get open(): Round {
    const last = this.rounds.at(-1);
    if (last && !last.sealed && last.size < ROUND_SIZE && last.length < ROUND_LENGTH) return last;
    const round = new Round();
    round.done = this.#destination.follow(round);
    round.done.catch(ignore);
    if (this.rounds.push(round) === 1) this.#destination.defer(() => void this.#drain());
    return round;
  }

  /** Queues the backlog again. */
  replay(): void {
    this.backlog.copyInvalidations(() => this.open);
    this.backlog = new Changes();
  }

  async #drain(): Promise<void> {
    try {
      while (this.rounds.length > 0) {
        this.rounds[0].sealed = true;
        await this.#destination.send(this.rounds[0], this.#era);
        this.rounds.shift()!.resolve();
      }
    } catch (error) {
      this.#era++;
      for (const round of this.rounds.splice(0)) {
        round.copyInvalidations(() => this.backlog);
        round.reject(error);
      }
      this.#destination.failed();
    }
  }
}
