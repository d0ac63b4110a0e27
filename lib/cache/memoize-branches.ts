import { LONGEST_ENGINE_KEY } from '../core/keys/key-folder.js';
import { type SmallMap, withRoom } from '../core/small-map.js';

/** The engine hashes a string by its value if it is an index, and by its length if it is huge. */
const isHashedWeakly = (key: unknown): boolean =>
  typeof key === 'string' && (key.length > LONGEST_ENGINE_KEY || /^\d+$/.test(key));

/**
 * A `Map` with a shortcut for numbers. Each has one place in a small table, which the last to be
 * found there holds, so keys that clash only lose the shortcut. Strings have none: hashing one here
 * costs as much as the engine's whole lookup.
 */
export class Branches<Value> {
  size = 0;
  map: SmallMap<unknown, Value> = new Map();
  /** Pairs of a key and its value. Once there is a number, there are a few places for each key. */
  #pairs: unknown[] = [];
  #shift = 31;

  get(key: unknown): Value | undefined {
    if (typeof key !== 'number') return this.map.get(key);
    const at = this.#placeOf(key);
    return this.#pairs[at] === key ? (this.#pairs[at + 1] as Value) : this.#find(key, at);
  }

  /** Adds a key that is absent. */
  add(key: unknown, value: Value): this {
    this.size++;
    if (isHashedWeakly(key)) this.map = withRoom(this.map);
    this.map.set(key, value);
    if (typeof key === 'number' && 4 * this.size > this.#pairs.length) this.#resize();
    return this;
  }

  delete(key: unknown): void {
    if (this.map.delete(key)) this.size--;
    if (16 * (this.size + 1) < this.#pairs.length) this.#resize();
    if (typeof key === 'number') this.#hold(this.#placeOf(key));
  }

  #find(key: number, at: number): Value | undefined {
    const value = this.map.get(key);
    if (value !== undefined) this.#hold(at, key, value);
    return value;
  }

  #hold(at: number, key?: number, value?: Value): void {
    this.#pairs[at] = key;
    this.#pairs[at + 1] = value;
  }

  #placeOf(key: number): number {
    return (Math.imul(key, 0x9e3779b1) >>> this.#shift) << 1;
  }

  #resize(): void {
    this.#shift = Math.clz32(2 * this.size + 1);
    this.#pairs = new Array<unknown>(2 ** (33 - this.#shift)).fill(undefined);
  }
}
