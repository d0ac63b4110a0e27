// A few short rows of member and value, packed into one string: each cell is a character that
// holds its length, then its text. On the heap a separate string costs a header and a pointer, 24
// bytes and padding, which is several times the typical field; here it costs one byte.
// A row is addressed by its offset.

import { detach } from '../../../encoding/heap.js';

// A lookup walks the packed rows and a write copies them, so these bound the cost of both.
export const MOST_PACKED_ROWS = 32;
export const LONGEST_PACKED = 1024;

/** The longest cell whose length character is still stored in one byte. */
export const LONGEST_CELL = 255;

/** The offset of the cell after the one at `offset`. */
export function nextCell(packed: string, offset: number): number {
  return offset + 1 + packed.charCodeAt(offset);
}

/** The offset of the row after the one at `offset`. */
export function nextRow(packed: string, offset: number): number {
  return nextCell(packed, nextCell(packed, offset));
}

/** The offset of the row that is `count` rows after the one at `offset`. */
export function skipRows(packed: string, offset: number, count: number): number {
  for (; count > 0; count--) offset = nextRow(packed, offset);
  return offset;
}

/** The text of the cell at `offset`. */
export function readCell(packed: string, offset: number): string {
  return packed.slice(offset + 1, nextCell(packed, offset));
}

/** `text` as a cell. */
export function toCell(text: string): string {
  return String.fromCharCode(text.length) + text;
}

/** The rows of `members` and their `values`, or `undefined` if a cell is too long. */
export function packRows(members: string[], values?: string[]): string | undefined {
  let packed = '';
  for (let i = 0; i < members.length; i++) {
    const value = values ? values[i] : '';
    if (members[i].length > LONGEST_CELL || value.length > LONGEST_CELL) return undefined;
    packed += toCell(members[i]) + toCell(value);
  }
  return flatten(packed);
}

/** Has the engine copy the pieces of a sum of strings into one, at half the cost of a join. */
export function flatten(packed: string): string {
  return packed.charCodeAt(0) >= 0 ? packed : '';
}

/** The offset of the row of `member`, or -1. */
export function findRow(packed: string, member: string): number {
  for (let offset = 0; offset < packed.length;) {
    const length = packed.charCodeAt(offset);
    if (length === member.length) {
      // Backwards, because names in one collection tend to share a prefix.
      let left = length;
      while (left > 0 && packed.charCodeAt(offset + left) === member.charCodeAt(left - 1)) left--;
      if (left === 0) return offset;
    }
    offset = nextCell(packed, offset + 1 + length);
  }
  return -1;
}

/** The cell at `offset` and the same cell of each later row. */
export function readColumn(packed: string, offset: number): string[] {
  const column: string[] = [];
  for (let wanted = true; offset < packed.length; wanted = !wanted) {
    if (wanted) column.push(readCell(packed, offset));
    offset = nextCell(packed, offset);
  }
  return column;
}

/** `packed` with `cells` in place of everything from `start` up to `end`. */
export function replaceCells(packed: string, start: number, end: number, cells: string): string {
  // Joining makes one flat string, where `+` would keep the pieces and the old string alive.
  return [packed.slice(0, start), cells, packed.slice(end)].join('');
}

/** `packed` without everything from `start` up to `end`. */
export function removeCells(packed: string, start: number, end: number): string {
  // When one piece is all that is left, joining returns it as it is: a slice of the old string.
  const isOnePiece = start === 0 || end === packed.length;
  if (!isOnePiece) return replaceCells(packed, start, end, '');
  return detach(start === 0 ? packed.slice(end) : packed.slice(0, start));
}
