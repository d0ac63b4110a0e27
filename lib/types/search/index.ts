import { type CommandSet, commandSet, type Mode } from '../../engine/family.js';
import { IndexCommands } from './commands/indexes.js';
import { QueryCommands } from './commands/queries.js';
import { Catalog } from './indexing/catalog.js';

/** The methods that `search` adds. */
export type Search<M extends Mode> = IndexCommands<M> & QueryCommands<M>;

/** The commands on indexes of hashes and JSON documents, such as `ftCreate` and `ftSearch`. */
export const search: CommandSet<'search', keyof Search<Mode>> = /* @__PURE__ */ Object.assign(
  /* @__PURE__ */ commandSet('search', IndexCommands, QueryCommands),
  { revive: (saved: string) => Catalog.from(saved) },
);
