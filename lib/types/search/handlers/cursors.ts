import { fail } from '../../../engine/errors.js';
import type { Arguments } from '../../../protocol/arguments.js';
import type { Caller, Exact } from '../../../protocol/descriptor.js';
import type { Reply } from '../../../protocol/reply.js';
import type { Search } from '../index.js';
import { bytesOf, type Cursor, OpenCursors } from './open-cursors.js';
import { countFor } from './options.js';
import { type Result, resultsReply } from './replies.js';

export const MOST_CURSORS = 128;

const DEFAULT_COUNT = 1000;
const LONGEST_IDLE = 300_000;

/** What WITHCURSOR asks for. */
export interface Reading {
  count: number;
  /** In milliseconds. */
  maxIdle: number;
}

/** Takes the options after WITHCURSOR. */
export function readReading(args: Arguments): Reading {
  const reading = { count: DEFAULT_COUNT, maxIdle: LONGEST_IDLE };
  for (;;) {
    if (args.accept('COUNT')) reading.count = countFor('COUNT', args) || DEFAULT_COUNT;
    else if (!args.accept('MAXIDLE')) return reading;
    else reading.maxIdle = Math.min(countFor('MAXIDLE', args) || Infinity, LONGEST_IDLE);
  }
}

/** The server counts its cursors, so that no id comes back after a flush. */
class Ids {
  last = 0;

  reset(): void {
    this.last = 0;
  }
}

/** Replies with the first rows. Any connection may read the rest. */
export function openCursor(db: Search<Exact>, cursor: Cursor, caller: Caller): Reply {
  if (db.cursors(OpenCursors).idsOn(cursor.index).length >= MOST_CURSORS) {
    fail(`INDEX_CURSOR_LIMIT of ${MOST_CURSORS} has been reached for an index`);
  }
  if (cursor.rows.length >= cursor.count) db.makeRoomFor((cursor.bytes = bytesOf(cursor.rows)));
  return nextRows(db, ++caller.state(Ids).last, cursor, caller);
}

/** A `count` of 0 keeps the last one. */
export function readCursor(
  db: Search<Exact>,
  index: string,
  id: number,
  count: number,
  caller: Caller,
): Reply {
  const cursor = find(db, index, id) ?? fail(`Cursor not found, id: ${id}`);
  cursor.count = count || cursor.count;
  return nextRows(db, id, cursor, caller);
}

export function closeCursor(db: Search<Exact>, index: string, id: number): void {
  if (!find(db, index, id)) fail('Cursor does not exist');
  db.cursors(OpenCursors).close(id);
}

/** As in Redis, only a short reply ends a cursor. */
function nextRows(db: Search<Exact>, id: number, cursor: Cursor, { protocol }: Caller): Reply {
  const results: Result[] = [];
  for (; results.length < cursor.count && cursor.at < cursor.rows.length; cursor.at++) {
    if (!cursor.isGone(cursor.at)) results.push({ cells: cursor.rows[cursor.at] });
  }
  const reply = resultsReply(protocol, cursor.total ?? results.length, results);
  cursor.total &&= 0;
  const goesOn = results.length === cursor.count;
  if (goesOn) db.cursors(OpenCursors).keep(id, cursor);
  else db.cursors(OpenCursors).close(id);
  return [reply, goesOn ? id : 0];
}

/** The user's right to the rows was checked for `index`, so another's cursor is not found. */
function find(db: Search<Exact>, index: string, id: number): Cursor | undefined {
  const cursor = db.cursors(OpenCursors).get(id);
  return cursor?.index === index ? cursor : undefined;
}
