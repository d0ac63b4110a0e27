import type { Database } from 'keyloft';
import type { Element } from './inputs.js';
import type { Command } from './pipeline.js';

/** One thing to do to an element, through the typed API and as a Redis command. */
export interface Step {
  readonly typed: (db: Database, e: Element) => unknown;
  readonly command: (e: Element) => Command;
}

/** Steps that are done in turn to random elements, and that leave the data as large as it was. */
export type Case = readonly [complexity: 'O(1)' | 'O(log n)' | 'O(n)', ...steps: Step[]];

/** Some data, and what to time on it. */
export interface Family {
  /** Sent before `fill`. */
  readonly create?: (e: Element) => Command[];
  /** Done once for each element. */
  readonly fill: readonly Step[];
  /** The first is timed on every input, and the rest too in a thorough run. */
  readonly cases: Readonly<Record<string, Case>>;
  /** The default is 10, 10,000 and 1,000,000. */
  readonly sizes?: readonly number[];
  /** Whether Redis 8.0 lacks these commands. */
  readonly notInRedis?: boolean;
}

export const step = (typed: Step['typed'], command: Step['command']): Step => ({ typed, command });

/** For operations on all of a value, where native code has the advantage. */
export const BULK_SIZES = [10_000, 100_000];
