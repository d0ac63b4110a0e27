import { fromByteString } from '../../encoding/bytes.js';

/** An argument: bare text, then perhaps one quoted part, after which a space must come. */
const ARGUMENT = /([^ \t\r\n"']*)(?:"((?:[^"\\]|\\[^])*)"|'((?:[^'\\]|\\'|\\(?!'))*)')?/y;
const SPACES = /[ \t-\r]*/y;
const ESCAPE = /\\(?:x([\da-fA-F]{2})|([^]))/g;
const CONTROLS: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', a: '\x07' };

/**
 * Splits an inline command, given as a byte string, by the quoting rules of `redis-cli`. Returns
 * `undefined` if its quotes are unbalanced.
 */
export function splitInline(line: string): string[] | undefined {
  const words: string[] = [];
  for (let at = skipSpaces(line, 0); at < line.length;) {
    ARGUMENT.lastIndex = at;
    const [whole, bare, doubleQuoted = '', singleQuoted = ''] = ARGUMENT.exec(line)!;
    const end = at + whole.length;
    at = skipSpaces(line, end);
    if (at === end && at < line.length) return undefined;
    const quoted = doubleQuoted.replace(ESCAPE, unescape) + singleQuoted.replaceAll("\\'", "'");
    words.push(fromByteString(bare + quoted));
  }
  return words;
}

function skipSpaces(line: string, at: number): number {
  SPACES.lastIndex = at;
  return at + SPACES.exec(line)![0].length;
}

function unescape(_: string, hex: string | undefined, symbol: string): string {
  return hex ? String.fromCharCode(parseInt(hex, 16)) : (CONTROLS[symbol] ?? symbol);
}
