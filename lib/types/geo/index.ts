import { type CommandSet, commandSet, type Mode } from '../../engine/family.js';
import { GeoCommands } from './commands.js';

/** The methods that `geo` adds. */
export type Geo<M extends Mode> = GeoCommands<M>;

/** The commands on places, such as `geoadd` and `geosearch`. */
export const geo: CommandSet<'geo', keyof Geo<Mode>> = /* @__PURE__ */ commandSet(
  'geo',
  GeoCommands,
);
