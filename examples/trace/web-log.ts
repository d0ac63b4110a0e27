// The common log format of Apache and nginx, with any fields that a site adds before or after it.
import type { Tally } from './tally.js';

/** The time, then the quoted request. */
const ENTRY = /\[\d\d\/\w{3}\/\d{4}:[^\]]{8,20}\] "([^"\\]*(?:\\.[^"\\]*)*)"(?!")/;
const REQUEST = /^[A-Z-]+ (\S.*?)(?: HTTP\/[\d.]+)?$/;

/** Whether `line` is in the common log format. */
export function isWebLogEntry(line: string): boolean {
  return ENTRY.test(line);
}

/** Takes each request's URL, with its query, as its key. */
export function readWebLog(lines: string[], tally: Tally): void {
  for (const [index, line] of lines.entries()) {
    if (!line.trim()) continue;
    const request = ENTRY.exec(line)?.[1];
    const url = request && REQUEST.exec(request)?.[1];
    if (url) tally.add(index, url);
    else if (request === undefined) tally.leaveOut(index, 'cut short or in another format');
    else tally.leaveOut(index, 'with no URL');
  }
}
