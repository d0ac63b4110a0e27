import { callback, check, checkOptions, numberRule, type Rules } from '../../../core/options.js';
import { arrayRule, type Key, toInteger } from '../../../engine/arguments.js';
import { fail, wrongArity } from '../../../engine/errors.js';
import { Commands, type Mode, type Names } from '../../../engine/family.js';
import type { Store } from '../../../engine/store.js';
import { JsonDocument } from '../document.js';
import { areEqual, type JsonNode } from '../node.js';
import type { Place } from '../place.js';
import { fromNode, type JsonLike, type JsonValue, toNode } from '../values.js';
import {
  type ByPath,
  checkDepth,
  copier,
  editEach,
  failMissing,
  failType,
  inspectEach,
  type JsonPathText,
  NO_DOCUMENT,
  toPath,
} from './matches.js';

/** The stretch that `jsonArrindex` searches. A negative index counts from the end. */
export interface JsonArrindexOptions {
  /** The first index. */
  start?: number;
  /** The index after the last. The default, 0, is the end. */
  stop?: number;
}

const NOT_ARRAY = 'not an array';

const indexRule = /* @__PURE__ */ numberRule('an integer', Number.isInteger);
const arrindexRules: Rules<JsonArrindexOptions> = { start: indexRule, stop: indexRule };

/** The arrays in JSON documents. A negative index counts from the end. */
export class JsonArrayCommands<M extends Mode> extends Commands<M> {
  static override readonly needsMemory: Names<JsonArrayCommands<Mode>> = [
    'jsonArrappend',
    'jsonArrinsert',
  ];

  /** The length of each array at `path`. */
  jsonArrlen<Path extends string = '.'>(key: Key, path?: Path): ByPath<Path, number> | null;
  jsonArrlen(key: Key, path = '.'): unknown {
    const parsed = toPath(path);
    const document = this.store.read(key, JsonDocument);
    if (!document) return parsed.isLegacy ? null : fail(NO_DOCUMENT);
    return inspectEach(
      document,
      parsed,
      (node) => (Array.isArray(node) ? node.length : undefined),
      (node) => failMissing(parsed, node === undefined ? '' : NOT_ARRAY),
    );
  }

  /** Where `value` first is in each array at `path`, or -1. */
  jsonArrindex<Path extends string, Value>(
    key: Key,
    path: Path,
    value: JsonLike<Value>,
    options: JsonArrindexOptions = {},
  ): ByPath<Path, number> {
    checkOptions(options, arrindexRules);
    const sought = toNode(value, false);
    const parsed = toPath(path);
    return inspectEach(
      this.store.read(key, JsonDocument) ?? failMissing(parsed),
      parsed,
      (node) => (Array.isArray(node) ? indexOf(node, sought, options) : undefined),
      (node) => (node === undefined ? failMissing(parsed) : failType('array', node)),
    );
  }

  /** Adds each of `values` to the end of each array at `path`, and returns their lengths. */
  jsonArrappend<Path extends string, Value>(
    key: Key,
    path: Path,
    values: readonly JsonLike<Value>[],
  ): ByPath<Path, number> {
    return insert(this.store, key, path, undefined, values);
  }

  /** Inserts each of `values` before `index` in each array at `path`, and returns their lengths. */
  jsonArrinsert<Path extends string, Value>(
    key: Key,
    path: Path,
    index: number,
    values: readonly JsonLike<Value>[],
  ): ByPath<Path, number> {
    return insert(this.store, key, path, toInteger(index), values);
  }

  /** Takes the element nearest to `index`, by default the last, from each array at `path`. */
  jsonArrpop<Value = JsonValue>(key: Key, path: JsonPathText, index?: number): (Value | null)[];
  jsonArrpop<Value = JsonValue>(key: Key, path?: `.${string}`, index?: number): Value | null;
  jsonArrpop<Value = JsonValue>(
    key: Key,
    path: string,
    index?: number,
  ): Value | null | (Value | null)[];
  jsonArrpop(key: Key, path = '.', index = -1): JsonValue {
    return pop(this.store, key, path, index, (node) => fromNode(node, this.returnsBigints));
  }

  /** @internal `jsonArrpop`, with each element as `show` makes it. */
  jsonArrpopAs<Result>(
    key: Key,
    path: string,
    index: number,
    show: (node: JsonNode) => Result,
  ): ByPath<string, Result | null> {
    check('show', show, callback);
    return pop(this.store, key, path, index, show);
  }

  /** Keeps only the elements from `start` to `stop` of each array at `path`. Returns the lengths. */
  jsonArrtrim<Path extends string>(
    key: Key,
    path: Path,
    start: number,
    stop: number,
  ): ByPath<Path, number> {
    const [from, to] = [toInteger(start), toInteger(stop)];
    return editEach(this.store, key, toPath(path), {
      event: 'json.arrtrim',
      unfit: NOT_ARRAY,
      fits: Array.isArray,
      apply(document, place) {
        const array = arrayAt(place);
        const end = Math.min(nearest(array, to) + 1, array.length);
        const first = Math.min(from < 0 ? nearest(array, from) : from, end);
        if (end < array.length) document.splice(place, end, array.length - end);
        if (first > 0) document.splice(place, 0, first);
        return array.length;
      },
    });
  }
}

function arrayAt({ node }: Place): JsonNode[] {
  return node as JsonNode[];
}

/** The index of the element nearest to `index`, or 0 if there is none. */
function nearest({ length }: JsonNode[], index: number): number {
  return Math.max(index < 0 ? length + index : Math.min(index, length - 1), 0);
}

function indexOf(array: JsonNode[], sought: JsonNode, options: JsonArrindexOptions): number {
  const { start = 0, stop = 0 } = options;
  const end = stop > 0 ? Math.min(stop, array.length) : array.length + stop;
  for (let at = nearest(array, start); at < end; at++) if (areEqual(sought, array[at])) return at;
  return -1;
}

/** With no `index`, it appends. */
function insert<Path extends string>(
  store: Store,
  key: Key,
  path: Path,
  index: number | undefined,
  values: readonly unknown[],
): ByPath<Path, number> {
  const event = index === undefined ? 'json.arrappend' : 'json.arrinsert';
  check('values', values, arrayRule);
  if (values.length === 0) fail(wrongArity(event));
  const elements = Array.from(values, (value) => toNode(value, store.engine.weighs));
  const copy = copier(elements);
  return editEach(store, key, toPath(path), {
    event,
    unfit: NOT_ARRAY,
    fits: Array.isArray,
    check(places) {
      for (const place of places) {
        if (Math.abs(index ?? 0) > arrayAt(place).length) fail('ERR index out of bounds');
        checkDepth(place.depth, elements);
      }
    },
    apply(document, place) {
      const { length } = arrayAt(place);
      const start = index === undefined ? length : index < 0 ? length + index : index;
      document.splice(place, start, 0, copy());
      return length + elements.length;
    },
  });
}

/** `show` makes an element into a result, and may throw. */
function pop<Result>(
  store: Store,
  key: Key,
  path: string,
  position: number,
  show: (node: JsonNode) => Result,
): ByPath<string, Result> {
  const index = toInteger(position);
  return editEach(store, key, toPath(path), {
    event: 'json.arrpop',
    unfit: NOT_ARRAY,
    fits: Array.isArray,
    check(places) {
      if (places.length > 1) rehearsePops(places.map(arrayAt), index, show);
    },
    apply(document, place) {
      const array = arrayAt(place);
      if (array.length === 0) return undefined;
      const at = nearest(array, index);
      const result = show(array[at]);
      document.splice(place, at, 1);
      return result;
    },
  });
}

/** Shows each element that would be taken. An array that is there twice loses two. */
function rehearsePops(
  arrays: JsonNode[][],
  index: number,
  show: (node: JsonNode) => unknown,
): void {
  const copies = new Map<JsonNode[], JsonNode[] | undefined>();
  for (const array of arrays) copies.set(array, copies.has(array) ? array.slice() : undefined);
  for (const array of arrays) {
    const copy = copies.get(array);
    const at = nearest(copy ?? array, index);
    for (const element of copy ? copy.splice(at, 1) : array.slice(at, at + 1)) show(element);
  }
}
