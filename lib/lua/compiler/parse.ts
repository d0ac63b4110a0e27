// luaparse, made to accept and reject what Lua 5.1 does.

import type { Node, Statement } from 'luaparse';
import { CompileError, type Chunk } from '../errors.js';
import { diagnose } from './diagnosis.js';
import { attempt, lineAt, NEWLINE, TOKEN } from './tokens.js';

const NUMERAL = /^(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|0x[\da-f]+(?:p\d+)?)$/i;
const ESCAPE = /\\(?:(\d{1,3})|(\r\n?|\n\r?)|([^]))/g;
const ESCAPED = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** A syntax tree, and the text that its ranges refer to. */
export interface Syntax {
  readonly body: Statement[];
  readonly text: string;
}

/** Parses a byte string. */
export function parse(source: string, chunk: Chunk): Syntax {
  const text = prepare(source, chunk);
  const body = attempt(text);
  if (Array.isArray(body)) return { body, text };
  const { line, problem } = diagnose(body, text, source);
  throw new CompileError(chunk, line, problem);
}

/** The offset just after `node`. */
export function endOf(node: Node): number {
  return (node as Node & { range: [number, number] }).range[1];
}

/** The offset just after a `)` that directly follows `node`, or -1. The tree omits parentheses. */
export function parenthesisAfter(node: Node, text: string): number {
  let at = endOf(node);
  while (text[at] <= ' ') at++;
  return text[at] === ')' ? at + 1 : -1;
}

/** The bytes that a string literal stands for. */
export function decodeString(raw: string): string {
  if (raw[0] === '[') {
    const bracket = raw.indexOf('[', 1) + 1;
    return raw.slice(bracket, -bracket).replace(NEWLINE, '\n').replace(/^\n/, '');
  }
  return raw.slice(1, -1).replace(ESCAPE, (_, code?: string, newline?: string, letter?: string) => {
    if (code) return String.fromCharCode(Number(code));
    return newline ? '\n' : (ESCAPED[letter as keyof typeof ESCAPED] ?? letter);
  });
}

/**
 * Blanks out comments, and the `;` after a `break`, which luaparse refuses. Refuses numerals such
 * as `1x` and a first line of `#!`, which it accepts, and spoils the comma of `f(, x)`, which it
 * accepts too. Every offset stays as it was.
 */
function prepare(source: string, chunk: Chunk): string {
  if (source[0] === '#') throw new CompileError(chunk, 1, "unexpected symbol near '#'");
  let previous = '';
  return source.replace(TOKEN, (token, level: string | undefined, _quote, offset: number) => {
    const refuse = (problem: string): never => {
      throw new CompileError(chunk, lineAt(source, offset), problem);
    };
    if (token.startsWith('--')) {
      const unfinished = level !== undefined && !token.endsWith(`]${level}]`);
      return unfinished ? token : token.replace(/[^\r\n]+/g, (run) => ' '.repeat(run.length));
    }
    if (/^\.?\d/.test(token) && !NUMERAL.test(token)) refuse(`malformed number near '${token}'`);
    const redundant = token === ';' && previous === 'break';
    const premature = token === ',' && (previous === '(' || previous === 'return');
    previous = token;
    return redundant ? ' ' : premature ? '!' : token;
  });
}
