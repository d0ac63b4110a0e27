// Each step says what has become of one field, so it does no harm to a copy that already shows it.

import {
  type JournalCodec,
  type ShapesOf,
  type StepsFor,
} from '../../persistence/journal/codec.js';
import { safeInteger, text } from '../../persistence/journal/shapes.js';
import { membersOf } from '../shared/journal.js';
import { Hash, type HashChange } from './hash.js';

const steps = {
  put: (hash: Hash, field: string, value: string) => hash.update(field, value),
  del: (hash: Hash, field: string) => hash.delete(field),
  expire: (hash: Hash, field: string, deadline: number) =>
    hash.has(field) && hash.setDeadline(field, deadline),
  persist: (hash: Hash, field: string) => hash.persist(field),
} satisfies StepsFor<Hash, HashChange>;

export const hashJournal: JournalCodec<Hash> = {
  create: () => new Hash(),
  steps,
  shapes: {
    put: [text, text],
    del: [text],
    expire: [text, safeInteger],
    persist: [text],
  } satisfies ShapesOf<typeof steps>,
  *copy(hash) {
    for (const field of membersOf(hash)) {
      const value = hash.get(field);
      const deadline = hash.deadlineOf(field);
      if (value !== undefined) yield ['put', field, value];
      if (deadline < Infinity) yield ['expire', field, deadline];
    }
  },
};
