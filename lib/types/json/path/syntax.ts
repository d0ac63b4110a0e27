// Redis's dialect of JSONPath. It is older than RFC 9535, and differs from it in its names, its
// escapes, its filters and its `=~`, so the libraries for that standard would give other answers.

import { fail } from '../../../engine/errors.js';
import { floatNode, type JsonNode } from '../node.js';
import { integerNode, NOT_UTF8 } from '../parse.js';

/** One step of a path. `descend` stands for a value and all that are below it. */
export type Selector =
  | { readonly kind: 'all' | 'descend' }
  | { readonly kind: 'keys'; readonly keys: readonly (string | number)[] }
  | { readonly kind: 'slice'; readonly start: number; readonly end: number; readonly step: number }
  | { readonly kind: 'filter'; readonly test: Test };

export type Comparison = '==' | '!=' | '<' | '<=' | '>' | '>=' | '=~';

/** The condition of a filter. */
export type Test =
  | { readonly kind: 'every' | 'some'; readonly tests: readonly Test[] }
  | { readonly kind: 'exists'; readonly term: Term }
  | { readonly kind: Comparison; readonly left: Term; readonly right: Term };

/** A literal, or a path from the value under test or from the root. */
export type Term =
  | { readonly from: undefined; readonly literal: JsonNode }
  | { readonly from: '@' | '$'; readonly selectors: readonly Selector[] };

/** How deep filters and their parentheses may nest. */
const DEEPEST_FILTER = 64;

const NAME = /[\w\-`~+#%$^/:]+/y;
const INTEGER = /-?(?:[1-9]\d*|0)/y;
const STEP = /[1-9]\d*/y;
const DECIMAL = /-?(?:[1-9]\d*|0)(?:\.\d+)?/y;
const WORD = /true|false|null/y;
const COMPARISON = /[<>]=?|[=!]=|=~/y;

/** Whether `text` is a path of the first RedisJSON, which stands for one value rather than a list. */
export function isLegacyPath(text: string): boolean {
  return text[0] !== '$' || (text.length > 1 && text[1] !== '.' && text[1] !== '[');
}

/** `text` as a JSONPath. */
export function rootedPath(text: string): string {
  if (!isLegacyPath(text)) return text;
  return text === '.' ? '$' : `$${text[0] === '.' ? '' : '.'}${text}`;
}

/** The steps of a path that starts with `$`. */
export function parsePath(text: string): Selector[] {
  if (!text.isWellFormed()) fail(NOT_UTF8);
  return new Parser(text).whole();
}

class Parser {
  readonly #text: string;
  #at = 1;
  #depth = 0;

  constructor(text: string) {
    this.#text = text;
  }

  whole(): Selector[] {
    const selectors = this.#selectors();
    return this.#peek() === undefined ? selectors : this.#fail("'.', '..', '[', the end");
  }

  #selectors(): Selector[] {
    const first = this.#bare();
    const selectors = first ? [first] : [];
    for (;;) {
      if (this.#accept('..')) selectors.push({ kind: 'descend' });
      else if (!this.#accept('.') && this.#peek() !== '[') return selectors;
      selectors.push(this.#bare() ?? this.#bracketed());
    }
  }

  #bare(): Selector | undefined {
    if (this.#accept('*')) return { kind: 'all' };
    const name = this.#match(NAME);
    return name === undefined ? undefined : { kind: 'keys', keys: [name] };
  }

  #bracketed(): Selector {
    if (!this.#accept('[')) this.#fail("a name, '*', '['");
    const selector = this.#subscript();
    return this.#accept(']') ? selector : this.#fail("']'");
  }

  #subscript(): Selector {
    if (this.#accept('*')) return { kind: 'all' };
    if (this.#accept('?')) return { kind: 'filter', test: this.#test() };
    const name = this.#string();
    if (name !== undefined) return this.#keys(name, 'a string', () => this.#string());
    const start = this.#integer();
    if (this.#accept(':')) {
      const end = this.#integer() ?? Infinity;
      const step = (this.#accept(':') ? this.#integer(STEP) : undefined) ?? 1;
      return { kind: 'slice', start: start ?? 0, end, step };
    }
    if (start === undefined) this.#fail("a string, a number, ':', '*', '?'");
    return this.#keys(start, 'a number', () => this.#integer());
  }

  #keys<Key extends string | number>(
    first: Key,
    expected: string,
    next: () => Key | undefined,
  ): Selector {
    const keys = [first];
    while (this.#accept(',')) keys.push(next() ?? this.#fail(expected));
    return { kind: 'keys', keys };
  }

  #test(): Test {
    if (++this.#depth > DEEPEST_FILTER) {
      fail(`ERR a path's filters may nest at most ${DEEPEST_FILTER} deep`);
    }
    const test = this.#joined('||', 'some', () =>
      this.#joined('&&', 'every', () => this.#operand()),
    );
    this.#depth--;
    return test;
  }

  #joined(operator: string, kind: 'every' | 'some', next: () => Test): Test {
    const tests = [next()];
    while (this.#accept(operator)) tests.push(next());
    return tests.length === 1 ? tests[0] : { kind, tests };
  }

  #operand(): Test {
    if (this.#accept('(')) {
      const test = this.#test();
      return this.#accept(')') ? test : this.#fail("a comparison, '&&', '||', ')'");
    }
    const left = this.#term();
    const kind = this.#match(COMPARISON) as Comparison | undefined;
    return kind ? { kind, left, right: this.#term() } : { kind: 'exists', term: left };
  }

  #term(): Term {
    const from = this.#peek();
    if (from !== '@' && from !== '$') return { from: undefined, literal: this.#literal() };
    this.#at++;
    return { from, selectors: this.#selectors() };
  }

  #literal(): JsonNode {
    const word = this.#match(WORD);
    if (word) return word === 'null' ? null : word === 'true';
    const digits = this.#match(DECIMAL);
    if (digits)
      return digits.includes('.') ? floatNode(Number(digits)) : integerNode(BigInt(digits));
    return this.#string() ?? this.#fail("'@', '$', '(', a number, a string, true, false, null");
  }

  /** Only a backslash and the string's own quote can be escaped. */
  #string(): string | undefined {
    const text = this.#text;
    const quote = this.#peek();
    if (quote !== '"' && quote !== "'") return undefined;
    const start = this.#at + 1;
    while (text[++this.#at] !== quote) {
      if (this.#at >= text.length) this.#fail('a closing quote');
      if (text[this.#at] === '\\' && text[++this.#at] !== '\\' && text[this.#at] !== quote) {
        this.#fail('a quote or a backslash after a backslash');
      }
    }
    return text.slice(start, this.#at++).replace(/\\(.)/g, '$1');
  }

  #integer(pattern = INTEGER): number | undefined {
    const digits = this.#match(pattern);
    return digits === undefined ? undefined : Number(digits) || 0;
  }

  /** Passes over spaces, and returns the next character. */
  #peek(): string | undefined {
    while (this.#text[this.#at] === ' ') this.#at++;
    return this.#text[this.#at];
  }

  #accept(token: string): boolean {
    this.#peek();
    const found = this.#text.startsWith(token, this.#at);
    if (found) this.#at += token.length;
    return found;
  }

  #match(pattern: RegExp): string | undefined {
    this.#peek();
    pattern.lastIndex = this.#at;
    const token = pattern.exec(this.#text)?.[0];
    if (token !== undefined) this.#at += token.length;
    return token;
  }

  #fail(expected: string): never {
    const [before, after] = [this.#text.slice(0, this.#at), this.#text.slice(this.#at)];
    return fail(
      `Error occurred on position ${this.#at}, "${before} ---->>>> ${after}", expected one of the following: ${expected}.`,
    );
  }
}
