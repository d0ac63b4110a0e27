import { narrow } from '../../encoding/int64.js';

/**
 * Half of a stream ID, an unsigned 64-bit integer: a `number` when that is exact, and a `bigint`
 * beyond. The very largest is `Infinity`, so that open-ended ranges never involve a `bigint`.
 */
export type IdPart = number | bigint;

/** The ID of a stream entry: a time in milliseconds, and a sequence number within it. */
export interface StreamId {
  readonly ms: IdPart;
  readonly seq: IdPart;
}

export const MIN_ID: StreamId = { ms: 0, seq: 0 };
export const MAX_ID: StreamId = { ms: Infinity, seq: Infinity };

const LARGEST_PART = 0xffff_ffff_ffff_ffffn;
const LONGEST_ID = 127;

/** Any integer of this many digits is a safe `number`. */
const SAFE_DIGITS = 15;

/** What C's `strtoull` reads, which is what Redis accepts. */
const LAX_PART = /^[ \t-\r]*([+-]?)(\d+)$/;

/** Whether `a` comes before `b`. */
export function precedes(a: StreamId, b: StreamId): boolean {
  return a.ms < b.ms || (a.ms === b.ms && a.seq < b.seq);
}

/** Whether `a` and `b` are the same ID. */
export function sameId(a: StreamId, b: StreamId): boolean {
  return a.ms === b.ms && a.seq === b.seq;
}

/** The smallest ID after `id`, if there is one. */
export function nextId({ ms, seq }: StreamId): StreamId | undefined {
  if (seq !== Infinity) return { ms, seq: step(seq, 1) };
  return ms === Infinity ? undefined : { ms: step(ms, 1), seq: 0 };
}

/** The largest ID before `id`, if there is one. */
export function previousId({ ms, seq }: StreamId): StreamId | undefined {
  if (seq !== 0) return { ms, seq: step(seq, -1) };
  return ms === 0 ? undefined : { ms: step(ms, -1), seq: Infinity };
}

/** `id` as text, such as `1526919030474-55`. */
export function formatId({ ms, seq }: StreamId): string {
  return `${ms === Infinity ? LARGEST_PART : ms}-${seq === Infinity ? LARGEST_PART : seq}`;
}

/** Reads `ms-seq`, or `ms` alone with `missingSeq`. Returns `undefined` for anything else. */
export function parseId(text: string, missingSeq: IdPart = 0): StreamId | undefined {
  if (text.length > LONGEST_ID) return undefined;
  const dash = text.indexOf('-');
  const ms = parsePart(text, 0, dash < 0 ? text.length : dash);
  const seq = dash < 0 ? missingSeq : parsePart(text, dash + 1, text.length);
  return ms === undefined || seq === undefined ? undefined : { ms, seq };
}

/** The exact value of `part`. */
export function partToBigInt(part: IdPart): bigint {
  return part === Infinity ? LARGEST_PART : BigInt(part);
}

/** The part whose exact value is `value`. */
export function partFromBigInt(value: bigint): IdPart {
  return value === LARGEST_PART ? Infinity : narrow(value);
}

/** How many of the sorted `items` come before `id`. */
export function countBefore(items: readonly StreamId[], id: StreamId): number {
  let low = 0;
  for (let high = items.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (precedes(items[middle], id)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The position of the last of the sorted `items` that does not come after `id`, or else 0. */
export function floorPosition(items: readonly StreamId[], id: StreamId): number {
  const last = items.length - 1;
  if (last >= 0 && !precedes(id, items[last])) return last;
  const before = countBefore(items, id);
  return before === 0 || sameId(items[before], id) ? before : before - 1;
}

function step(part: IdPart, by: 1 | -1): IdPart {
  if (typeof part === 'number' && part < Number.MAX_SAFE_INTEGER) return part + by;
  return partFromBigInt(partToBigInt(part) + BigInt(by));
}

function parsePart(text: string, start: number, end: number): IdPart | undefined {
  let value = 0;
  let at = start;
  for (; at < end; at++) {
    const digit = text.charCodeAt(at) - 0x30;
    if (digit < 0 || digit > 9) break;
    value = value * 10 + digit;
  }
  if (at === end && end > start && end - start <= SAFE_DIGITS) return value;

  const [whole, sign, digits] = LAX_PART.exec(text.slice(start, end)) ?? [];
  if (whole === undefined || BigInt(digits) > LARGEST_PART) return undefined;
  const signed = BigInt(sign + digits);
  // A plain negative 64-bit integer is refused. Any other spelling of one wraps around.
  if (signed < 0 && signed >= -(2n ** 63n) && whole === String(signed)) return undefined;
  return partFromBigInt(BigInt.asUintN(64, signed));
}
