import { IdList } from './stream-id-list.js';
import { partToBigInt, type StreamId } from './stream-id.js';

interface Delivered extends StreamId {
  readonly deliveredAt: number;
}

/** An entry's place, spelled as an ID: the time of its delivery, and then its own ID as one number. */
interface Place<Entry> extends StreamId {
  readonly entry: Entry;
}

/** Pending entries, the longest idle first. Take an entry out before changing its time. */
export class DeliveryOrder<Entry extends Delivered> {
  readonly #places = new IdList<Place<Entry>>();

  constructor(entries: readonly Entry[]) {
    for (const entry of entries) this.add(entry);
  }

  add(entry: Entry): void {
    this.#places.add(placeOf(entry));
  }

  delete(entry: Entry): void {
    this.#places.delete(placeOf(entry));
  }

  /** Up to `count` entries that were delivered by `time`, leaving out those that fail `test`. */
  upTo(time: number, count: number, test: (entry: Entry) => boolean): Entry[] {
    return this.#places
      .range({ ms: -Infinity, seq: 0 }, { ms: time, seq: Infinity }, count, ({ entry }) =>
        test(entry),
      )
      .map(({ entry }) => entry);
  }
}

function placeOf<Entry extends Delivered>(entry: Entry): Place<Entry> {
  const seq = (partToBigInt(entry.ms) << 64n) | partToBigInt(entry.seq);
  return { ms: entry.deliveredAt, seq, entry };
}
