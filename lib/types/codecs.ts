// How each type is stored. The two tables are apart, so that snapshots bring no journal with them.

import type { JournalFormat } from '../persistence/journal/codec.js';
import { RdbValues } from '../persistence/rdb/values.js';
import { bloomJournal } from './bloom/journal.js';
import { bloomRdb } from './bloom/rdb.js';
import { hashJournal } from './hash/journal.js';
import { hashRdb } from './hash/rdb.js';
import { jsonJournal } from './json/journal.js';
import { jsonRdb } from './json/rdb.js';
import { listJournal } from './list/journal.js';
import { listRdb } from './list/rdb.js';
import { setJournal } from './set/journal.js';
import { setRdb } from './set/rdb.js';
import { sortedSetJournal } from './sorted-set/journal.js';
import { sortedSetRdb } from './sorted-set/rdb.js';
import { streamJournal } from './stream/journal.js';
import { streamRdb } from './stream/rdb.js';
import { stringJournal } from './string/journal.js';
import { stringRdb } from './string/rdb.js';

export const RDB_VALUES = /* @__PURE__ */ new RdbValues({
  string: stringRdb,
  hash: hashRdb,
  list: listRdb,
  set: setRdb,
  zset: sortedSetRdb,
  stream: streamRdb,
  'MBbloom--': bloomRdb,
  'ReJSON-RL': jsonRdb,
});

export const JOURNAL_FORMAT: JournalFormat = {
  values: RDB_VALUES,
  codecs: {
    string: stringJournal,
    hash: hashJournal,
    list: listJournal,
    set: setJournal,
    zset: sortedSetJournal,
    stream: streamJournal,
    'MBbloom--': bloomJournal,
    'ReJSON-RL': jsonJournal,
  },
};
