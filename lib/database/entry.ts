// The entry `keyloft/database`.

export { KeyloftError } from '../core/error.js';
export type { CommandSet } from '../engine/family.js';
export { bitmaps } from '../types/bitmap/index.js';
export { bloomFilters } from '../types/bloom/index.js';
export { conditionals } from '../types/conditional/index.js';
export { geo } from '../types/geo/index.js';
export { hashes } from '../types/hash/index.js';
export { hyperLogLogs } from '../types/hyperloglog/index.js';
export { json } from '../types/json/index.js';
export { lists } from '../types/list/index.js';
export { search } from '../types/search/index.js';
export { sets } from '../types/set/index.js';
export { sortedSets } from '../types/sorted-set/index.js';
export { streams } from '../types/stream/index.js';
export { strings } from '../types/string/index.js';
export {
  type CommandSetName,
  type DatabaseClass,
  type DatabaseWith,
  defineDatabase,
} from './define.js';
export { adaptiveEviction, diffing, pubSub, snapshots, sorting, watching } from './features.js';
export * from './index.js';
