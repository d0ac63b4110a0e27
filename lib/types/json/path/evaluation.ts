import { compareBytes } from '../../../encoding/order.js';
import { fail } from '../../../engine/errors.js';
import type { JsonDocument } from '../document.js';
import {
  areEqual,
  childrenOf,
  isInteger,
  isNumber,
  type JsonNode,
  JsonObject,
  toDouble,
} from '../node.js';
import { Place } from '../place.js';
import { compilePattern, type Pattern } from './pattern.js';
import type { Comparison, Selector, Term, Test } from './syntax.js';

/** A path such as `$..*..*..*` multiplies its matches. It may take this many steps, and one a byte. */
const FREE_STEPS = 1_000_000;

/** One run of a path over a document. */
export class Evaluation {
  readonly root: Place;
  #stepsLeft: number;
  /** The values of the paths from the root in filters, which are the same for every candidate. */
  #constants: Map<Term, JsonNode | undefined> | undefined;
  #patterns: Map<string, Pattern | undefined> | undefined;

  constructor(document: JsonDocument) {
    this.root = new Place(document.root);
    this.#stepsLeft = FREE_STEPS + document.bytes;
  }

  /** The places that `selectors` lead to, in Redis's order. */
  follow(selectors: readonly Selector[], start = this.root): Place[] {
    let places = [start];
    for (const selector of selectors) {
      const found: Place[] = [];
      for (const place of places) this.#select(selector, place, found);
      places = found;
    }
    return places;
  }

  #select(selector: Selector, place: Place, found: Place[]): void {
    const { node } = place;
    if (selector.kind === 'keys') {
      this.#spend(selector.keys.length);
      for (const key of selector.keys) {
        const child = place.child(absoluteKey(node, key));
        if (child) found.push(child);
      }
      return;
    }
    if (selector.kind === 'slice') {
      if (!Array.isArray(node)) return;
      const end = Math.min(fromEnd(node, selector.end), node.length);
      for (let at = fromEnd(node, selector.start); at < end; at += selector.step) {
        this.#spend(1);
        found.push(new Place(node[at], place, at));
      }
      return;
    }
    if (selector.kind === 'descend') found.push(place);
    const children = childrenOf(node);
    if (children === undefined) {
      if (selector.kind === 'filter' && this.#holds(selector.test, node)) found.push(place);
      return;
    }
    this.#spend(children.length);
    const names = node instanceof JsonObject ? node.names : undefined;
    for (let at = 0; at < children.length; at++) {
      if (selector.kind === 'filter' && !this.#holds(selector.test, children[at])) continue;
      const child = new Place(children[at], place, names ? names[at] : at);
      if (selector.kind === 'descend') this.#select(selector, child, found);
      else found.push(child);
    }
  }

  #holds(test: Test, node: JsonNode): boolean {
    switch (test.kind) {
      case 'every':
        return test.tests.every((part) => this.#holds(part, node));
      case 'some':
        return test.tests.some((part) => this.#holds(part, node));
      case 'exists':
        return this.#valueOf(test.term, node) !== undefined;
      case '=~':
        return this.#matches(this.#valueOf(test.left, node), this.#valueOf(test.right, node));
      default:
        return compare(test.kind, this.#valueOf(test.left, node), this.#valueOf(test.right, node));
    }
  }

  #matches(text: JsonNode | undefined, source: JsonNode | undefined): boolean {
    if (typeof text !== 'string' || typeof source !== 'string') return false;
    const patterns = (this.#patterns ??= new Map());
    if (!patterns.has(source)) patterns.set(source, compilePattern(source));
    return patterns.get(source)?.test(text) ?? false;
  }

  /** A path in a filter has a value only if it matches exactly one. */
  #valueOf(term: Term, node: JsonNode): JsonNode | undefined {
    if (term.from === undefined) return term.literal;
    if (term.from === '@') return only(this.follow(term.selectors, new Place(node)));
    const constants = (this.#constants ??= new Map());
    if (!constants.has(term)) constants.set(term, only(this.follow(term.selectors)));
    return constants.get(term);
  }

  #spend(steps: number): void {
    this.#stepsLeft -= steps;
    if (this.#stepsLeft < 0) fail('ERR the path visits the same values too many times');
  }
}

/** `key`, but with a negative index of the array `node` counted from its end. */
export function absoluteKey(node: JsonNode, key: string | number): string | number {
  return typeof key === 'number' && Array.isArray(node) ? fromEnd(node, key) : key;
}

/** As in Redis, an index before the first element stands for the first. */
function fromEnd(array: JsonNode[], index: number): number {
  return index < 0 ? Math.max(array.length + index, 0) : index;
}

function only(places: Place[]): JsonNode | undefined {
  return places.length === 1 ? places[0].node : undefined;
}

function compare(
  kind: Exclude<Comparison, '=~'>,
  a: JsonNode | undefined,
  b: JsonNode | undefined,
): boolean {
  if (a === undefined || b === undefined) return kind === '!=';
  switch (kind) {
    case '==':
    case '!=':
      return (kind === '==') === (isNumber(a) ? order(a, b) === 0 : areEqual(a, b));
    case '<':
      return order(a, b) < 0;
    case '<=':
      return order(a, b) <= 0;
    case '>':
      return order(a, b) > 0;
    case '>=':
      return order(a, b) >= 0;
  }
}

/** Below zero if `a` comes first, and NaN if the two can't be compared. */
function order(a: JsonNode, b: JsonNode): number {
  if (isNumber(a) && isNumber(b)) {
    if (!isInteger(a) || !isInteger(b)) return toDouble(a) - toDouble(b);
    return a === b ? 0 : a < b ? -1 : 1;
  }
  if (typeof a === 'string' && typeof b === 'string') return compareBytes(a, b);
  if (typeof a === 'boolean' && typeof b === 'boolean') return Number(a) - Number(b);
  return a === null && b === null ? 0 : NaN;
}
