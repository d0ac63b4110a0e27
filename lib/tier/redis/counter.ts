import type { News } from './changes.js';
import { ignore } from './driver.js';
import type { Place } from './places.js';
import type { Remote } from './remote.js';

/** One of the keys that number a name's messages, and what this process knows of it. */
export class Counter {
  readonly #remote: Remote;
  readonly #key: string;
  readonly #onRollback: () => void;
  /** The furthest place that it is known to have reached. */
  #reached: Place | undefined;
  /** The place of the latest message that this process sent through it. */
  #sent: Place | undefined;

  /** `onRollback` is called if Redis turns out to have lost writes that it had taken. */
  constructor(remote: Remote, key: string, onRollback: () => void) {
    this.#remote = remote;
    this.#key = key;
    this.#onRollback = onRollback;
  }

  /** Publishes `news`, if it is given, and gives the place of the latest message. */
  async announce(news?: News): Promise<Place> {
    const before = this.#reached;
    const place = await this.#remote.announce(this.#key, news);
    const [series, number] = place;
    if (before?.[0] === series && before[1] > number - (news ? 1 : 0)) this.#rollBack(series);
    else if (this.#reached?.[0] === series) this.note(place);
    else this.#reached = place;

    // With the counter gone, only its writers can say how far the others should have heard.
    if (this.#sent && this.#sent[0] !== series) {
      this.#remote.announce(this.#key, { ended: this.#sent }).catch(ignore);
      this.#sent = undefined;
    }
    if (news && !(this.#sent && this.#sent[1] > number)) this.#sent = place;
    return place;
  }

  /** Takes note of a message, which may have come through another counter. */
  note(place: Place): void {
    if (this.#reached?.[0] === place[0] && this.#reached[1] < place[1]) this.#reached = place;
  }

  #rollBack(series: string): void {
    if (this.#reached?.[0] !== series) return;
    this.#reached = undefined;
    // A series that used its numbers twice would hide lost messages, so it ends here.
    this.#remote.unlink(this.#key).catch(ignore);
    this.#onRollback();
  }
}
