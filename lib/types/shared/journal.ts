// Hashes, sets and sorted sets. Each step says what has become of one member, so it does no harm to
// a copy that already shows it.

import { Hash, type HashChange } from '../hash/hash.js';
import { MemberSet, type SetChange } from '../set/set.js';
import { SortedSet, type SortedSetChange } from '../sorted-set/sorted-set.js';
import { number, safeInteger, text } from '../../persistence/journal/shapes.js';
import {
  type Kind,
  positionsOf,
  type ShapesOf,
  type StepsFor,
} from '../../persistence/journal/codec.js';

/** A hash or set of up to this many members keeps their order, and so must its copy. */
const MOST_ORDERED = 512;

const hashSteps = {
  put: (hash: Hash, field: string, value: string) => hash.update(field, value),
  del: (hash: Hash, field: string) => hash.delete(field),
  expire: (hash: Hash, field: string, deadline: number) =>
    hash.has(field) && hash.setDeadline(field, deadline),
  persist: (hash: Hash, field: string) => hash.persist(field),
} satisfies StepsFor<Hash, HashChange>;

export const hashKind: Kind<Hash> = {
  create: () => new Hash(),
  steps: hashSteps,
  shapes: {
    put: [text, text],
    del: [text],
    expire: [text, safeInteger],
    persist: [text],
  } satisfies ShapesOf<typeof hashSteps>,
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
} satisfies StepsFor<MemberSet, SetChange>;

export const setKind: Kind<MemberSet> = {
  create: () => new MemberSet(),
  steps: setSteps,
  shapes: { put: [text], del: [text] } satisfies ShapesOf<typeof setSteps>,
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
} satisfies StepsFor<SortedSet, SortedSetChange>;

export const sortedSetKind: Kind<SortedSet> = {
  create: () => new SortedSet(),
  steps: sortedSetSteps,
  shapes: { put: [text, number], del: [text] } satisfies ShapesOf<typeof sortedSetSteps>,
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
