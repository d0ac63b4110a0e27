// What the commands on collections do alike.

import type { Random } from '../../core/random.js';
import type { Key } from '../../engine/arguments.js';
import type { Store } from '../../engine/store.js';
import { sample } from './sampling.js';
import type { Scan } from './scan.js';
import type { MemberTable } from './table/member-table.js';

/** Makes each of `texts` fit to be stored, in place. */
export function keepAll(store: Store, texts: string[]): string[] {
  for (let i = 0; i < texts.length; i++) texts[i] = store.keep(texts[i]);
  return texts;
}

/** Deletes `members` from `collection`, which is what `key` holds, and counts those that it had. */
export function deleteMembers(
  store: Store,
  key: Key,
  collection: { delete(member: string): boolean } | undefined,
  members: string[],
  event: string,
): number {
  let deleted = 0;
  for (const member of members) if (collection?.delete(member)) deleted++;
  return store.changedElements(key, event, deleted);
}

/** Random members or fields. `count` is as for SRANDMEMBER. */
export function sampleMembers(table: MemberTable, count: number, random: Random): string[] {
  if (count >= table.size) return table.members();
  return sample(table.size, count, random).map((position) => table.memberAt(position));
}

/** The members or fields of one step of a scan. As in Redis, a compact collection comes whole. */
export function scanMembers(
  table: (MemberTable & { encoding: string }) | undefined,
  scan: Scan,
): [cursor: number, members: string[]] {
  if (table?.encoding !== 'hashtable') return [0, table?.members().filter(scan.matches) ?? []];
  const members: string[] = [];
  const cursor = scan.step(table.size, 0, (position) => members.push(table.memberAt(position)));
  return [cursor, members.filter(scan.matches)];
}
