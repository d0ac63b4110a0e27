import {
  byteLength,
  fromByteString,
  isAscii,
  offsetAfterBytes,
  toByteString,
} from '../../encoding/bytes.js';
import { detach } from '../../encoding/heap.js';
import { parseInt64 } from '../../encoding/int64.js';
import { splitInline } from './inline.js';

/** A command as a client sent it. */
export interface Request {
  readonly name: string;
  readonly args: string[];
}

/** What the parser asks of its connection before accepting a frame. */
export interface FrameLimits {
  readonly authenticated: boolean;
  readonly maxBulkLength: number;
}

/** A frame that Redis answers with an error, and then by closing the connection. */
export class ProtocolError extends Error {}

const LONGEST_LINE = 64 * 1024;
const MOST_ARGUMENTS = 0x7fff_ffff;
const MOST_ARGUMENTS_BEFORE_AUTH = 10;
const LONGEST_BULK_BEFORE_AUTH = 16 * 1024;

/** A little under the longest string that V8 can hold. */
const MOST_BUFFERED = 511 * 1024 * 1024;

/** An argument cut from more input than this is copied, so that storing it frees the rest. */
const LONGEST_SHARED_INPUT = 512;

/** What {@link RequestParser} reads in place of a count whose line has not all arrived. */
const INCOMPLETE = -Infinity;

/** The line before a request or an argument, as every client writes it. */
const USUAL_HEADER = /([*$])(0|[1-9]\d{0,8})\r\n/y;

/**
 * Turns a connection's input into requests, however it is cut into chunks.
 *
 * Input is held as a byte string, so the ASCII text that clients mostly write is never converted.
 * Each complete argument is consumed at once. When the next one is incomplete, the parser notes what
 * it awaits, and later chunks are only appended until that has come: no byte is scanned repeatedly.
 *
 * Other text would be converted to bytes only to be converted back. So a chunk of it is read as it
 * is, for as long as it holds whole and usual frames, and only what is left then becomes bytes.
 */
export class RequestParser {
  readonly #limits: FrameLimits;
  #text = '';
  #at = 0;
  /** Input that follows `#text`. Appending builds a rope, which costs nothing until it is read. */
  #queued = '';
  #allAscii = true;
  /** Whether `#text` is a chunk of text as it came, rather than a byte string. */
  #unconverted = false;
  /** `#queued` is worth reading once it is this long, or once the terminator arrives. */
  #awaitedLength = 1;
  #awaitedTerminator = '';

  #name: string | undefined;
  #args: string[] = [];
  #missingArguments = 0;
  #bulkLength = -1;

  constructor(limits: FrameLimits) {
    this.#limits = limits;
  }

  /** How many bytes have arrived and are not yet parsed. */
  get buffered(): number {
    return this.#text.length - this.#at + this.#queued.length;
  }

  /** Adds input. A string stands for its UTF-8 bytes. Returns how many bytes it has. */
  push(chunk: string | Uint8Array): number {
    if (this.buffered + chunk.length > MOST_BUFFERED) throw new ProtocolError('too big request');
    const text = typeof chunk === 'string' ? chunk : toByteString(chunk);
    const ascii = isAscii(text);
    const isFirst = this.buffered === 0;
    const needsConversion = !ascii && text === chunk;
    this.#allAscii = ascii && (this.#allAscii || isFirst);
    if (needsConversion && isFirst && this.#missingArguments === 0) {
      this.#text = text;
      this.#at = 0;
      this.#unconverted = true;
      return byteLength(text);
    }
    const bytes = needsConversion ? toByteString(text) : text;
    this.#queued += bytes;
    if (this.#awaitedTerminator && bytes.includes(this.#awaitedTerminator)) this.#awaitedLength = 1;
    return bytes.length;
  }

  /** The next complete request, if there is one. Throws a {@link ProtocolError} on a bad frame. */
  next(): Request | undefined {
    while (this.#at < this.#text.length || this.#load()) {
      if (this.#unconverted) this.#readUnconverted();
      else if (this.#missingArguments > 0) this.#readArguments();
      else if (this.#text.charCodeAt(this.#at) === 0x2a) this.#readArgumentCount();
      else this.#readInline();

      if (this.#missingArguments === 0 && this.#name !== undefined) {
        const request = { name: this.#name, args: this.#args };
        this.#name = undefined;
        this.#args = [];
        return request;
      }
    }
    return undefined;
  }

  #load(): boolean {
    const ready = this.#queued.length >= this.#awaitedLength;
    this.#text = ready ? this.#queued : '';
    this.#at = 0;
    this.#unconverted = false;
    if (ready) {
      this.#queued = this.#awaitedTerminator = '';
      this.#awaitedLength = 1;
    }
    return ready;
  }

  /** Puts the unread text back in the queue, to wait for `length` bytes or for `terminator`. */
  #await(length: number, terminator = ''): void {
    this.#awaitedLength = terminator && this.#queued.includes(terminator) ? 1 : length;
    this.#awaitedTerminator = terminator;
    this.#queued = this.#text.slice(this.#at) + this.#queued;
    this.#at = this.#text.length;
  }

  #awaitLine(terminator: string, what: string): void {
    if (this.#text.length - this.#at > LONGEST_LINE) throw new ProtocolError(`too big ${what}`);
    this.#await(LONGEST_LINE + 1, terminator);
  }

  /** Reads a count of arguments, or one argument, or else gives up and converts the text. */
  #readUnconverted(): void {
    const text = this.#text;
    const expected = this.#missingArguments > 0 ? '$' : '*';
    USUAL_HEADER.lastIndex = this.#at;
    const header = USUAL_HEADER.exec(text);
    if (header?.[1] === expected) {
      const count = Number(header[2]);
      this.#at = USUAL_HEADER.lastIndex;
      if (expected === '*') return this.#expectArguments(count);
      this.#expectBulk(count);
      const end = offsetAfterBytes(text, this.#at, count);
      if (end >= 0 && text.startsWith('\r\n', end)) {
        return this.#takeArgument(text.slice(this.#at, end), end, text.length);
      }
    }
    this.#text = toByteString(text.slice(this.#at));
    this.#at = 0;
    this.#unconverted = false;
  }

  #readInline(): void {
    const end = this.#text.indexOf('\n', this.#at);
    if (end < 0 || end - this.#at > LONGEST_LINE) return this.#awaitLine('\n', 'inline request');
    const words = splitInline(this.#text.slice(this.#at, end));
    if (!words) throw new ProtocolError('unbalanced quotes in request');
    this.#at = end + 1;
    this.#name = words.shift();
    this.#args = words;
  }

  #readArgumentCount(): void {
    const count = this.#readCount('mbulk count string');
    if (count !== INCOMPLETE) this.#expectArguments(count);
  }

  #expectArguments(count: number): void {
    if (!(count <= MOST_ARGUMENTS)) throw new ProtocolError('invalid multibulk length');
    if (count > MOST_ARGUMENTS_BEFORE_AUTH && !this.#limits.authenticated) {
      throw new ProtocolError('unauthenticated multibulk length');
    }
    this.#missingArguments = Math.max(count, 0);
  }

  #readArguments(): void {
    const text = this.#text;
    do {
      if (this.#bulkLength < 0 && !this.#readBulkLength()) return;
      const end = this.#at + this.#bulkLength;
      if (end + 2 > text.length) return this.#await(this.#bulkLength + 2);

      const bytes = text.slice(this.#at, end);
      this.#takeArgument(this.#allAscii ? bytes : fromByteString(bytes), end, text.length);
    } while (this.#missingArguments > 0);
  }

  #takeArgument(word: string, end: number, inputLength: number): void {
    if (inputLength - (end - this.#at) > LONGEST_SHARED_INPUT) word = detach(word);
    if (this.#name === undefined) this.#name = word;
    else this.#args.push(word);
    this.#at = end + 2;
    this.#bulkLength = -1;
    this.#missingArguments--;
  }

  #readBulkLength(): boolean {
    const start = this.#at;
    const length = this.#readCount('bulk count string');
    if (length === INCOMPLETE) return false;
    if (this.#text.charCodeAt(start) !== 0x24) {
      throw new ProtocolError(`expected '$', got '${fromByteString(this.#text[start])}'`);
    }
    this.#expectBulk(length);
    return true;
  }

  #expectBulk(length: number): void {
    if (!(length >= 0 && length <= this.#limits.maxBulkLength)) {
      throw new ProtocolError('invalid bulk length');
    }
    if (length > LONGEST_BULK_BEFORE_AUTH && !this.#limits.authenticated) {
      throw new ProtocolError('unauthenticated bulk length');
    }
    this.#bulkLength = length;
  }

  /** Consumes a line of a type byte and an integer. Returns NaN if that is not what it holds. */
  #readCount(what: string): number {
    const text = this.#text;
    const first = this.#at + 1;
    // Nearly every count has one digit.
    if (first + 3 < text.length && text.charCodeAt(this.#at) !== 0x0d) {
      const digit = text.charCodeAt(first) - 0x30;
      if (digit >= 0 && digit <= 9 && text.charCodeAt(first + 1) === 0x0d) {
        this.#at = first + 3;
        return digit;
      }
    }
    const end = text.indexOf('\r', this.#at);
    if (end < 0 || end - this.#at > LONGEST_LINE) this.#awaitLine('\r', what);
    else if (end + 2 > text.length) this.#await(end + 2 - this.#at);
    else {
      this.#at = end + 2;
      return Number(parseInt64(text.slice(first, end)));
    }
    return INCOMPLETE;
  }
}
