import { count } from '../format.js';

/** Lines that were left out for one reason. */
export interface Omission {
  /** Follows "3 lines", as in "with no URL". */
  reason: string;
  lines: number;
  firstLine: number;
}

// oxlint-disable-next-line no-control-regex -- they are what it looks for.
const GARBLED = /[\0-\x08\x0e-\x1f\ufffd]/;

/** Collects a log's keys, and accounts for every line that gives none. */
export class Tally {
  readonly keys: string[] = [];
  /** Of the line that gave the first key. */
  firstIndex = -1;
  readonly #omissions = new Map<string, Omission>();

  get leftOut(): Omission[] {
    return [...this.#omissions.values()];
  }

  add(index: number, key: string): void {
    // Two keys that differ only in their unreadable bytes would pass for one.
    if (GARBLED.test(key)) return this.leaveOut(index, 'with a key that is not UTF-8 text');
    if (this.keys.push(key) === 1) this.firstIndex = index;
  }

  leaveOut(index: number, reason: string): void {
    const omission = this.#omissions.get(reason);
    if (omission) omission.lines++;
    else this.#omissions.set(reason, { reason, lines: 1, firstLine: index + 1 });
  }
}

/** As in "3 lines with no URL (first at line 7), 1 line above the header (line 1)". */
export function listOmissions(omissions: Omission[]): string {
  return omissions
    .map(({ reason, lines, firstLine }) =>
      lines === 1
        ? `1 line ${reason} (line ${firstLine})`
        : `${count(lines)} lines ${reason} (first at line ${firstLine})`,
    )
    .join(', ');
}

/** An error that shows the line at `index`, and says what is wrong with it. */
export function lineError(lines: string[], index: number, problem: string): Error {
  return new Error(`Line ${index + 1}, ${excerpt(lines[index])}, ${problem}`);
}

/** The start of `text`, in quotes. */
export function excerpt(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}
