import { byteLength } from '../../../encoding/bytes.js';
import { POINTER_BYTES } from '../../../encoding/heap.js';
import { type Key, type OneOrMany, toTextList } from '../../../engine/arguments.js';
import { fail } from '../../../engine/errors.js';
import { Commands, type Mode } from '../../../engine/family.js';
import type { Store } from '../../../engine/store.js';
import { JsonDocument } from '../document.js';
import { type JsonNode, JsonObject, type JsonTypeName, typeNameOf, weighNode } from '../node.js';
import type { JsonPath } from '../path/path.js';
import { fromNode, type JsonValue } from '../values.js';
import {
  type ByPath,
  failMissing,
  failType,
  inspectEach,
  type JsonPathText,
  NO_DOCUMENT,
  toPath,
} from './matches.js';

/** Reading JSON documents. A path is the root unless it is given. */
export class JsonReadCommands<M extends Mode> extends Commands<M> {
  /**
   * A copy of the document, or `null` if there is none. A JSONPath gives a list of its matches. A
   * legacy path gives its first, and throws if it has none.
   */
  jsonGet<Value = JsonValue>(key: Key, path: JsonPathText): Value[] | null;
  jsonGet<Value = JsonValue>(key: Key, path?: `.${string}`): Value | null;
  jsonGet<Value = JsonValue>(key: Key, path: string): Value | Value[] | null;
  jsonGet(key: Key, path = '.'): JsonValue {
    const parsed = toPath(path);
    const document = this.store.read(key, JsonDocument);
    return document ? fromNode(valueAt(document, parsed), this.returnsBigints) : null;
  }

  /** `jsonGet` for each key, but with `null` for a key of another type or a missing legacy path. */
  jsonMget<Value = JsonValue>(keys: OneOrMany<Key>, path: JsonPathText): (Value[] | null)[];
  jsonMget<Value = JsonValue>(keys: OneOrMany<Key>, path?: `.${string}`): (Value | null)[];
  jsonMget<Value = JsonValue>(keys: OneOrMany<Key>, path: string): (Value | Value[] | null)[];
  jsonMget(keys: OneOrMany<Key>, path = '.'): JsonValue[] {
    const nodes = valuesAt(this.store, keys, path);
    return nodes.map((node) => fromNode(node ?? null, this.returnsBigints));
  }

  /** The type of each value at `path`, or `null` if the key or a legacy path is missing. */
  jsonType<Path extends string = '.'>(key: Key, path?: Path): ByPath<Path, JsonTypeName> | null;
  jsonType(key: Key, path = '.'): unknown {
    const parsed = toPath(path);
    const document = this.store.read(key, JsonDocument);
    return document ? inspectEach(document, parsed, typeNameOf, () => null) : null;
  }

  /** The names in each object at `path`, in their stored order. */
  jsonObjkeys<Path extends string = '.'>(key: Key, path?: Path): ByPath<Path, string[]> | null;
  jsonObjkeys(key: Key, path = '.'): unknown {
    const parsed = toPath(path);
    const document = this.store.read(key, JsonDocument);
    if (!document) return parsed.isLegacy ? null : fail(NO_DOCUMENT);
    return inspectEach(
      document,
      parsed,
      (node) => (node instanceof JsonObject ? node.names.slice() : undefined),
      (node) => (node === undefined ? null : failMissing(parsed, 'not an object')),
    );
  }

  /** The number of members of each object at `path`. */
  jsonObjlen<Path extends string = '.'>(key: Key, path?: Path): ByPath<Path, number> | null;
  jsonObjlen(key: Key, path = '.'): unknown {
    const parsed = toPath(path);
    const document = this.store.read(key, JsonDocument);
    if (!document) return parsed.isLegacy ? null : failMissing(parsed, 'not an object');
    return inspectEach(
      document,
      parsed,
      (node) => (node instanceof JsonObject ? node.names.length : undefined),
      (node) => (node === undefined ? null : failType('object', node)),
    );
  }

  /** The length in bytes of each string at `path`. */
  jsonStrlen<Path extends string = '.'>(key: Key, path?: Path): ByPath<Path, number> | null;
  jsonStrlen(key: Key, path = '.'): unknown {
    const parsed = toPath(path);
    const document = this.store.read(key, JsonDocument);
    if (!document) return parsed.isLegacy ? null : fail(NO_DOCUMENT);
    return inspectEach(
      document,
      parsed,
      (node) => (typeof node === 'string' ? byteLength(node) : undefined),
      (node) => (node === undefined ? failMissing(parsed) : failType('string', node)),
    );
  }

  /** An estimate of the bytes of memory that each value at `path` takes. */
  jsonDebugMemory<Path extends string = '.'>(key: Key, path?: Path): ByPath<Path, number>;
  jsonDebugMemory(key: Key, path = '.'): unknown {
    const parsed = toPath(path);
    const document = this.store.read(key, JsonDocument);
    if (!document) return parsed.isLegacy ? 0 : [];
    return inspectEach(document, parsed, (node) => POINTER_BYTES + weighNode(node));
  }

  /** @internal What JSON.GET writes out: the value at one path, or an object of those at several. */
  jsonGetNode(key: Key, paths: OneOrMany<string>): JsonNode | undefined {
    const parsed = toTextList(paths, 'json.get').map(toPath);
    const document = this.store.read(key, JsonDocument);
    if (!document || parsed.length === 1) return document && valueAt(document, parsed[0]);
    const areLegacy = parsed.every(({ isLegacy }) => isLegacy);
    const object = new JsonObject();
    for (const path of parsed) {
      object.set(path.text, areLegacy ? valueAt(document, path) : path.select(document));
    }
    return object;
  }

  /** @internal The matches of each path, in whichever syntax. */
  jsonMatches(key: Key, paths: OneOrMany<string>): JsonNode[][] | undefined {
    const parsed = toTextList(paths).map(toPath);
    const document = this.store.read(key, JsonDocument);
    return document && parsed.map((path) => path.select(document));
  }

  /** @internal */
  jsonMgetNodes(keys: OneOrMany<Key>, path: string): (JsonNode | undefined)[] {
    return valuesAt(this.store, keys, path);
  }
}

function valueAt(document: JsonDocument, path: JsonPath): JsonNode {
  const nodes = path.select(document);
  return !path.isLegacy ? nodes : nodes.length > 0 ? nodes[0] : failMissing(path);
}

function valuesAt(store: Store, keys: OneOrMany<Key>, text: string): (JsonNode | undefined)[] {
  const path = toPath(text);
  return toTextList(keys, 'json.mget').map((key) => {
    const value = store.readAny(key);
    if (!(value instanceof JsonDocument)) return undefined;
    return path.isLegacy ? path.select(value)[0] : path.select(value);
  });
}
