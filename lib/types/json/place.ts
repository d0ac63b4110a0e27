import { childAt, type JsonNode } from './node.js';

/** The names and indexes that lead from a document's root to a value. */
export type Route = readonly (string | number)[];

/** Where a value is in a document. It is good until one of the containers above it changes. */
export class Place {
  /** How many containers are above it. */
  readonly depth: number;

  constructor(
    /** What was there when it was found. */
    readonly node: JsonNode,
    readonly parent?: Place,
    /** Its name or index in `parent`. */
    readonly key: string | number = '',
  ) {
    this.depth = parent ? parent.depth + 1 : 0;
  }

  get route(): Route {
    return this.parent ? [...this.parent.route, this.key] : [];
  }

  /** The place of a member or element, if there is one. */
  child(key: string | number): Place | undefined {
    const node = childAt(this.node, key);
    return node === undefined ? undefined : new Place(node, this, key);
  }
}

/** `places` without repeats, and without those inside another. */
export function outermost(places: Place[]): Place[] {
  if (places.length < 2) return places;
  const chosen = new Set(places.map(({ node }) => node));
  const keysTaken = new Map<JsonNode | undefined, Set<string | number>>();
  return places.filter(({ parent, key }) => {
    for (let above = parent; above; above = above.parent) if (chosen.has(above.node)) return false;
    const keys = keysTaken.get(parent?.node) ?? new Set();
    keysTaken.set(parent?.node, keys);
    return keys.size < keys.add(key).size;
  });
}

/** The positions in `places`, in an order in which changing one place can't move a later one. */
export function deepestFirst(places: Place[]): number[] {
  if (places.length === 1) return [0];
  return places.map((_, at) => at).sort((a, b) => places[b].depth - places[a].depth);
}
