import { fromByteString, isAscii, toByteString } from '../../encoding/bytes.js';
import type { Machine } from '../../lua/machine.js';

/** How many conversions to remember, and the shortest that is worth it. */
const REMEMBERED = 8;
const SHORTEST_REMEMBERED = 32;

/**
 * Converts between the stand-in's text and Lua's byte strings, and charges for it. ASCII is the
 * same in both, and needs only a look. All else is slow to convert, and mostly passes through a
 * script unchanged, from ARGV to a command or from a reply to the caller. So the last few
 * conversions are remembered, which makes the way back free.
 */
export class Transcoder {
  readonly vm: Machine;
  #texts: string[] = [];
  #byteStrings: string[] = [];
  #next = 0;

  constructor(vm: Machine) {
    this.vm = vm;
  }

  /** The Lua string for the stand-in's `text`. @inline @flatten */
  toLua(text: string): string {
    return isAscii(text) ? this.vm.string(this.looked(text)) : this.encode(text);
  }

  private encode(text: string): string {
    const known = this.#recall(text, this.#texts, this.#byteStrings);
    const bytes = this.vm.string(known ?? toByteString(text));
    if (known === undefined) this.#remember(text, bytes);
    this.vm.spend(bytes.length);
    return bytes;
  }

  /** The stand-in's text for a Lua string. @flatten */
  fromLua(bytes: string): string {
    return isAscii(bytes) ? this.looked(bytes) : this.decode(bytes);
  }

  private decode(bytes: string): string {
    this.vm.spend(bytes.length);
    const known = this.#recall(bytes, this.#byteStrings, this.#texts);
    const text = known ?? fromByteString(bytes);
    if (known === undefined) this.#remember(text, bytes);
    return text;
  }

  /** Lets go of what it has remembered. */
  clear(): void {
    if (this.#next === 0) return;
    this.#texts = [];
    this.#byteStrings = [];
    this.#next = 0;
  }

  /** @inline */
  private looked(ascii: string): string {
    this.vm.scan(ascii.length);
    return ascii;
  }

  #recall(known: string, from: string[], to: string[]): string | undefined {
    const at = from.indexOf(known);
    return at < 0 ? undefined : to[at];
  }

  #remember(text: string, bytes: string): void {
    if (bytes.length < SHORTEST_REMEMBERED) return;
    const at = this.#next++ % REMEMBERED;
    this.#texts[at] = text;
    this.#byteStrings[at] = bytes;
  }
}
