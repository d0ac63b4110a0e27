import type { News } from './changes.js';
import { ignore } from './driver.js';
import type { Place } from './places.js';
import type { Remote } from './remote.js';

/** How many of a counter's past series are remembered. */
const MOST_ENDED = 16;

/** One of the keys that number a name's messages, and what this process knows of it. */
export class Counter {
  readonly #remote: Remote;
  readonly #key: string;
  readonly #onRollback: () => void;
  /** The furthest place that it is known to have reached. */
  #reached: Place | undefined;
  /** Series that it has left behind. It returns to one if a former primary comes back as it was. */
  #ended: readonly string[] = [];

  /** `onRollback` is called if Redis turns out to have lost writes that it had taken. */
  constructor(remote: Remote, key: string, onRollback: () => void) {
    this.#remote = remote;
    this.#key = key;
    this.#onRollback = onRollback;
  }

  /** Publishes `news`, if it is given, and gives the place of the latest message. */
  async announce(news?: News): Promise<Place> {
    // Replies can overtake each other, so one is judged by what was known before its request.
    const [before, ended] = [this.#reached, this.#ended];
    const place = await this.#remote.announce(this.#key, news);
    const [series, number] = place;
    if (before && before[0] !== series && !this.#ended.includes(before[0])) {
      this.#ended = [before[0], ...this.#ended].slice(0, MOST_ENDED);
    }
    if (ended.includes(series)) {
      if (this.#ended.includes(series)) this.#rollBack(series);
    } else if (before?.[0] === series && before[1] > number - (news ? 1 : 0)) {
      if (this.#reached?.[0] === series) this.#rollBack(series);
    } else if (this.#reached?.[0] === series) this.note(place);
    else this.#reached = place;
    return place;
  }

  /** Takes note of a message, which may have come through another counter. */
  note(place: Place): void {
    if (this.#reached?.[0] === place[0] && this.#reached[1] < place[1]) this.#reached = place;
  }

  #rollBack(series: string): void {
    // Other replies that are on their way must not report it again.
    this.#reached = undefined;
    this.#ended = this.#ended.filter((other) => other !== series);
    // A series that used its numbers twice would hide lost messages, so it ends here.
    this.#remote.unlink(this.#key).catch(ignore);
    this.#onRollback();
  }
}
