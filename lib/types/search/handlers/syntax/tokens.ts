// The tokens of a query. As in Redis, punctuation that has no meaning only parts words.

import { byteLength } from '../../../../encoding/bytes.js';
import { parseDouble } from '../../../../encoding/float.js';
import { fail } from '../../../../engine/errors.js';
import { checkLength } from '../../errors.js';
import { unescaped } from '../../format.js';

export type Dialect = 1 | 2;

export interface Token {
  /** A symbol is its own kind. A `'quoted'` string and a `'wildcard'` are only in dialect 2. */
  kind: 'word' | 'field' | 'parameter' | 'quoted' | 'wildcard' | 'end' | (string & {});
  /** Without its sigil, quotes or stars. Only a quoted string and a wildcard keep their escapes. */
  text: string;
  start: number;
  /** Which ends of a word, a parameter or a quoted string have a star. */
  affix?: 'prefix' | 'suffix' | 'infix';
  /** Whether punctuation was passed over to reach it. */
  followsPunctuation: boolean;
}

/** Only white space and ASCII punctuation can be escaped. */
const ESCAPE = String.raw`\\[\s!-/:-@[-\x60{-~]`;
const LETTER = String.raw`(?:[\w\u0080-\uffff]|${ESCAPE})`;
const NUMBER = String.raw`[+-]?(?:\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|inf)(?!${LETTER})`;
const FIELD = `@(?<field>${LETTER}+)`;
const NAMES = String.raw`(?<word>${NUMBER}|${LETTER}+)|\$(?<parameter>${LETTER}+)`;
const SYMBOLS = String.raw`=>|[-~|(){}[\]:;%*"]`;
const WILDCARD = String.raw`w'(?<wildcard>(?:[^'\\]|\\.)*)'`;
const COMPARISON = '(?<comparison>[=!]=|[<>]=?)';
const STRINGS = String.raw`"(?<double>(?:[^"\\]|\\.)*)"|'(?<single>(?:[^'\\]|\\.)*)'`;

const starred = (pattern: string): string => String.raw`(?<before>\*)?(?:${pattern})(?<after>\*)?`;

let patterns: Record<Dialect, RegExp> | undefined;

/** Reads the tokens of one query from left to right, and words its errors. */
export class Tokens {
  readonly #query: string;
  readonly #tokens: Token[] = [];
  readonly #parameters: ReadonlyMap<string, string>;
  #at = 0;

  constructor(
    query: string,
    readonly dialect: Dialect,
    parameters: ReadonlyMap<string, string>,
  ) {
    checkLength(query, 'query');
    this.#query = query;
    this.#parameters = parameters;
    patterns ??= {
      1: new RegExp(`${FIELD}|${starred(NAMES)}|${SYMBOLS}`, 'gs'),
      2: new RegExp(
        `${WILDCARD}|${FIELD}|${starred(`${STRINGS}|${NAMES}`)}|${SYMBOLS}|${COMPARISON}`,
        'gs',
      ),
    };
    let end = 0;
    for (const match of query.matchAll(patterns[dialect])) {
      // Unless a field comes before it, it is mere punctuation.
      if (match.groups!.comparison && this.#tokens.at(-1)?.kind !== 'field') continue;
      const followsPunctuation = query.slice(end, match.index).trim() !== '';
      this.#tokens.push({ ...classify(match), start: match.index, followsPunctuation });
      end = match.index + match[0].length;
      // A quote with no partner would have each later one scan the rest again.
      if (dialect === 2 && match[0] === '"') this.refuse(this.#tokens.at(-1));
    }
    this.#tokens.push({ kind: 'end', text: '', start: query.length, followsPunctuation: false });
  }

  /** The next token, or one so many after it. */
  peek(ahead = 0): Token {
    return this.#tokens[Math.min(this.#at + ahead, this.#tokens.length - 1)];
  }

  /** Whether the next tokens are of these kinds. */
  sees(...kinds: string[]): boolean {
    return kinds.every((kind, ahead) => this.peek(ahead).kind === kind);
  }

  /** Takes the next tokens if they are of these kinds. */
  accept(...kinds: string[]): boolean {
    const found = this.sees(...kinds);
    if (found) this.#at += kinds.length;
    return found;
  }

  /** Takes the next token if it is this word, in any case. */
  acceptWord(word: string): boolean {
    return this.peek().text.toUpperCase() === word && this.accept('word');
  }

  /** Takes the next token, which must be of one of these kinds. */
  take(...kinds: string[]): Token {
    const token = this.peek();
    if (!kinds.includes(token.kind)) this.refuse();
    this.#at++;
    return token;
  }

  /** The text of a token, or for a parameter its value. */
  valueOf(token: Token): string {
    if (token.kind !== 'parameter') return token.text;
    if (this.dialect === 1) this.refuse(token);
    return this.#parameters.get(token.text) ?? fail(`No such parameter \`${token.text}\``);
  }

  /** The word or tag that a token stands for. Punctuation may be escaped even in a parameter. */
  termOf(token: Token): string {
    return token.kind === 'word'
      ? token.text
      : this.valueOf(token).replace(new RegExp(ESCAPE, 'g'), unescaped);
  }

  /** Takes a word or a parameter, and gives its value. */
  value(): string {
    if (this.peek().affix) this.refuse();
    return this.valueOf(this.take('word', 'parameter'));
  }

  number(): number {
    const sign = this.accept('-') ? -1 : 1;
    const token = this.peek();
    // In ".5" the point would be lost.
    if (token.kind === 'word' && token.followsPunctuation && this.#query[token.start - 1] === '.') {
      return sign * (parseDouble(`.${this.value()}`) ?? this.refuse(token));
    }
    const value = this.value();
    if (token.kind === 'word') return sign * (parseDouble(value) ?? this.refuse(token));
    return (
      sign *
      (parseDouble(value) ??
        fail(`Invalid numeric value (${value}) for parameter \`${token.text}\``))
    );
  }

  /** Throws Redis's error for a token that is out of place, which quotes the latest word. */
  refuse(token = this.peek(), what = 'Syntax error'): never {
    const near = this.#tokens.findLast(({ start, text }) => start <= token.start && text !== '');
    fail(
      `${what} at offset ${byteLength(this.#query.slice(0, token.start))} near ${near?.text ?? ''}`,
    );
  }
}

function classify(match: RegExpExecArray): Pick<Token, 'kind' | 'text' | 'affix'> {
  const { field, word, parameter, before, after, wildcard, double, single } = match.groups!;
  if (field) return { kind: 'field', text: unescaped(field) };
  if (wildcard !== undefined) return { kind: 'wildcard', text: wildcard };
  const affix = before ? (after ? 'infix' : 'suffix') : after ? 'prefix' : undefined;
  if ((double ?? single) !== undefined) return { kind: 'quoted', text: double ?? single, affix };
  if (!word && !parameter) return { kind: match[0], text: '' };
  return { kind: word ? 'word' : 'parameter', text: unescaped(word ?? parameter), affix };
}
