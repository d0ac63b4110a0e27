/**
 * Every folder of `types/` that a database may have or lack, with the name of the values that it
 * stores. One that only works on the values of others has `never`.
 *
 * This is the one listing. Each table that needs something from every folder is a record over it, so
 * a line added here makes the compiler name all that is still missing.
 */
interface Listing {
  strings: 'string';
  conditionals: never;
  bitmaps: never;
  hyperLogLogs: never;
  hashes: 'hash';
  lists: 'list';
  sets: 'set';
  sortedSets: 'zset';
  geo: never;
  streams: 'stream';
  bloomFilters: 'MBbloom--';
  json: 'ReJSON-RL';
  search: never;
}

/** The name under which a folder exports its commands. */
export type TypeFolder = keyof Listing;

/** A key's type, as TYPE reports it. `MBbloom--` is a Bloom filter, and `ReJSON-RL` JSON. */
export type TypeName = Listing[TypeFolder];

/** The folders that keep something for a whole database, rather than under a key. */
export type AttachmentName = Extract<TypeFolder, 'search'>;
