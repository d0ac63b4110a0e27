// Redis keeps a stream's blocks in a radix tree. We do not, but XINFO counts that tree's nodes.

import {
  type IdPart,
  MAX_ID,
  MIN_ID,
  partToBigInt,
  type StreamId,
} from '../types/stream/stream-id.js';
import type { Stream } from '../types/stream/stream.js';

const ID_BYTES = 16;

/** Counts by last block. Blocks are only added at the end, so those before it can only get fewer. */
const counted = /* @__PURE__ */ new WeakMap<object, { blocks: number; nodes: number }>();

/** The number of nodes in the tree that Redis would keep `stream` in. */
export function radixNodesOf({ nodes: blocks }: Stream): number {
  const { last, size } = blocks;
  if (!last) return 1;
  if (counted.get(last)?.blocks !== size) {
    counted.set(last, { blocks: size, nodes: countNodes(blocks.range(MIN_ID, MAX_ID, Infinity)) });
  }
  return counted.get(last)!.nodes;
}

/**
 * The number of nodes in a radix tree of the sorted `ids`, as 16-byte keys. There is one for each
 * key, one for each fork, and one for each stretch of bytes that leads to either.
 */
function countNodes(ids: readonly StreamId[]): number {
  // How many leading bytes each key shares with the next.
  const shared = ids.slice(1).map(({ ms, seq }, i) => {
    return ms === ids[i].ms ? 8 + sharedBytes(seq, ids[i].seq) : sharedBytes(ms, ids[i].ms);
  });
  const count = (first: number, last: number, depth: number): number => {
    let fork = ID_BYTES;
    for (let i = first; i < last; i++) fork = Math.min(fork, shared[i]);
    let nodes = fork > depth ? 2 : 1;
    if (first === last) return nodes;
    for (let start = first, i = first; i <= last; i++) {
      if (i < last && shared[i] > fork) continue;
      nodes += count(start, i, fork + 1);
      start = i + 1;
    }
    return nodes;
  };
  return count(0, ids.length - 1, 0);
}

/** How many of their eight big-endian bytes two different parts share before they differ. */
function sharedBytes(a: IdPart, b: IdPart): number {
  const high = wordOf(a, 32) ^ wordOf(b, 32);
  return high === 0 ? 4 + (Math.clz32(wordOf(a, 0) ^ wordOf(b, 0)) >> 3) : Math.clz32(high) >> 3;
}

/** The 32 bits of `part` from bit `shift` up. */
function wordOf(part: IdPart, shift: 0 | 32): number {
  if (typeof part === 'number' && part < Infinity) return (shift ? part / 2 ** 32 : part) | 0;
  return Number(BigInt.asIntN(32, partToBigInt(part) >> BigInt(shift)));
}
