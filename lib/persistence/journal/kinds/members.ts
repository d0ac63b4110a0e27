// Hashes, sets and sorted sets. Each step says what has become of one member, so it does no harm to
// a copy that already shows it.

import { Hash } from '../../../structures/hash.js';
import { MemberSet } from '../../../structures/set.js';
import { SortedSet } from '../../../structures/sorted-set.js';
import { number, safeInteger, text } from '../shapes.js';
import { adopt, type Kind, positionsOf, type ShapesOf, type StepOf, type Trail } from './kind.js';

/** A hash or set of up to this many members keeps their order, and so must its copy. */
const MOST_ORDERED = 512;

const hashSteps = {
  put: (hash: Hash, field: string, value: string) => hash.update(field, value),
  del: (hash: Hash, field: string) => hash.delete(field),
  expire: (hash: Hash, field: string, deadline: number) =>
    hash.has(field) && hash.setDeadline(field, deadline),
  persist: (hash: Hash, field: string) => hash.persist(field),
};

class RecordedHash extends Hash {
  declare trail: Trail<StepOf<typeof hashSteps>>;

  override update(field: string, value: string): boolean {
    this.trail.add(['put', field, value]);
    return super.update(field, value);
  }

  override delete(field: string): boolean {
    return recordIf(super.delete(field), this.trail, ['del', field]);
  }

  override setDeadline(field: string, deadline: number): void {
    this.trail.add(['expire', field, deadline]);
    super.setDeadline(field, deadline);
  }

  override persist(field: string): boolean {
    return recordIf(super.persist(field), this.trail, ['persist', field]);
  }
}

export const hashKind: Kind<Hash> = {
  create: () => new Hash(),
  steps: hashSteps,
  shapes: {
    put: [text, text],
    del: [text],
    expire: [text, safeInteger],
    persist: [text],
  } satisfies ShapesOf<typeof hashSteps>,
  track: (hash, trail) => adopt(hash, RecordedHash, { trail }),
  *copy(hash) {
    for (const field of membersOf(hash)) {
      const value = hash.get(field);
      const deadline = hash.deadlineOf(field);
      if (value !== undefined) yield ['put', field, value];
      if (deadline < Infinity) yield ['expire', field, deadline];
    }
  },
};

const setSteps = {
  put: (set: MemberSet, member: string) => set.add(member),
  del: (set: MemberSet, member: string) => set.delete(member),
};

class RecordedSet extends MemberSet {
  declare trail: Trail<StepOf<typeof setSteps>>;

  override add(member: string): boolean {
    return recordIf(super.add(member), this.trail, ['put', member]);
  }

  override delete(member: string): boolean {
    return recordIf(super.delete(member), this.trail, ['del', member]);
  }
}

export const setKind: Kind<MemberSet> = {
  create: () => new MemberSet(),
  steps: setSteps,
  shapes: { put: [text], del: [text] } satisfies ShapesOf<typeof setSteps>,
  track: (set, trail) => adopt(set, RecordedSet, { trail }),
  *copy(set) {
    for (const member of membersOf(set)) yield ['put', member];
  },
};

const sortedSetSteps = {
  put(set: SortedSet, member: string, score: number): void {
    // Only the large encoding keeps the sign of a zero.
    if (Object.is(score, -0)) set.expect(Infinity);
    set.set(member, score);
  },
  del: (set: SortedSet, member: string) => set.delete(member),
};

class RecordedSortedSet extends SortedSet {
  declare trail: Trail<StepOf<typeof sortedSetSteps>>;

  override set(member: string, score: number): number | undefined {
    const previous = super.set(member, score);
    // A zero is not always stored with the sign that it was given.
    if (previous !== score) this.trail.add(['put', member, score || this.score(member)!]);
    return previous;
  }

  override delete(member: string): boolean {
    return recordIf(super.delete(member), this.trail, ['del', member]);
  }

  override deleteRange(start: number, end: number): void {
    if (end - start < this.size) this.range(start, end, (name) => this.trail.add(['del', name]));
    super.deleteRange(start, end);
  }
}

export const sortedSetKind: Kind<SortedSet> = {
  create: () => new SortedSet(),
  steps: sortedSetSteps,
  shapes: { put: [text, number], del: [text] } satisfies ShapesOf<typeof sortedSetSteps>,
  track: (set, trail) => adopt(set, RecordedSortedSet, { trail }),
  *copy(set) {
    const put = (member: string, score: number) => ['put', member, score] as const;
    if (set.isCompact) yield* set.range(0, set.size, put);
    else for (const position of positionsOf(set)) yield set.at(position, put);
  },
};

function* membersOf(table: Hash | MemberSet): Generator<string> {
  if (table.size <= MOST_ORDERED) yield* table.members();
  else for (const position of positionsOf(table)) yield table.memberAt(position);
}

function recordIf<Change>(changed: boolean, trail: Trail<Change>, step: NoInfer<Change>): boolean {
  if (changed) trail.add(step);
  return changed;
}
