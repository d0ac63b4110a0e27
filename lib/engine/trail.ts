/**
 * Hears of each change to one structure, as a name and its arguments. It is called in mid-change,
 * so it must not change the structure itself.
 *
 * Few structures ever have one. Their `trail` is therefore only declared, which takes no memory.
 */
export interface Trail<Change> {
  add(change: Change): void;
}
