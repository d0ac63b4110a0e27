import {
  BIT_OPERATIONS,
  type BitfieldOperation,
  type BitRangeOptions,
  checkBit,
  toSteps,
} from '../../types/bitmap/commands.js';
import { fail, SYNTAX } from '../../engine/errors.js';
import { upToNul } from '../../encoding/bytes.js';
import { parseInt64 } from '../../encoding/int64.js';
import type { Overflow } from '../../types/bitmap/bitfield.js';
import { Arguments, indexPair, integer, keyword, oneOf } from '../arguments.js';
import type { Handlers } from '../handler.js';
import type { Session } from '../session.js';

export const bitmapHandlers: Handlers = {
  setbit: (db, [key, offset, bit]) =>
    db.setbit(key, numberOrNaN(offset), numberOrNaN(bit) as 0 | 1),
  getbit: (db, [key, offset]) => db.getbit(key, numberOrNaN(offset)),

  bitcount(db, args) {
    const [key, start, end, unit] = args;
    if (args.length === 1) return db.bitcount(key);
    if (args.length === 2 || args.length > 4) fail(SYNTAX);
    return db.bitcount(key, ...indexPair(start, end), rangeOptions(unit));
  },

  bitpos(db, args) {
    const [key, wanted, start = '0', end, unit] = args;
    const bit = integer(wanted);
    checkBit(bit);
    if (args.length > 5) fail(SYNTAX);
    const first = integer(start);
    const options = rangeOptions(unit);
    return db.bitpos(key, bit, first, end === undefined ? undefined : integer(end), options);
  },

  bitop(db, [name, destination, ...keys]) {
    const operation = BIT_OPERATIONS.find((known) => keyword(known) === keyword(name));
    return db.bitop(operation ?? fail(SYNTAX), destination, keys);
  },

  bitfield: (db, args, session) => db.bitfield(args[0], fieldOperations(args, session)),
  bitfield_ro: (db, args, session) => db.bitfieldRo(args[0], fieldOperations(args, session)),
};

/** NaN is refused by the typed method, with the right error and at the right point. */
function numberOrNaN(text: string): number {
  return Number(parseInt64(text));
}

function rangeOptions(unit: string | undefined): BitRangeOptions | undefined {
  if (unit === undefined) return undefined;
  return { unit: oneOf(unit, ['BYTE', 'BIT']) === 'BIT' ? 'bit' : 'byte' };
}

function fieldOperations(args: string[], { store }: Session): BitfieldOperation[] {
  const rest = new Arguments(args, 1);
  const operations: BitfieldOperation[] = [];
  const operand = (): number | bigint => parseInt64(rest.next()) ?? NaN;
  let overflow: Overflow | undefined;
  try {
    while (rest.remaining > 0) {
      const action = oneOf(rest.next(), ['GET', 'SET', 'INCRBY', 'OVERFLOW']);
      if (action === 'OVERFLOW') {
        overflow = overflowMode(rest.next());
        continue;
      }
      const type = upToNul(rest.next());
      const at = rest.next();
      const offset = at[0] === '#' ? at : numberOrNaN(at);
      const set = action === 'SET' ? operand() : undefined;
      const incrby = action === 'INCRBY' ? operand() : undefined;
      operations.push({ type, offset, set, incrby, overflow } as BitfieldOperation);
    }
  } catch (error) {
    // A fault in an earlier operation comes first.
    toSteps(store, operations);
    throw error;
  }
  return operations;
}

function overflowMode(text: string): Overflow {
  const mode = oneOf(text, ['WRAP', 'SAT', 'FAIL'], 'ERR Invalid OVERFLOW type specified');
  return mode.toLowerCase() as Overflow;
}
