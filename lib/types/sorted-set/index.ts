import { type CommandSet, commandSet, type Mode } from '../../engine/family.js';
import { SortedSetAlgebraCommands } from './commands/algebra.js';
import { SortedSetCommands } from './commands/members.js';
import { SortedSetPopCommands } from './commands/pop.js';
import { SortedSetRangeCommands } from './commands/range.js';

/** The methods that `sortedSets` adds. */
export interface SortedSets<M extends Mode>
  extends
    SortedSetCommands<M>,
    SortedSetRangeCommands<M>,
    SortedSetPopCommands<M>,
    SortedSetAlgebraCommands<M> {}

/** The commands on sorted sets, such as `zadd` and `zrange`. */
export const sortedSets: CommandSet<'sortedSets', keyof SortedSets<Mode>> =
  /* @__PURE__ */ commandSet(
    'sortedSets',
    SortedSetCommands,
    SortedSetRangeCommands,
    SortedSetPopCommands,
    SortedSetAlgebraCommands,
  );
