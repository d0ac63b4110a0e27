import { fromBytes } from '../../encoding/bytes.js';
import { corrupt, malformed } from '../../persistence/errors.js';
import type { RdbCodec } from '../../persistence/rdb/codec.js';
import {
  readDoubleItem,
  readIntegerItem,
  readStringItem,
  writeStringItem,
} from '../../persistence/rdb/module.js';
import type { Reader } from '../../persistence/reader.js';
import { DEEPEST_DOCUMENT, JsonDocument } from './document.js';
import { floatNode, type JsonNode, JsonObject } from './node.js';
import { parseJson } from './parse.js';
import { stringify } from './stringify.js';

/** `ReJSON-RL`, version 3, which RedisJSON has written since 2.0. Its one item is the JSON text. */
const AS_TEXT = 0x45e25238df912c03n;

/** Version 0, from RedisJSON 1, in which each value is a tag and then its contents. */
const AS_TREE = 0x45e25238df912c00n;

const NULL = 0x01;
const STRING = 0x02;
const FLOAT = 0x04;
const INTEGER = 0x08;
const BOOLEAN = 0x10;
const OBJECT = 0x20;
const ARRAY = 0x40;
const MEMBER = 0x80;

export const jsonRdb: RdbCodec<JsonDocument> = {
  reads: [AS_TEXT, AS_TREE],
  recordTypeOf: () => AS_TEXT,
  write: (out, { root }) => writeStringItem(out, stringify(root)),
  read: (input, id) =>
    new JsonDocument(id === AS_TEXT ? parseStored(readText(input)) : readTree(input, 0)),
};

/** The value that `text` from a file spells, to go inside `depth` containers. */
export function parseStored(text: string, depth = 0): JsonNode {
  try {
    return parseJson(text, DEEPEST_DOCUMENT - depth);
  } catch (error) {
    corrupt(`a JSON document is malformed: ${(error as Error).message}`);
  }
}

function readText(input: Reader): string {
  const text = fromBytes(readStringItem(input));
  return text.isWellFormed() ? text : malformed();
}

function readTree(input: Reader, depth: number): JsonNode {
  const tag = readIntegerItem(input);
  if (tag === NULL) return null;
  if (tag === STRING) return readText(input);
  if (tag === BOOLEAN) return readText(input) === '1';
  if (tag === INTEGER) return readIntegerItem(input);
  if (tag === FLOAT) {
    const value = readDoubleItem(input);
    return Number.isFinite(value) ? floatNode(value) : malformed();
  }
  if ((tag !== OBJECT && tag !== ARRAY) || depth === DEEPEST_DOCUMENT) malformed();
  const container = tag === OBJECT ? new JsonObject() : ([] as JsonNode[]);
  for (let left = Number(readIntegerItem(input)); left > 0; left--) {
    if (Array.isArray(container)) container.push(readTree(input, depth + 1));
    else if (readIntegerItem(input) !== MEMBER) malformed();
    else container.set(readText(input), readTree(input, depth + 1));
  }
  return container;
}
