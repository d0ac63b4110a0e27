/** Something that can be in a `Chain`. */
export interface Linked<Item> {
  previous: Item | undefined;
  next: Item | undefined;
}

/** Items in order. They carry the links themselves, so any of them can leave in O(1). */
export class Chain<Item extends Linked<Item>> {
  first: Item | undefined;
  last: Item | undefined;

  /** Adds `item` at the end, or else at the front. */
  add(item: Item, atFront?: boolean): void {
    const next = atFront ? this.first : undefined;
    this.#link(atFront ? undefined : this.last, item);
    this.#link(item, next);
  }

  remove(item: Item): void {
    this.#link(item.previous, item.next);
    item.previous = item.next = undefined;
  }

  #link(left: Item | undefined, right: Item | undefined): void {
    if (left) left.next = right;
    else this.first = right;
    if (right) right.previous = left;
    else this.last = left;
  }
}
