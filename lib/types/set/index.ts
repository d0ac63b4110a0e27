import { type CommandSet, commandSet, type Mode } from '../../engine/family.js';
import { SetCommands } from './commands.js';

/** The methods that `sets` adds. */
export type Sets<M extends Mode> = SetCommands<M>;

/** The commands on sets, such as `sadd` and `sinter`. */
export const sets: CommandSet<'sets', keyof Sets<Mode>> = /* @__PURE__ */ commandSet(
  'sets',
  SetCommands,
);
