// The regular expressions of `=~`. Redis's take time in proportion to the text, whatever the
// pattern, and a `RegExp` can take for ever. So a pattern becomes an automaton whose states all
// advance together, and a `RegExp` only ever tests one character or one boundary.

import { fail } from '../../../engine/errors.js';

const MOST_STATES = 10_000;
const DEEPEST_GROUP = 250;

/** A state takes a character, or checks a position, and leads to each of `next`. */
interface State {
  readonly next: State[];
  /** A sticky test at the current position. */
  readonly test?: RegExp;
  readonly consumes?: boolean;
  /** The last step in which it was entered. */
  entered: number;
}

/** Builds the states for a part of a pattern, given what follows it, and returns the first. */
type Part = (next: State) => State;

const WORD = String.raw`\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}`;

/** The escapes for sets of characters, as they are written in a class. Redis's cover all Unicode. */
const SETS: Record<string, string | undefined> = {
  d: String.raw`\p{Nd}`,
  D: String.raw`\P{Nd}`,
  s: String.raw`\p{White_Space}`,
  S: String.raw`\P{White_Space}`,
  w: WORD,
};

const BOUNDARIES: Record<string, string | undefined> = {
  A: '^',
  z: '$',
  b: `(?<=[${WORD}])(?![${WORD}])|(?<![${WORD}])(?=[${WORD}])`,
  B: `(?<=[${WORD}])(?=[${WORD}])|(?<![${WORD}])(?![${WORD}])`,
};

/** The pattern that `source` spells. If it is malformed there is none, and Redis matches nothing. */
export function compilePattern(source: string): Pattern | undefined {
  try {
    return new Pattern(source);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

export class Pattern {
  readonly #source: string;
  readonly #start: State;
  readonly #end: State;
  #at = 0;
  #flags = '';
  #states = 0;
  #step = 0;

  constructor(source: string) {
    this.#source = source;
    const whole = this.#alternatives(0);
    if (this.#at < source.length) malformed();
    this.#end = this.#state([]);
    this.#start = whole(this.#end);
  }

  /** Whether it matches any part of `text`. */
  test(text: string): boolean {
    let states: State[] = [];
    for (let at = 0; at <= text.length; at += text.codePointAt(at)! > 0xffff ? 2 : 1) {
      const pending = states;
      pending.push(this.#start);
      states = [];
      this.#step++;
      for (let state; (state = pending.pop());) {
        if (state === this.#end) return true;
        if (state.entered === this.#step) continue;
        state.entered = this.#step;
        if (state.test) state.test.lastIndex = at;
        if (state.test?.test(text) === false) continue;
        for (const next of state.next) (state.consumes ? states : pending).push(next);
      }
    }
    return false;
  }

  #alternatives(depth: number): Part {
    if (depth > DEEPEST_GROUP) malformed();
    const branches: Part[][] = [[]];
    while (this.#at < this.#source.length && this.#source[this.#at] !== ')') {
      if (this.#take(/\|/y)) branches.push([]);
      else if (!this.#takeFlags(/\(\?([a-zA-Z]*)(?:-([a-zA-Z]+))?\)/y)) {
        branches.at(-1)!.push(this.#repeated(this.#atom(depth)));
      }
    }
    return (next) =>
      this.#state(branches.map((parts) => parts.reduceRight((rest, part) => part(rest), next)));
  }

  #repeated(part: Part): Part {
    const found = this.#take(/(?:([*+?])|\{(\d+)(,(\d*))?\})\??/y);
    if (!found) return part;
    const [, sign, from, comma, to] = found;
    const least = sign ? Number(sign === '+') : Number(from);
    const most = sign === '?' ? 1 : sign || to === '' ? Infinity : Number(comma ? to : from);
    if (least > most) malformed();
    if (this.#take(/[*+?{]/y)) unsupported('a repetition of a repetition');
    return (next) => {
      let first = next;
      if (most === Infinity) (first = this.#state([next])).next.push(part(first));
      else for (let n = least; n < most; n++) first = this.#state([next, part(first)]);
      for (let n = 0; n < least; n++) first = part(first);
      return first;
    };
  }

  #atom(depth: number): Part {
    if (this.#take(/\(/y)) return this.#group(depth);
    if (this.#take(/\[/y)) return this.#testing(this.#class(), true);
    if (this.#take(/[*+?{]/y)) malformed();
    const isMultiline = this.#flags.includes('m');
    if (this.#take(/\^/y)) return this.#testing(isMultiline ? '(?<![^\\n])' : '^', false);
    if (this.#take(/\$/y)) return this.#testing(isMultiline ? '(?![^\\n])' : '$', false);
    if (this.#take(/\./y)) return this.#testing(this.#flags.includes('s') ? '[^]' : '[^\\n]', true);
    if (this.#take(/\\W/y)) return this.#testing(`[^${WORD}]`, true);
    const boundary = this.#take(/\\([AzbB])(?!\{[a-z])/y)?.[1];
    return this.#testing(boundary ? BOUNDARIES[boundary]! : `[${this.#character()}]`, !boundary);
  }

  #group(depth: number): Part {
    const outerFlags = this.#flags;
    this.#takeFlags(/\?([a-zA-Z]*)(?:-([a-zA-Z]+))?:/y);
    this.#take(/(?<=\()\?P?<[\w.[\]]+>/y);
    const part = this.#alternatives(depth + 1);
    this.#flags = outerFlags;
    return this.#take(/\)/y) ? part : malformed();
  }

  #class(): string {
    let members = this.#take(/\^/y) ? '^' : '';
    do {
      const operator = this.#take(/\[|&&|--|~~/y);
      if (operator) unsupported(`${operator[0]} in a class`);
      members += this.#character();
      if (this.#take(/-(?![\]-])/y)) members += `-${this.#character()}`;
    } while (!this.#take(/\]/y));
    return `[${members}]`;
  }

  /** One character or set, as it is written in the class of a `RegExp`. */
  #character(): string {
    const escape = this.#take(/\\(?:[tnrfv]|x[\da-fA-F]{2}|u[\da-fA-F]{4})/y);
    if (escape) return escape[0];
    const [, letter, escaped, plain] =
      this.#take(/\\([a-zA-Z\d<>])|\\([^])|([^\\])/uy) ?? malformed();
    if (letter)
      return SETS[letter] ?? (/\d/.test(letter) ? malformed() : unsupported(`\\${letter}`));
    return `\\u{${(escaped ?? plain).codePointAt(0)!.toString(16)}}`;
  }

  #takeFlags(pattern: RegExp): boolean {
    const found = this.#take(pattern);
    if (!found) return false;
    const [, on, off = ''] = found;
    const other = /[^imsU]/.exec(on + off);
    if (other) unsupported(`the flag ${other[0]}`);
    this.#flags = ['i', 'm', 's']
      .filter((flag) => (this.#flags + on).includes(flag) && !off.includes(flag))
      .join('');
    return true;
  }

  #testing(source: string, consumes: boolean): Part {
    const test = new RegExp(source, this.#flags.includes('i') ? 'iuy' : 'uy');
    return (next) => this.#state([next], test, consumes);
  }

  #state(next: State[], test?: RegExp, consumes?: boolean): State {
    if (++this.#states > MOST_STATES) unsupported(`a size above ${MOST_STATES} states`);
    return { next, test, consumes, entered: 0 };
  }

  #take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.#source);
    if (found) this.#at = pattern.lastIndex;
    return found;
  }
}

function malformed(): never {
  throw new SyntaxError('The pattern is malformed');
}

function unsupported(what: string): never {
  fail(`ERR ${what} is not supported in a path's regular expression`);
}
