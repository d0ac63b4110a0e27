import { type CommandSet, commandSet, type Mode } from '../../engine/family.js';
import { HashCommands } from './commands.js';
import { HashExpiryCommands } from './expiry-commands.js';

/** The methods that `hashes` adds. */
export interface Hashes<M extends Mode> extends HashCommands<M>, HashExpiryCommands<M> {}

/** The commands on hashes and their fields' deadlines, such as `hset` and `hexpire`. */
export const hashes: CommandSet<'hashes', keyof Hashes<Mode>> = /* @__PURE__ */ commandSet(
  'hashes',
  HashCommands,
  HashExpiryCommands,
);
