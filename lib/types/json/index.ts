import { type CommandSet, commandSet, type Mode } from '../../engine/family.js';
import { JsonArrayCommands } from './commands/arrays.js';
import { JsonReadCommands } from './commands/reads.js';
import { JsonScalarCommands } from './commands/scalars.js';
import { JsonWriteCommands } from './commands/writes.js';

/** The methods that `json` adds. */
export type Json<M extends Mode> = JsonReadCommands<M> &
  JsonWriteCommands<M> &
  JsonScalarCommands<M> &
  JsonArrayCommands<M>;

/** The commands on JSON documents, such as `jsonSet` and `jsonGet`. */
export const json: CommandSet<'json', keyof Json<Mode>> = /* @__PURE__ */ commandSet(
  'json',
  JsonReadCommands,
  JsonWriteCommands,
  JsonScalarCommands,
  JsonArrayCommands,
);
