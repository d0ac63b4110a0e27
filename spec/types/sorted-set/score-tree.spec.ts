import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createRandom } from '../../../lib/core/random.js';
import { boundary } from '../../../lib/types/sorted-set/score-boundary.js';
import { ScoreTree, type TreeNode } from '../../../lib/types/sorted-set/score-tree.js';

const slotOf = (_member: string, _score: number, slot: number) => slot;

/** A tree that keeps its own members, and can check every one of its invariants. */
class CheckedTree extends ScoreTree {
  readonly entries: { member: string; score: number }[];

  constructor(entries: CheckedTree['entries'] = []) {
    super({ keyAt: (slot) => entries[slot].member });
    this.entries = entries;
  }

  add(member: string, score: number) {
    this.insert(this.entries.push({ member, score }) - 1, score);
  }

  move(slot: number, score: number) {
    this.remove(slot);
    this.insert(slot, (this.entries[slot].score = score));
  }

  delete(slot: number) {
    this.remove(slot);
    this.release(slot);
    this.entries[slot] = this.entries.at(-1)!;
    this.entries.pop();
  }

  /** Returns the height. */
  check(): number {
    const { entries } = this;
    const faults: string[] = [];
    const depths = new Set<number>();
    const walk = (node: TreeNode, depth: number): number[] => {
      if (node.slots.length >= 64) faults.push('overfull');
      if (node.slots.length === 0 && node !== this.root) faults.push('empty');
      if (node.slots.some((slot, at) => entries[slot].score !== node.scores[at]))
        faults.push('score');
      if (!node.children) {
        depths.add(depth);
        if (node.slots.some((slot) => this.leaves[slot] !== node)) faults.push('leaf pointer');
        return node.slots;
      }
      return node.children.flatMap((child, at) => {
        const beneath = walk(child, depth + 1);
        if (child.parent !== node || child.position !== at) faults.push('parent pointer');
        if (node.slots[at] !== beneath[0]) faults.push('first entry');
        if (node.counts![at] !== beneath.length) faults.push('count');
        return beneath;
      });
    };
    const order = walk(this.root, 1);
    const sorted = [...entries.keys()].sort(
      (a, b) =>
        entries[a].score - entries[b].score || (entries[a].member < entries[b].member ? -1 : 1),
    );
    expect(faults).toEqual([]);
    expect(depths.size).toBe(1);
    expect(order.join()).toBe(sorted.join());
    expect(this.range(0, entries.length, slotOf).join()).toBe(sorted.join());
    expect(sorted.every((slot, rank) => this.rank(slot) === rank)).toBe(true);
    for (const rank of [0, 1, sorted.length >> 1, sorted.length - 1]) {
      const limit = entries[sorted[rank]]?.score ?? 0;
      const below = entries.filter(({ score }) => score < limit).length;
      expect(this.countBelow(boundary(limit))).toBe(below);
      const selected: string[] = [];
      this.select(
        limit,
        Infinity,
        () => true,
        (member) => selected.push(member) < 100,
      );
      expect(selected).toEqual(
        sorted.slice(below, below + 100).map((slot) => entries[slot].member),
      );
    }
    return [...depths][0];
  }
}

describe('ScoreTree', () => {
  const phase = fc.record({
    action: fc.constantFrom('add', 'add', 'move', 'delete', 'cut'),
    scores: fc.constantFrom('random', 'tied', 'rising', 'falling'),
    count: fc.integer({ min: 1, max: 3000 }),
  });

  it('keeps its invariants through runs of inserts, moves and removals', () => {
    fc.assert(
      fc.property(fc.array(phase, { minLength: 4, maxLength: 8 }), fc.nat(), (phases, seed) => {
        const random = createRandom(seed);
        const tree = new CheckedTree();
        let serial = 0;
        for (const { action, scores, count } of phases) {
          const cutAt = random();
          for (let done = 0; done < count; done++) {
            const { length } = tree.entries;
            const slot = Math.floor(random() * length);
            const rank = Math.floor(cutAt * length);
            serial++;
            const score = { random: random(), tied: serial % 3, rising: serial, falling: -serial };
            if (action === 'add' || length === 0) tree.add(`${random()}`, score[scores]);
            else if (action === 'move') tree.move(slot, score[scores]);
            else if (action === 'delete') tree.delete(slot);
            else tree.delete(tree.range(rank, rank + 1, slotOf)[0]);
          }
          tree.check();
        }
      }),
      { numRuns: 20 },
    );
  });

  it.each([0, 0.5, 0.999_999])('grows three levels and loses them, cut at %d', (cutAt) => {
    const tree = new CheckedTree();
    const emptyBytes = tree.bytes;
    for (let i = 0; i < 8000; i++) tree.add(`m${i}`, (i * 7919) % 8000);
    expect(tree.check()).toBe(3);
    for (let size = 8000; size > 0; size--) {
      const rank = Math.floor(cutAt * size);
      tree.delete(tree.range(rank, rank + 1, slotOf)[0]);
      if (size % 1500 === 0) tree.check();
    }
    expect(tree.check()).toBe(1);
    expect(tree.bytes).toBe(emptyBytes);
  });
});
