import { compactCopy } from '../../../encoding/compact-text.js';
import type { JsonDocument } from '../document.js';
import { childAt, type JsonNode } from '../node.js';
import { Place, type Route } from '../place.js';
import { absoluteKey, Evaluation } from './evaluation.js';
import { isLegacyPath, parsePath, rootedPath, type Selector } from './syntax.js';

const MOST_REMEMBERED = 1024;
const LONGEST_REMEMBERED = 256;

const remembered = /* @__PURE__ */ new Map<string, JsonPath>();

/** The path that `text` spells, in either syntax. It throws if there is none. */
export function compilePath(text: string): JsonPath {
  let path = remembered.get(text);
  if (path === undefined) {
    path = new JsonPath(compactCopy(text));
    if (remembered.size === MOST_REMEMBERED) remembered.clear();
    if (text.length <= LONGEST_REMEMBERED) remembered.set(path.text, path);
  }
  return path;
}

/** A parsed path. It never changes, so any number of documents and databases may share it. */
export class JsonPath {
  readonly isLegacy: boolean;
  /** How it is written as a JSONPath, which errors quote. */
  readonly rooted: string;
  /** Its keys, if each step is one name or index, so that it matches one value at most. */
  readonly route: Route | undefined;
  readonly #selectors: readonly Selector[];

  constructor(readonly text: string) {
    this.isLegacy = isLegacyPath(text);
    this.rooted = rootedPath(text);
    this.#selectors = parsePath(this.rooted);
    const keys = this.#selectors.map((step) =>
      step.kind === 'keys' && step.keys.length === 1 ? step.keys[0] : undefined,
    );
    this.route = keys.every((key) => key !== undefined) ? keys : undefined;
  }

  get isRoot(): boolean {
    return this.#selectors.length === 0;
  }

  /** The values that it matches. They are the document's own, and must not be changed. */
  select(document: JsonDocument): JsonNode[] {
    const { route } = this;
    if (route === undefined) return this.locate(document).map(({ node }) => node);
    let node: JsonNode | undefined = document.root;
    for (let i = 0; i < route.length && node !== undefined; i++) {
      node = childAt(node, absoluteKey(node, route[i]));
    }
    return node === undefined ? [] : [node];
  }

  /** The places that it matches. */
  locate(document: JsonDocument): Place[] {
    if (this.route === undefined) return new Evaluation(document).follow(this.#selectors);
    const place = placeAt(document, this.route);
    return place ? [place] : [];
  }
}

/** Where `route` leads, if anywhere. */
export function placeAt(document: JsonDocument, route: Route): Place | undefined {
  let place: Place | undefined = new Place(document.root);
  for (let i = 0; i < route.length && place; i++) {
    place = place.child(absoluteKey(place.node, route[i]));
  }
  return place;
}
