import { MAP_ENTRY_BYTES, OBJECT_BYTES, POINTER_BYTES } from '../encoding/heap.js';
import { Branches } from './memoize-branches.js';
import type { Scale } from './scale.js';

/** A `Map` takes -0 for 0, but a function can tell them apart. */
const NEGATIVE_ZERO = /* @__PURE__ */ Symbol();

/** The step between a call's arguments and its `this`, which no argument can equal. */
export const RECEIVER = /* @__PURE__ */ Symbol();

const NODE_BYTES = OBJECT_BYTES + 8 * POINTER_BYTES;
const BRANCH_BYTES = MAP_ENTRY_BYTES + 6 * POINTER_BYTES;

/** `value` as a `Map` key that equals no other value's. */
function exact(value: unknown): unknown {
  return Object.is(value, -0) ? NEGATIVE_ZERO : value;
}

/**
 * A node in a tree of argument lists, with one step for each argument. The node at the end of a
 * list stands for it, so nothing is serialised or hashed, and no two lists collide. A node lasts
 * while it is held or leads to one that is. Most have one child, which then needs no `Map`.
 */
export class Path {
  /** The cache key of the list that ends here, or 0 while nothing holds it. */
  id = 0;
  /** Where in the cache its result was last found, which may since have moved or gone. */
  slot = -1;
  readonly #parent: Path | undefined;
  readonly #step: unknown;
  #onlyChild: Path | undefined;
  #children: Branches<Path> | undefined;
  #holds = 0;

  constructor(parent?: Path, step?: unknown) {
    this.#parent = parent;
    this.#step = step;
  }

  /** The node at the end of `steps` from `node`, made if need be. It stays until `release`. */
  static hold(node: Path, steps: readonly unknown[]): Path {
    for (const step of steps) node = node.child(step) ?? node.#grow(exact(step));
    node.#holds++;
    return node;
  }

  /** Undoes one `hold`, and prunes the branch as far as nothing else needs it. */
  static release(node: Path): void {
    if (--node.#holds === 0) node.id = 0;
    for (; node.#parent && node.#holds === 0; node = node.#parent) {
      if (node.#onlyChild ?? node.#children?.size) return;
      node.#parent.#onlyChild = undefined;
      node.#parent.#children?.delete(node.#step);
    }
  }

  /** The memory of the branch that ends at `node`, as if it shared no node. */
  static bytes(node: Path, scale: Scale): number {
    let bytes = 0;
    for (; node.#parent; node = node.#parent) {
      bytes += NODE_BYTES + (node.#parent.#children ? BRANCH_BYTES : 0);
      bytes += scale.sizeOfKey(node.#step);
    }
    return bytes;
  }

  /** The node one step on, if it exists. */
  child(step: unknown): Path | undefined {
    const only = this.#onlyChild;
    step = exact(step);
    if (only === undefined) return this.#children?.get(step);
    return only.#step === step || Object.is(only.#step, step) ? only : undefined;
  }

  /** Every node one step on. */
  children(): Path[] {
    const children = this.#onlyChild ? [this.#onlyChild] : [];
    this.#children?.map.forEach((child) => children.push(child));
    return children;
  }

  #grow(step: unknown): Path {
    const child = new Path(this, step);
    const only = this.#onlyChild;
    if (only) this.#children = new Branches<Path>().add(only.#step, only);
    this.#children?.add(step, child);
    this.#onlyChild = this.#children ? undefined : child;
    return child;
  }
}
