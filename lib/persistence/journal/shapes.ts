// A checksum shows that a record is as it was written, but not that keyloft wrote it. So each record
// and step has a shape, which its items must fit before they reach a structure.

import { type Int64, toInt64 } from '../../encoding/int64.js';
import { corrupt } from '../errors.js';
import type { Item } from './records.js';

/** Whether an item is a `Type`. */
export type Test<Type> = (item: unknown) => item is Type;

/** A test for each of `Items`. */
export type Shape<Items> = { readonly [At in keyof Items]: Test<Items[At]> };

export const text = (item: unknown): item is string => typeof item === 'string';

export const bytes = (item: unknown): item is Uint8Array => ArrayBuffer.isView(item);

export const number = (item: unknown): item is number =>
  typeof item === 'number' && !Number.isNaN(item);

export const safeInteger = (item: unknown): item is number => Number.isSafeInteger(item);

export const count = (item: unknown): item is number => safeInteger(item) && item >= 0;

export const int64 = (item: unknown): item is Int64 =>
  typeof item === 'bigint' ? toInt64(item) === item : safeInteger(item);

/** A time in milliseconds. One beyond the safe integers is only approximate. */
export const time = (item: unknown): item is number =>
  Number.isInteger(item) && Math.abs(item as number) <= 2 ** 63;

/** Refuses the journal unless `condition` holds. */
export function demand(condition: boolean): void {
  if (!condition) corrupt('a record is malformed');
}

/** Refuses the journal unless the items that follow the first, their kind, fit `shape`. */
export function demandShape(items: readonly Item[], shape: Shape<unknown[]>): void {
  demand(items.length === shape.length + 1);
  for (let i = 0; i < shape.length; i++) demand(shape[i](items[i + 1]));
}
