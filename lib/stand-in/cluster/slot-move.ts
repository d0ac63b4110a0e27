import { KeyloftError } from '../../core/error.js';
import { Inspectable, SUMMARY } from '../../core/inspectable.js';
import { check } from '../../core/options.js';
import { slotOf } from '../../encoding/slot.js';
import { toText, type Key } from '../../engine/arguments.js';
import type { Shard, Topology } from './topology.js';

/** A slot that is on its way to another shard. Its owner answers ASK for the keys that it lacks. */
export class SlotMove extends Inspectable {
  /** The number of the slot. */
  readonly slot: number;
  readonly #topology: Topology;
  readonly #from: Shard;
  readonly #to: Shard;

  /** @internal */
  constructor(topology: Topology, slot: number, to: Shard) {
    super();
    const from = topology.ownerOf(slot);
    if (from === to) throw new KeyloftError(`ERR That shard already has slot ${slot}`);
    if ((from.migrating.get(slot) ?? to) !== to) {
      throw new KeyloftError(`ERR Slot ${slot} is already moving to another shard`);
    }
    from.migrating.set(slot, to);
    to.importing.set(slot, from);
    this.slot = slot;
    this.#topology = topology;
    this.#from = from;
    this.#to = to;
  }

  /** Moves these keys of the slot, with their deadlines. One that is missing is passed over. */
  moveKeys(...keys: Key[]): void {
    const names = keys.map((key) => toText(key));
    for (const name of names) {
      check('key', name, [`in slot ${this.slot}`, () => slotOf(name) === this.slot]);
    }
    this.#step(() => transfer(names, this.#from, this.#to));
  }

  /** Moves the rest of the keys, and hands the slot over. Its former owner then answers MOVED. */
  finish(): void {
    this.#step(() => {
      transfer(this.#from.keysIn(this.slot), this.#from, this.#to);
      this.#topology.assign(this.slot, this.#to);
    });
  }

  /** Brings the keys back, and leaves the slot with its owner. */
  cancel(): void {
    this.#step(() => {
      transfer(this.#to.keysIn(this.slot), this.#to, this.#from);
      this.#topology.stabilise(this.slot);
      this.#topology.changed();
    });
  }

  /** @internal */
  [SUMMARY](): object {
    return { slot: this.slot };
  }

  #step(work: () => void): void {
    if (this.#from.migrating.get(this.slot) !== this.#to) {
      throw new KeyloftError(`ERR The move of slot ${this.slot} has ended`);
    }
    this.#from.primary.server.scheduler.exclusively(work);
  }
}

/** As MIGRATE does, it restores each key and then deletes it, so a refusal loses nothing. */
function transfer(keys: readonly string[], from: Shard, to: Shard): void {
  const [source, target] = [from, to].map(({ primary }) => primary.server.database(0));
  for (const key of keys) {
    from.engine.atomically(() => {
      const payload = source.dump(key);
      if (payload === null) return;
      const deadline = source.pexpiretime(key);
      target.restore(key, deadline < 0 ? 0 : deadline, payload, { absTtl: true, replace: true });
      source.del(key);
    });
  }
}
