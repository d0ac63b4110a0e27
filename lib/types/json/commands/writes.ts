import { check, checkOptions, flag, type Rule, type Rules } from '../../../core/options.js';
import { arrayRule, type Key, toItems, toText } from '../../../engine/arguments.js';
import { fail, SYNTAX } from '../../../engine/errors.js';
import { Commands, type Mode, type Names } from '../../../engine/family.js';
import { JsonDocument } from '../document.js';
import { childrenOf, cloneNode, isNumber, type JsonNode, JsonObject, toDouble } from '../node.js';
import { type JsonPath, placeAt } from '../path/path.js';
import { deepestFirst, outermost, type Place } from '../place.js';
import { type JsonLike, type JsonValue, toNode } from '../values.js';
import { checkDepth, copier, NO_DOCUMENT, toPath } from './matches.js';

/** When `jsonSet` writes. */
export interface JsonSetOptions {
  /** Only if the path has no value yet. */
  nx?: boolean;
  /** Only if the path already has one. */
  xx?: boolean;
}

/** One write of `jsonMset`. */
export type JsonEntry<Value = JsonValue> = readonly [
  key: Key,
  path: string,
  value: JsonLike<Value>,
];

/** Where a value is to go: in place of another, or under a new `name` in the object at `place`. */
interface Target {
  readonly place: Place;
  readonly name?: string;
}

const NOT_AT_ROOT = 'ERR new objects must be created at the root';
const ALWAYS: JsonSetOptions = {};

const setRules: Rules<JsonSetOptions> = { nx: flag, xx: flag };
const entryRule: Rule = ['a [key, path, value] array', Array.isArray];

/** Setting and removing the values in JSON documents. */
export class JsonWriteCommands<M extends Mode> extends Commands<M> {
  static override readonly needsMemory: Names<JsonWriteCommands<Mode>> = [
    'jsonSet',
    'jsonMset',
    'jsonMerge',
  ];

  /**
   * Puts a copy of `value` wherever `path` matches, and says whether it did. A path with no match
   * may name a new member of an existing object. Only the root creates a key. Any deadline stays.
   */
  jsonSet<Value>(key: Key, path: string, value: JsonLike<Value>, options?: JsonSetOptions): boolean;
  jsonSet(key: Key, path: string, value: unknown, options = ALWAYS): boolean {
    const { store } = this;
    if (options !== ALWAYS) checkOptions(options, setRules);
    if (options.nx && options.xx) fail(SYNTAX);
    const node = toNode(value, store.engine.weighs);
    const parsed = toPath(path);
    const document = store.edit(key, JsonDocument);
    if (!document && options.xx) return false;
    if (parsed.isRoot) {
      if (document && options.nx) return false;
      store.put(key, new JsonDocument(node));
    } else {
      const targets = targetsOf(document ?? fail(NOT_AT_ROOT), parsed, node, options);
      if (targets.length === 0) return false;
      write(document!, targets, node);
    }
    store.changed(key, 'json.set');
    return true;
  }

  /** `jsonSet` for each entry, or for none if one would throw. Paths are matched before any write. */
  jsonMset<Value>(entries: readonly JsonEntry<Value>[]): void {
    const { store } = this;
    check('entries', entries, arrayRule);
    const given = toItems<JsonEntry<Value>>([entries], 'json.mset').map((entry) => {
      check('Each entry', entry, entryRule);
      const node = toNode(entry[2], store.engine.weighs);
      return { key: toText(entry[0]), path: toPath(entry[1]), node };
    });
    const plans = given.map(({ key, path, node }) => {
      const document = store.edit(key, JsonDocument);
      return path.isRoot ? undefined : targetsOf(document ?? fail(NOT_AT_ROOT), path, node);
    });
    given.forEach(({ key, node }, at) => {
      const document = store.peek(key) as JsonDocument;
      const targets = plans[at]?.flatMap((target) => findAgain(document, target) ?? []);
      if (targets?.length === 0) return;
      if (targets) write(document, targets, node);
      else store.put(key, new JsonDocument(node));
      store.changed(key, 'json.mset');
    });
  }

  /**
   * Merges `patch` into each value at `path` as RFC 7396 says, so a member that is `null` deletes
   * its namesake. Where there is no value, it acts as `jsonSet`. Says whether it wrote.
   */
  jsonMerge<Patch>(key: Key, path: string, patch: JsonLike<Patch>): boolean {
    const { store } = this;
    const node = toNode(patch, store.engine.weighs);
    const parsed = toPath(path);
    const document = store.edit(key, JsonDocument);
    if (document) {
      const places = parsed.locate(document);
      const targets = places.length > 0 ? [] : targetsOf(document, parsed, node);
      if (places.length + targets.length === 0) return false;
      for (const { depth } of places) checkDepth(depth, node);
      for (const at of deepestFirst(places)) merge(document, places[at], node);
      write(document, targets, node);
    } else {
      store.put(key, parsed.isRoot ? new JsonDocument(node) : fail(NOT_AT_ROOT));
    }
    store.changed(key, 'json.merge');
    return true;
  }

  /** Removes the values at `path`, and counts them. A document left with an empty root is deleted. */
  jsonDel(key: Key, path = '$'): number {
    const { store } = this;
    const parsed = toPath(path);
    const document = store.edit(key, JsonDocument);
    const places = document ? outermost(parsed.locate(document)) : [];
    if (!document || places.length === 0) return 0;
    const isRoot = places[0].depth === 0;
    if (!isRoot) remove(document, places);
    if (isRoot || childrenOf(document.root)!.length === 0) store.delete(key, 'json.del', 'd');
    else store.changed(key, 'json.del');
    return places.length;
  }

  /** Empties the objects and arrays at `path` and zeroes the numbers. Counts those that change. */
  jsonClear(key: Key, path = '$'): number {
    const { store } = this;
    const parsed = toPath(path);
    const document = store.edit(key, JsonDocument) ?? fail(NO_DOCUMENT);
    const places = outermost(
      parsed
        .locate(document)
        .filter(({ node }) => (isNumber(node) ? toDouble(node) : childrenOf(node)?.length)),
    );
    for (const place of places) {
      const { node } = place;
      document.replace(place, isNumber(node) ? 0 : Array.isArray(node) ? [] : new JsonObject());
    }
    if (places.length > 0) store.changed(key, 'json.clear');
    return places.length;
  }
}

function targetsOf(
  document: JsonDocument,
  path: JsonPath,
  node: JsonNode,
  { nx, xx } = ALWAYS,
): Target[] {
  const places = outermost(path.locate(document));
  if (xx || (places.length > 0 && !nx)) {
    for (const { depth } of places) checkDepth(depth, node);
    return places.map((place) => ({ place }));
  }
  const route = path.route ?? fail('Err wrong static path');
  if (places.length > 0) return [];
  const name = route.at(-1);
  if (typeof name !== 'string') fail('ERR array index out of range');
  const place = placeAt(document, route.slice(0, -1));
  if (!(place?.node instanceof JsonObject)) return [];
  checkDepth(route.length, node);
  return [{ place, name }];
}

/** `target` as it is after other writes, unless they have taken it away. */
function findAgain(document: JsonDocument, { place: old, name }: Target): Target | undefined {
  const place = placeAt(document, old.route);
  return place && (name === undefined || place.node instanceof JsonObject)
    ? { place, name }
    : undefined;
}

function write(document: JsonDocument, targets: Target[], node: JsonNode): void {
  const copy = copier(node);
  for (const { place, name } of targets) {
    if (name === undefined) document.replace(place, copy());
    else document.put(place, name, copy());
  }
}

function merge(document: JsonDocument, { parent, key }: Place, patch: JsonNode): void {
  const place = parent ? parent.child(key)! : placeAt(document, [])!;
  if (!(patch instanceof JsonObject && place.node instanceof JsonObject)) {
    return document.replace(place, withoutNulls(patch));
  }
  patch.names.forEach((name, row) => {
    const value = patch.values[row];
    const child = place.child(name);
    if (value === null) document.delete(place, name);
    else if (child) merge(document, child, value);
    else document.put(place, name, withoutNulls(value));
  });
}

/** A copy of what `patch` makes of a value that is not an object. */
function withoutNulls(patch: JsonNode): JsonNode {
  if (!(patch instanceof JsonObject)) return cloneNode(patch);
  return new JsonObject(
    patch.names.filter((_, row) => patch.values[row] !== null),
    patch.values.filter((value) => value !== null).map(withoutNulls),
  );
}

/** No place is the root, or inside another. */
function remove(document: JsonDocument, places: Place[]): void {
  const arrays = new Map<JsonNode, [array: Place, indexes: number[]]>();
  for (const at of deepestFirst(places)) {
    const { parent, key } = places[at];
    if (typeof key === 'string') document.delete(parent!, key);
    else if (arrays.has(parent!.node)) arrays.get(parent!.node)![1].push(key);
    else arrays.set(parent!.node, [parent!, [key]]);
  }
  for (const [array, indexes] of arrays.values()) {
    indexes.sort((a, b) => a - b);
    document.drop(array, indexes);
  }
}
