// Divides lines into rows of cells.
import Papa from 'papaparse';
import { most } from './opening.js';
import { isWebLogEntry } from './web-log.js';

export interface Row {
  /** Of its first line. */
  index: number;
  /** Trimmed. There are none if its quotation marks make no sense. */
  cells: string[];
}

/** The first of these that most lines have divides the columns. */
const SEPARATORS = ['\t', ';', ',', '|', ' '];
/** The separator of a log of one column. No line has it. */
export const NO_SEPARATOR = '\r';
/** How many lines a cell may span. It bounds the search that a stray quotation mark starts. */
const TALLEST_CELL = 1000;

/** What divides the columns of a log that opens with these lines. */
export function findSeparator(opening: string[]): string {
  if (most(opening, isWebLogEntry)) return ' ';
  const unquoted = opening
    .join('\n')
    .replace(/"[^"\\]*(?:\\.[^"\\]*)*"/gs, '"')
    .split('\n');
  const divides = (separator: string): boolean =>
    most(unquoted, (line) => line.includes(separator));
  return SEPARATORS.find(divides) ?? NO_SEPARATOR;
}

/** Each row that has anything in it. A broken row costs only its own line. */
export function* rowsOf(lines: string[], separator: string): Generator<Row> {
  for (let index = 0, last; index < lines.length; index = last + 1) {
    last = index;
    let cells = parse(lines[index], separator);
    if (!cells && separator !== ' ') {
      const end = endOfQuotes(lines, index);
      cells = parse(lines.slice(index, end + 1).join('\n'), separator);
      if (cells) last = end;
    }
    if (!cells || cells.some(Boolean)) yield { index, cells: cells ?? [] };
  }
}

function parse(text: string, delimiter: string): string[] | undefined {
  // Tabs at either end of a row mark empty cells.
  const padless = delimiter === '\t' ? text : text.trim();
  const row = delimiter === ' ' ? padless.replace(/ +/g, ' ') : padless;
  if (!row.includes('"')) return row.split(delimiter).map((cell) => cell.trim());
  // Web servers escape a quotation mark with a backslash, where CSV doubles it.
  const escapeChar = delimiter === ' ' ? '\\' : '"';
  const parser = new Papa.Parser({ delimiter, escapeChar });
  const { data, errors } = parser.parse(row, 0, false);
  if (errors.length > 0 || data.length !== 1) return undefined;
  return data[0].map((cell: string) => cell.trim());
}

/** The line that closes the quotes that are open at the end of line `start`, or else `start`. */
function endOfQuotes(lines: string[], start: number): number {
  const flipsQuotes = (line: string): boolean => line.split('"').length % 2 === 0;
  if (!flipsQuotes(lines[start])) return start;
  const end = Math.min(lines.length, start + TALLEST_CELL);
  for (let index = start + 1; index < end; index++) if (flipsQuotes(lines[index])) return index;
  return start;
}
