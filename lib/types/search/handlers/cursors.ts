import { fail } from '../../../engine/errors.js';
import type { Arguments } from '../../../protocol/arguments.js';
import type { Caller } from '../../../protocol/descriptor.js';
import type { Reply } from '../../../protocol/reply.js';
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

/** The rows of an aggregation, which are all worked out when it starts. */
export interface Cursor extends Reading {
  readonly index: string;
  readonly results: readonly Result[];
  readonly isGone: (at: number) => boolean;
  /** What the next reply gives as its total. Without it, each reply counts its own rows. */
  total: number | undefined;
}

interface OpenCursor extends Cursor {
  at: number;
  readAt: number;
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

/** A server's cursors, by id. Any connection may read any of them. */
export class Cursors {
  readonly #open = new Map<number, OpenCursor>();
  #lastId = 0;

  /** The server's cursors, less those that have been idle for too long. */
  static of(caller: Caller): Cursors {
    const cursors = caller.state(Cursors);
    cursors.closeWhere(({ readAt, maxIdle }) => caller.now > readAt + maxIdle);
    return cursors;
  }

  get size(): number {
    return this.#open.size;
  }

  countOn(index: string): number {
    return [...this.#open.values()].filter((cursor) => cursor.index === index).length;
  }

  /** Replies with the first rows. */
  open(cursor: Cursor, caller: Caller): Reply {
    if (this.countOn(cursor.index) >= MOST_CURSORS) {
      fail(`INDEX_CURSOR_LIMIT of ${MOST_CURSORS} has been reached for an index`);
    }
    this.#open.set(++this.#lastId, { ...cursor, at: 0, readAt: caller.now });
    return this.read(cursor.index, this.#lastId, 0, caller);
  }

  /** A `count` of 0 keeps the last one. As in Redis, only a short reply ends a cursor. */
  read(index: string, id: number, count: number, { now, protocol }: Caller): Reply {
    const cursor = this.#find(index, id) ?? fail(`Cursor not found, id: ${id}`);
    cursor.count = count || cursor.count;
    cursor.readAt = now;
    const results: Result[] = [];
    for (; results.length < cursor.count && cursor.at < cursor.results.length; cursor.at++) {
      if (!cursor.isGone(cursor.at)) results.push(cursor.results[cursor.at]);
    }
    const reply = resultsReply(protocol, cursor.total ?? results.length, results);
    cursor.total &&= 0;
    if (results.length === cursor.count) return [reply, id];
    this.#open.delete(id);
    return [reply, 0];
  }

  close(index: string, id: number): void {
    if (!this.#find(index, id)) fail('Cursor does not exist');
    this.#open.delete(id);
  }

  closeWhere(test: (cursor: OpenCursor) => boolean): void {
    for (const [id, cursor] of this.#open) if (test(cursor)) this.#open.delete(id);
  }

  reset(): void {
    this.#open.clear();
    this.#lastId = 0;
  }

  /** The user's right to the rows was checked for `index`, so another's cursor is not found. */
  #find(index: string, id: number): OpenCursor | undefined {
    const cursor = this.#open.get(id);
    return cursor?.index === index ? cursor : undefined;
  }
}
