import { KeyloftError } from '../../core/error.js';
import type { TierHost } from '../../loading/tier.js';
import type { Changes, Write } from './changes.js';
import type { Link } from './link.js';
import { Queue, type Round } from './queue.js';
import type { Remote } from './remote.js';

/** The most changes that may wait to be sent. A `clear` stands in for more. */
const LONGEST_QUEUE = 500_000;

/** The most failed invalidations to remember for a replay, likewise. */
const LONGEST_BACKLOG = 100_000;

/** The length of the queues is added up once in this many changes. */
const COUNT_EVERY = 1000;

/**
 * Takes this process's writes to Redis, and then tells the other processes.
 *
 * Each shard has a queue, so one that is slow or down holds up no other. What a shard has taken
 * joins the queue of news. The news goes last: a process that heard it sooner could drop its copy
 * and read the old value straight back.
 *
 * A failure opens the shard's breaker, so that this process reads nothing from Redis that it knows
 * to be outdated.
 */
export class Outbox {
  readonly #host: TierHost;
  readonly #link: Link;
  readonly #remote: Remote;
  readonly #shards: Queue[];
  readonly #news: Queue;
  readonly #queues: Queue[];
  /** The rounds that took the latest change to every shard, and when they are all done. */
  #latest: { rounds: Round[]; done: Promise<void> } | undefined;
  #changes = 0;

  constructor(host: TierHost, link: Link, remote: Remote) {
    const defer = (job: () => void): void => host.defer(job);
    this.#host = host;
    this.#link = link;
    this.#remote = remote;
    this.#shards = remote.shards.map(
      (_, shard) =>
        new Queue({
          defer,
          send: (round, era) => this.#send(shard, round, era),
          follow: (round) => this.#announceAfter(round),
          failed: () => {
            link.trip(shard);
            this.#boundBacklog();
          },
        }),
    );
    this.#news = new Queue({
      defer,
      send: (round) => link.announce(round.toNews()),
      follow: (round) => round.sent,
      failed: () => this.#boundBacklog(),
    });
    this.#queues = [...this.#shards, this.#news];
  }

  /** Changes one entry. Like the next two, it settles when the other processes have been told. */
  write(write: Write): Promise<void> {
    const round = this.#next(this.#shards[this.#remote.shardOf(write.id)]);
    round.write(write);
    return round.done;
  }

  /** Makes a change to every shard. */
  everywhere(edit: (changes: Changes) => void): Promise<void> {
    const rounds = this.#shards.map((queue) => this.#next(queue));
    for (const round of rounds) edit(round);
    if (!this.#latest?.rounds.every((round, shard) => round === rounds[shard])) {
      const latest = { rounds, done: allOrFirstError(rounds.map(({ done }) => done)) };
      const forget = (): unknown => this.#latest === latest && (this.#latest = undefined);
      latest.done.then(forget, forget);
      this.#latest = latest;
    }
    return this.#latest.done;
  }

  /** Passes on an addition to the guard. */
  addToGuard(id: string): Promise<void> {
    const round = this.#next(this.#news);
    round.add(id);
    return round.done;
  }

  /** What must end before a shard is asked about these keys, if anything. */
  before(shard: number, queries: readonly { id: string }[]): Promise<void> | undefined {
    const { rounds } = this.#shards[shard];
    return rounds.findLast((round) => queries.some(({ id }) => round.affects(id)))?.sent;
  }

  /** Sends again what has failed, wherever Redis may now be asked. */
  replay(): void {
    this.#shards.forEach((queue, shard) => this.#link.usable(shard) && queue.replay());
    if (this.#link.reachable) this.#news.replay();
  }

  #next(queue: Queue): Round {
    if (++this.#changes % COUNT_EVERY === 0) this.#boundQueues();
    return queue.open;
  }

  async #send(shard: number, round: Round, era: number): Promise<void> {
    const remote = this.#remote;
    const ask = (request: () => Promise<unknown>): Promise<unknown> =>
      this.#link.ask(shard, request);
    if (round.cleared) await ask(() => remote.unlink(remote.shards[shard]));
    if (round.tags.size > 0) {
      const batches = remote.tagBatches([...round.tags]);
      await Promise.all(batches.map((batch) => ask(() => remote.deleteTags(shard, batch))));
    }
    const batches = remote.batches([...round.writes.values()]);
    await Promise.all(batches.map((batch) => ask(() => remote.write(batch, era))));
  }

  async #announceAfter(round: Round): Promise<void> {
    const announce = (): Promise<void> => {
      round.copyInvalidations(() => this.#next(this.#news));
      return this.#news.open.done;
    };
    try {
      await round.sent;
    } catch (error) {
      // The others can at least drop their copies. They are told again after the replay.
      if (this.#link.reachable) void announce();
      throw error;
    }
    await announce();
  }

  #boundQueues(): void {
    const waiting = this.#queues.flatMap(({ rounds }) => rounds.filter(({ sealed }) => !sealed));
    if (!collapse(waiting, LONGEST_QUEUE)) return;
    const what = `more than ${LONGEST_QUEUE} writes were waiting for Redis`;
    this.#host.report(new KeyloftError(`OVERFLOW ${what}, so a clear takes their place`));
  }

  #boundBacklog(): void {
    const backlogs = this.#queues.map(({ backlog }) => backlog);
    collapse(backlogs, LONGEST_BACKLOG);
  }
}

/** Brings changes within a limit, by the mildest means that will do. Gives whether it took a clear. */
function collapse(all: Changes[], limit: number): boolean {
  const fit = (): boolean => all.reduce((sum, { size }) => sum + size, 0) <= limit;
  if (fit()) return false;
  for (const changes of all) changes.forgetAdditions();
  if (fit()) return false;
  for (const changes of all) changes.forgetInvalidations();
  return true;
}

/** Unlike `Promise.all`, it waits for the rest, so a rejection means that all else has been done. */
async function allOrFirstError(promises: Promise<unknown>[]): Promise<void> {
  await Promise.allSettled(promises);
  await Promise.all(promises);
}
