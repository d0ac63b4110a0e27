// Looking up a string, which a key holds either as text or as a buffer.

import { LONGEST_STRING } from '../../encoding/bytes.js';
import type { Key } from '../../engine/arguments.js';
import { fail, TOO_LONG } from '../../engine/errors.js';
import type { Store } from '../../engine/store.js';
import { ofClass } from '../../engine/stored.js';
import { StringBuffer } from './string-buffer.js';

/** Text up to this long is cheaper to encode at each read than to keep as a buffer. */
const SHORT_TEXT = 64;

/** `Store.read` for a string, in whichever form it has. */
export function readString(store: Store, key: Key): string | StringBuffer | undefined {
  const value = store.readAny(key);
  return typeof value === 'string' ? value : ofClass(value, StringBuffer);
}

/** `Store.edit` for a string, in whichever form it has. */
export function editString(store: Store, key: Key): string | StringBuffer | undefined {
  const value = store.editAny(key);
  return typeof value === 'string' ? value : ofClass(value, StringBuffer);
}

/** `readString` as bytes. Long text stays a buffer afterwards, so the next read is O(1). */
export function readBuffer(store: Store, key: Key): StringBuffer | undefined {
  const value = readString(store, key);
  if (typeof value !== 'string') return value;
  return value.length <= SHORT_TEXT ? StringBuffer.from(value) : toBuffer(store, key, value);
}

/** `editString` as bytes that can be changed in place. */
export function editBuffer(store: Store, key: Key): StringBuffer | undefined {
  const value = editString(store, key);
  return typeof value === 'string' ? toBuffer(store, key, value) : value;
}

/** Turns `key`, which holds `text`, into a buffer with the same contents. */
export function toBuffer(store: Store, key: Key, text: string): StringBuffer {
  store.engine.grew();
  return store.put(key, StringBuffer.from(text));
}

/** Throws Redis's error unless a string may be `length` bytes long. */
export function checkStringLength({ engine }: Store, length: number): void {
  if (length > Math.min(engine.tuning.protoMaxBulkLen, LONGEST_STRING)) fail(TOO_LONG);
}
