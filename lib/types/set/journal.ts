// Each step says what has become of one member, so it does no harm to a copy that already shows it.

import {
  type JournalCodec,
  type ShapesOf,
  type StepsFor,
} from '../../persistence/journal/codec.js';
import { text } from '../../persistence/journal/shapes.js';
import { membersOf } from '../shared/journal.js';
import { MemberSet, type SetChange } from './set.js';

const steps = {
  put: (set: MemberSet, member: string) => set.add(member),
  del: (set: MemberSet, member: string) => set.delete(member),
} satisfies StepsFor<MemberSet, SetChange>;

export const setJournal: JournalCodec<MemberSet> = {
  create: () => new MemberSet(),
  steps,
  shapes: { put: [text], del: [text] } satisfies ShapesOf<typeof steps>,
  *copy(set) {
    for (const member of membersOf(set)) yield ['put', member];
  },
};
