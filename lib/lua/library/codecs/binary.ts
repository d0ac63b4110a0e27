// Numbers to and from big-endian byte strings, for `struct` and `cmsgpack`.

import { castToInt64, castToUint64 } from '../../numbers.js';

const scratch = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** The low `size` bytes of `value` cast to 64 bits. Any beyond the eighth are zero. */
export function encodeInteger(value: number, size: number, signed: boolean): string {
  if (size <= 4 && Math.abs(value) < 2 ** 53) scratch.setInt32(4, value);
  else scratch.setBigUint64(0, signed ? castToInt64(value) : castToUint64(value));
  return takeScratch(Math.max(8 - size, 0), 8).padStart(size, '\0');
}

/** A float of 4 or 8 bytes. */
export function encodeFloat(value: number, size: number): string {
  if (size === 4) scratch.setFloat32(0, value);
  else scratch.setFloat64(0, value);
  return takeScratch(0, size);
}

/** The integer in `bytes`, of which only the last eight count. */
export function decodeInteger(bytes: string, signed: boolean): number {
  const start = Math.max(bytes.length - 8, 0);
  let high = 0;
  let low = 0;
  for (let i = start; i < bytes.length; i++) {
    const byte = signed && i === start ? (bytes.charCodeAt(i) << 24) >> 24 : bytes.charCodeAt(i);
    // Two halves, so that a number beyond 2^53 is rounded only once.
    if (i < start + 4) high = high * 256 + byte;
    else low = low * 256 + byte;
  }
  return high * 256 ** Math.max(bytes.length - start - 4, 0) + low;
}

/** The float in 4 or 8 `bytes`. */
export function decodeFloat(bytes: string): number {
  for (let i = 0; i < bytes.length; i++) scratch.setUint8(i, bytes.charCodeAt(i));
  return bytes.length === 4 ? scratch.getFloat32(0) : scratch.getFloat64(0);
}

/** `bytes` backwards. */
export function reverse(bytes: string): string {
  return bytes.split('').reverse().join('');
}

function takeScratch(start: number, end: number): string {
  let bytes = '';
  for (let i = start; i < end; i++) bytes += String.fromCharCode(scratch.getUint8(i));
  return bytes;
}
