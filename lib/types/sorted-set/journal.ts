// Each step says what has become of one member, so it does no harm to a copy that already shows it.

import {
  type JournalCodec,
  positionsOf,
  type ShapesOf,
  type StepsFor,
} from '../../persistence/journal/codec.js';
import { number, text } from '../../persistence/journal/shapes.js';
import { SortedSet, type SortedSetChange } from './sorted-set.js';

const steps = {
  put(set: SortedSet, member: string, score: number): void {
    // Only the large encoding keeps the sign of a zero.
    if (Object.is(score, -0)) set.expect(Infinity);
    set.set(member, score);
  },
  del: (set: SortedSet, member: string) => set.delete(member),
} satisfies StepsFor<SortedSet, SortedSetChange>;

export const sortedSetJournal: JournalCodec<SortedSet> = {
  create: () => new SortedSet(),
  steps,
  shapes: { put: [text, number], del: [text] } satisfies ShapesOf<typeof steps>,
  *copy(set) {
    const put = (member: string, score: number) => ['put', member, score] as const;
    if (set.isCompact) yield* set.range(0, set.size, put);
    else for (const position of positionsOf(set)) yield set.at(position, put);
  },
};
