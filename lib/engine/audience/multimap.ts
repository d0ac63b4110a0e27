import { KeyMap } from '../../core/key-map.js';

/** Sets of items, by names that users choose. No set is empty, and the names are in no order. */
export class Multimap<Item extends object | number> {
  /** The number of names. */
  size = 0;
  /** Most names have one item, and a set would be most of their memory and lookup time. */
  #items: KeyMap<string, Item | Set<Item>> | undefined;

  /** The items under `name`, in order of addition. The array is the caller's. */
  get(name: string): Item[] {
    const items = this.#items?.get(name);
    return items instanceof Set ? [...items] : items === undefined ? [] : [items];
  }

  /** Every name. */
  names(): string[] {
    const names: string[] = [];
    this.#items?.forEach((_, name) => names.push(name));
    return names.reverse();
  }

  /** Adds `item` under `name`, and says whether it was new there. */
  add(name: string, item: Item): boolean {
    const others = (this.#items ??= new KeyMap()).get(name);
    if (others instanceof Set) return !others.has(item) && Boolean(others.add(item));
    if (others === item) return false;
    if (others === undefined) this.size++;
    this.#items.set(name, others === undefined ? item : new Set([others, item]));
    return true;
  }

  /** Removes `item` from under `name`, and says whether it was there. */
  remove(name: string, item: Item): boolean {
    const items = this.#items?.get(name);
    if (items instanceof Set ? !items.delete(item) : items !== item) return false;
    if (!(items instanceof Set) || items.size === 0) this.delete(name);
    return true;
  }

  /** The number of items under `name`. */
  count(name: string): number {
    const items = this.#items?.get(name);
    return items instanceof Set ? items.size : items === undefined ? 0 : 1;
  }

  /** Removes all that is under `name`. */
  delete(name: string): void {
    if (this.#items?.delete(name)) this.size--;
  }
}
