import { type CommandSet, commandSet, type Mode } from '../../engine/family.js';
import { ListCommands } from './commands.js';

/** The methods that `lists` adds. */
export type Lists<M extends Mode> = ListCommands<M>;

/** The commands on lists, such as `lpush` and `blpop`. */
export const lists: CommandSet<'lists', keyof Lists<Mode>> = /* @__PURE__ */ commandSet(
  'lists',
  ListCommands,
);
