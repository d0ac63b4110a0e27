// `JSON.parse` will not do: cjson takes numbers that JSON forbids, passes bytes through untouched,
// and says in its own words what it expected.

import { toByteString } from '../../../encoding/bytes.js';
import { LibraryError } from '../../errors.js';
import type { Machine } from '../../machine.js';
import { parseNumber } from '../../numbers.js';
import type { LuaTable } from '../../table.js';
import type { Value } from '../../values.js';

/** The settings of `cjson.decode`. */
export interface DecodeSettings {
  decodeDepth: number;
  /** Whether to accept hexadecimal, leading zeros or `+`, NaN and the infinities. */
  decodeInvalid: boolean;
}

const QUOTE = 0x22;
const BACKSLASH = 0x5c;

/** cjson's name for the token that each byte is on its own. */
const PUNCTUATION = /* @__PURE__ */ Array.from({ length: 256 }, (_, byte) => {
  const names = [
    'T_OBJ_BEGIN',
    'T_OBJ_END',
    'T_ARR_BEGIN',
    'T_ARR_END',
    'T_COLON',
    'T_COMMA',
    'T_END',
  ];
  return names['{}[]:,\0'.indexOf(String.fromCharCode(byte))] as string | undefined;
});

const WORDS = [
  ['true', 'T_BOOLEAN', true],
  ['false', 'T_BOOLEAN', false],
  ['null', 'T_NULL', null],
] as const;

const NUMERAL =
  /[+-]?(?:0x(?:[\da-f]+\.?[\da-f]*|\.[\da-f]+)(?:p[+-]?\d+)?|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?|nan)/iy;
const NOT_JSON = /^(?:\+|-?(?:0[x\d]|inf|nan))/i;
const USUAL_NUMERAL = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?![\w.])/y;
const ESCAPE =
  /\\(?:["\\/bfnrt]|u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|u(?![dD][89a-fA-F])[\da-fA-F]{4})/y;

/** `cjson.decode`. */
export function decodeJson(vm: Machine, text: string, settings: DecodeSettings): Value {
  if (text.length >= 2 && (text[0] === '\0' || text[1] === '\0')) {
    throw new LibraryError('JSON parser does not support UTF-16 or UTF-32');
  }
  return new Decoder(vm, text, settings).document();
}

class Decoder {
  #at = 0;
  /** The current token: cjson's name for its kind or its flaw, where it begins, and its value. */
  #token = '';
  #start = 0;
  #scalar: Value;

  constructor(
    private readonly vm: Machine,
    private readonly text: string,
    private readonly settings: DecodeSettings,
  ) {}

  document(): Value {
    this.#advance();
    const value = this.#value(1);
    if (this.#advance() !== 'T_END') throw this.#expected('the end');
    return value;
  }

  #value(depth: number): Value {
    if (this.#scalar !== undefined) return this.#scalar;
    const isObject = this.#token === 'T_OBJ_BEGIN';
    if (!isObject && this.#token !== 'T_ARR_BEGIN') throw this.#expected('value');
    if (depth > this.settings.decodeDepth) {
      throw new LibraryError(
        `Found too many nested data structures (${depth}) at character ${this.#at}`,
      );
    }
    return isObject ? this.#object(depth) : this.#array(depth);
  }

  #object(depth: number): LuaTable {
    const table = this.vm.table();
    if (this.#advance() === 'T_OBJ_END') return table;
    do table.set(this.#key(), this.#value(depth + 1));
    while (this.#continues('T_OBJ_END', 'object'));
    return table;
  }

  #array(depth: number): LuaTable {
    if (this.#advance() === 'T_ARR_END') return this.vm.table();
    const values: Value[] = [];
    do values.push(this.#value(depth + 1));
    while (this.#continues('T_ARR_END', 'array'));
    return this.vm.sequence(values);
  }

  /** Moves past what follows a member, and says whether that was a comma. */
  #continues(end: string, container: string): boolean {
    if (this.#advance() === end) return false;
    if (this.#token !== 'T_COMMA') throw this.#expected(`comma or ${container} end`);
    this.#advance();
    return true;
  }

  #key(): Value {
    if (this.#token !== 'T_STRING') throw this.#expected('object key string');
    const key = this.#scalar;
    if (this.#advance() !== 'T_COLON') throw this.#expected('colon');
    this.#advance();
    return key;
  }

  #expected(what: string): LibraryError {
    return new LibraryError(
      `Expected ${what} but found ${this.#token} at character ${this.#start + 1}`,
    );
  }

  /** Moves to the next token, and returns its kind. */
  #advance(): string {
    const from = this.#at;
    let at = from;
    let byte = this.#byteAt(at);
    while (byte === 0x20 || byte === 0x0a || byte === 0x09 || byte === 0x0d) {
      byte = this.#byteAt(++at);
    }
    const punctuation = PUNCTUATION[byte];
    this.#start = at;
    this.#at = punctuation === undefined ? at : at + 1;
    this.#scalar = undefined;
    this.#token = punctuation ?? (byte === QUOTE ? this.#string() : this.#word());
    this.vm.spend(4 + ((this.#at - from) >> 2));
    return this.#token;
  }

  #word(): string {
    const usual = this.#take(USUAL_NUMERAL);
    if (usual !== undefined) {
      this.#scalar = Number(usual);
      return 'T_NUMBER';
    }
    const { text } = this;
    const symbol = text[this.#at];
    const numeric = symbol === '-' || (symbol >= '0' && symbol <= '9');
    const word = numeric ? undefined : WORDS.find(([name]) => text.startsWith(name, this.#at));
    if (word) {
      this.#at += word[0].length;
      this.#scalar = word[2];
      return word[1];
    }
    const irregular = NOT_JSON.test(text.slice(this.#at, this.#at + 4));
    const allowed = this.settings.decodeInvalid;
    if (!numeric && !(irregular && allowed)) return 'invalid token';
    const numeral = irregular && !allowed ? undefined : this.#take(NUMERAL);
    if (numeral === undefined) return 'invalid number';
    this.#scalar = irregular ? parseNumber(numeral) : Number(numeral);
    return 'T_NUMBER';
  }

  #string(): string {
    const { text } = this;
    let value = '';
    for (this.#at++; ;) {
      let end = this.#at;
      let byte = this.#byteAt(end);
      while (byte !== QUOTE && byte !== BACKSLASH && byte !== 0) byte = this.#byteAt(++end);
      value += this.vm.string(text.slice(this.#at, (this.#at = end)));
      if (byte === QUOTE) break;
      const escape = this.#take(ESCAPE);
      if (escape === undefined) {
        this.#start = this.#at;
        if (byte === 0) return 'unexpected end of string';
        return text[this.#at + 1] === 'u' ? 'invalid unicode escape code' : 'invalid escape code';
      }
      this.vm.spend(20);
      value += toByteString(JSON.parse(`"${escape}"`) as string);
    }
    this.#at++;
    this.#scalar = value;
    return 'T_STRING';
  }

  /** As in C, the text is followed by a NUL. */
  #byteAt(at: number): number {
    return at < this.text.length ? this.text.charCodeAt(at) : 0;
  }

  #take(sticky: RegExp): string | undefined {
    sticky.lastIndex = this.#at;
    return sticky.test(this.text)
      ? this.text.slice(this.#at, (this.#at = sticky.lastIndex))
      : undefined;
  }
}
