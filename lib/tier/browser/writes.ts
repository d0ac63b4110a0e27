import { wallTime } from '../../core/clock.js';
import { KeyloftError } from '../../core/error.js';
import type { Change, Invalidation } from '../../loading/tier.js';
import { toId } from '../ids.js';
import type { Parts } from './parts.js';
import type { Put } from './round.js';
import { type Notice, uniqueId } from './schema.js';
import type { Storage } from './storage.js';
import { sized } from './values.js';

/** The changes of one turn. */
interface Turn {
  readonly notice: Notice;
  readonly sets: Map<Put, unknown>;
  /** Additions to the guard, which storage has no use for. */
  readonly additions: Invalidation[];
  readonly done: Promise<void>;
}

/**
 * Takes this tab's writes to storage and to the other tabs. Their notice is broadcast at once, and
 * each tab that hears it sees that it is applied before reading again. So an invalidation holds
 * even if its own tab is closed the next moment. A `set` is a `delete`, followed by a put.
 */
export class Writes {
  readonly #parts: Parts;
  readonly #storage: Storage;
  #turn: Turn | undefined;

  constructor(parts: Parts, storage: Storage) {
    this.#parts = parts;
    this.#storage = storage;
  }

  share(change: Change): Promise<void> {
    // Whatever may throw is done before the turn is touched.
    const id = 'key' in change ? toId(change.key) : '';
    const entry = change.type === 'set' ? sized(id, change.entry) : undefined;
    const { notice, sets, additions, done } = (this.#turn ??= this.#beginTurn());
    if (change.type === 'set') {
      const place = notice.invalidations.push({ type: 'delete', key: change.key }) - 1;
      const madeAt = this.#parts.host.clock.now();
      sets.set(
        { id, entry, madeAt, since: this.#storage.seen, set: { notice, place } },
        change.key,
      );
    } else (change.type === 'exists' ? additions : notice.invalidations).push(change);
    return done;
  }

  #beginTurn(): Turn {
    const { host } = this.#parts;
    const turn: Turn = {
      notice: { id: uniqueId(), madeAt: wallTime(host.clock), invalidations: [] },
      sets: new Map(),
      additions: [],
      done: new Promise((resolve) => host.defer(() => resolve(this.#send(turn)))),
    };
    return turn;
  }

  async #send({ notice, sets, additions }: Turn): Promise<void> {
    const { channel, config } = this.#parts;
    const storage = this.#storage;
    this.#turn = undefined;
    if (additions.length > 0) channel.post({ invalidations: additions });
    if (notice.invalidations.length === 0) return;
    const applied = storage.submit(notice);
    channel.post({ notice });
    const contested = await Promise.all([...sets.keys()].map((put) => storage.put(put)));
    // Another tab loaded these between the notice and the put, and holds what it loaded.
    const keys = [...sets.values()].filter((_, place) => contested[place]);
    if (keys.length > 0)
      channel.post({ invalidations: keys.map((key) => ({ type: 'delete', key })) });
    // Where storage is denied altogether, there is no old entry that could come back.
    if ((await applied) || !storage.hasOpened) return;
    throw new KeyloftError(`UNREACHABLE IndexedDB did not confirm a write to ${config.name}`);
  }
}
