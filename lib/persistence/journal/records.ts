// A record is a list of tagged items, of which the first is its kind. Records state outcomes and
// never commands, so replaying them needs no clock and no random numbers.

import { corrupt } from '../errors.js';
import type { Reader } from '../reader.js';
import type { Writer } from '../writer.js';

/** `key, deadline`, and after the record a value in RDB form. */
export const SET = 1;
/** `key, deadline, id`: the key holds the large value with this ID. */
export const BIND = 2;
/** `key, deadline`. */
export const DEADLINE = 3;
/** `key`. */
export const DELETE = 4;
/** Deletes every key and attachment. */
export const CLEAR = 5;
/** `id, type`: starts the copy of a large value. */
export const BEGIN = 6;
/** `id, step`: a part of that copy. */
export const PART = 7;
/** `id`: ends the copy. */
export const END = 8;
/** `id, step`: a change to a large value. It waits for the end of the copy. */
export const EDIT = 9;
/** The records so far hold the whole database. */
export const COMPLETE = 10;
/** An attachment's type and what it saved. It replaces any of that type. */
export const ATTACH = 11;

/** What a record is made of. */
export type Item = string | number | bigint | null | Uint8Array | readonly Item[];

const TEXT = 0;
const COUNT = 1;
const DOUBLE = 2;
const INFINITY = 3;
const BIGINT = 4;
const NULL = 5;
const BYTES = 6;
const LIST = 7;

/** A tag from here up is itself a count: its distance from here. */
const SMALL_COUNT = 16;

export function writeItem(out: Writer, item: Item): void {
  if (typeof item === 'string') {
    out.byte(TEXT);
    out.string(item);
  } else if (typeof item === 'number') {
    writeNumber(out, item);
  } else if (typeof item === 'bigint') {
    out.byte(BIGINT);
    out.string(String(item));
  } else if (item === null) {
    out.byte(NULL);
  } else if (ArrayBuffer.isView(item)) {
    out.byte(BYTES);
    out.string(item);
  } else {
    out.byte(LIST);
    out.length(item.length);
    for (let i = 0; i < item.length; i++) writeItem(out, item[i]);
  }
}

function writeNumber(out: Writer, value: number): void {
  if (value === Infinity) {
    out.byte(INFINITY);
  } else if (!Object.is(value, value >>> 0)) {
    out.byte(DOUBLE);
    out.double(value);
  } else if (value + SMALL_COUNT <= 0xff) {
    out.byte(value + SMALL_COUNT);
  } else {
    out.byte(COUNT);
    out.length(value);
  }
}

/** The next item. Bytes in it are part of the input. */
export function readItem(input: Reader): Item {
  const tag = input.byte();
  switch (tag) {
    case TEXT:
      return input.text();
    case COUNT:
      return input.counter();
    case DOUBLE:
      return input.double();
    case INFINITY:
      return Infinity;
    case BIGINT:
      return BigInt(input.text());
    case NULL:
      return null;
    case BYTES:
      return input.blob();
    case LIST: {
      const items: Item[] = [];
      for (let count = input.length(); count > 0; count--) items.push(readItem(input));
      return items;
    }
    default:
      return tag >= SMALL_COUNT ? tag - SMALL_COUNT : corrupt(`the tag ${tag} is unknown`);
  }
}
