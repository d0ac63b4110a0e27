import { positionsOf } from '../../persistence/journal/codec.js';
import type { MemberTable } from './table/member-table.js';

/** A hash or set of up to this many members keeps their order, and so must its copy. */
const MOST_ORDERED = 512;

/** The members for a journal's copy, of a table that may change as it is walked. */
export function* membersOf(table: MemberTable): Generator<string> {
  if (table.size <= MOST_ORDERED) yield* table.members();
  else for (const position of positionsOf(table)) yield table.memberAt(position);
}
