// Only definitions and aliases are saved, as JSON. The indexes are built again from the keys.

import { fromBytes } from '../../encoding/bytes.js';
import { corrupt } from '../../persistence/errors.js';
import type { RdbCodec } from '../../persistence/rdb/codec.js';
import { readStringItem, writeStringItem } from '../../persistence/rdb/module.js';
import { toText } from '../../engine/arguments.js';
import { Catalog } from './indexing/catalog.js';
import { define, type FtDefinition } from './indexing/schema.js';
import { SearchIndex } from './indexing/search-index.js';

/** A module type of our own: `keyloftFT`, version 1. */
const MODULE_ID = 0x91eca5a1fb454c01n;

interface Saved {
  indexes: FtDefinition[];
  aliases: [alias: string, index: string][];
}

export const searchRdb: RdbCodec<Catalog> = {
  reads: [MODULE_ID],
  recordTypeOf: () => MODULE_ID,
  write(out, { indexes, aliases }) {
    const definitions = Array.from(indexes.values(), ({ definition }) => definition);
    const saved: Saved = { indexes: definitions, aliases: [...aliases] };
    writeStringItem(out, JSON.stringify(saved));
  },
  read(input) {
    const text = fromBytes(readStringItem(input));
    try {
      return restore(JSON.parse(text));
    } catch {
      corrupt('the definition of an index is malformed');
    }
  },
};

/** It checks everything again, since the file may have come from anywhere. */
function restore({ indexes, aliases }: Saved): Catalog {
  const catalog = new Catalog();
  for (const { name, fields, prefixes, ...options } of indexes) {
    const schema = fields.map(({ name, ...field }) => [name, field] as const);
    const definition = define(toText(name), schema, { ...options, prefix: prefixes });
    catalog.indexes.set(definition.name, new SearchIndex(definition));
  }
  for (const [alias, index] of aliases) catalog.aliases.set(toText(alias), toText(index));
  return catalog;
}
