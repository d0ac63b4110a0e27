import { toByteString } from './bytes.js';

/** How many hash slots a Redis Cluster has. */
export const SLOT_COUNT = 16_384;

const OPENING_BRACE = 0x7b;
const CLOSING_BRACE = 0x7d;

/** The Cluster slot of a canonical key: the CRC-16 of its hash tag, or else of all of it. */
export function slotOf(key: string): number {
  // Most keys are ASCII, with no brace or with a plain tag, and one pass can hash those.
  let crc = 0;
  let tagStart = -1;
  for (let at = 0; at < key.length; at++) {
    const code = key.charCodeAt(at);
    if (code < OPENING_BRACE) crc = extend(crc, code);
    else if (code === OPENING_BRACE && tagStart < 0) {
      crc = 0;
      tagStart = at + 1;
    } else if (code === CLOSING_BRACE && tagStart >= 0 && at > tagStart) return crc % SLOT_COUNT;
    else return slotOfAny(key);
  }
  return tagStart < 0 ? crc % SLOT_COUNT : slotOfAny(key);
}

/** What is between the first `{` and the next `}`, unless that is nothing. */
export function hashTagOf(key: string): string | undefined {
  const start = key.indexOf('{') + 1;
  const end = start > 0 ? key.indexOf('}', start) : -1;
  return end > start ? key.slice(start, end) : undefined;
}

function slotOfAny(key: string): number {
  const bytes = toByteString(hashTagOf(key) ?? key);
  let crc = 0;
  for (let at = 0; at < bytes.length; at++) crc = extend(crc, bytes.charCodeAt(at));
  return crc % SLOT_COUNT;
}

/** Takes one byte into a CRC with the polynomial x^16 + x^12 + x^5 + 1. */
function extend(crc: number, byte: number): number {
  let top = (crc >> 8) ^ byte;
  top ^= top >> 4;
  return ((crc << 8) ^ (top << 12) ^ (top << 5) ^ top) & 0xffff;
}
