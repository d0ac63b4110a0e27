import type { CommandTable } from '../../protocol/command-table.js';

/** The ACL categories of a Redis with no modules, in its order. */
export const CATEGORIES: readonly string[] = (
  'keyspace read write set sortedset list hash string bitmap hyperloglog geo stream pubsub ' +
  'admin fast slow blocking dangerous connection transaction scripting'
).split(' ');

/** Every category of a server. Those of its modules come last. */
export function categoriesOf({ groups }: CommandTable): string[] {
  return [...new Set([...CATEGORIES, ...groups.flatMap(({ categories }) => categories)])];
}
