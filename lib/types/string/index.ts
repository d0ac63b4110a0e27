import { type CommandSet, commandSet, type Mode } from '../../engine/family.js';
import { StringCommands } from './commands.js';

/** The methods that `strings` adds. */
export interface Strings<M extends Mode> extends StringCommands<M> {}

/** The commands on strings and counters, such as `get`, `set` and `incr`. */
export const strings: CommandSet<'strings', keyof Strings<Mode>> = /* @__PURE__ */ commandSet(
  'strings',
  StringCommands,
);
