// JSON text to nodes. `JSON.parse` won't do: it reorders names, and reads every number as a double.

import { byteLength } from '../../encoding/bytes.js';
import { compactCopy } from '../../encoding/compact-text.js';
import { INT64_MIN, narrow } from '../../encoding/int64.js';
import { fail } from '../../engine/errors.js';
import { floatNode, type JsonNode, type JsonNumber, JsonObject } from './node.js';

/** How many containers deep Redis lets one value go. */
export const DEEPEST_VALUE = 127;

export const NOT_UTF8 = "Couldn't parse as UTF-8 string";

const UINT64_MAX = 0xffff_ffff_ffff_ffffn;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;

/** The value that `text` spells. Its errors are worded as Redis's, which have no `ERR`. */
export function parseJson(text: string, deepest = DEEPEST_VALUE): JsonNode {
  if (!text.isWellFormed()) fail(NOT_UTF8);
  return new Parser(text).whole(deepest);
}

/** A value from a client's text. The typed methods take one in place of a JavaScript value. */
export class ParsedJson {
  readonly node: JsonNode;

  constructor(text: string) {
    this.node = parseJson(text);
  }
}

/** The node for an integer of any size. One that 64 bits can't hold, signed or not, is a float. */
export function integerNode(value: bigint): JsonNumber {
  return value < INT64_MIN || value > UINT64_MAX ? Number(value) : narrow(value);
}

class Parser {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  whole(deepest: number): JsonNode {
    const node = this.#value(deepest);
    this.#peek();
    return this.#at < this.#text.length ? this.#fail('trailing characters') : node;
  }

  #value(depthLeft: number): JsonNode {
    const unit = this.#peek();
    if (unit === QUOTE) return this.#string();
    if (unit === 0x2d || isDigit(unit)) return this.#number();
    if (unit === 0x7b || unit === 0x5b) {
      if (depthLeft === 0) this.#fail('recursion limit exceeded');
      this.#at++;
      return unit === 0x7b ? this.#object(depthLeft - 1) : this.#array(depthLeft - 1);
    }
    if (unit === 0x74) return this.#word('true', true);
    if (unit === 0x66) return this.#word('false', false);
    return unit === 0x6e ? this.#word('null', null) : this.#fail('expected value');
  }

  // An array that has been pushed to has room to spare, which a slice of it lacks.

  #array(depthLeft: number): JsonNode[] {
    const elements: JsonNode[] = [];
    if (this.#accept(0x5d)) return elements;
    if (this.#at === this.#text.length) this.#fail('', 'a list');
    do elements.push(this.#value(depthLeft));
    while (this.#continues(0x5d, 'expected `,` or `]`', 'a list'));
    return elements.slice();
  }

  #object(depthLeft: number): JsonObject {
    if (this.#accept(0x7d)) return new JsonObject();
    const names: string[] = [];
    const values: JsonNode[] = [];
    do {
      if (this.#peek() !== QUOTE) this.#fail('key must be a string', 'an object');
      names.push(this.#string());
      if (!this.#accept(0x3a)) this.#fail('expected `:`', 'an object');
      values.push(this.#value(depthLeft));
    } while (this.#continues(0x7d, 'expected `,` or `}`', 'an object'));
    return JsonObject.of(names, values.slice());
  }

  /** Takes a comma, or else the `closer` of a container. */
  #continues(closer: number, problem: string, container: string): boolean {
    if (this.#accept(closer)) return false;
    if (!this.#accept(0x2c)) this.#fail(problem, container);
    return this.#peek() !== closer || this.#fail('trailing comma');
  }

  #string(): string {
    const text = this.#text;
    const start = this.#at;
    let hasEscapes = false;
    let at = start + 1;
    for (let unit; (unit = text.charCodeAt(at)) !== QUOTE; at++) {
      if (unit === BACKSLASH) {
        hasEscapes = true;
        at = this.#endOfEscape(at + 1);
      } else if (!(unit >= 0x20)) {
        this.#at = at;
        this.#fail('control character (\\u0000-\\u001F) found while parsing a string', 'a string');
      }
    }
    this.#at = at + 1;
    if (!hasEscapes) return compactCopy(text.slice(start + 1, at));
    const unescaped = JSON.parse(text.slice(start, at + 1)) as string;
    return unescaped.isWellFormed() ? unescaped : this.#fail('lone surrogate in hex escape', '');
  }

  /** Where the last character is of the escape whose letter is at `at`. */
  #endOfEscape(at: number): number {
    const text = this.#text;
    if ('"\\/bfnrt'.includes(text[at])) return at;
    if (/^u[\da-fA-F]{4}/.test(text.slice(at, at + 5))) return at + 4;
    this.#at = at;
    return this.#fail('invalid escape', 'a string');
  }

  #number(): JsonNumber {
    const text = this.#text;
    const start = this.#at;
    if (text[start] === '-') this.#at++;
    const first = this.#at;
    let magnitude = this.#digits();
    const integerEnd = this.#at;
    if (text[first] === '0' && integerEnd > first + 1) {
      this.#at = first + 1;
      this.#fail('invalid number');
    }
    if (text[this.#at] === '.') {
      this.#at++;
      this.#digits();
    }
    if ((text.charCodeAt(this.#at) | 0x20) === 0x65) {
      const sign = text[++this.#at];
      if (sign === '+' || sign === '-') this.#at++;
      this.#digits();
    }
    if (this.#at === integerEnd && integerEnd - first <= 20) {
      if (!Number.isSafeInteger(magnitude)) return integerNode(BigInt(text.slice(start, this.#at)));
      return first > start ? -magnitude : magnitude;
    }
    magnitude = Number(text.slice(start, this.#at));
    if (Number.isFinite(magnitude)) return floatNode(magnitude);
    this.#at--;
    return this.#fail('number out of range');
  }

  /** Takes one digit or more, and returns roughly their value. */
  #digits(): number {
    const text = this.#text;
    let at = this.#at;
    let value = 0;
    for (let unit; isDigit((unit = text.charCodeAt(at))); at++) value = value * 10 + (unit - 0x30);
    if (at === this.#at) this.#fail('invalid number');
    this.#at = at;
    return value;
  }

  #word(word: string, value: JsonNode): JsonNode {
    for (let i = 0; i < word.length; i++, this.#at++) {
      if (this.#text[this.#at] !== word[i]) this.#fail('expected ident');
    }
    return value;
  }

  /** Passes over white space, and returns the next unit, which at the end is NaN. */
  #peek(): number {
    for (; ; this.#at++) {
      const unit = this.#text.charCodeAt(this.#at);
      if (unit !== 0x20 && unit !== 0x0a && unit !== 0x09 && unit !== 0x0d) return unit;
    }
  }

  #accept(unit: number): boolean {
    if (this.#peek() !== unit) return false;
    this.#at++;
    return true;
  }

  /** Fails with `problem`, unless the text has ended in the middle of something `unfinished`. */
  #fail(problem: string, unfinished = 'a value'): never {
    const text = this.#text;
    if (this.#at >= text.length && unfinished) problem = `EOF while parsing ${unfinished}`;
    const lines = text.slice(0, this.#at + 1).split('\n');
    return fail(`${problem} at line ${lines.length} column ${byteLength(lines.at(-1)!)}`);
  }
}

function isDigit(unit: number): boolean {
  return unit >= 0x30 && unit <= 0x39;
}
