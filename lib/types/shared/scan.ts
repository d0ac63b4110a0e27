import { checkOptions, type Rules } from '../../core/options.js';
import { compileGlob } from '../../encoding/glob.js';
import { type Key, numericRule, toInteger, toText, valueRule } from '../../engine/arguments.js';
import { fail, SYNTAX } from '../../engine/errors.js';
import { scanPositions } from './positions.js';

/** The options that every scan takes. */
export interface ScanOptions {
  /** Returns only names that match this glob. */
  match?: Key;
  /** How many elements to look at. The default is 10. */
  count?: number;
}

export const scanRules: Rules<ScanOptions> = { match: valueRule, count: numericRule };

/** One step of a scan, with its arguments checked. */
export class Scan {
  /** Whether `name` passes the `match` option. */
  readonly matches: (name: string) => boolean;
  readonly cursor: number;
  readonly count: number;

  /** A scan with options of its own passes `rules` for them all. */
  constructor(cursor: number, options: ScanOptions, rules = scanRules) {
    checkOptions(options, rules);
    if (!Number.isInteger(cursor) || cursor < 0) fail('ERR invalid cursor');
    this.cursor = cursor;
    this.count = toInteger(options.count ?? 10);
    if (this.count < 1) fail(SYNTAX);
    this.matches = compileGlob(toText(options.match ?? '*'));
  }

  /**
   * Visits this step's share of the positions below `size`, and returns the next cursor. Elements
   * must only ever move to lower positions. Up to `whole` of them come in one step whatever the
   * count, as they do from Redis's compact encodings.
   */
  step(size: number, whole: number, visit: (position: number) => void): number {
    const [start, end] = size <= whole ? [0, size] : scanPositions(size, this.cursor, this.count);
    for (let position = start; position < end; position++) visit(position);
    return start;
  }
}
