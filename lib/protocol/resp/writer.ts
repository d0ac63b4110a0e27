import { byteLength, LONG, toBytes, writeBytes } from '../../encoding/bytes.js';
import { flatten, isArray, type Protocol, type Reply, type Shape } from '../reply.js';

const SLAB_BYTES = 16 * 1024;

/** Room for a type byte, a 64-bit integer and two line ends. */
const FRAMING_BYTES = 32;

/** Strings up to this long are copied in the hope that they are ASCII, before being measured. */
const SHORT = 96;

const NO_BYTES = /* @__PURE__ */ new Uint8Array(0);

const enum Type {
  Status = 0x2b,
  Error = 0x2d,
  Integer = 0x3a,
  Bulk = 0x24,
  Array = 0x2a,
  Null = 0x5f,
  Boolean = 0x23,
  Double = 0x2c,
  BigNumber = 0x28,
  Verbatim = 0x3d,
  Map = 0x25,
  Set = 0x7e,
  Push = 0x3e,
}

/** Makes a view of part of a slab. */
export type View = (buffer: ArrayBuffer, start: number, length: number) => Uint8Array;

const plainView: View = (buffer, start, length) => new Uint8Array(buffer, start, length);

/**
 * Encodes replies. They are written one after another into a slab, and handed out as views of it,
 * so a small reply allocates no buffer. Bytes that were handed out are never written again.
 */
export class ReplyWriter {
  private readonly view: View;
  private slab = NO_BYTES;
  /** The slab's `buffer`, whose getter is slow. */
  private buffer = NO_BYTES.buffer;
  private start = 0;
  private end = 0;

  constructor(view = plainView) {
    this.view = view;
  }

  /** How many bytes {@link take} would return. @inline */
  pending(): number {
    return this.end - this.start;
  }

  /** Returns what was written since the last call. @inline */
  take(): Uint8Array {
    const bytes = this.view(this.buffer, this.start, this.end - this.start);
    if (this.slab.length > SLAB_BYTES) {
      this.slab = NO_BYTES;
      this.buffer = NO_BYTES.buffer;
      this.end = 0;
    }
    this.start = this.end;
    return bytes;
  }

  /** Appends one reply. @flatten */
  write(reply: Reply, protocol: Protocol): void {
    if (typeof reply === 'string') this.text(Type.Bulk, reply);
    else if (typeof reply === 'number' || typeof reply === 'boolean')
      this.number(Type.Integer, +reply);
    else if (typeof reply === 'bigint') this.line(Type.Integer, String(reply));
    else if (reply === null) this.null(Type.Bulk, protocol);
    else if (isArray(reply)) this.aggregate(Type.Array, reply.length, reply, protocol);
    else if ('kind' in reply) this.shape(reply, protocol);
    else if (reply instanceof Error) this.line(Type.Error, reply.message.replace(/[\r\n]/g, ' '));
    else this.bytes(reply);
  }

  private shape(shape: Shape, protocol: Protocol): void {
    const { kind, value } = shape;
    if (kind === 'status') return this.line(Type.Status, value);
    if (kind === 'nullArray') return this.null(Type.Array, protocol);
    if (kind === 'several') return value.forEach((reply) => this.write(reply, protocol));
    if (kind === 'resp2' || kind === 'resp3') return this.write(value, kind === 'resp2' ? 2 : 3);
    if (protocol === 2) return this.write(flatten(shape), protocol);
    switch (kind) {
      case 'double':
        return this.line(Type.Double, value);
      case 'bigNumber':
        return this.line(Type.BigNumber, value);
      case 'boolean':
        return this.line(Type.Boolean, value ? 't' : 'f');
      case 'verbatim':
        return this.text(Type.Verbatim, value);
      case 'map':
        return this.aggregate(Type.Map, value.length / 2, value, protocol);
      case 'set':
        return this.aggregate(Type.Set, value.length, value, protocol);
      case 'push':
        return this.aggregate(Type.Push, value.length, value, protocol);
      case 'pairs':
        this.number(Type.Array, value.length / 2);
        for (let i = 0; i < value.length; i++) {
          if (i % 2 === 0) this.number(Type.Array, 2);
          this.write(value[i], protocol);
        }
    }
  }

  /** @flatten */
  private aggregate(
    type: Type,
    count: number,
    elements: readonly Reply[],
    protocol: Protocol,
  ): void {
    this.number(type, count);
    for (let i = 0; i < elements.length; i++) {
      const element = elements[i];
      // The compiler would not inline `write`, which is recursive.
      if (typeof element === 'string') this.text(Type.Bulk, element);
      else this.write(element, protocol);
    }
  }

  private null(type: Type, protocol: Protocol): void {
    if (protocol === 2) this.line(type, '-1');
    else this.line(Type.Null, '');
  }

  /** @inline */
  private text(type: Type, text: string): void {
    if (text.length <= SHORT && this.copyIfAscii(type, text)) return;
    if (text.length > LONG && type === Type.Bulk) return this.bytes(toBytes(text));
    const length = byteLength(text);
    this.reserve(length);
    this.header(type, length);
    this.endLine(writeBytes(text, this.slab, this.end));
  }

  /** Writes a string whose length has two digits at most, unless it turns out not to be ASCII. @flatten */
  private copyIfAscii(type: Type, text: string): boolean {
    const { length } = text;
    this.reserve(length);
    const slab = this.slab;
    let at = this.end;
    slab[at++] = type;
    if (length > 9) slab[at++] = 0x30 + ((length / 10) | 0);
    slab[at++] = 0x30 + (length % 10);
    slab[at++] = 0x0d;
    slab[at++] = 0x0a;
    let allBits = 0;
    for (let i = 0; i < length; i++) allBits |= slab[at + i] = text.charCodeAt(i);
    if (allBits < 0x80) this.endLine(at + length);
    return allBits < 0x80;
  }

  private bytes(bytes: Uint8Array): void {
    this.reserve(bytes.length);
    this.header(Type.Bulk, bytes.length);
    this.slab.set(bytes, this.end);
    this.endLine(this.end + bytes.length);
  }

  /** @flatten @inline */
  private number(type: Type, value: number): void {
    if (value < 0 || value > 0x7fff_ffff) return this.line(type, String(BigInt(value)));
    this.reserve(0);
    if (value > 9) return this.header(type, value);
    const slab = this.slab;
    const at = this.end;
    slab[at] = type;
    slab[at + 1] = 0x30 + value;
    this.endLine(at + 2);
  }

  /** Writes a type and a 31-bit count into room that is already reserved. @flatten */
  private header(type: Type, count: number): void {
    const slab = this.slab;
    let last = this.end;
    slab[last++] = type;
    for (let power = 10; power <= count; power *= 10) last++;
    for (let at = last; at > this.end; at--, count = (count / 10) | 0) {
      slab[at] = 0x30 + (count % 10);
    }
    this.endLine(last + 1);
  }

  /** @flatten */
  private line(type: Type, text: string): void {
    this.reserve(3 * text.length);
    this.slab[this.end] = type;
    this.endLine(writeBytes(text, this.slab, this.end + 1));
  }

  /** @inline */
  private endLine(at: number): void {
    this.slab[at] = 0x0d;
    this.slab[at + 1] = 0x0a;
    this.end = at + 2;
  }

  /** @inline */
  private reserve(payload: number): void {
    if (this.end + payload + FRAMING_BYTES > this.slab.length) this.renewSlab(payload);
  }

  private renewSlab(payload: number): void {
    const pending = this.slab.subarray(this.start, this.end);
    this.slab = new Uint8Array(Math.max(SLAB_BYTES, 2 * pending.length + payload + FRAMING_BYTES));
    this.buffer = this.slab.buffer;
    this.slab.set(pending);
    this.start = 0;
    this.end = pending.length;
  }
}
