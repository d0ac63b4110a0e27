import { corrupt } from '../../persistence/errors.js';
import type { RdbCodec } from '../../persistence/rdb/codec.js';
import { readStringItem, writeStringItem } from '../../persistence/rdb/module.js';
import { BloomFilter } from './bloom-filter.js';
import { StoredBloomFilter } from './stored-bloom-filter.js';

/** A module type of our own: `keyloftBF`, version 1. */
const MODULE_ID = 0x91eca5a1fb411401n;

export const bloomRdb: RdbCodec<StoredBloomFilter> = {
  reads: [MODULE_ID],
  recordTypeOf: () => MODULE_ID,
  write: (out, { filter }) => writeStringItem(out, filter.toBytes()),
  read(input) {
    const bytes = readStringItem(input);
    try {
      return new StoredBloomFilter(BloomFilter.fromBytes(bytes));
    } catch (error) {
      corrupt((error as Error).message);
    }
  },
};
