import { fromBytes } from '../../encoding/bytes.js';
import { corrupt } from '../../persistence/errors.js';
import type { RdbCodec } from '../../persistence/rdb/codec.js';
import { readStringItem, writeStringItem } from '../../persistence/rdb/module.js';
import { DEEPEST_DOCUMENT, JsonDocument } from './document.js';
import type { JsonNode } from './node.js';
import { parseJson } from './parse.js';
import { stringify } from './stringify.js';

/** `ReJSON-RL`, version 3, which every RedisJSON since 2.0 writes. Its one item is the JSON text. */
const MODULE_ID = 0x45e25238df912c03n;

export const jsonRdb: RdbCodec<JsonDocument> = {
  reads: [MODULE_ID],
  recordTypeOf: () => MODULE_ID,
  write: (out, { root }) => writeStringItem(out, stringify(root)),
  read: (input) => new JsonDocument(parseStored(fromBytes(readStringItem(input)))),
};

/** The value that `text` from a file spells, to go inside `depth` containers. */
export function parseStored(text: string, depth = 0): JsonNode {
  try {
    return parseJson(text, DEEPEST_DOCUMENT - depth);
  } catch (error) {
    corrupt(`a JSON document is malformed: ${(error as Error).message}`);
  }
}
