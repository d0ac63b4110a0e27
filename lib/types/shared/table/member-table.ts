import { detach, OBJECT_BYTES, POINTER_BYTES, stringBytes } from '../../../encoding/heap.js';
import { IndexedRows } from './indexed-rows.js';
import {
  findRow,
  LONGEST_CELL,
  LONGEST_PACKED,
  MOST_PACKED_ROWS,
  nextCell,
  nextRow,
  packRows,
  readCell,
  readColumn,
  removeCells,
  replaceCells,
  skipRows,
  toCell,
} from './packed-rows.js';

/** The table itself, with the two fields that a hash or a set adds. */
const TABLE_BYTES = OBJECT_BYTES + 4 * POINTER_BYTES;

/**
 * Distinct members, each with a value, in the order in which they were added: the storage under
 * hashes and sets. A small table is one packed string. Once it outgrows that, it is indexed.
 */
export class MemberTable {
  #rows: string | IndexedRows = '';
  #size = 0;

  /** The number of members. */
  get size(): number {
    return this.#size;
  }

  /** An estimate of the heap that the table holds. */
  get bytes(): number {
    const rows = this.#rows;
    return TABLE_BYTES + (typeof rows === 'string' ? stringBytes(rows) : rows.bytes);
  }

  has(member: string): boolean {
    const rows = this.#rows;
    return (typeof rows === 'string' ? findRow(rows, member) : rows.find(member)) >= 0;
  }

  get(member: string): string | undefined {
    const rows = this.#rows;
    if (typeof rows === 'string') {
      const offset = findRow(rows, member);
      return offset < 0 ? undefined : readCell(rows, nextCell(rows, offset));
    }
    const position = rows.find(member);
    return position < 0 ? undefined : rows.valueAt(position);
  }

  /** Removes `member`, and tells whether it was there. */
  delete(member: string): boolean {
    const rows = this.#rows;
    if (typeof rows === 'string') {
      const offset = findRow(rows, member);
      if (offset < 0) return false;
      this.#rows = removeCells(rows, offset, nextRow(rows, offset));
    } else {
      const position = rows.find(member);
      if (position < 0) return false;
      rows.removeAt(position);
    }
    this.#size--;
    return true;
  }

  /** The member at a position below `size`. Positions suit `samplePositions` and `scanPositions`. */
  memberAt(position: number): string {
    const rows = this.#rows;
    if (typeof rows !== 'string') return rows.memberAt(position);
    return readCell(rows, skipRows(rows, 0, position));
  }

  /** Every member, in order. */
  members(): string[] {
    const rows = this.#rows;
    return typeof rows === 'string' ? readColumn(rows, 0) : rows.members();
  }

  /** Every value, in the order of `members`. */
  values(): string[] {
    const rows = this.#rows;
    if (typeof rows !== 'string') return rows.values();
    return rows === '' ? [] : readColumn(rows, nextCell(rows, 0));
  }

  /** Whether the members are packed into one string, and so are not strings of their own. */
  protected get isPacked(): boolean {
    return typeof this.#rows === 'string';
  }

  /** The table's own string for `member` if it has one, or else a copy that is fit to keep. */
  protected shared(member: string): string {
    const rows = this.#rows;
    const position = typeof rows === 'string' ? -1 : rows.find(member);
    return position < 0 ? detach(member) : this.memberAt(position);
  }

  /** Gives `member` a value, and tells whether it is new. Up to `mostCompact` members stay in order. */
  protected put(member: string, value: string, mostCompact: number): boolean {
    let rows = this.#rows;
    if (typeof rows === 'string') {
      const offset = findRow(rows, member);
      const isNew = offset < 0;
      const start = isNew ? rows.length : nextCell(rows, offset);
      const end = isNew ? start : nextCell(rows, start);
      const fits =
        member.length <= LONGEST_CELL &&
        value.length <= LONGEST_CELL &&
        rows.length <= LONGEST_PACKED &&
        !(isNew && this.#size === MOST_PACKED_ROWS);
      if (fits) {
        const cells = isNew ? toCell(member) + toCell(value) : toCell(value);
        this.#rows = replaceCells(rows, start, end, cells);
        if (isNew) this.#size++;
        return isNew;
      }
      this.#rows = rows = IndexedRows.from(
        this.members().map(detach),
        this.values().map(detach),
        mostCompact,
      );
    }
    const isNew = rows.put(member, value, mostCompact);
    this.#size = rows.size;
    return isNew;
  }

  /** Replaces the contents in one go, which spares a small table a copy for each member. */
  protected load(members: string[], mostCompact: number, values?: string[]): void {
    const count = members.length;
    const small = count <= MOST_PACKED_ROWS;
    if (small && members.some((member, i) => members.indexOf(member) < i)) {
      const latest = new Map(members.map((member, i) => [member, values?.[i] ?? '']));
      return this.load([...latest.keys()], mostCompact, [...latest.values()]);
    }
    const packed = small ? packRows(members, values) : undefined;
    if (packed === undefined || packed.length > LONGEST_PACKED) {
      this.#rows = IndexedRows.from(members, values, mostCompact);
      this.#size = this.#rows.size;
    } else {
      this.#rows = packed;
      this.#size = count;
    }
  }

  /** Takes on the contents of `source`, sharing nothing that can change. */
  protected copy(source: MemberTable): void {
    const rows = source.#rows;
    this.#rows = typeof rows === 'string' ? rows : rows.clone();
    this.#size = source.#size;
  }
}
