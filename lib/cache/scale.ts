import { hasIdentity } from '../core/keys/identities.js';
import { TYPED_ARRAY_BYTES } from '../encoding/heap.js';
import { Shapes } from './shapes.js';
import type { Share } from './shares.js';
import { primitiveSize, Walk } from './walk.js';

/** A value of fewer objects is cheap to walk again, and is charged in full to each entry. */
const SMALLEST_GRAPH = 256;
/** One object in this many of a larger value is marked, to notice when another value has it too. */
const PROBE_SPACING = 61;
/** An object's place in `#shares`. */
const MARK_BYTES = 32;
/** An entry's list of shares, and its place in the table of those. */
const HOLD_BYTES = 96;
/** A key's place in the index's `Map`, which under churn is a quarter to a half full. */
const UNHASHED_KEY_BYTES = 72;
/** An object's share of the weak map in which the index numbers keys, evicted ones too. */
const NUMBERED_KEY_BYTES = 150;
/** A rough walk ends after this many steps. */
const LONGEST_ROUGH_WALK = 50_000;
/** A key is often written again because its value has changed, so a graph with few holders is too. */
const FEW_HOLDERS = 8;

/** A graph of objects that more than one value has led to. */
interface Graph extends Share {
  readonly root: object;
  /** How often a graph that is too large to keep may yet be taken as that without walking it. */
  credit: number;
}

/**
 * Estimates the heap that one cache's keys and values hold. What several entries may hold is set
 * apart as a `Share`: a buffer of which they have views, or a large graph, such as the tree of which
 * they are nodes. A walk stops at a known graph, so the work does not grow with each entry.
 */
export class Scale {
  /** The cache's `maxMemory`. Without one, weights are only for statistics, and may be rough. */
  limit = Infinity;
  /** How many items it has looked at. */
  steps = 0;
  /** Unset by an owner that has made a compact copy of each key already. */
  copiesKeys = true;
  /** Whether the entry being weighed held shares before. */
  isRewrite = false;
  /** The promises with unknown values that exact walks have met. The owner takes them away. */
  readonly promises: Promise<unknown>[] = [];
  #met: Share[] | undefined;
  #shapes: Shapes | undefined;
  /** `null` marks a probe. */
  #shares: WeakMap<object, Share | Graph | null> | undefined;

  /** The bytes that `value` holds, apart from shares. An object that is reached twice counts once. */
  sizeOf(value: unknown): number {
    return typeof value === 'object' && value !== null
      ? this.#deepSize(value)
      : primitiveSize(value);
  }

  /** The same for a key, with what it takes to find it. */
  sizeOfKey(key: unknown): number {
    const bytes = this.sizeOf(key);
    if (typeof key === 'string' || (typeof key === 'number' && bytes === 0)) return bytes;
    // Symbols are numbered in a map that holds them strongly, so evicted ones stay for a while.
    if (typeof key === 'symbol') return 4 * bytes + NUMBERED_KEY_BYTES;
    return bytes + (hasIdentity(key) ? NUMBERED_KEY_BYTES : UNHASHED_KEY_BYTES);
  }

  /** The shares that `sizeOf` has met, and left out, since this was last called. */
  takeShares(): Share[] | undefined {
    const met = this.#met;
    this.#met = undefined;
    return met;
  }

  /** Takes a limit, and forgets the graphs that were weighed roughly. */
  startAfresh(limit: number): void {
    this.limit = limit;
    this.#shares = undefined;
  }

  #deepSize(root: object): number {
    const isExact = this.limit < Infinity;
    const walk = new Walk(root, (this.#shapes ??= new Shapes()), this.limit);
    const { reached } = walk;
    let met: Set<Share> | undefined;
    let overlaps = false;
    let visited = 0;
    let known = 0;
    // A map visits what is added while it is walked, so this needs no stack and ends on cycles.
    for (const [object, times] of reached) {
      const share = this.#shares?.get(object);
      if (share && this.#isCurrent(share as Graph, root)) {
        (met ??= new Set()).add(share);
        known += times;
        continue;
      }
      overlaps ||= share !== undefined;
      walk.visit(object, times);
      visited += times;
      if (isExact ? walk.bytes > this.limit : walk.steps > LONGEST_ROUGH_WALK) break;
    }
    this.steps += walk.steps;
    for (const promise of walk.promises ?? []) this.promises.push(promise);
    let { bytes } = walk;
    if (!isExact) {
      let found = -known;
      for (const times of reached.values()) found += times;
      bytes = Math.ceil((bytes * found) / (visited || 1));
    }
    for (const buffer of walk.buffers ?? []) (met ??= new Set()).add(this.#shareOf(buffer));
    const isLarge = reached.size - known >= SMALLEST_GRAPH;
    if (isLarge && overlaps) {
      const graph: Graph = {
        bytes: bytes + MARK_BYTES * reached.size,
        needs: [...(met ?? [])],
        holders: 0,
        root,
        credit: reached.size / 16,
      };
      this.#mark(reached.keys(), graph, 1, met);
      return this.#meet([graph]);
    }
    if (isLarge) this.#mark(reached.keys(), null, PROBE_SPACING, met);
    return met ? bytes + this.#meet([...met]) : bytes;
  }

  #meet(shares: Share[]): number {
    this.#met = this.#met?.concat(shares) ?? shares;
    return HOLD_BYTES;
  }

  /** Whether to go by what the graph weighed, rather than walk it again. */
  #isCurrent(graph: Graph, root: object): boolean {
    if (graph.holders > (this.isRewrite ? FEW_HOLDERS : 0)) return true;
    return graph.bytes > this.limit && graph.root !== root && graph.credit-- > 0;
  }

  /** Marks objects, but for those of the graphs at which the walk stopped. */
  #mark(objects: Iterable<object>, graph: Graph | null, spacing: number, met?: Set<Share>): void {
    const shares = (this.#shares ??= new WeakMap());
    let count = 0;
    for (const object of objects)
      if (count++ % spacing === 0 && !met?.has(shares.get(object)!)) shares.set(object, graph);
  }

  #shareOf(buffer: ArrayBufferLike): Share {
    const shares = (this.#shares ??= new WeakMap());
    const share = shares.get(buffer) ?? {
      bytes: TYPED_ARRAY_BYTES + buffer.byteLength,
      needs: [],
      holders: 0,
    };
    shares.set(buffer, share);
    return share;
  }
}
