// The order of a large sorted set: a counted B+ tree of slots, by score and then by member.
//
// Every node is a sorted run of entries. A leaf's entries are the members themselves. A branch has
// one entry for each child, which repeats the child's first entry and counts the members beneath
// it, so one binary search serves both kinds of node, and a rank is a sum of counts.
//
// Each slot knows its leaf and each node its parent, so ranking or removing a member climbs from
// the bottom and compares nothing. That matters when scores tie, since comparing members means
// reading strings from all over the heap.
//
// A full node splits. A sparse leaf joins a neighbour, and any node leaves when it is empty. The
// few branches are not rebalanced: the height stays logarithmic, because only splits add to it.

import { ARRAY_BYTES, OBJECT_BYTES, POINTER_BYTES } from '../../encoding/heap.js';
import { type Boundary, boundary, tieIsBefore } from './score-boundary.js';
import type { Convert } from './scores.js';

/** A node splits on reaching this many entries. */
const FULL = 64;

/** A leaf with fewer entries looks for a neighbour to join. */
const SPARSE = FULL / 4;

/** Arrays grow by half and shrink only when half empty, so a node's have about this much room. */
const NODE_BYTES = OBJECT_BYTES + 6 * POINTER_BYTES + 2 * (ARRAY_BYTES + FULL * POINTER_BYTES);

/** A leaf, or with `children` and `counts`, a branch. */
export class TreeNode {
  parent: Branch | undefined = undefined;
  /** Which of its parent's children this is. */
  position = 0;

  constructor(
    readonly scores: number[],
    readonly slots: number[],
    readonly children?: TreeNode[],
    readonly counts?: number[],
  ) {}
}

type Branch = TreeNode & { readonly children: TreeNode[]; readonly counts: number[] };

/** Keeps the dense slots 0 to size - 1 in order, with O(log n) updates and ranks. */
export class ScoreTree {
  protected root = new TreeNode([], []);
  /** The leaf of each slot. */
  protected leaves: TreeNode[] = [];
  readonly #members: { keyAt(slot: number): string };
  #nodeCount = 1;

  /** `members` names the slots, to break ties. */
  constructor(members: { keyAt(slot: number): string }) {
    this.#members = members;
  }

  /** An estimate of the heap that the nodes hold. */
  get bytes(): number {
    return this.#nodeCount * NODE_BYTES;
  }

  /** Places a slot that is not in the tree. */
  insert(slot: number, score: number): void {
    const place = boundary(score, false, this.#members.keyAt(slot));
    const node = this.#leafOf(place);
    const at = this.#search(node, place);
    const { scores, slots } = node;
    let gap = slots.length;
    scores.push(score);
    slots.push(slot);
    for (; gap > at; gap--) {
      scores[gap] = scores[gap - 1];
      slots[gap] = slots[gap - 1];
    }
    scores[at] = score;
    slots[at] = slot;
    this.leaves[slot] = node;
    report(node, 1);
    // Scores are often times, which only rise: leave the leaf behind such a newcomer nearly full.
    if (slots.length === FULL) this.#split(node, at === FULL - 1 ? FULL - SPARSE : FULL / 2);
  }

  /** Takes a slot out of the order. */
  remove(slot: number): void {
    const leaf = this.leaves[slot];
    const { scores, slots } = leaf;
    for (let gap = slots.indexOf(slot); gap < slots.length - 1; gap++) {
      scores[gap] = scores[gap + 1];
      slots[gap] = slots[gap + 1];
    }
    scores.pop();
    slots.pop();
    report(leaf, -1);
    if (slots.length < SPARSE && leaf.parent) this.#join(leaf, leaf.parent);
  }

  /** Gives up a removed slot: the last slot takes its number. */
  release(slot: number): void {
    const leaf = this.leaves.pop()!;
    const last = this.leaves.length;
    if (slot === last) return;
    this.leaves[slot] = leaf;
    leaf.slots[leaf.slots.indexOf(last)] = slot;
    report(leaf, 0);
  }

  /** Lets go of the room that released slots took. */
  trim(): void {
    this.leaves = this.leaves.slice();
  }

  /** How many slots come before this one. */
  rank(slot: number): number {
    const leaf = this.leaves[slot];
    return countBefore(leaf) + leaf.slots.indexOf(slot);
  }

  /** How many slots lie before a boundary. */
  countBelow(place: Boundary): number {
    const leaf = this.#leafOf(place);
    return countBefore(leaf) + this.#search(leaf, place);
  }

  /** Converts the ranks from `start` up to but excluding `end`, which lie within the tree. */
  range<T>(
    start: number,
    end: number,
    convert: (member: string, score: number, slot: number) => T,
  ): T[] {
    const results = new Array<T>(end - start);
    if (start === end) return results;
    let node = this.root;
    let at = start;
    while (node.children) {
      let child = 0;
      while (at >= node.counts![child]) at -= node.counts![child++];
      node = node.children[child];
    }
    for (let i = 0; i < results.length; i++, at++) {
      if (at === node.slots.length) {
        node = nextNode(node)!;
        at = 0;
      }
      const slot = node.slots[at];
      results[i] = convert(this.#members.keyAt(slot), node.scores[at], slot);
    }
    return results;
  }

  /** `SortedSet.select`. */
  select(
    min: number,
    end: number,
    test: (score: number) => boolean,
    visit: Convert<boolean>,
  ): void {
    const place = boundary(min);
    let leaf: TreeNode | undefined = this.#leafOf(place);
    for (let at = this.#search(leaf, place); leaf; leaf = nextNode(leaf), at = 0) {
      for (const { scores, slots } = leaf; at < scores.length; at++) {
        const score = scores[at];
        if (score >= end) return;
        if (test(score) && !visit(this.#members.keyAt(slots[at]), score)) return;
      }
    }
  }

  /** The last leaf that starts before a boundary, or else the first. */
  #leafOf(place: Boundary): TreeNode {
    let node = this.root;
    while (node.children) node = node.children[Math.max(this.#search(node, place) - 1, 0)];
    return node;
  }

  /** How many of a node's entries lie before a boundary. */
  #search({ scores, slots }: TreeNode, place: Boundary): number {
    const { score } = place;
    let low = 0;
    for (let high = scores.length; low < high;) {
      const middle = (low + high) >>> 1;
      const isBefore =
        scores[middle] < score ||
        (!(scores[middle] > score) &&
          tieIsBefore(this.#members.keyAt(slots[middle]), place.isAfterEquals, place.member));
      if (isBefore) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Moves all but the first `kept` entries of a node to a new sibling. */
  #split(node: TreeNode, kept: number): void {
    const parent = node.parent ?? this.#growRoot();
    const sibling = new TreeNode(
      node.scores.splice(kept),
      node.slots.splice(kept),
      node.children?.splice(kept),
      node.counts?.splice(kept),
    );
    this.#nodeCount++;
    this.#adopt(sibling, 0);
    const at = node.position + 1;
    const moved = countOf(sibling);
    parent.scores.splice(at, 0, sibling.scores[0]);
    parent.slots.splice(at, 0, sibling.slots[0]);
    parent.children.splice(at, 0, sibling);
    parent.counts.splice(at - 1, 1, countOf(node), moved);
    this.#adopt(parent, at);
    if (parent.slots.length === FULL) this.#split(parent, FULL / 2);
  }

  #growRoot(): Branch {
    const child = this.root;
    this.root = new TreeNode([child.scores[0]], [child.slots[0]], [child], [countOf(child)]);
    this.#nodeCount++;
    return (child.parent = this.root as Branch);
  }

  /** Merges a sparse leaf with a neighbour, if that leaves room to spare. */
  #join(leaf: TreeNode, parent: Branch): void {
    if (leaf.slots.length === 0) return this.#drop(leaf, parent);
    const at = Math.max(leaf.position, 1);
    const left = parent.children[at - 1];
    const right = parent.children.at(at);
    if (!right || left.slots.length + right.slots.length > FULL - SPARSE) return;
    left.scores.push(...right.scores);
    left.slots.push(...right.slots);
    this.#adopt(left, parent.counts[at - 1]);
    parent.counts[at - 1] = left.slots.length;
    this.#drop(right, parent);
  }

  /** Removes a node whose members have gone elsewhere, and any branch that this makes needless. */
  #drop({ position }: TreeNode, parent: Branch): void {
    for (const column of [parent.scores, parent.slots, parent.children, parent.counts]) {
      column.splice(position, 1);
    }
    this.#nodeCount--;
    if (parent.slots.length === 0) return this.#drop(parent, parent.parent!);
    this.#adopt(parent, position);
    report(parent, 0);
    while (this.root.children?.length === 1) {
      this.root = this.root.children[0];
      this.root.parent = undefined;
      this.#nodeCount--;
    }
  }

  /** Points a node's entries back at it, from `start` on. */
  #adopt(node: TreeNode, start: number): void {
    for (let at = start; at < node.slots.length; at++) {
      if (node.children) {
        node.children[at].parent = node as Branch;
        node.children[at].position = at;
      } else {
        this.leaves[node.slots[at]] = node;
      }
    }
  }
}

/** Tells a node's ancestors of its first entry, and of a change in its number of members. */
function report(node: TreeNode, change: number): void {
  for (let parent = node.parent; parent; node = parent, parent = node.parent) {
    parent.counts[node.position] += change;
    if (node.slots.length === 0) continue;
    parent.scores[node.position] = node.scores[0];
    parent.slots[node.position] = node.slots[0];
  }
}

/** The next node at the same depth. */
function nextNode({ parent, position }: TreeNode): TreeNode | undefined {
  return parent && (parent.children.at(position + 1) ?? nextNode(parent)?.children![0]);
}

/** How many members lie in the nodes before this one. */
function countBefore(node: TreeNode): number {
  let count = 0;
  for (; node.parent; node = node.parent) count += sum(node.parent.counts, node.position);
  return count;
}

function countOf({ slots, counts }: TreeNode): number {
  return counts ? sum(counts, counts.length) : slots.length;
}

function sum(counts: number[], length: number): number {
  let total = 0;
  for (let at = 0; at < length; at++) total += counts[at];
  return total;
}
