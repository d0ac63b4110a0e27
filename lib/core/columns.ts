// Entries live in dense slots, 0 to size - 1, and each kind of bookkeeping is a column: an array
// indexed by slot. Removing an entry moves the last one into its place.

/** Bookkeeping that follows the entries as they move and as storage grows and shrinks. */
export interface Columns {
  /** Makes room for exactly `capacity` slots, keeping those that are in use. */
  resize(capacity: number): void;
  /** Carries the entry in `from` over to the vacant slot `to`. */
  move(from: number, to: number): void;
}

type TypedColumn = Uint8Array | Int32Array | Float64Array;

/** A copy of `column` with another length. New cells hold `blank`. */
export function resized<Column extends TypedColumn>(
  column: Column,
  length: number,
  blank = 0,
): Column {
  const copy = new (column.constructor as new (length: number) => Column)(length);
  copy.set(length < column.length ? column.subarray(0, length) : column);
  if (blank !== 0) copy.fill(blank, column.length);
  return copy;
}

/** V8 makes a hash table of an array that is given a greater length than this. */
const LONGEST_SETTABLE = 2 ** 25;

/** `array` or a copy of it, with another length and none of the spare room that `push` would leave. */
export function resizedArray<Item>(array: Item[], length: number): Item[] {
  // This is the quickest, but leaves spare room after a short step.
  if (length > 2 * array.length && length <= LONGEST_SETTABLE)
    return Object.assign(array, { length });
  return length < array.length
    ? array.slice(0, length)
    : array.concat(new Array<Item>(length - array.length));
}
