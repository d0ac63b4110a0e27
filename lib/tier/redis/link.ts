import type { Clock } from '../../core/clock.js';
import { unreachable, within } from './deadline.js';
import { type Driver, ignore, type Subscription } from './driver.js';
import type { Config, TierCounts } from './options.js';
import { Probes } from './probes.js';
import { covers, type Place, type Remote } from './remote.js';

/** A connection may need DNS, TLS and a cluster's map, so it gets longer than a request. */
const SUBSCRIBE_DEADLINE = 10_000;

const MESSAGE = /^(\S+) (\d+) (\S+) (.*)$/s;

/** What the caches that use one tier have in common. */
export interface Shared {
  readonly driver: Driver;
  readonly config: Config;
  readonly counts: TierCounts;
}

/** What a `Link` works for. */
interface LinkOwner {
  readonly clock: Clock;
  report(error: unknown): void;
  /** Another process has written. */
  hear(news: string): void;
  /** A lease that somebody waited for has ended. */
  wake(id: string): void;
  /** Redis answers again. Sends it the invalidations that it missed. */
  replay(): Promise<void>;
  /** All news will be heard from now on. With `missed`, some may have gone unheard before. */
  listening(missed: boolean): void;
}

/**
 * A cache's connection to the fleet: whether Redis may be asked, and whether all news is heard.
 *
 * Requests go through a deadline and a breaker. Once that is open they fail at once, and only the
 * probes of `#tend` try Redis, so no read pays to find out whether it is back.
 *
 * Pub/sub loses messages silently, and on Cluster it can do so with no connection breaking. So
 * messages are numbered. A gap, or a number that the last heartbeat saw and that has still not
 * arrived, ends the subscription just as a broken connection does. A new one then takes its place.
 */
export class Link {
  /** Resolves when the first attempt to subscribe is over. */
  readonly started: Promise<void>;
  readonly #shared: Shared;
  readonly #remote: Remote;
  readonly #owner: LinkOwner;
  readonly #probes: Probes;
  /** What requests wait for at first, so that the copies which they make need not be dropped. */
  #gate: Promise<void> | undefined;
  #openGate = ignore;
  #cancelGateTimer: (() => void) | undefined;
  #failures = 0;
  #breakerOpen = false;
  #subscription: Subscription | undefined;
  #abandonSubscribing: (error: unknown) => void = ignore;
  #listening = false;
  /** Whether the cache may hold something that unheard news concerns. */
  #missed = false;
  /** Whether a loss has been reported. The failed attempts that follow one are not. */
  #everLost = false;
  #heard: Place | undefined;
  /** The place that the last heartbeat saw. */
  #expected: Place | undefined;
  /** Unset while `#tend` is at work. */
  #cancelTimer: (() => void) | undefined;
  #closed = false;

  constructor(shared: Shared, remote: Remote, owner: LinkOwner) {
    this.#shared = shared;
    this.#remote = remote;
    this.#owner = owner;
    this.#probes = new Probes(() => remote.announce());
    this.#gate = new Promise((resolve) => (this.#openGate = resolve));
    this.started = this.#tend();
  }

  get connected(): boolean {
    return this.#listening && !this.#breakerOpen;
  }

  /** Whether `ask` would try Redis. */
  get usable(): boolean {
    return !this.#breakerOpen;
  }

  /** Makes a request, within the deadline. It rejects with the code `UNREACHABLE`. */
  async ask<Reply>(request: () => Promise<Reply>): Promise<Reply> {
    if (this.#breakerOpen) throw unreachable('Redis has been failing, and was not asked');
    const { clock } = this.#owner;
    const { deadline } = this.#shared.config;
    if (this.#gate) this.#cancelGateTimer ??= clock.setTimer(() => this.#admit(), deadline / 2);
    try {
      const reply = await within(clock, deadline, this.#gate?.then(request) ?? request());
      this.#failures = 0;
      return reply;
    } catch (error) {
      this.#fail(error);
      throw error;
    }
  }

  /** Opens the breaker. It does nothing once closed, when no probe would follow. */
  trip(): void {
    if (this.#breakerOpen || this.#closed) return;
    this.#breakerOpen = true;
    if (this.#cancelTimer) this.#schedule();
  }

  /** Ends the subscription and the probes. Requests may still be made. */
  close(): void {
    this.#closed = true;
    this.#breakerOpen = false;
    this.#cancelTimer?.();
    this.#unsubscribe(unreachable('the cache was closed'));
    this.#admit();
  }

  #admit(): void {
    this.#missed ||= !this.#listening;
    this.#cancelGateTimer?.();
    this.#gate = undefined;
    this.#openGate();
  }

  #fail(error: unknown): void {
    this.#shared.counts.failures++;
    // One report stands for a run of failures. A closed cache's client may well be closing too.
    if (++this.#failures === 1 && !this.#closed) this.#owner.report(error);
    if (this.#failures >= this.#shared.config.failures) this.trip();
  }

  /** Mends whatever is broken, or else takes a heartbeat. */
  async #tend(): Promise<void> {
    this.#cancelTimer = undefined;
    try {
      if (this.#breakerOpen) {
        // If the client keeps a probe waiting, a connection of our own shows when to send another.
        if (this.#probes.stalled) this.#subscription ??= this.#connect();
        await within(this.#owner.clock, this.#shared.config.deadline, this.#probes.send());
        this.#breakerOpen = false;
        await this.#owner.replay();
      }
      if (!this.#closed) await (this.#listening ? this.#beat() : this.#subscribe());
    } catch (error) {
      // That Redis is unreachable has been reported, and calls only for the next attempt.
      if (Object(error).code !== 'UNREACHABLE') this.#owner.report(error);
    }
    this.#admit();
    this.#schedule();
  }

  #schedule(): void {
    if (this.#closed) return;
    const { heartbeat, cooldown } = this.#shared.config;
    // A fleet that lost Redis together should not come back together.
    const delay = this.connected ? heartbeat : cooldown * (1 - Math.random() / 2);
    this.#cancelTimer?.();
    this.#cancelTimer = this.#owner.clock.setTimer(() => void this.#tend(), delay);
  }

  #connect(): Subscription {
    const isCurrent = (): boolean => subscription === this.#subscription;
    const subscription = this.#shared.driver.subscribe(this.#remote.channel, {
      message: (text) => isCurrent() && this.#receive(text),
      broken: (cause) => isCurrent() && this.#lose('it broke', cause),
    });
    subscription.ready.then(
      () => isCurrent() && this.#probes.hurry(),
      (cause: unknown) => isCurrent() && this.#lose('it could not be made', cause),
    );
    this.#heard = undefined;
    return subscription;
  }

  async #subscribe(): Promise<void> {
    const { config } = this.#shared;
    const { clock } = this.#owner;
    const subscription = (this.#subscription ??= this.#connect());
    let asked = false;
    const abandoned = new Promise<never>((_, reject) => (this.#abandonSubscribing = reject));
    try {
      const placed = subscription.ready.then(() => {
        asked = true;
        return this.#remote.announce();
      });
      const deadline = Math.max(config.deadline, SUBSCRIBE_DEADLINE);
      const place = await within(clock, deadline, Promise.race([placed, abandoned]));
      if (subscription !== this.#subscription) return;
      if (!covers(this.#heard, place)) this.#heard = place;
      this.#expected = place;
    } catch (error) {
      if (subscription !== this.#subscription) return;
      this.#lose('it could not be made', error);
      // It was the user's client that failed, and only probes may go on trying that.
      if (asked) this.trip();
      return;
    }
    this.#listening = true;
    this.#owner.listening(this.#missed);
  }

  async #beat(): Promise<void> {
    const place = await this.ask(() => this.#remote.announce());
    if (!this.#listening) return;
    if (place[0] === this.#heard![0] && covers(this.#heard, this.#expected!))
      this.#expected = place;
    else this.#lose('a message did not arrive, or Redis lost its data');
  }

  #receive(text: string): void {
    if (text.startsWith('wake ')) return this.#owner.wake(text.slice('wake '.length));
    try {
      const [, series, digits, sender, news] = MESSAGE.exec(text) ?? [];
      if (!news)
        return this.#owner.report(new TypeError("The tier's channel had a foreign message"));
      const number = Number(digits);
      this.#remote.note([series, number]);
      if (sender !== this.#remote.self) this.#owner.hear(news);
      if (this.#listening && !covers(this.#heard, [series, number - 1])) this.#lose('it has a gap');
      else if (!covers(this.#heard, [series, number])) this.#heard = [series, number];
    } catch (error) {
      this.#lose('a message could not be applied', error);
    }
  }

  #lose(why: string, cause?: unknown): void {
    const error = unreachable(`the tier is without its subscription: ${why}`, cause);
    if (this.#listening || !this.#everLost) this.#owner.report(error);
    this.#everLost = this.#missed = true;
    this.#unsubscribe(error);
    if (this.#cancelTimer) this.#schedule();
  }

  #unsubscribe(error: unknown): void {
    const subscription = this.#subscription;
    this.#subscription = undefined;
    this.#listening = false;
    this.#abandonSubscribing(error);
    subscription?.close();
  }
}
