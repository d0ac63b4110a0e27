import { byteLength } from '../../encoding/bytes.js';
import { OBJECT_BYTES, POINTER_BYTES, stringBytes } from '../../encoding/heap.js';
import type { TypeTraits } from '../../engine/stored.js';
import type { Trail } from '../../engine/trail.js';
import {
  childAt,
  cloneNode,
  type JsonNode,
  type JsonObject,
  weighElements,
  weighNode,
} from './node.js';
import type { Place, Route } from './place.js';
import { stringify } from './stringify.js';

/** How many containers deep a document may go, however it is built up. Walks of it are recursive. */
export const DEEPEST_DOCUMENT = 512;

const TRAITS: TypeTraits = { eventClass: 'd', vanishesWhenEmpty: false };

/** A change to the value at `route`. Values in it are JSON text. */
export type JsonChange =
  | [name: 'replace', route: Route, value: string]
  | [name: 'put', route: Route, member: string, value: string]
  | [name: 'delete', route: Route, member: string]
  | [name: 'splice', route: Route, start: number, count: number, elements: string]
  | [name: 'drop', route: Route, indexes: readonly number[]]
  | [name: 'append', route: Route, suffix: string];

/**
 * A JSON document as the value of a key. Its methods take over the nodes that they are given, and
 * each costs time for what it adds and removes.
 */
export class JsonDocument {
  declare trail?: Trail<JsonChange>;
  /** Change it, and all below it, through the methods. */
  root: JsonNode;
  /** An estimate of the heap that the document holds. */
  bytes: number;

  constructor(root: JsonNode) {
    this.root = root;
    this.bytes = OBJECT_BYTES + 2 * POINTER_BYTES + weighNode(root);
  }

  /** The name that TYPE reports. */
  get type(): 'ReJSON-RL' {
    return 'ReJSON-RL';
  }

  get traits(): TypeTraits {
    return TRAITS;
  }

  get size(): number {
    return 1;
  }

  /** What is at `place` now. */
  at({ parent, key }: Place): JsonNode {
    return parent ? childAt(parent.node, key)! : this.root;
  }

  replace(place: Place, node: JsonNode): void {
    this.#exchange(place, node);
    this.trail?.add(['replace', place.route, stringify(node)]);
  }

  /** Sets a member of the object at `place`. */
  put(place: Place, name: string, node: JsonNode): void {
    const object = place.node as JsonObject;
    const old = object.get(name);
    this.bytes -= object.ownBytes + (old === undefined ? -stringBytes(name) : weighNode(old));
    object.set(name, node);
    this.bytes += object.ownBytes + weighNode(node);
    this.trail?.add(['put', place.route, name, stringify(node)]);
  }

  /** Removes a member of the object at `place`, if it has one of that name. */
  delete(place: Place, name: string): void {
    const object = place.node as JsonObject;
    const old = object.get(name);
    if (old === undefined) return;
    this.bytes -= object.ownBytes + stringBytes(name) + weighNode(old);
    object.delete(name);
    this.bytes += object.ownBytes;
    this.trail?.add(['delete', place.route, name]);
  }

  /** Replaces `count` elements of the array at `place`, and returns them. */
  splice(place: Place, start: number, count: number, elements: JsonNode[] = []): JsonNode[] {
    const array = place.node as JsonNode[];
    const removed = array.splice(start, count);
    if (elements.length > 0) {
      // A call takes only so many arguments, so they can't be spread.
      const rest = array.splice(start);
      for (const element of elements) array.push(element);
      for (const element of rest) array.push(element);
    }
    this.bytes += weighElements(elements) - weighElements(removed);
    this.trail?.add(['splice', place.route, start, count, stringify(elements)]);
    return removed;
  }

  /** Removes the elements at ascending `indexes` from the array at `place`, in one pass. */
  drop(place: Place, indexes: readonly number[]): void {
    const array = place.node as JsonNode[];
    let dropped = 0;
    for (let at = indexes[0]; at < array.length; at++) {
      if (at !== indexes[dropped]) {
        array[at - dropped] = array[at];
      } else {
        this.bytes -= POINTER_BYTES + weighNode(array[at]);
        dropped++;
      }
    }
    array.length -= dropped;
    this.trail?.add(['drop', place.route, indexes]);
  }

  /** Lengthens the string at `place`, and returns its length in bytes. */
  append(place: Place, suffix: string): number {
    const text = (this.at(place) as string) + suffix;
    this.#exchange(place, text);
    this.trail?.add(['append', place.route, suffix]);
    return byteLength(text);
  }

  clone(): JsonDocument {
    return new JsonDocument(cloneNode(this.root));
  }

  #exchange(place: Place, node: JsonNode): void {
    const { parent, key } = place;
    this.bytes += weighNode(node) - weighNode(this.at(place));
    if (parent === undefined) this.root = node;
    else if (typeof key === 'string') (parent.node as JsonObject).set(key, node);
    else (parent.node as JsonNode[])[key] = node;
  }
}
