import { type CommandSet, commandSet, type Mode } from '../../engine/family.js';
import { ConditionalCommands } from './commands.js';

/** The methods that `conditionals` adds. */
export type Conditionals<M extends Mode> = ConditionalCommands<M>;

/** `delex`, `delifeq`, `digest` and `msetex`, and what `set` needs for `ifEq` and its kin. */
export const conditionals: CommandSet<'conditionals', keyof Conditionals<Mode>> =
  /* @__PURE__ */ commandSet('conditionals', ConditionalCommands);
