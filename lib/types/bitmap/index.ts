import { type CommandSet, commandSet, type Mode } from '../../engine/family.js';
import { BitmapCommands } from './commands.js';

/** The methods that `bitmaps` adds. */
export type Bitmaps<M extends Mode> = BitmapCommands<M>;

/** The commands on the bits of strings, such as `setbit` and `bitfield`. */
export const bitmaps: CommandSet<'bitmaps', keyof Bitmaps<Mode>> = /* @__PURE__ */ commandSet(
  'bitmaps',
  BitmapCommands,
);
