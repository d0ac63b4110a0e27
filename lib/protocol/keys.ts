// Where a command's keys are, and what it does to them. Positions count the command's name as 0,
// and are negative from the end. A subcommand's name is the first of `args`.

import { parseInt64 } from '../encoding/int64.js';

/** Picks keys out of a call's arguments, or gives `undefined` if those are too malformed to tell. */
export type KeyFinder = (args: readonly string[]) => string[] | undefined;

/** Where one run of keys is. `begin` and `find` have the field names that COMMAND gives. */
interface Place {
  readonly keysIn: KeyFinder;
  /** Its positions, unless they move with the arguments. */
  readonly fixed?: { first: number; last: number; step: number };
  readonly begin?: { index: number } | { keyword: string; startfrom: number };
  readonly find?:
    | { lastkey: number; keystep: number; limit: number }
    | { keynumidx: number; firstkey: number; keystep: number };
}

/** One of Redis's key specifications. The constants below are for a key in position 1. */
export class KeySpec {
  constructor(
    /** Redis's words for what is done to the keys. */
    readonly flags: readonly string[],
    readonly place: Place = range(1, 1, 1),
    /** The specification that fits one call, where the arguments decide what is done. */
    readonly narrow?: (args: readonly string[]) => KeySpec,
  ) {}

  /** The one key at `position`. */
  at(position: number): KeySpec {
    return this.from(position, position);
  }

  /** The keys from `first` to `last`. */
  from(first: number, last = -1, step = 1): KeySpec {
    return new KeySpec(this.flags, range(first, last, step));
  }

  /** The keys that follow a count of them at `position`, each the first of `step` arguments. */
  countedAt(position: number, step = 1): KeySpec {
    return new KeySpec(this.flags, {
      keysIn(args) {
        const end = position + step * Number(parseInt64(args[position - 1]));
        if (!(end > position && end <= args.length)) return undefined;
        const counted = args.slice(position, end);
        return step === 1 ? counted : counted.filter((_, at) => at % step === 0);
      },
      begin: { index: position },
      find: { keynumidx: 0, firstkey: 1, keystep: step },
    });
  }

  /** The one key, or the first half of the arguments, after a `keyword` at `startfrom` or later. */
  after(keyword: string, startfrom: number, extent: 'one' | 'half', keysIn: KeyFinder): KeySpec {
    const [lastkey, limit] = extent === 'one' ? [0, 0] : [-1, 2];
    return new KeySpec([...this.flags, 'incomplete'], {
      keysIn,
      begin: { keyword, startfrom },
      find: { lastkey, keystep: 1, limit },
    });
  }

  /** Keys whose place COMMAND cannot describe. */
  foundBy(keysIn: KeyFinder): KeySpec {
    return new KeySpec(this.flags, { keysIn });
  }

  /** The same keys, to which a call may do less: what `narrow` says. */
  atMost(narrow: (args: readonly string[]) => KeySpec): KeySpec {
    return new KeySpec([...this.flags, 'variable_flags'], this.place, narrow);
  }
}

export const NO_KEYS: readonly KeySpec[] = [];
/** Looks at a key, but returns none of its data. */
export const INSPECTS = new KeySpec(['RO']);
export const READS = new KeySpec(['RO', 'access']);
export const INSERTS = new KeySpec(['RW', 'insert']);
export const UPDATES = new KeySpec(['RW', 'update']);
export const READS_AND_UPDATES = new KeySpec(['RW', 'access', 'update']);
/** Deletes some of a key's data. */
export const DELETES = new KeySpec(['RW', 'delete']);
/** Deletes data, and returns it. */
export const TAKES = new KeySpec(['RW', 'access', 'delete']);
/** Writes a key only if it is missing. */
export const CREATES = new KeySpec(['OW', 'insert']);
export const OVERWRITES = new KeySpec(['OW', 'update']);

function range(first: number, last: number, step: number): Place {
  return {
    keysIn(args) {
      const keys = [];
      const end = last < 0 ? args.length + 1 + last : last;
      for (let at = first; at <= end; at += step) keys.push(args[at - 1]);
      return keys;
    },
    fixed: { first, last, step },
    begin: { index: first },
    find: { lastkey: last < 0 ? last : last - first, keystep: step, limit: 0 },
  };
}
