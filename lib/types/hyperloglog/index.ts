import { type CommandSet, commandSet, type Mode } from '../../engine/family.js';
import { HyperLogLogCommands } from './commands.js';

/** The methods that `hyperLogLogs` adds. */
export type HyperLogLogs<M extends Mode> = HyperLogLogCommands<M>;

/** The commands on HyperLogLogs: `pfadd`, `pfcount` and `pfmerge`. */
export const hyperLogLogs: CommandSet<'hyperLogLogs', keyof HyperLogLogs<Mode>> =
  /* @__PURE__ */ commandSet('hyperLogLogs', HyperLogLogCommands);
