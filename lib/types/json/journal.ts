// A copy is one step, with the document's text as it was at the start. Each later step names a value
// by its route from the root.

import type { JournalCodec, ShapesOf, StepsFor } from '../../persistence/journal/codec.js';
import { count, demand, text } from '../../persistence/journal/shapes.js';
import { type JsonChange, JsonDocument } from './document.js';
import { type JsonNode, JsonObject } from './node.js';
import { placeAt } from './path/path.js';
import type { Place, Route } from './place.js';
import { parseStored } from './rdb.js';
import { stringify } from './stringify.js';

const steps = {
  replace: (document: JsonDocument, route: Route, value: string) =>
    document.replace(
      find(document, route, () => true),
      parseStored(value, route.length),
    ),
  put(document: JsonDocument, route: Route, name: string, value: string): void {
    document.put(find(document, route, isObject), name, parseStored(value, route.length + 1));
  },
  delete: (document: JsonDocument, route: Route, name: string) =>
    document.delete(find(document, route, isObject), name),
  splice(
    document: JsonDocument,
    route: Route,
    start: number,
    removed: number,
    added: string,
  ): void {
    const elements = parseStored(added, route.length);
    demand(Array.isArray(elements));
    const place = find(document, route, hasLength(start + removed));
    document.splice(place, start, removed, elements as JsonNode[]);
  },
  drop: (document: JsonDocument, route: Route, indexes: readonly number[]) =>
    document.drop(find(document, route, hasLength(indexes.at(-1)! + 1)), indexes),
  append: (document: JsonDocument, route: Route, suffix: string) =>
    document.append(find(document, route, text), suffix),
} satisfies StepsFor<JsonDocument, JsonChange>;

const shapes: ShapesOf<typeof steps> = {
  replace: [isRoute, text],
  put: [isRoute, isWellFormed, text],
  delete: [isRoute, text],
  splice: [isRoute, count, count, text],
  drop: [isRoute, areAscending],
  append: [isRoute, isWellFormed],
};

export const jsonJournal: JournalCodec<JsonDocument> = {
  create: () => new JsonDocument(null),
  steps,
  shapes,
  *copy(document) {
    yield ['replace', [], stringify(document.root)];
  },
};

/** The place at `route`, which must hold a value that `fits`. */
function find(document: JsonDocument, route: Route, fits: (node: JsonNode) => boolean): Place {
  const place = placeAt(document, route);
  demand(place !== undefined && fits(place.node));
  return place!;
}

function isObject(node: JsonNode): boolean {
  return node instanceof JsonObject;
}

function hasLength(least: number): (node: JsonNode) => boolean {
  return (node) => Array.isArray(node) && node.length >= least;
}

function isRoute(item: unknown): item is Route {
  return Array.isArray(item) && item.every((key) => text(key) || count(key));
}

function isWellFormed(item: unknown): item is string {
  return text(item) && item.isWellFormed();
}

function areAscending(item: unknown): item is readonly number[] {
  return Array.isArray(item) && item.every((at, i) => count(at) && (i === 0 || at > item[i - 1]));
}
