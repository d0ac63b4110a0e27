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
  /** It is a megabyte or more, as in Redis. */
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

/** One more digit after this could make a count that is no small integer. */
const LARGEST_USUAL_PREFIX = 99_999_999;

const enum Char {
  LineFeed = 0x0a,
  Return = 0x0d,
  Dollar = 0x24,
  Star = 0x2a,
  Zero = 0x30,
}

/**
 * Turns a connection's input into requests, however it is cut into chunks.
 *
 * Input is held as a byte string, so the ASCII text that clients mostly write is never converted.
 * A request that is all there, and written as clients write them, is read in one go. Any other is
 * read piece by piece, and each complete argument is consumed at once. When the next one is
 * incomplete, the parser notes what it awaits, and later chunks are only appended until that has
 * come: no byte is scanned repeatedly.
 *
 * Other text would be converted to bytes only to be converted back. So a chunk of it is read as it
 * is, for as long as it holds whole and usual requests, and only what is left then becomes bytes.
 */
export class RequestParser {
  private readonly limits: FrameLimits;
  private text = '';
  private at = 0;
  /** Input that follows `text`. Appending builds a rope, which costs nothing until it is read. */
  private queued = '';
  private allAscii = true;
  /** Whether `text` is a chunk of text as it came, rather than a byte string. */
  private unconverted = false;
  /** `queued` is worth reading once it is this long, or once the terminator arrives. */
  private awaitedLength = 1;
  private awaitedTerminator = '';

  #name: string | undefined;
  #args: string[] = [];
  private missingArguments = 0;
  private bulkLength = -1;

  constructor(limits: FrameLimits) {
    this.limits = limits;
  }

  /** How many bytes have arrived and are not yet parsed. @inline */
  private countBuffered(): number {
    return this.text.length - this.at + this.queued.length;
  }

  /** Adds input. A string stands for its UTF-8 bytes. Returns how many bytes it has. @inline */
  push(chunk: string | Uint8Array): number {
    const buffered = this.countBuffered();
    if (buffered + chunk.length > MOST_BUFFERED) refuseSize();
    const text = typeof chunk === 'string' ? chunk : toByteString(chunk);
    const ascii = isAscii(text);
    const needsConversion = !ascii && text === chunk;
    this.allAscii = ascii && (this.allAscii || buffered === 0);
    if (buffered === 0 && this.missingArguments === 0) {
      this.text = text;
      this.at = 0;
      this.unconverted = needsConversion;
      return needsConversion ? byteLength(text) : text.length;
    }
    return this.enqueue(needsConversion ? toByteString(text) : text);
  }

  private enqueue(bytes: string): number {
    this.queued += bytes;
    if (this.awaitedTerminator && bytes.includes(this.awaitedTerminator)) this.awaitedLength = 1;
    return bytes.length;
  }

  /** The next complete request, if there is one. Throws a {@link ProtocolError} on a bad frame. @inline */
  next(): Request | undefined {
    return this.hasInput() ? (this.tryUsual() ?? this.readByPieces()) : undefined;
  }

  /** @inline */
  private hasInput(): boolean {
    return this.at < this.text.length || this.load();
  }

  /** @inline */
  private tryUsual(): Request | undefined {
    return this.missingArguments === 0 ? this.readUsual() : undefined;
  }

  private readByPieces(): Request | undefined {
    for (;;) {
      if (this.unconverted) this.convert();
      if (this.missingArguments > 0) this.readArguments();
      else if (this.text.charCodeAt(this.at) === Char.Star) this.readArgumentCount();
      else this.readInline();

      if (this.missingArguments === 0 && this.#name !== undefined) {
        const request = { name: this.#name, args: this.#args };
        this.#name = undefined;
        this.#args = [];
        return request;
      }
      if (!this.hasInput()) return undefined;
      const usual = this.tryUsual();
      if (usual !== undefined) return usual;
    }
  }

  /** @inline */
  private load(): boolean {
    const ready = this.queued.length >= this.awaitedLength;
    this.text = ready ? this.queued : '';
    this.at = 0;
    this.unconverted = false;
    if (ready) {
      this.queued = this.awaitedTerminator = '';
      this.awaitedLength = 1;
    }
    return ready;
  }

  /** Puts the unread text back in the queue, to wait for `length` bytes or for `terminator`. */
  private await(length: number, terminator = ''): void {
    this.awaitedLength = terminator && this.queued.includes(terminator) ? 1 : length;
    this.awaitedTerminator = terminator;
    this.queued = this.text.slice(this.at) + this.queued;
    this.at = this.text.length;
  }

  private awaitLine(terminator: string, what: string): void {
    if (this.text.length - this.at > LONGEST_LINE) throw new ProtocolError(`too big ${what}`);
    this.await(LONGEST_LINE + 1, terminator);
  }

  /** Reads a whole request, or else nothing. It is one loop, since calls are slow in cold code. */
  private readUsual(): Request | undefined {
    const text = this.text;
    const unconverted = this.unconverted;
    const isText = unconverted || this.allAscii;
    const args: string[] = [];
    let name: string | undefined;
    let at = this.at;
    let missing = 0;
    do {
      if (text.charCodeAt(at) !== (missing === 0 ? Char.Star : Char.Dollar)) return undefined;
      let count = text.charCodeAt(++at) - Char.Zero;
      if (!(count >= 0 && count <= 9)) return undefined;
      for (let code; (code = text.charCodeAt(++at)) !== Char.Return;) {
        const digit = code - Char.Zero;
        if (!(digit >= 0 && digit <= 9 && count > 0 && count <= LARGEST_USUAL_PREFIX)) return;
        count = 10 * count + digit;
      }
      // Redis skips the byte after a return unseen, but a character may be several bytes.
      if (unconverted && text.charCodeAt(at + 1) !== Char.LineFeed) return undefined;
      at += 2;
      if (at > text.length) return undefined;
      if (missing === 0) {
        if (count === 0) return undefined;
        if (count > MOST_ARGUMENTS_BEFORE_AUTH) this.checkArgumentCount(count);
        missing = count;
        continue;
      }
      if (count > LONGEST_BULK_BEFORE_AUTH) this.checkBulkLength(count);
      const end = unconverted ? offsetAfterBytes(text, at, count) : at + count;
      if (unconverted ? end < 0 || !text.startsWith('\r\n', end) : end + 2 > text.length) return;
      let word = text.slice(at, end);
      if (!isText) word = fromByteString(word);
      if (text.length - (end - at) > LONGEST_SHARED_INPUT) word = detach(word);
      if (name === undefined) name = word;
      else args.push(word);
      at = end + 2;
      missing--;
    } while (missing > 0);
    this.at = at;
    return { name: name!, args };
  }

  private convert(): void {
    const text = this.text;
    this.text = toByteString(text.slice(this.at));
    this.at = 0;
    this.unconverted = false;
  }

  private readInline(): void {
    const end = this.text.indexOf('\n', this.at);
    if (end < 0 || end - this.at > LONGEST_LINE) return this.awaitLine('\n', 'inline request');
    const words = splitInline(this.text.slice(this.at, end));
    if (!words) throw new ProtocolError('unbalanced quotes in request');
    this.at = end + 1;
    this.#name = words.shift();
    this.#args = words;
  }

  private readArgumentCount(): void {
    const count = this.readCount('mbulk count string');
    if (count === INCOMPLETE) return;
    this.checkArgumentCount(count);
    this.missingArguments = Math.max(count, 0);
  }

  private checkArgumentCount(count: number): void {
    if (!(count <= MOST_ARGUMENTS)) throw new ProtocolError('invalid multibulk length');
    if (count > MOST_ARGUMENTS_BEFORE_AUTH && !this.limits.authenticated) {
      throw new ProtocolError('unauthenticated multibulk length');
    }
  }

  private readArguments(): void {
    const text = this.text;
    do {
      if (this.bulkLength < 0 && !this.readBulkLength()) return;
      const end = this.at + this.bulkLength;
      if (end + 2 > text.length) return this.await(this.bulkLength + 2);

      const bytes = text.slice(this.at, end);
      let word = this.allAscii ? bytes : fromByteString(bytes);
      if (text.length - bytes.length > LONGEST_SHARED_INPUT) word = detach(word);
      if (this.#name === undefined) this.#name = word;
      else this.#args.push(word);
      this.at = end + 2;
      this.bulkLength = -1;
    } while (--this.missingArguments > 0);
  }

  private readBulkLength(): boolean {
    const start = this.at;
    const length = this.readCount('bulk count string');
    if (length === INCOMPLETE) return false;
    if (this.text.charCodeAt(start) !== Char.Dollar) {
      throw new ProtocolError(`expected '$', got '${fromByteString(this.text[start])}'`);
    }
    this.checkBulkLength(length);
    this.bulkLength = length;
    return true;
  }

  private checkBulkLength(length: number): void {
    if (!(length >= 0 && length <= this.limits.maxBulkLength)) {
      throw new ProtocolError('invalid bulk length');
    }
    if (length > LONGEST_BULK_BEFORE_AUTH && !this.limits.authenticated) {
      throw new ProtocolError('unauthenticated bulk length');
    }
  }

  /** Consumes a line of a type byte and an integer. Returns NaN if that is not what it holds. */
  private readCount(what: string): number {
    const text = this.text;
    const first = this.at + 1;
    const end = text.indexOf('\r', this.at);
    if (end < 0 || end - this.at > LONGEST_LINE) this.awaitLine('\r', what);
    else if (end + 2 > text.length) this.await(end + 2 - this.at);
    else {
      this.at = end + 2;
      return Number(parseInt64(text.slice(first, end)));
    }
    return INCOMPLETE;
  }
}

function refuseSize(): never {
  throw new ProtocolError('too big request');
}
