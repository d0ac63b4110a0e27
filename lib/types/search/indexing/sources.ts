// The two types of value that can be indexed. Nothing else here knows how either is held.

import { KeyloftError } from '../../../core/error.js';
import type { Structure } from '../../../engine/stored.js';
import type { Hash } from '../../hash/hash.js';
import type { JsonDocument } from '../../json/document.js';
import { isNumber, type JsonNode, JsonObject, toDouble } from '../../json/node.js';
import { compilePath, type JsonPath } from '../../json/path/path.js';
import { stringify } from '../../json/stringify.js';
import { fromNode } from '../../json/values.js';
import { setOwn } from '../../shared/records.js';
import type { FtDefinition } from './schema.js';

/** How a database's view returns values. */
export interface View {
  asString(text: string): unknown;
  readonly returnsBigints: boolean;
}

/** Reads one field of a hash, or one path of a JSON document. */
export interface Selector {
  /** What there is to index: the text of a field, or the values that a path matches. */
  find(value: Structure): string | unknown[] | undefined;
  /** The first match as Search replies with it. A container is JSON text, and a boolean 1 or 0. */
  cell(value: Structure): string | number | null | undefined;
  /** A copy of the first match, for a typed method to return. */
  copy(value: Structure, view: View): unknown;
}

export interface Source {
  holds(value: Structure): boolean;
  /** It throws if `path` is malformed. */
  selector(path: string): Selector;
  /** All of a value as Search replies with it. */
  cells(value: Structure): [name: string, text: string][];
  /** A copy of all of it. */
  copy(value: Structure, view: View): unknown;
}

const hashes: Source = {
  holds: ({ type }) => type === 'hash',
  selector(name) {
    const find = (hash: Hash): string | undefined => hash.get(name);
    return {
      find,
      cell: find,
      copy(hash: Hash, view) {
        const text = find(hash);
        return text === undefined ? undefined : view.asString(text);
      },
    };
  },
  cells(hash: Hash) {
    const values = hash.values();
    return hash.members().map((name, at) => [name, values[at]]);
  },
  copy(hash: Hash, view) {
    const record = {};
    const values = hash.values();
    hash.members().forEach((name, at) => setOwn(record, name, view.asString(values[at])));
    return record;
  },
};

const documents: Source = {
  holds: ({ type }) => type === 'ReJSON-RL',
  selector(text) {
    const path = compilePath(text);
    return {
      find(document: JsonDocument) {
        const found = tryToSelect(path, document).filter((node) => node !== null);
        if (found.length === 0) return undefined;
        return found.map((node) => (Array.isArray(node) ? node.map(withDouble) : withDouble(node)));
      },
      cell(document: JsonDocument) {
        const [node] = path.select(document);
        if (node === undefined || node === null || typeof node === 'string') return node;
        if (typeof node === 'boolean') return Number(node);
        return isNumber(node) ? toDouble(node) : stringify(node);
      },
      copy(document: JsonDocument, view) {
        const [node] = path.select(document);
        return node === undefined ? undefined : fromNode(node, view.returnsBigints);
      },
    };
  },
  cells: ({ root }: JsonDocument) => [['$', stringify(root)]],
  copy: ({ root }: JsonDocument, view) => fromNode(root, view.returnsBigints),
};

export const SOURCES: Record<FtDefinition['on'], Source> = { hash: hashes, json: documents };

/** A write must not fail for its index's sake. No field takes an object, so the key is left out. */
function tryToSelect(path: JsonPath, document: JsonDocument): JsonNode[] {
  try {
    return path.select(document);
  } catch (error) {
    if (error instanceof KeyloftError) return [new JsonObject()];
    throw error;
  }
}

function withDouble(node: JsonNode): JsonNode {
  return isNumber(node) ? toDouble(node) : node;
}
