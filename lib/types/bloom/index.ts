import { type CommandSet, commandSet, type Mode } from '../../engine/family.js';
import { BloomCommands } from './commands.js';

/** The methods that `bloomFilters` adds. */
export type BloomFilters<M extends Mode> = BloomCommands<M>;

/** The commands on Bloom filters, such as `bfAdd` and `bfExists`. */
export const bloomFilters: CommandSet<'bloomFilters', keyof BloomFilters<Mode>> =
  /* @__PURE__ */ commandSet('bloomFilters', BloomCommands);
