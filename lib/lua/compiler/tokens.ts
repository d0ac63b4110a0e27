import luaparse, { type Statement } from 'luaparse';

const OPTIONS = { comments: false, locations: true, ranges: true, luaVersion: '5.1' } as const;

/** Comments, strings, words and numerals: enough of the lexical grammar to tell them apart. */
export const TOKEN =
  /(?:--)?\[(=*)\[[^]*?(?:\]\1\]|$)|--[^\r\n]*|(["'])(?:\\\r\n|\\\n\r|\\[^]|(?!\2)[^\r\n])*\2?|\.?\d[\d.]*(?:[eE][+-])?\w*|\w+|\.\.\.?|[<>=~]=|\S/g;

/** Any of the ways in which a line can end. */
export const NEWLINE = /\r\n|\n\r|\r|\n/g;

/** What luaparse objects to, and where. */
export interface Complaint {
  readonly message: string;
  readonly offset: number;
  readonly line: number;
}

/** The statements of `text`, or luaparse's complaint. */
export function attempt(text: string): Statement[] | Complaint {
  try {
    return luaparse.parse(text, OPTIONS).body;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const { line, index } = error as SyntaxError & { line: number; index: number };
    return { message: error.message.replace(/^\S+ /, ''), offset: index, line };
  }
}

/** The line that `offset` is on, counted from 1. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(NEWLINE).length;
}
