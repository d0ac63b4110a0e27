// Only what a catalog saves is stored, and it is read back as mere text. The `search` set builds the
// indexes from that, so a bundle that has snapshots and no search carries none of their code.

import { fromBytes } from '../../encoding/bytes.js';
import { stringBytes } from '../../encoding/heap.js';
import type { Attachment } from '../../engine/stored.js';
import type { RdbCodec } from '../../persistence/rdb/codec.js';
import { readStringItem, writeStringItem } from '../../persistence/rdb/module.js';

/** A module type of our own: `keyloftFT`, version 1. */
const MODULE_ID = 0x91eca5a1fb454c01n;

export const searchRdb: RdbCodec<Attachment> = {
  reads: [MODULE_ID],
  recordTypeOf: () => MODULE_ID,
  write: (out, { saved }) => writeStringItem(out, saved),
  read(input) {
    const saved = fromBytes(readStringItem(input));
    return { type: 'search', saved, bytes: stringBytes(saved), isEmpty: false, follow() {} };
  },
};
