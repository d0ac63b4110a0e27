import { corrupt } from '../../errors.js';
import type { AnyValue } from '../../rdb/write-value.js';
import { bloomKind } from '../../../types/bloom/journal.js';
import type { Kind } from '../codec.js';
import { listKind } from '../../../types/list/journal.js';
import { hashKind, setKind, sortedSetKind } from '../../../types/shared/journal.js';
import { streamKind } from '../../../types/stream/journal.js';
import { stringKind } from '../../../types/string/journal.js';

/** A value that can change in place. */
export type Mutable = Exclude<AnyValue, string>;

const kinds: { [Type in Mutable['type']]: Kind<Extract<Mutable, { type: Type }>> } = {
  string: stringKind,
  list: listKind,
  hash: hashKind,
  set: setKind,
  zset: sortedSetKind,
  stream: streamKind,
  'MBbloom--': bloomKind,
};

/** How the journal handles large values of this `type`. */
export function kindOf(type: Mutable['type']): Kind<Mutable> {
  return Object.hasOwn(kinds, type) ? (kinds[type] as Kind<Mutable>) : corrupt('unknown type');
}
