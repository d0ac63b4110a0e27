import { wallTime } from '../../core/clock.js';
import type { Copy } from '../../loading/tier.js';
import { Connection } from './connection.js';
import type { Parts } from './parts.js';
import { type Outcome, type Put, Round, type Sighting, type Work } from './round.js';
import { type Notice, type Position, uniqueId } from './schema.js';

/** The most notices to keep while storage fails. A `clear` stands in for more. */
const LONGEST_BACKLOG = 10_000;

/** The pause before notices are tried again doubles from the first of these to the second. */
const FIRST_RETRY = 1000;
const SLOWEST_RETRY = 60_000;

/** What storage had for a key. */
export interface Finding {
  readonly copy: Copy | undefined;
  readonly position: Position;
}

/** The reads and puts that share a transaction. */
class Batch {
  readonly puts: Put[] = [];
  readonly reads: string[] = [];
  /** Is given nothing if storage failed, or passed the deadline. */
  settle!: (outcome?: Outcome) => void;
  readonly outcome = new Promise<Outcome | undefined>((resolve) => (this.settle = resolve));
}

const isFull = (error: unknown): boolean => (error as Error).name === 'QuotaExceededError';

/**
 * Takes a tab's work to IndexedDB, one transaction at a time, and goes on without it when it fails.
 * Every transaction begins with the notices that the tab knows of and has not seen applied, so the
 * tab never reads an entry that it knows to be invalid.
 */
export class Storage {
  /** Whether the latest transaction went through in time. */
  works = false;
  /** The database as of that transaction. */
  seen: Sighting | undefined;
  readonly #parts: Parts;
  readonly #connection: Connection;
  readonly #backlog = new Set<Notice>();
  #next: Batch | undefined;
  /** A batch that a pause has interrupted. */
  #interrupted: Batch | undefined;
  #isRunning = false;
  /** Whether the transaction in progress has passed the deadline. Nothing waits for it then. */
  #isStuck = false;
  #isPaused = false;
  #isClosed = false;
  #retryDelay = FIRST_RETRY;
  #cancelRetry: (() => void) | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#connection = new Connection(parts.config.address);
  }

  /** Whether this tab has been let in at all. */
  get hasOpened(): boolean {
    return this.#connection.hasOpened;
  }

  /** Gives nothing if storage can't be asked. */
  async read(id: string): Promise<Finding | undefined> {
    const batch = this.#batch();
    if (!batch) return undefined;
    const place = batch.reads.push(id) - 1;
    const outcome = await batch.outcome;
    return outcome && { copy: outcome.copies[place], position: outcome.seen };
  }

  /** Gives whether it met an entry that was stored while it was under way. */
  async put(put: Put): Promise<boolean> {
    const batch = this.#batch();
    batch?.puts.push(put);
    return (await batch?.outcome)?.contested.has(put) ?? false;
  }

  /** Applies a notice of this tab's, and gives whether that was done in time. */
  submit(notice: Notice): Promise<boolean> {
    this.#connection.deposit(notice);
    return this.ensure(notice);
  }

  /** Applies a notice unless another tab has, and gives whether it is known to be applied. */
  ensure(notice: Notice): Promise<boolean> {
    const backlog = this.#backlog;
    if (backlog.add(notice).size > LONGEST_BACKLOG) {
      const madeAt = wallTime(this.#parts.host.clock);
      backlog.clear();
      backlog.add({ id: uniqueId(), madeAt, invalidations: [{ type: 'clear' }] });
    }
    return this.sync();
  }

  /** Gives whether a transaction that starts after this call goes through in time. */
  async sync(): Promise<boolean> {
    return (await this.#batch()?.outcome) !== undefined;
  }

  /** A transaction that was frozen half way would hold up every other tab, so it is done later. */
  pause(): void {
    this.#isPaused = true;
    this.#connection.interrupt();
  }

  resume(): void {
    this.#isPaused = false;
    this.#start();
  }

  /** Lets go of the database once the work in hand is done. */
  close(): void {
    this.#isClosed = true;
    this.#cancelRetry?.();
    if (this.#backlog.size > 0) this.#batch();
    this.resume();
  }

  #batch(): Batch | undefined {
    if (this.#isStuck) return undefined;
    this.#next ??= new Batch();
    this.#start();
    return this.#next;
  }

  #start(): void {
    if (this.#isRunning) return;
    this.#isRunning = true;
    this.#parts.host.defer(() => void this.#drain());
  }

  async #drain(): Promise<void> {
    while (!this.#isPaused) {
      const batch = this.#interrupted ?? this.#next;
      if (!batch) break;
      if (batch === this.#next) this.#next = undefined;
      this.#interrupted = undefined;
      await this.#run(batch);
    }
    this.#isRunning = false;
    if (this.#isClosed) this.#connection.close();
  }

  async #run(batch: Batch): Promise<void> {
    const notices = [...this.#backlog];
    this.#cancelRetry?.();
    const stopWatching = this.#watch(batch);
    try {
      const outcome = await this.#attempt({ notices, puts: batch.puts, reads: batch.reads });
      for (const notice of notices) this.#backlog.delete(notice);
      this.works = true;
      this.seen = outcome.seen;
      this.#retryDelay = FIRST_RETRY;
      this.#parts.troubles.end('UNREACHABLE');
      batch.settle(outcome);
      if (this.#backlog.size > 0) this.#next ??= new Batch();
    } catch (error) {
      if (this.#isPaused) this.#interrupted = batch;
      else {
        this.#fail(batch, error);
        this.#retryLater();
      }
    } finally {
      stopWatching();
      this.#isStuck = false;
    }
  }

  /** Tries the work, and then less and less of it: invalidations matter more than entries. */
  async #attempt(work: Work): Promise<Outcome> {
    const { host, config, counts, troubles, channel } = this.#parts;
    const connection = this.#connection;
    const whole = (round: Round): Promise<Outcome> => round.perform(work);
    const lean = (round: Round): Promise<Outcome> => round.perform({ ...work, puts: [] });
    // Second tries are for a connection that the browser has closed, and for Chromium, which may
    // refuse a small write that comes straight after one that was too large.
    const plans = [whole, whole, lean, lean, (round: Round) => round.salvage(work)];
    let cause: unknown;
    for (const plan of plans) {
      if (plan === whole && cause && isFull(cause)) continue;
      // A tab that can't hear of invalidations must keep no copies of what the others store.
      channel.check();
      await connection.open();
      if (this.#isPaused) break;
      try {
        const outcome = await connection.transact(
          work.notices.length > 0 ? 'strict' : 'relaxed',
          async (stores) => plan(await Round.begin(stores, config, host.clock, this.seen)),
        );
        if (plan !== whole) {
          counts.failures++;
          troubles.begin('FULL', cause);
        }
        return outcome;
      } catch (error) {
        cause = error;
        if (this.#isPaused) break;
        if (!isFull(error)) connection.close();
      }
    }
    throw cause;
  }

  /**
   * Stops everyone's wait if the browser is silent for the deadline. That is counted in two halves,
   * since one timer may fire the moment that this tab thaws, before the answers that wait for it.
   */
  #watch(batch: Batch): () => void {
    const { host, config } = this.#parts;
    let cancel: () => void;
    const wait = (halvesLeft: number): void => {
      if (halvesLeft === 0) {
        this.#isStuck = true;
        this.#next?.settle();
        this.#next = undefined;
        return this.#fail(batch, new Error(`It gave no answer in ${config.deadline} ms`));
      }
      const { answers } = this.#connection;
      const check = (): void => wait(answers === this.#connection.answers ? halvesLeft - 1 : 2);
      cancel = host.clock.setTimer(check, config.deadline / 2, true);
    };
    wait(2);
    return () => cancel();
  }

  #fail(batch: Batch, cause: unknown): void {
    this.works = false;
    this.#parts.counts.failures++;
    this.#parts.troubles.begin('UNREACHABLE', cause);
    batch.settle();
  }

  #retryLater(): void {
    if (this.#backlog.size === 0 || this.#isClosed) return;
    this.#cancelRetry = this.#parts.host.clock.setTimer(() => this.#batch(), this.#retryDelay);
    this.#retryDelay = Math.min(2 * this.#retryDelay, SLOWEST_RETRY);
  }
}
