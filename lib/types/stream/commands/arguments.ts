// What the families of stream commands share: IDs on the way in, and entries on the way out.

import type { Rule } from '../../../core/options.js';
import { toBytes } from '../../../encoding/bytes.js';
import { toText } from '../../../engine/arguments.js';
import { fail } from '../../../engine/errors.js';
import type { Mode, StringOf } from '../../../engine/family.js';
import { setOwn } from '../../shared/records.js';
import {
  formatId,
  type IdPart,
  MAX_ID,
  MIN_ID,
  nextId,
  parseId,
  previousId,
  type StreamId,
} from '../stream-id.js';
import type { StoredEntry } from '../stream-node.js';

/** An entry's ID, such as `'1526919030474-55'`, or its milliseconds alone. */
export type EntryId = string | number;

/** An entry of a stream. */
export interface StreamEntry<Fields = Record<string, string>> {
  id: string;
  fields: Fields;
  /** Every name and value in order, if `fields` cannot hold them all because a name repeats. */
  allFields?: Fields extends Record<string, infer Text> ? Text[] : never;
}

/** An option of every command that returns entries. */
export interface StreamEntryOptions {
  /** Returns fields as an array of name, value, name, value…, which keeps order and repeats. */
  flat?: boolean;
}

/** An entry's fields in mode `M`, for a command with these `Options`. */
export type FieldsOf<M extends Mode, Options> = Options extends { flat: true }
  ? StringOf<M>[]
  : Record<string, StringOf<M>>;

/** An entry in mode `M`, for a command with these `Options`. */
export type EntryOf<M extends Mode, Options> = StreamEntry<FieldsOf<M, Options>>;

export const INVALID_ID = 'ERR Invalid stream ID specified as stream command argument';

/** The rule for an option that is an `EntryId`. */
export const idRule: Rule = [
  'a string or a number',
  (id) => typeof id === 'string' || typeof id === 'number',
];

/** A complete ID, or one whose sequence number is taken to be `missingSeq`. */
export function toId(id: EntryId, missingSeq: IdPart = 0): StreamId {
  return parseId(toText(id), missingSeq) ?? fail(INVALID_ID);
}

/** `toId`, or `-` or `+` for the lowest or highest ID there can be. */
export function toBound(id: EntryId, missingSeq: IdPart = 0): StreamId {
  return id === '-' ? MIN_ID : id === '+' ? MAX_ID : toId(id, missingSeq);
}

/** The first ID of a range. After `(`, the given one is left out. */
export function toStart(id: EntryId): StreamId {
  if (!isExclusive(id)) return toBound(id);
  return nextId(toId(id.slice(1))) ?? fail('ERR invalid start ID for the interval');
}

/** The last ID of a range. After `(`, the given one is left out. */
export function toEnd(id: EntryId): StreamId {
  if (!isExclusive(id)) return toBound(id, Infinity);
  return previousId(toId(id.slice(1), Infinity)) ?? fail('ERR invalid end ID for the interval');
}

function isExclusive(id: EntryId): id is `(${string}` {
  return typeof id === 'string' && id[0] === '(';
}

/**
 * Stored entries as a view returns them, with `null` fields for an ID alone. It takes their arrays,
 * which `Stream` gives as copies.
 */
export function asEntries<Entry>(
  entries: readonly (StreamId & Partial<StoredEntry>)[],
  asBytes: boolean,
  options: StreamEntryOptions | undefined,
): Entry[] {
  return entries.map((entry) => {
    const id = formatId(entry);
    return entry.fields ? asEntry(id, entry.fields, asBytes, options?.flat) : { id, fields: null };
  }) as Entry[];
}

function asEntry(id: string, texts: string[], asBytes: boolean, flat: boolean | undefined): object {
  const values = asBytes ? texts.map((text) => toBytes(text)) : texts;
  if (flat) return { id, fields: values };
  const fields: Record<string, unknown> = {};
  for (let i = 0; i < texts.length; i += 2) setOwn(fields, texts[i], values[i + 1]);
  const repeats = texts.length > 2 && 2 * Object.keys(fields).length < texts.length;
  return repeats ? { id, fields, allFields: values } : { id, fields };
}
