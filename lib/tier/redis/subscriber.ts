import type { Clock } from '../../core/clock.js';
import type { KeyloftError } from '../../core/error.js';
import type { News } from './changes.js';
import { unreachable, within } from './deadline.js';
import { type Driver, ignore, type Subscription } from './driver.js';
import { type Place, Places } from './places.js';
import type { Remote } from './remote.js';

const MESSAGE = /^(\S+) (\d+) (\S+) (.*)$/s;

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
 * still not arrived ends the subscription, just as a broken connection does. A counter that Redis
 * has evicted begins a new series, which is no sign of a loss.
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
    locate: (unwanted: Promise<void>) => Promise<Place[]>,
  ): Promise<void> {
    const subscription = this.connect();
    const abandoned = new Promise<never>((_, reject) => (this.#abandon = reject));
    let places: Place[];
    try {
      await within(this.#audience.clock, deadline, Promise.race([subscription.ready, abandoned]));
      places = await locate(abandoned.catch(ignore));
    } catch (error) {
      if (subscription === this.#subscription) this.#lose('it could not be made', error);
      return;
    }
    if (subscription !== this.#subscription) return;
    for (const place of places) this.#heard.note(place);
    this.#expected = [];
    this.listening = true;
    this.#audience.listening(this.missed);
  }

  /** Takes the places that a heartbeat saw. */
  beat(places: Place[]): void {
    if (!this.listening) return;
    if (this.#expected.every((place) => this.#heard.covers(place))) this.#expected = places;
    else this.#lose('a message did not arrive');
    // The series in use must be the last to be forgotten.
    for (const [series] of places) this.#heard.note([series, 0]);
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
      const followsGap = !this.#heard.covers([series, place[1] - 1]);
      this.#heard.note(place);
      this.#keeper.heard(place);
      if (followsGap && this.listening) audience.listening(true);
      if (sender === this.#remote.self) return;
      const news = JSON.parse(json) as News;
      // A series that is unknown here ended before this subscription began.
      if (news.ended && this.#heard.covers([news.ended[0], 1])) this.#expected.push(news.ended);
      audience.hear(news);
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
