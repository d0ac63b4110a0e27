import type { Invalidation } from '../../loading/tier.js';
import { toId } from '../ids.js';
import { type Applied, type Notice, resultOf, type State, type Stores } from './schema.js';
import { storedBytes } from './values.js';

/** About a thousand small notices. A load that outlasts them all is not stored. */
const LOG_BYTES = 512 * 1024;

/** How many rows are read at a time to shorten the log. */
const TRIM_BATCH = 16;

/** The target of a `clear`. No id looks like this, or like a tag's target. */
const EVERYTHING = '*';

const tagTarget = (tag: string): string => `#${tag}`;

function targetOf(invalidation: Invalidation): string {
  if (invalidation.type === 'clear') return EVERYTHING;
  return invalidation.type === 'deleteTag' ? tagTarget(invalidation.tag) : toId(invalidation.key);
}

/** The latest notices that were applied, for the length of one transaction. */
export class Log {
  readonly #rows: IDBObjectStore;
  readonly #state: State;

  constructor({ log }: Stores, state: State) {
    this.#rows = log;
    this.#state = state;
  }

  /** Those of the notices that have not been applied, once each. */
  async lacks(notices: readonly Notice[]): Promise<Notice[]> {
    const distinct = [...new Map(notices.map((notice) => [notice.id, notice])).values()];
    const serials = await Promise.all(distinct.map((notice) => this.serialOf(notice)));
    return distinct.filter((_, position) => serials[position] === undefined);
  }

  serialOf({ id }: Notice): Promise<number | undefined> {
    return resultOf(this.#rows.index('id').getKey(id)) as Promise<number | undefined>;
  }

  append(notice: Notice): void {
    const row: Applied = { ...notice, serial: ++this.#state.serial, bytes: storedBytes(notice) };
    this.#rows.put(row);
    this.#state.logBytes += row.bytes;
  }

  async since(serial: number): Promise<History> {
    return new History(await resultOf(this.#rows.getAll(IDBKeyRange.lowerBound(serial, true))));
  }

  /** Cuts the oldest rows, but none after `serial`, which other tabs may be about to ask for. */
  async trim(serial: number): Promise<void> {
    const state = this.#state;
    while (state.logBytes > LOG_BYTES) {
      const range = IDBKeyRange.upperBound(serial);
      const oldest = await resultOf<Applied[]>(this.#rows.getAll(range, TRIM_BATCH));
      if (oldest.length === 0) return;
      for (const row of oldest) state.logBytes -= row.bytes;
      state.horizon = oldest.at(-1)!.serial;
      this.#rows.delete(IDBKeyRange.upperBound(state.horizon));
    }
  }
}

/** The end of the log, by what each invalidation was aimed at. */
export class History {
  readonly rows: readonly Applied[];
  /** For each target, the rows that name it, with the last place in each where they do. */
  readonly #byTarget = new Map<string, Map<Applied, number>>();

  constructor(rows: readonly Applied[]) {
    this.rows = rows;
    for (const row of rows) {
      row.invalidations.forEach((invalidation, place) => {
        const target = targetOf(invalidation);
        const places = this.#byTarget.get(target) ?? new Map<Applied, number>();
        this.#byTarget.set(target, places.set(row, place));
      });
    }
  }

  /** The invalidations that would remove an entry, each as its row and its place there. */
  against(id: string, tags: readonly string[] = []): [row: Applied, place: number][] {
    const targets = [EVERYTHING, id, ...tags.map(tagTarget)];
    return targets.flatMap((target) => [...(this.#byTarget.get(target) ?? [])]);
  }
}
