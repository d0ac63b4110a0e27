import type { CommandSet, Mode } from '../engine/family.js';
import { type Bitmaps, bitmaps } from './bitmap/index.js';
import { type BloomFilters, bloomFilters } from './bloom/index.js';
import { type Conditionals, conditionals } from './conditional/index.js';
import { type Geo, geo } from './geo/index.js';
import { type Hashes, hashes } from './hash/index.js';
import { type HyperLogLogs, hyperLogLogs } from './hyperloglog/index.js';
import { type Json, json } from './json/index.js';
import { type Lists, lists } from './list/index.js';
import type { TypeFolder } from './listing.js';
import { type Search, search } from './search/index.js';
import { type Sets, sets } from './set/index.js';
import { type SortedSets, sortedSets } from './sorted-set/index.js';
import { type Streams, streams } from './stream/index.js';
import { type Strings, strings } from './string/index.js';

/** The methods that each folder adds to a database in mode `M`. */
export interface TypeMethods<M extends Mode> {
  strings: Strings<M>;
  conditionals: Conditionals<M>;
  bitmaps: Bitmaps<M>;
  hyperLogLogs: HyperLogLogs<M>;
  hashes: Hashes<M>;
  lists: Lists<M>;
  sets: Sets<M>;
  sortedSets: SortedSets<M>;
  geo: Geo<M>;
  streams: Streams<M>;
  bloomFilters: BloomFilters<M>;
  json: Json<M>;
  search: Search<M>;
}

export const TYPE_COMMANDS: {
  [Name in TypeFolder]: CommandSet<Name, keyof TypeMethods<Mode>[Name]>;
} = {
  strings,
  conditionals,
  bitmaps,
  hyperLogLogs,
  hashes,
  lists,
  sets,
  sortedSets,
  geo,
  streams,
  bloomFilters,
  json,
  search,
};
