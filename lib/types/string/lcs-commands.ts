import { checkOptions, flag, type Rules } from '../../core/options.js';
import { toBytes } from '../../encoding/bytes.js';
import { type Key, numericRule, toInteger } from '../../engine/arguments.js';
import { fail } from '../../engine/errors.js';
import { Commands, type Mode, type StringOf } from '../../engine/family.js';
import type { Store } from '../../engine/store.js';
import { commonRuns } from './common-subsequence.js';
import { StringBuffer } from './string-buffer.js';

/** What `lcs` returns in place of the subsequence itself. */
export interface LcsOptions {
  /** Its length. */
  len?: boolean;
  /** Its length, and where its runs lie. */
  idx?: boolean;
  /** With `idx`, leaves out shorter runs. */
  minMatchLen?: number;
}

/** A run that both strings have, as inclusive byte offsets into each. */
export interface LcsMatch {
  first: [start: number, end: number];
  second: [start: number, end: number];
  length: number;
}

/** The runs of a common subsequence from last to first, and its whole length. */
export interface LcsMatches {
  matches: LcsMatch[];
  length: number;
}

const lcsRules: Rules<LcsOptions> = { len: flag, idx: flag, minMatchLen: numericRule };

/** The longest common subsequence of two strings. */
export class LcsCommands<M extends Mode> extends Commands<M> {
  /** The longest common subsequence of the bytes of two strings. A missing key counts as empty. */
  lcs(first: Key, second: Key, options: LcsOptions & { idx: true }): LcsMatches;
  lcs(first: Key, second: Key, options: LcsOptions & { len: true }): number;
  lcs(first: Key, second: Key, options?: LcsOptions & { idx?: false; len?: false }): StringOf<M>;
  lcs(first: Key, second: Key, options?: LcsOptions): StringOf<M> | number | LcsMatches;
  lcs(first: Key, second: Key, options: LcsOptions = {}): StringOf<M> | number | LcsMatches {
    checkOptions(options, lcsRules);
    const [a, b] = readStrings(this.store, first, second);
    const shortest = toInteger(options.minMatchLen ?? 0);
    if (options.idx && options.len) {
      fail('ERR If you want both the length and indexes, please just use IDX.');
    }
    // This is the size of Redis's table. Ours is smaller, but the limit also bounds the time.
    if (4 * (a.length + 1) * (b.length + 1) > this.store.engine.tuning.protoMaxBulkLen) {
      fail('ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len');
    }

    const runs = commonRuns(a, b);
    const length = runs.reduce((sum, run) => sum + run.length, 0);
    if (options.len) return length;
    if (options.idx) {
      const matches = runs
        .filter((run) => run.length >= shortest)
        .map((run): LcsMatch => ({
          first: [run.first, run.first + run.length - 1],
          second: [run.second, run.second + run.length - 1],
          length: run.length,
        }));
      return { matches, length };
    }
    const bytes = new Uint8Array(length);
    let end = length;
    for (const run of runs) {
      bytes.set(a.subarray(run.first, run.first + run.length), (end -= run.length));
    }
    return this.asBytes(bytes);
  }

  /** @internal Reads the keys as `lcs` does, and throws what it would. */
  checkLcs(first: Key, second: Key): void {
    readStrings(this.store, first, second);
  }
}

/** The bytes at each of `keys`, all of which are looked up before any type is checked. */
function readStrings(store: Store, ...keys: Key[]): Uint8Array[] {
  return keys
    .map((key) => store.readAny(key) ?? '')
    .map((value) => {
      if (typeof value === 'string') return toBytes(value);
      if (value instanceof StringBuffer) return value.view();
      return fail('ERR The specified keys must contain string values');
    });
}
