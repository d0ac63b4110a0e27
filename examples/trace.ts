// Reads an access log, in any runtime. Where a log could mean two things, it asks rather than guess.
import Papa from 'papaparse';

/** How to read a log that is more than one key a line. */
export interface TraceOptions {
  /** The column that holds the key, counted from 1. With 0, the whole line is the key. */
  column?: number;
  /** How many lines to leave out at the top, such as a header. */
  skip?: number;
}

/** The largest log that is read, measured after decompression. */
export const MAX_MEGABYTES = 128;

/** The first of these that the opening requests all have divides the columns. */
const SEPARATORS = ['\t', ';', ',', '|', ' '];
const OPENING_REQUESTS = 20;
const COLUMN_NAME = /^"?(?:\w+[_ ])?(?:key|id|url|uri|path|name|request)s?"?$/i;
const WORDS = /^[\p{L}_" #:-]+$/u;

/**
 * The keys of a log of one request a line, in order. Bytes are UTF-8, and may be gzipped. It rejects
 * with a message for the user if the log is unreadable or ambiguous.
 */
export async function readTrace(
  source: Uint8Array | string,
  { column, skip }: TraceOptions = {},
): Promise<string[]> {
  for (const [name, value = 0] of Object.entries({ column, skip })) {
    if (!Number.isInteger(value) || value < 0) throw new Error(`"${name}" must be a whole number`);
  }
  const text = typeof source === 'string' ? source : decode(await unpack(source));
  // Lines that are left out become blank, so that an index still gives a line's number.
  const lines = text.split(/\r\n?|\n/).fill('', 0, skip ?? 0);
  // oxlint-disable-next-line no-control-regex -- they are what it looks for.
  refuse(lines, /[\0-\x08\x0e-\x1f]/, 'has control characters. Save the log as plain UTF-8 text');
  const cells = (column ? pickColumn(lines, column) : lines).map((cell) => cell.trim());
  if (column === undefined) {
    const fix = 'Set "column" to the one with the key, or to 0 for the whole line';
    refuse(cells, new RegExp(`[${SEPARATORS.join('')}]`), `has several columns. ${fix}`);
  }
  const keys = cells.filter(Boolean);
  if (keys.length === 0) throw new Error('The log has no requests');
  // A header is a usual name for a column, even below a skipped title, or else an odd first line.
  if ((skip !== 0 && COLUMN_NAME.test(keys[0])) || (skip === undefined && firstStandsOut(keys))) {
    const index = cells.indexOf(keys[0]);
    const fix = `Set "skip" to ${index + 1} to leave it out${skip ? '' : ', or to 0 to count it'}`;
    throw lineError(lines, index, `looks like a header. ${fix}`);
  }
  return keys;
}

async function unpack(bytes: Uint8Array): Promise<ArrayBuffer> {
  const tooLarge = new Error(`The log is larger than ${MAX_MEGABYTES} MB. Use a part of it`);
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      if ((size += chunk.length) > MAX_MEGABYTES * 2 ** 20) throw tooLarge;
      output.enqueue(chunk);
    },
  });
  const stream = new Blob([bytes as BlobPart]).stream();
  const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
  const plain = isGzip ? stream.pipeThrough(new DecompressionStream('gzip')) : stream;
  return new Response(plain.pipeThrough(limit)).arrayBuffer().catch((cause: unknown) => {
    if (size > MAX_MEGABYTES * 2 ** 20) throw tooLarge;
    throw new Error('The gzip file is damaged or cut short', { cause });
  });
}

function decode(bytes: ArrayBuffer): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new Error('The log is not UTF-8 text. Save it as UTF-8, plain or gzipped', { cause });
  }
}

/** Each line's cell in `column`. Every row must be as wide as the first, or keys could be mixed up. */
function pickColumn(lines: string[], column: number): string[] {
  const delimiter = findDelimiter(lines);
  // Apache's logs escape a quotation mark with a backslash, where CSV doubles it.
  const escapeChar = delimiter === ' ' ? '\\' : '"';
  let width: number | undefined;
  return lines.map((line, index) => {
    const row = delimiter === ' ' ? line.trim().replace(/ +/g, ' ') : line;
    const { data, errors } = new Papa.Parser({ delimiter, escapeChar }).parse(row, 0, false);
    if (errors.length > 0) throw lineError(lines, index, 'has a misplaced quotation mark');
    const cells: string[] = data[0] ?? [];
    if (cells.every((cell) => !cell.trim())) return '';
    if (cells.length !== (width ??= cells.length)) {
      const widths = `${cells.length}, not ${width}, when divided at ${JSON.stringify(delimiter)}`;
      throw lineError(lines, index, `has another number of columns than those above: ${widths}`);
    }
    if (cells[column - 1]?.trim()) return cells[column - 1];
    const fix = 'Check "column", and set "skip" to leave out a title';
    throw lineError(lines, index, `has nothing in column ${column}. ${fix}`);
  });
}

function findDelimiter(lines: string[]): string {
  const opening = lines
    .filter((line) => line.trim())
    .slice(0, OPENING_REQUESTS)
    .map((line) => line.trim().replace(/"(?:[^"\\]|\\.)*"/g, '"'));
  const inFirst = SEPARATORS.filter((separator) => opening[0]?.includes(separator));
  const inAll = inFirst.find((separator) => opening.every((line) => line.includes(separator)));
  return inAll ?? inFirst[0] ?? ',';
}

/** Whether the first key is words that come only once, among keys that are not words. */
function firstStandsOut(keys: string[]): boolean {
  const [first] = keys;
  return WORDS.test(first) && !keys.includes(first, 1) && keys.some((key) => !WORDS.test(key));
}

function refuse(lines: string[], pattern: RegExp, problem: string): void {
  const index = lines.findIndex((line) => pattern.test(line));
  if (index >= 0) throw lineError(lines, index, problem);
}

function lineError(lines: string[], index: number, problem: string): Error {
  return new Error(`Line ${index + 1}, ${JSON.stringify(lines[index].slice(0, 60))}, ${problem}`);
}
