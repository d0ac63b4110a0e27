import type { Clock } from '../../core/clock.js';
import type { KeyloftError } from '../../core/error.js';
import type { News } from './changes.js';
import { unreachable, within } from './deadline.js';
import { type Driver, ignore, type Subscription } from './driver.js';
import { type Place, Places } from './places.js';
import type { Remote } from './remote.js';

const MESSAGE = /^(\S+) (\d+) (\S+) (.*)$/s;

/** A counter that misses this many heartbeats in a row is taken to be gone, and not just slow. */
const SILENT_BEATS = 2;

/** For each counter, the place of its latest message, if it answered. */
export type Readings = (Place | undefined)[];

/** What the messages are for. */
export interface Audience {
  readonly clock: Clock;
  report(error: unknown): void;
  /** Another process has written. */
  hear(news: News): void;
  /** A lease that somebody waited for has ended. */
  wake(id: string): void;
  /** All news will be heard from now on. With `missed`, some may have gone unheard before. */
  listening(missed: boolean): void;
}

/** Is told how the subscription fares. */
interface Keeper {
  /** Redis has taken a connection. */
  reached(): void;
  heard(place: Place): void;
  lost(error: KeyloftError): void;
}

/**
 * Hears the other processes' news, and knows whether it has heard all of it.
 *
 * Pub/sub loses messages silently, and on Cluster it can do so with no connection breaking. So
 * messages are numbered, and a gap shows a loss. A number that the last heartbeat saw and that has
 * still not arrived ends the subscription, just as a broken connection does.
 *
 * Only a counter can say how far its series went. So when one begins a new series, or falls silent
 * while others answer, the last messages may have been lost. Either counts as a loss, once.
 */
export class Subscriber {
  listening = false;
  /** Whether the cache may hold something that unheard news concerns. */
  missed = false;
  readonly #driver: Driver;
  readonly #remote: Remote;
  readonly #audience: Audience;
  readonly #keeper: Keeper;
  #subscription: Subscription | undefined;
  #abandon: (error: unknown) => void = ignore;
  #heard = new Places();
  /** What must have been heard by the next heartbeat. */
  #expected: Place[] = [];
  /** For each counter, how many heartbeats it has missed since it last answered. */
  #silences: number[] = [];

  constructor(driver: Driver, remote: Remote, audience: Audience, keeper: Keeper) {
    this.#driver = driver;
    this.#remote = remote;
    this.#audience = audience;
    this.#keeper = keeper;
  }

  /** Opens its connection, unless it has one. */
  connect(): Subscription {
    if (this.#subscription) return this.#subscription;
    const isCurrent = (): boolean => subscription === this.#subscription;
    const subscription = this.#driver.subscribe(this.#remote.channel, {
      message: (text) => isCurrent() && this.#receive(text),
      broken: (cause) => isCurrent() && this.#lose('it broke', cause),
    });
    subscription.ready.then(
      () => isCurrent() && this.#keeper.reached(),
      (cause: unknown) => isCurrent() && this.#lose('it could not be made', cause),
    );
    this.#heard = new Places();
    return (this.#subscription = subscription);
  }

  /**
   * Tries to start listening. Once it can hear, `locate` must give the places of the latest messages.
   * That is given a promise which resolves if they are no longer wanted.
   */
  async start(
    deadline: number,
    locate: (unwanted: Promise<void>) => Promise<Readings>,
  ): Promise<void> {
    const subscription = this.connect();
    const abandoned = new Promise<never>((_, reject) => (this.#abandon = reject));
    let readings: Readings;
    try {
      await within(this.#audience.clock, deadline, Promise.race([subscription.ready, abandoned]));
      readings = await locate(abandoned.catch(ignore));
    } catch (error) {
      if (subscription === this.#subscription) this.#lose('it could not be made', error);
      return;
    }
    if (subscription !== this.#subscription) return;
    for (const place of readings) if (place) this.#heard.note(place);
    this.#silences = readings.map((place) => (place ? 0 : Infinity));
    this.#expected = [];
    this.listening = true;
    this.#audience.listening(this.missed);
  }

  /** Takes what a heartbeat saw. */
  beat(readings: Readings): void {
    if (!this.listening) return;
    if (!this.#expected.every((place) => this.#heard.covers(place))) {
      return this.#lose('a message did not arrive');
    }
    const places = (this.#expected = readings.filter((place) => place !== undefined));
    // A process that is cut off from all of Redis keeps its copies.
    if (places.length === 0) return;
    this.#silences = readings.map((place, counter) => (place ? 0 : this.#silences[counter] + 1));
    const hasNewSeries = places.some(([series]) => !this.#heard.knows(series));
    // The series in use must be the last to be forgotten.
    for (const [series] of places) this.#heard.note([series, 0]);
    if (hasNewSeries || this.#silences.includes(SILENT_BEATS)) this.#audience.listening(true);
  }

  stop(error: unknown): void {
    const subscription = this.#subscription;
    this.#subscription = undefined;
    this.listening = false;
    this.#abandon(error);
    subscription?.close();
  }

  #receive(text: string): void {
    const audience = this.#audience;
    if (text.startsWith('wake ')) return audience.wake(text.slice('wake '.length));
    try {
      const [, series, digits, sender, json] = MESSAGE.exec(text) ?? [];
      if (!json) return audience.report(new TypeError("The tier's channel had a foreign message"));
      const place = [series, Number(digits)] as const;
      const followsGap = !this.#heard.knows(series) || !this.#heard.covers([series, place[1] - 1]);
      this.#heard.note(place);
      this.#keeper.heard(place);
      if (followsGap && this.listening) audience.listening(true);
      if (sender === this.#remote.self) return;
      audience.hear(JSON.parse(json) as News);
    } catch (error) {
      this.#lose('a message could not be applied', error);
    }
  }

  #lose(why: string, cause?: unknown): void {
    const detail = cause instanceof Error && cause.message ? ` (${cause.message})` : '';
    const error = unreachable(`the tier is without its subscription: ${why}${detail}`, cause);
    this.missed = true;
    this.stop(error);
    this.#keeper.lost(error);
  }
}
