// Reads an access log, in any runtime. Where a log could mean two things, it asks rather than guess.
import { isJsonLine, readJsonLines } from './json-lines.js';
import { most, openingOf } from './opening.js';
import { findSeparator, NO_SEPARATOR } from './rows.js';
import { readTable } from './table.js';
import { excerpt, lineError, listOmissions, type Omission, Tally } from './tally.js';
import { toText } from './text.js';
import { isWebLogEntry, readWebLog } from './web-log.js';

export { MAX_MEGABYTES } from './text.js';

/** How to read a log that does not make it plain. */
export interface TraceOptions {
  /** The column that holds the key: its header, or its number from 1. With 0, the whole line. */
  column?: number | string;
  /** How many lines to leave out at the top. With 0, the first counts even if it is like a header. */
  skip?: number;
}

/** A log as it was read. */
export interface Trace {
  /** One for each request, in order. */
  keys: string[];
  /** Where the keys were found, as in "column 2". */
  origin: string;
  leftOut: Omission[];
}

const SAMPLE_KEYS = 3;
const WORDS = /^[\p{L}_" #:-]+$/u;

/**
 * Reads a web server's log, JSON lines, a table or a list of keys. Bytes are UTF-8, and may be gzipped. Lines
 * that give no key are left out. If most do, or the log is ambiguous, it throws a message for the user.
 */
export function readTrace(source: Uint8Array | string, options: TraceOptions = {}): Trace {
  const { column, skip } = options;
  checkWhole('skip', skip);
  if (typeof column !== 'string') checkWhole('column', column);
  const text = typeof source === 'string' ? source : toText(source);
  // Skipped lines become blank, so that an index still gives a line's number.
  const lines = text.split(/\r\n?|\n/).fill('', 0, skip ?? 0);
  const tally = new Tally();
  const origin = readLines(lines, options, tally);

  const { keys, leftOut } = tally;
  if (leftOut.reduce((sum, omission) => sum + omission.lines, 0) > keys.length) {
    throw new Error(`Most of the log gives no key. It has ${listOmissions(leftOut)}`);
  }
  if (keys.length === 0) throw new Error('The log has no requests');
  return { keys, origin, leftOut };
}

/** The `column` option that a user means by typing `text`. */
export function parseColumn(text = ''): TraceOptions['column'] {
  const typed = text.trim();
  return /^-?[\d.]+$/.test(typed) ? Number(typed) : typed || undefined;
}

/** Sentences from which a user can tell whether the log was read as they meant. */
export function describeTrace({ keys, origin, leftOut }: Trace): string[] {
  const samples = new Set<string>();
  for (const key of keys) if (samples.add(key).size === SAMPLE_KEYS) break;
  const read = `Keys are from ${origin}, such as ${[...samples].map(excerpt).join(', ')}.`;
  return leftOut.length > 0 ? [read, `Left out ${listOmissions(leftOut)}.`] : [read];
}

/** Adds the keys to `tally`, and says where it found them. */
function readLines(lines: string[], { column, skip }: TraceOptions, tally: Tally): string {
  const opening = openingOf(lines);
  // UTF-16, archives and workbooks are full of zero bytes.
  if (most(opening, (line) => line.includes('\0'))) {
    throw new Error('The log is not UTF-8 text. Save it as UTF-8, plain or gzipped');
  }
  if (column !== 0 && most(opening, isJsonLine)) {
    return `the field ${excerpt(readJsonLines(lines, column?.toString(), tally))}`;
  }
  if (column === undefined && most(opening, isWebLogEntry)) {
    readWebLog(lines, tally);
    return "the URLs of a web server's log";
  }
  if (column === 0) {
    for (const [index, line] of lines.entries()) if (line.trim()) tally.add(index, line.trim());
    return 'whole lines';
  }

  const separator = findSeparator(opening);
  const layout = { separator, column, mayHaveHeader: skip !== 0 };
  const { position, header } = readTable(lines, layout, tally);
  if (header) return `the column ${excerpt(header.cells[position])}`;
  if (skip === undefined && firstStandsOut(tally.keys)) {
    const fix = `Set "skip" to ${tally.firstIndex + 1} to leave it out, or to 0 to count it`;
    throw lineError(lines, tally.firstIndex, `looks like a header. ${fix}`);
  }
  return separator === NO_SEPARATOR ? 'whole lines' : `column ${position + 1}`;
}

/** Whether the first key comes only once, and is words or a phrase among keys that are not. */
function firstStandsOut(keys: string[]): boolean {
  const [first] = keys;
  if (keys.length === 0 || keys.includes(first, 1)) return false;
  if (first.includes(' ') && most(keys, (key) => !key.includes(' '))) return true;
  return WORDS.test(first) && keys.some((key) => !WORDS.test(key));
}

function checkWhole(name: string, value = 0): void {
  if (!Number.isInteger(value) || value < 0) throw new Error(`"${name}" must be a whole number`);
}
