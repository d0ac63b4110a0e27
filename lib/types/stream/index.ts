import { type CommandSet, commandSet, type Mode } from '../../engine/family.js';
import { StreamClaimCommands } from './commands/claim.js';
import { StreamCommands } from './commands/entries.js';
import { StreamGroupCommands } from './commands/group.js';
import { StreamInfoCommands } from './commands/info.js';
import { StreamReadCommands } from './commands/read.js';
import { StreamDeleteCommands } from './commands/references.js';

/** The methods that `streams` adds. */
export interface Streams<M extends Mode>
  extends
    StreamCommands<M>,
    StreamReadCommands<M>,
    StreamGroupCommands<M>,
    StreamClaimCommands<M>,
    StreamDeleteCommands<M>,
    StreamInfoCommands<M> {}

/** The commands on streams and their consumer groups, such as `xadd` and `xreadgroup`. */
export const streams: CommandSet<'streams', keyof Streams<Mode>> = /* @__PURE__ */ commandSet(
  'streams',
  StreamCommands,
  StreamReadCommands,
  StreamGroupCommands,
  StreamClaimCommands,
  StreamDeleteCommands,
  StreamInfoCommands,
);
