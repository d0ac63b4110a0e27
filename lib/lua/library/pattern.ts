// Lua's patterns, compiled to a list of items for a `Matcher` to follow.

import { upToNul } from '../../encoding/bytes.js';
import type { Machine } from '../machine.js';

const MOST_CAPTURES = 32;

/** What compiling costs, for each byte of pattern. */
const COMPILE_STEPS = 100;

/** A 1 for each byte that belongs. */
type ByteSet = Uint8Array;

type Item =
  | { kind: 'run'; set: ByteSet; least: number; most: number; greedy: boolean }
  | { kind: 'frontier'; set: ByteSet }
  | { kind: 'open' | 'close' | 'repeat'; capture: number }
  | { kind: 'balanced'; open: string; close: string }
  | { kind: 'end' }
  // Lua notices a malformed pattern only when a match gets that far.
  | { kind: 'malformed'; problem: string };

type CaptureKind = 'position' | 'unfinished' | 'text';

const CLASSES: Record<string, RegExp | undefined> = {
  a: /[A-Za-z]/,
  c: /[^ -~\x80-\xff]/,
  d: /\d/,
  l: /[a-z]/,
  p: /[!-/:-@[-`{-~]/,
  s: /[ \t-\r]/,
  u: /[A-Z]/,
  w: /[A-Za-z\d]/,
  x: /[A-Fa-f\d]/,
  z: /\0/, // oxlint-disable-line no-control-regex
};

/** A compiled pattern. */
export class Pattern {
  readonly items: Item[] = [];
  readonly captures: CaptureKind[] = [];
  /** Whether it begins with `^`. */
  readonly anchored: boolean;

  readonly #text: string;
  #at = 0;

  constructor(vm: Machine, source: string) {
    vm.spend(COMPILE_STEPS * source.length);
    vm.allocate(512 * source.length);
    this.anchored = source[0] === '^';
    this.#text = upToNul(this.anchored ? source.slice(1) : source);
    while (this.#at < this.#text.length && this.items.at(-1)?.kind !== 'malformed') {
      this.items.push(this.#item());
    }
  }

  #item(): Item {
    const text = this.#text;
    const symbol = text[this.#at];
    const following = text[this.#at + 1] ?? '';
    if (symbol === '(' || symbol === ')') return this.#capture(symbol, following);
    if (symbol === '$' && following === '') {
      this.#at++;
      return { kind: 'end' };
    }
    if (symbol === '%' && /[bf\d]/.test(following)) return this.#special(following);

    const set = this.#set();
    if (typeof set === 'string') return malformed(set);
    const quantifier = /[*+?-]/.test(text[this.#at] ?? '') ? text[this.#at++] : '';
    const least = quantifier === '' || quantifier === '+' ? 1 : 0;
    const most = quantifier === '' || quantifier === '?' ? 1 : Infinity;
    return { kind: 'run', set, least, most, greedy: quantifier !== '-' };
  }

  #capture(symbol: string, following: string): Item {
    const { captures } = this;
    this.#at++;
    if (symbol === ')') {
      const capture = captures.lastIndexOf('unfinished');
      if (capture < 0) return malformed('invalid pattern capture');
      captures[capture] = 'text';
      return { kind: 'close', capture };
    }
    if (captures.length === MOST_CAPTURES) return malformed('too many captures');
    if (following === ')') this.#at++;
    return {
      kind: 'open',
      capture: captures.push(following === ')' ? 'position' : 'unfinished') - 1,
    };
  }

  /** `%bxy`, `%f[set]` or `%1`. */
  #special(letter: string): Item {
    const text = this.#text;
    this.#at += 2;
    if (letter === 'b') {
      if (this.#at + 2 > text.length) return malformed('unbalanced pattern');
      return { kind: 'balanced', open: text[this.#at++], close: text[this.#at++] };
    }
    if (letter === 'f') {
      const set = text[this.#at] === '[' ? this.#set() : "missing '[' after '%f' in pattern";
      return typeof set === 'string' ? malformed(set) : { kind: 'frontier', set };
    }
    const capture = Number(letter) - 1;
    const closed = (this.captures[capture] ?? 'unfinished') !== 'unfinished';
    return closed ? { kind: 'repeat', capture } : malformed('invalid capture index');
  }

  /** The bytes that the next character, class or bracketed set stands for, or what is wrong. */
  #set(): ByteSet | string {
    const text = this.#text;
    const set = new Uint8Array(256);
    const symbol = text[this.#at++];
    if (symbol === '.') return set.fill(1);
    if (symbol === '%') {
      if (this.#at === text.length) return "malformed pattern (ends with '%')";
      addClass(set, text[this.#at++]);
      return set;
    }
    if (symbol !== '[') {
      set[symbol.charCodeAt(0)] = 1;
      return set;
    }

    const negated = text[this.#at] === '^';
    const start = negated ? this.#at + 1 : this.#at;
    let end = start;
    do end += text[end] === '%' ? 2 : 1;
    while (end < text.length && text[end] !== ']');
    if (end >= text.length) return "malformed pattern (missing ']')";
    for (let at = start; at < end; at++) {
      if (text[at] === '%') {
        addClass(set, text[++at]);
      } else {
        const lowest = text.charCodeAt(at);
        if (text[at + 1] === '-' && at + 2 < end) at += 2;
        set.fill(1, lowest, text.charCodeAt(at) + 1);
      }
    }
    this.#at = end + 1;
    return negated ? set.map((member) => 1 - member) : set;
  }
}

function malformed(problem: string): Item {
  return { kind: 'malformed', problem };
}

/** Adds what `%` followed by `letter` stands for. A capital letter is the complement. */
function addClass(set: ByteSet, letter: string): void {
  const members = CLASSES[letter.toLowerCase()];
  if (!members) return void (set[letter.charCodeAt(0)] = 1);
  const wanted = letter >= 'a';
  for (let byte = 0; byte < 256; byte++) {
    if (members.test(String.fromCharCode(byte)) === wanted) set[byte] = 1;
  }
}
