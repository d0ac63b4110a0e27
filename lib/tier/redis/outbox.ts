import { Changes } from './changes.js';
import { ignore } from './driver.js';
import type { Link } from './link.js';
import { type Remote, WAVE_SIZE } from './remote.js';

/** The most invalidations to remember for a replay. A `clear` stands in for more. */
const LONGEST_BACKLOG = 100_000;

/** Changes that go to Redis together. */
class Round extends Changes {
  resolve!: () => void;
  reject!: (error: unknown) => void;
  readonly done = new Promise<void>((resolve, reject) => {
    this.resolve = resolve;
    this.reject = reject;
  });
  /** Whether it is on its way, and so takes no more. */
  sealed = false;
}

/**
 * Takes this process's writes to Redis, in order, and then tells the other processes.
 *
 * One round is in flight at a time, and the writes made meanwhile form the next. That keeps their
 * order across shards and retries. The news goes last: a process that heard it sooner could drop
 * its copy and read the old value straight back.
 *
 * What fails is kept for a replay, and opens the breaker, so that this process reads nothing from
 * Redis that it knows to be outdated. A `set` is replayed as a deletion, since by then its value
 * may be older than another process's.
 */
export class Outbox {
  readonly #link: Link;
  readonly #remote: Remote;
  #rounds: Round[] = [];
  #backlog: Changes | undefined;
  /** The number of failures so far. */
  #era = 0;

  constructor(link: Link, remote: Remote) {
    this.#link = link;
    this.#remote = remote;
  }

  /** Has `change` edit the next round, and settles when that has been sent. */
  add(change: (changes: Changes) => unknown): Promise<void> {
    const round = this.#nextRound();
    change(round);
    return round.done;
  }

  /** What must end before Redis is asked about these keys, if anything. */
  before(queries: readonly { id: string }[]): Promise<void> | undefined {
    return this.#rounds.findLast((round) => queries.some(({ id }) => round.affects(id)))?.done;
  }

  /** Sends again whatever has failed. */
  async replay(): Promise<void> {
    if (this.#backlog) Changes.replay(this.#backlog.toNews(), () => this.#nextRound());
    this.#backlog = undefined;
    await this.#rounds.at(-1)?.done;
  }

  #nextRound(): Round {
    const last = this.#rounds.at(-1);
    if (last && !last.sealed && last.size < WAVE_SIZE) return last;
    const round = new Round();
    round.done.catch(ignore);
    if (this.#rounds.push(round) === 1) void Promise.resolve().then(() => this.#drain());
    return round;
  }

  async #drain(): Promise<void> {
    try {
      while (this.#rounds.length > 0) {
        await this.#send(this.#rounds[0]);
        this.#rounds.shift()!.resolve();
      }
    } catch (error) {
      this.#era++;
      this.#link.trip();
      for (const round of this.#rounds.splice(0)) {
        this.#keep(round);
        round.reject(error);
      }
    }
  }

  async #send(round: Round): Promise<void> {
    const link = this.#link;
    const remote = this.#remote;
    const era = this.#era;
    round.sealed = true;
    if (round.cleared) await link.ask(() => remote.clear());
    if (round.tags.size > 0) await link.ask(() => remote.deleteTags([...round.tags]));
    const batches = remote.batches([...round.writes.values()]);
    await Promise.all(batches.map((batch) => link.ask(() => remote.write(batch, era))));
    await link.ask(() => remote.announce(JSON.stringify(round.toNews())));
  }

  #keep(round: Round): void {
    const backlog = (this.#backlog ??= new Changes());
    Changes.replay(round.toNews(), () => backlog);
    if (backlog.size <= LONGEST_BACKLOG) return;
    backlog.suspendsGuard = true;
    backlog.added.clear();
    if (backlog.size <= LONGEST_BACKLOG) return;
    backlog.tags.clear();
    backlog.writes.clear();
    backlog.clear();
  }
}
