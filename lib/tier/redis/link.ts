import { CircuitBreaker } from '../../core/circuit-breaker.js';
import type { KeyloftError } from '../../core/error.js';
import type { TierCounts } from '../counted-tier.js';
import type { News } from './changes.js';
import { Counter } from './counter.js';
import { unreachable, within } from './deadline.js';
import { type Driver, ignore } from './driver.js';
import type { Config } from './options.js';
import { Outage } from './outage.js';
import type { Place } from './places.js';
import { Probes } from './probes.js';
import type { Remote } from './remote.js';
import { type Audience, type Readings, Subscriber } from './subscriber.js';

/** A connection may need DNS, TLS and a cluster's map, so it gets longer than a request. */
const CONNECT_DEADLINE = 10_000;

/** A cluster client subscribes through a node that it picks at random, even one that is down. */
const CLUSTER_ATTEMPTS = 5;

/** What the caches that use one tier have in common. */
export interface Shared {
  readonly driver: Driver;
  readonly config: Config;
  readonly counts: TierCounts;
}

/** What a `Link` works for. */
interface LinkOwner extends Audience {
  /** Whether `report` goes to a handler of the user's, and not to the console. */
  readonly handlesErrors: boolean;
  /** A lane is usable again. Sends the invalidations that failed in it. */
  replay(): void;
  /** Redis has lost writes that it had taken. */
  rolledBack(): void;
}

/** The way to keys that fail together: on Cluster a shard or a counter, and otherwise the server. */
interface Lane {
  readonly breaker: CircuitBreaker;
  readonly probes: Probes;
}

interface CounterLane extends Lane {
  readonly counter: Counter;
}

/**
 * A cache's connection to the fleet: which keys Redis may be asked about, and whether news is heard.
 *
 * Requests go through a deadline and their lane's breaker. Once that is open they fail at once, and
 * only the probes of `#mend` try the lane, so no read pays to find out whether it is back. When no
 * counter answers, all of Redis is taken to be down.
 */
export class Link {
  /** Resolves when the first attempt to subscribe is over. */
  readonly started: Promise<void>;
  readonly #shared: Shared;
  readonly #owner: LinkOwner;
  readonly #counters: CounterLane[];
  readonly #shards: Lane[];
  readonly #subscriber: Subscriber;
  readonly #outage: Outage;
  /** What requests wait for at first, so that the copies which they make need not be dropped. */
  #gate: Promise<void> | undefined;
  #openGate = ignore;
  #cancelGateTimer: (() => void) | undefined;
  #cancelHeartbeat = ignore;
  /** Set from when `#mend` is scheduled until it is over. */
  #cancelMending: (() => void) | undefined = ignore;
  #failedSinceHeartbeat = false;
  #checkingCounters = false;
  #closed = false;

  constructor(shared: Shared, remote: Remote, owner: LinkOwner) {
    const { driver, config } = shared;
    const lane = (probe: () => Promise<unknown>): Lane => ({
      breaker: new CircuitBreaker(config, owner.clock),
      probes: new Probes(probe),
    });
    this.#shared = shared;
    this.#owner = owner;
    this.#counters = remote.counters.map((key) => {
      const counter = new Counter(remote, key, () => owner.rolledBack());
      return { ...lane(() => counter.announce()), counter };
    });
    this.#shards = driver.isCluster
      ? remote.shards.map((_, shard) => lane(() => remote.probe(shard)))
      : this.#counters;
    const onError = owner.handlesErrors ? (error: unknown) => owner.report(error) : undefined;
    this.#outage = new Outage(driver.address, onError);
    this.#subscriber = new Subscriber(driver, remote, owner, {
      reached: () => [...this.#counters, ...this.#shards].forEach(({ probes }) => probes.hurry()),
      heard: (place) => this.#counters.forEach(({ counter }) => counter.note(place)),
      lost: (error) => {
        this.#noteFailure(error);
        this.#scheduleMending();
      },
    });
    this.#gate = new Promise((resolve) => (this.#openGate = resolve));
    this.started = this.#mend();
    this.#scheduleHeartbeat();
  }

  /** Whether the other processes' news is heard. */
  get connected(): boolean {
    return this.#subscriber.listening && this.reachable;
  }

  /** Whether the keys of any shard go without Redis. */
  get impaired(): boolean {
    return !this.#shards.every(isUsable);
  }

  /** Whether `announce` would try Redis. */
  get reachable(): boolean {
    return this.#counters.some(isUsable);
  }

  /** Whether `ask` would try Redis. */
  usable(shard: number): boolean {
    return isUsable(this.#shards[shard]) && this.reachable;
  }

  /** Makes a request of a shard, within the deadline. It rejects with the code `UNREACHABLE`. */
  ask<Reply>(shard: number, request: () => Promise<Reply>): Promise<Reply> {
    if (this.#gate) return this.#waitAtGate().then(() => this.ask(shard, request));
    return this.usable(shard) ? this.#send(this.#shards[shard], request) : refuse();
  }

  /** Tells the other processes, through the first counter that works. It rejects as `ask` does. */
  async announce(news: News): Promise<void> {
    if (this.#gate) await this.#waitAtGate();
    let failure: unknown;
    for (const lane of this.#counters) {
      if (!isUsable(lane)) continue;
      try {
        await this.#send(lane, () => lane.counter.announce(news));
        return;
      } catch (error) {
        failure = error;
        this.#open(lane);
      }
    }
    return failure ? Promise.reject(failure) : refuse();
  }

  /** Opens a shard's breaker. */
  trip(shard: number): void {
    this.#open(this.#shards[shard]);
  }

  /** Ends the subscription and the probes. Requests may still be made. */
  close(): void {
    this.#closed = true;
    for (const { breaker } of [...this.#counters, ...this.#shards]) breaker.close();
    this.#cancelHeartbeat();
    this.#cancelMending?.();
    this.#subscriber.stop(unreachable('the cache was closed'));
    this.#outage.end();
    this.#admit();
  }

  #waitAtGate(): Promise<void> {
    const patience = this.#shared.config.deadline / 2;
    this.#cancelGateTimer ??= this.#owner.clock.setTimer(() => this.#admit(), patience, true);
    return this.#gate!;
  }

  #admit(): void {
    this.#subscriber.missed ||= !this.#subscriber.listening;
    this.#cancelGateTimer?.();
    this.#gate = undefined;
    this.#openGate();
  }

  async #send<Reply>(lane: Lane, request: () => Promise<Reply>): Promise<Reply> {
    try {
      const reply = await within(this.#owner.clock, this.#shared.config.deadline, request());
      lane.breaker.record(true);
      return reply;
    } catch (error) {
      this.#shared.counts.failures++;
      // A closed cache's client may well be closing too, and no probe would close a breaker.
      if (this.#closed) throw error;
      this.#noteFailure(error as KeyloftError);
      lane.breaker.record(false);
      if (lane.breaker.isOpen) this.#scheduleMending();
      if (!('counter' in lane)) void this.#checkCounters();
      throw error;
    }
  }

  #noteFailure(error: KeyloftError): void {
    this.#failedSinceHeartbeat = true;
    this.#outage.begin(error);
  }

  #open({ breaker }: Lane): void {
    if (this.#closed) return;
    breaker.open();
    this.#scheduleMending();
  }

  /** Finds out whether a shard's failure is the whole cluster's, before each shard has to fail. */
  async #checkCounters(): Promise<void> {
    if (this.#checkingCounters) return;
    this.#checkingCounters = true;
    await this.#readCounters();
    this.#checkingCounters = false;
  }

  #readCounters(): Promise<Readings> {
    const read = (lane: CounterLane): Promise<Place> =>
      this.#send(lane, () => lane.counter.announce());
    return orNothing(this.#counters.map((lane) => (isUsable(lane) ? read(lane) : undefined)));
  }

  #scheduleHeartbeat(): void {
    if (this.#closed) return;
    const beat = async (): Promise<void> => {
      if (this.connected) this.#subscriber.beat(await this.#readCounters());
      if (this.connected && !this.impaired && !this.#failedSinceHeartbeat) this.#outage.end();
      this.#failedSinceHeartbeat = false;
      this.#scheduleHeartbeat();
    };
    const { heartbeat } = this.#shared.config;
    this.#cancelHeartbeat = this.#owner.clock.setTimer(() => void beat(), heartbeat);
  }

  #scheduleMending(): void {
    if (this.#closed || this.#cancelMending) return;
    // A fleet that lost Redis together should not come back together.
    const delay = this.#shared.config.cooldown * (1 - Math.random() / 2);
    this.#cancelMending = this.#owner.clock.setTimer(() => void this.#mend(), delay);
  }

  /** Probes the lanes whose breakers are open, and subscribes if it is not listening. */
  async #mend(): Promise<void> {
    try {
      if (!this.reachable) await this.#probe(this.#counters);
      if (this.reachable && !this.#closed) {
        const lanes = new Set([...this.#counters, ...this.#shards]);
        await Promise.all([this.#probe([...lanes]), this.#subscribe()]);
      }
    } catch (error) {
      this.#owner.report(error);
    }
    this.#admit();
    this.#cancelMending = undefined;
    if (!this.connected || this.impaired || !this.#counters.every(isUsable))
      this.#scheduleMending();
  }

  async #probe(lanes: Lane[]): Promise<void> {
    const probe = async ({ breaker, probes }: Lane): Promise<void> => {
      // If the client keeps a probe waiting, a connection of our own shows when to send another.
      if (probes.stalled) this.#subscriber.connect();
      await within(this.#owner.clock, this.#shared.config.deadline, probes.send());
      breaker.close();
      this.#owner.replay();
    };
    await Promise.allSettled(lanes.filter((lane) => !isUsable(lane)).map(probe));
  }

  async #subscribe(): Promise<void> {
    let attempts = this.#shared.driver.isCluster ? CLUSTER_ATTEMPTS : 1;
    while (attempts-- > 0 && !this.#subscriber.listening && this.reachable && !this.#closed) {
      await this.#tryToSubscribe();
    }
  }

  async #tryToSubscribe(): Promise<void> {
    const { clock } = this.#owner;
    const { deadline } = this.#shared.config;
    const patience = Math.max(deadline, CONNECT_DEADLINE);
    await this.#subscriber.start(patience, async (unwanted) => {
      const lanes = this.#counters;
      const asked = lanes.map(({ counter }) => counter.announce());
      const first = Promise.any(asked).catch(() => asked[0]);
      try {
        // The user's client may still be connecting. Once one counter has answered, it is not.
        await within(clock, patience, Promise.race([first, unwanted]));
      } catch (error) {
        for (const lane of lanes) this.#open(lane);
        throw error;
      }
      return orNothing(asked.map((place) => within(clock, deadline, place)));
    });
  }
}

function isUsable({ breaker }: Lane): boolean {
  return !breaker.isOpen;
}

function refuse(): Promise<never> {
  return Promise.reject(unreachable('Redis has been failing, and was not asked'));
}

/** Waits for all, and gives `undefined` in place of each that fails. */
function orNothing<T>(promises: (Promise<T> | undefined)[]): Promise<(T | undefined)[]> {
  return Promise.all(promises.map(async (promise) => promise?.catch(() => undefined)));
}
