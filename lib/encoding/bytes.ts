// Redis strings are bytes; ours are JS strings. Valid UTF-8 is the ordinary string, and each byte
// that is not part of a valid sequence is "escaped" as a lone surrogate, U+DC80 to U+DCFF. Every
// byte string thus has exactly one canonical JS string, and ordinary text is never converted.

/** Redis's limit on a string, in bytes. */
export const LONGEST_STRING = 536_870_912;

const ESCAPE_BASE = 0xdc00;
const NON_ASCII = /[\u0080-\uffff]/;

/** Up to this length, a loop in JS is quicker than a call into the engine. */
const SHORT = 24;

/** Beyond this length, the engine's measuring and encoding is worth an array of its own. */
export const LONG = 4096;

/** Up to this length, a string is never a rope, and a loop is quicker than a regular expression. */
const TINY = 12;

/** How many bytes are looked at to guess whether the engine's UTF-8 decoder is worth a try. */
const SAMPLE = 128;

/** How many character codes to pass to one `String.fromCharCode` call. */
const CHUNK = 512;

/** Room to convert a short string, which is quicker than allocating a typed array for it. */
const scratch = /* @__PURE__ */ new Uint8Array(3 * CHUNK);

/** Room for the longest UTF-8 sequence. */
const spelling = /* @__PURE__ */ new Uint8Array(4);

// These are made on first use, so that the package loads where they are missing, as under jsdom.
let encoder: InstanceType<typeof TextEncoder> | undefined;
let decoder: InstanceType<typeof TextDecoder> | undefined;

/** Whether each character of `text` is one byte, so that string offsets are byte offsets. */
export function isAscii(text: string): boolean {
  if (text.length > TINY) return !NON_ASCII.test(text);
  let allBits = 0;
  for (let i = 0; i < text.length; i++) allBits |= text.charCodeAt(i);
  return allBits < 0x80;
}

/** The number of bytes that `text` stands for. */
export function byteLength(text: string): number {
  if (text.length > SHORT && isAscii(text)) return text.length;
  let length = text.length;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    if (isOneByte(unit)) continue;
    if (unit < 0x800) length += 1;
    else {
      length += 2;
      if (text.codePointAt(i)! > 0xffff) i++;
    }
  }
  return length;
}

/**
 * Where the `count` bytes that begin at offset `start` of `text` end. Returns -1 unless they are
 * all there, and are whole characters.
 */
export function offsetAfterBytes(text: string, start: number, count: number): number {
  let at = start;
  while (count > 0 && at < text.length) {
    const unit = text.charCodeAt(at++);
    if (unit < 0x80) count -= 1;
    else if (unit < 0x800) count -= 2;
    else if ((unit & 0xf800) !== 0xd800) count -= 3;
    else if (text.codePointAt(at++ - 1)! > 0xffff) count -= 4;
    else return -1;
  }
  return count === 0 ? at : -1;
}

/** The bytes that `text` stands for, in a new array. */
export function toBytes(text: string): Uint8Array<ArrayBuffer> {
  if (text.length > LONG && text.isWellFormed())
    return (encoder ??= new TextEncoder()).encode(text);
  const bytes = new Uint8Array(byteLength(text));
  writeBytes(text, bytes, 0);
  return bytes;
}

/**
 * Writes the bytes of `text` into `target` at `offset`, and returns the offset after them. There
 * must be room: `byteLength(text)`, which is at most three times the string's length.
 */
export function writeBytes(text: string, target: Uint8Array, offset: number): number {
  if (text.length > SHORT * 4 && text.isWellFormed()) {
    encoder ??= new TextEncoder();
    return offset + encoder.encodeInto(text, target.subarray(offset)).written;
  }
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    if (isOneByte(unit)) {
      target[offset++] = unit;
      continue;
    }
    let point = text.codePointAt(i)!;
    if (point > 0xffff) i++;
    else if (point >= 0xd800 && point <= 0xdfff) point = 0xfffd;
    let following = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    target[offset++] = (0xff80 >> following) | (point >> (6 * following));
    while (following-- > 0) target[offset++] = 0x80 | ((point >> (6 * following)) & 0x3f);
  }
  return offset;
}

/** The canonical string for `bytes` from `start` up to `end`. */
export function fromBytes(bytes: Uint8Array, start = 0, end = bytes.length): string {
  if (end - start > SHORT && beginsAsText(bytes, start, end)) {
    const text = decode(bytes.subarray(start, end));
    if (!text.includes('\ufffd')) return text;
  }
  return decodeWithEscapes(bytes, start, end);
}

function decode(bytes: Uint8Array): string {
  return (decoder ??= new TextDecoder('utf-8', { ignoreBOM: true })).decode(bytes);
}

/** The engine's decoder is at its slowest on binary input, where its work is also thrown away. */
function beginsAsText(bytes: Uint8Array, start: number, end: number): boolean {
  for (let i = start, last = Math.min(end, start + SAMPLE); i < last; i++) {
    if (bytes[i] < 0x80) continue;
    const length = sequenceLength(bytes, i, end);
    if (length === 1) return false;
    i += length - 1;
  }
  return true;
}

function decodeWithEscapes(bytes: Uint8Array, start: number, end: number): string {
  const chunks: string[] = [];
  for (let i = start; i < end;) {
    const units = new Array<number>(Math.min(end - i, CHUNK));
    let count = 0;
    for (const last = Math.min(end, i + CHUNK); i < last;) {
      const lead = bytes[i];
      // One test for a leading byte and a following one, so that binary input seldom branches.
      const mayLead = i + 1 < end && (((lead << 8) | bytes[i + 1]) & 0xc0c0) === 0xc080;
      const length = mayLead ? sequenceLength(bytes, i, end) : 1;
      let unit = lead | (-(lead >> 7) & ESCAPE_BASE);
      if (length > 1) {
        unit = lead & (0x7f >> length);
        for (let k = 1; k < length; k++) unit = (unit << 6) | (bytes[i + k] & 0x3f);
        if (length === 4) {
          units[count++] = 0xd7c0 + (unit >> 10);
          unit = 0xdc00 + (unit & 0x3ff);
        }
      }
      units[count++] = unit;
      i += length;
    }
    if (count < units.length) units.length = count;
    const text = String.fromCharCode(...units);
    if (i === end && chunks.length === 0) return text;
    chunks.push(text);
  }
  return chunks.join('');
}

/**
 * The one string that stands for the same bytes as `value`. Well-formed text is returned as it is.
 * Escapes that form valid UTF-8 become that text, and other lone surrogates become U+FFFD.
 */
export function canonical(value: string | Uint8Array): string {
  if (typeof value !== 'string') return fromBytes(value);
  return value.isWellFormed() || isCanonical(value) ? value : fromBytes(toBytes(value));
}

/** Whether every lone surrogate is an escape, and no escapes spell a character. */
function isCanonical(text: string): boolean {
  for (let i = 0, previous = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    if (!isOneByte(unit)) {
      if (text.codePointAt(i)! > 0xffff) i++;
      else if ((unit & 0xf800) === 0xd800) return false;
    } else if ((((previous ^ 0xdcc0) | (unit ^ 0xdc80)) & 0xffc0) === 0) {
      let length = 0;
      for (let at = i - 1; length < 4 && isOneByte(text.charCodeAt(at)); at++) {
        spelling[length++] = text.charCodeAt(at);
      }
      if (sequenceLength(spelling, 0, length) > 1) return false;
    }
    previous = unit;
  }
  return true;
}

/** A string with one character, U+0000 to U+00FF, for each byte of `value`. */
export function toByteString(value: string | Uint8Array): string {
  if (typeof value === 'string') return isAscii(value) ? value : widen(borrowBytes(value));
  const text = beginsAsText(value, 0, value.length) ? decode(value) : undefined;
  return text !== undefined && isAscii(text) ? text : widen(value);
}

/** No decoder will do: the label Latin-1 means Windows-1252, and Expo's has only UTF-8. */
function widen(bytes: Uint8Array): string {
  let text = '';
  // A plain array is quicker to spread than a typed one, even with the copy.
  const units = new Array<number>(Math.min(bytes.length, CHUNK));
  for (let start = 0; start < bytes.length; start += CHUNK) {
    const count = Math.min(bytes.length - start, CHUNK);
    if (count < units.length) units.length = count;
    for (let i = 0; i < count; i++) units[i] = bytes[start + i];
    text += String.fromCharCode(...units);
  }
  return text;
}

/** The inverse of {@link toByteString}. */
export function fromByteString(byteString: string): string {
  if (isAscii(byteString)) return byteString;
  const { length } = byteString;
  const bytes = length <= scratch.length ? scratch : new Uint8Array(length);
  for (let i = 0; i < length; i++) bytes[i] = byteString.charCodeAt(i);
  return fromBytes(bytes, 0, length);
}

/** {@link toBytes} for a caller that is done with the bytes before the next conversion. */
function borrowBytes(text: string): Uint8Array {
  if (3 * text.length > scratch.length) return toBytes(text);
  return scratch.subarray(0, writeBytes(text, scratch, 0));
}

/** What C sees of `text`, as Redis does in some checks and error messages. */
export function upToNul(text: string): string {
  const nul = text.indexOf('\0');
  return nul < 0 ? text : text.slice(0, nul);
}

/** Whether `unit` is ASCII or an escape. Binary input mixes them at random, so it must not branch. */
function isOneByte(unit: number): boolean {
  return (unit & 0xff80) === (-(unit >> 15) & (ESCAPE_BASE + 0x80));
}

/** The length of the valid multi-byte sequence at `at`, or 1 if there is none. */
function sequenceLength(bytes: Uint8Array, at: number, end: number): number {
  const lead = bytes[at];
  const length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (lead < 0xc2 || lead > 0xf4 || at + length > end) return 1;
  // The second byte's range rules out overlong forms, surrogates and points beyond U+10FFFF.
  const lowest = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
  const highest = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
  if (bytes[at + 1] < lowest || bytes[at + 1] > highest) return 1;
  for (let k = 2; k < length; k++) if ((bytes[at + k] & 0xc0) !== 0x80) return 1;
  return length;
}
