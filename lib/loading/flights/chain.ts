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
    const previous = (item.previous = atFront ? undefined : this.last);
    const next = (item.next = atFront ? this.first : undefined);
    if (previous === undefined) this.first = item;
    else previous.next = item;
    if (next === undefined) this.last = item;
    else next.previous = item;
  }

  remove(item: Item): void {
    const { previous, next } = item;
    if (previous === undefined) this.first = next;
    else previous.next = next;
    if (next === undefined) this.last = previous;
    else next.previous = previous;
    item.previous = item.next = undefined;
  }
}
