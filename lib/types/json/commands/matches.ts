// What the commands share: finding a document, and turning a path's matches into a result.
//
// A JSONPath gives a result for each match, which is `null` for a value of the wrong type. A legacy
// path gives one result, and otherwise an error, in words that differ from command to command.

import { check, type Rule } from '../../../core/options.js';
import type { Key } from '../../../engine/arguments.js';
import { fail } from '../../../engine/errors.js';
import type { Store } from '../../../engine/store.js';
import { DEEPEST_DOCUMENT, JsonDocument } from '../document.js';
import { cloneNode, heightOf, type JsonNode, typeNameOf } from '../node.js';
import { DEEPEST_VALUE } from '../parse.js';
import { compilePath, type JsonPath } from '../path/path.js';
import { deepestFirst, type Place } from '../place.js';

/** A JSONPath, which matches any number of values. Any other path is a legacy path. */
export type JsonPathText = '$' | `$.${string}` | `$[${string}`;

/** One `Result` for a legacy path. For a JSONPath, one for each match, or `null` if it is unfit. */
export type ByPath<Path extends string, Result> = Path extends JsonPathText
  ? (Result | null)[]
  : string extends Path
    ? Result | (Result | null)[]
    : Result;

export const NO_DOCUMENT = "ERR could not perform this operation on a key that doesn't exist";

export const textRule: Rule = ['a string', (value) => typeof value === 'string'];

export function toPath(text: string): JsonPath {
  check('path', text, textRule);
  return compilePath(text);
}

export function failMissing(path: JsonPath, otherwise = ''): never {
  fail(`ERR Path '${path.rooted}' does not exist${otherwise && ` or ${otherwise}`}`);
}

export function failType(expected: string, node: JsonNode): never {
  fail(`WRONGTYPE wrong type of path value - expected ${expected} but found ${typeNameOf(node)}`);
}

/** Refuses to put `node` inside `depth` containers if the document would then be too deep. */
export function checkDepth(depth: number, node: JsonNode): void {
  if (depth + DEEPEST_VALUE >= DEEPEST_DOCUMENT && depth + heightOf(node) > DEEPEST_DOCUMENT) {
    fail(`ERR a document may be at most ${DEEPEST_DOCUMENT} levels deep`);
  }
}

/** Gives `node` itself on the first call, and after that a copy of it as it was. */
export function copier<Node extends JsonNode>(node: Node): () => Node {
  let calls = 0;
  return () => (calls++ === 0 ? node : (cloneNode(node) as Node));
}

/** The results of `inspect` on what `path` matches. It returns `undefined` for an unfit value. */
export function inspectEach<Path extends string, Result>(
  document: JsonDocument,
  path: JsonPath,
  inspect: (node: JsonNode) => Result | undefined,
  /** The outcome for a legacy path whose first match is missing or unfit. */
  otherwise: (node: JsonNode | undefined) => Result = () => failMissing(path),
): ByPath<Path, Result> {
  const nodes = path.select(document);
  if (!path.isLegacy) return nodes.map((node) => inspect(node) ?? null) as ByPath<Path, Result>;
  const result = nodes.length > 0 ? inspect(nodes[0]) : undefined;
  return (result === undefined ? otherwise(nodes[0]) : result) as ByPath<Path, Result>;
}

/** A command that changes each matching value of some type. */
export interface Edit<Result> {
  readonly event: string;
  /** How the error for a legacy path with no fit value ends. */
  readonly unfit: string;
  fits(node: JsonNode): boolean;
  /** Throws if any of the changes would fail, before one has been made. */
  check?(places: Place[]): void;
  /** Returns `undefined` if it changes nothing. */
  apply(document: JsonDocument, place: Place): Result | undefined;
}

/** Makes `edit` wherever it fits. A legacy path gives the last result. */
export function editEach<Path extends string, Result>(
  store: Store,
  key: Key,
  path: JsonPath,
  edit: Edit<Result>,
): ByPath<Path, Result> {
  const document = store.edit(key, JsonDocument) ?? fail(NO_DOCUMENT);
  const places = path.locate(document);
  const fit = places.filter(({ node }) => edit.fits(node));
  if (path.isLegacy && fit.length === 0) failMissing(path, edit.unfit);
  edit.check?.(fit);
  const results = places.map((): Result | null => null);
  let hasChanged = false;
  for (const at of deepestFirst(places)) {
    const result = edit.fits(places[at].node) ? edit.apply(document, places[at]) : undefined;
    if (result === undefined) continue;
    results[at] = result;
    hasChanged = true;
  }
  if (hasChanged) store.changed(key, edit.event);
  const result = path.isLegacy ? results[places.lastIndexOf(fit.at(-1)!)] : results;
  return result as ByPath<Path, Result>;
}
