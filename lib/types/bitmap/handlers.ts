import { upToNul } from '../../encoding/bytes.js';
import { parseInt64 } from '../../encoding/int64.js';
import { fail, SYNTAX } from '../../engine/errors.js';
import { Arguments, indexPair, integer, keyword, oneOf } from '../../protocol/arguments.js';
import { AMPLIFIES, REWORKS, SKIMS } from '../../protocol/costs.js';
import { command, group, type Exact } from '../../protocol/descriptor.js';
import { OVERWRITES, READS, READS_AND_UPDATES } from '../../protocol/keys.js';
import { REDIS_7_0, REDIS_8_2, since, type Version } from '../../protocol/versions.js';
import type { Overflow } from './bitfield.js';
import {
  BIT_OPERATIONS,
  checkBit,
  type BitfieldOperation,
  type BitmapCommands,
  type BitRangeOptions,
} from './commands.js';

type Db = BitmapCommands<Exact>;

const OPTIONAL_END = since('valkey@8.0');
const FIRST_OPERATIONS = ['and', 'or', 'xor', 'not'] as const;

const BITFIELD_KEY = READS_AND_UPDATES.atMost((args) => {
  const rest = new Arguments(args, 1);
  while (rest.accept('GET', 2) ? rest.take(2) : rest.accept('OVERFLOW', 1) && rest.take(1));
  return rest.remaining === 0 ? READS : READS_AND_UPDATES;
});

export const bitmapHandlers = group<Db>('bitmap', ['bitmap'], {
  setbit: command(4, 'write', READS_AND_UPDATES, AMPLIFIES, (db, [key, offset, bit]) =>
    db.setbit(key, numberOrNaN(offset), numberOrNaN(bit) as 0 | 1),
  ),
  getbit: command(3, 'readonly fast', READS, (db, [key, offset]) =>
    db.getbit(key, numberOrNaN(offset)),
  ),

  bitcount: command(-2, 'readonly', READS, SKIMS, (db, args, { version }) => {
    const [key, start, end = '-1', unit] = args;
    if (args.length === 1) return db.bitcount(key);
    if ((args.length === 2 && !version.has(OPTIONAL_END)) || args.length > 4) fail(SYNTAX);
    return db.bitcount(key, ...indexPair(start, end), rangeOptions(unit, version));
  }),

  bitpos: command(-3, 'readonly', READS, SKIMS, (db, args, { version }) => {
    const [key, wanted, start = '0', end, unit] = args;
    const bit = integer(wanted);
    checkBit(bit);
    if (args.length > 5) fail(SYNTAX);
    const first = integer(start);
    const options = rangeOptions(unit, version);
    return db.bitpos(key, bit, first, end === undefined ? undefined : integer(end), options);
  }),

  bitop: command(
    -4,
    'write',
    [OVERWRITES.at(2), READS.from(3)],
    REWORKS,
    AMPLIFIES,
    (db, [name, destination, ...keys], { version }) => {
      const operations = version.has(REDIS_8_2) ? BIT_OPERATIONS : FIRST_OPERATIONS;
      const operation = operations.find((known) => keyword(known) === keyword(name));
      return db.bitop(operation ?? fail(SYNTAX), destination, keys);
    },
  ),

  bitfield: command(-2, 'write', BITFIELD_KEY, AMPLIFIES, (db, args) =>
    db.bitfield(args[0], fieldOperations(db, args)),
  ),
  bitfield_ro: command(-2, 'readonly fast', READS, (db, args) =>
    db.bitfieldRo(args[0], fieldOperations(db, args)),
  ),
});

/** NaN is refused by the typed method, with the right error and at the right point. */
function numberOrNaN(text: string): number {
  return Number(parseInt64(text));
}

function rangeOptions(unit: string | undefined, version: Version): BitRangeOptions | undefined {
  if (unit === undefined) return undefined;
  if (!version.has(REDIS_7_0)) fail(SYNTAX);
  return { unit: oneOf(unit, ['BYTE', 'BIT']) === 'BIT' ? 'bit' : 'byte' };
}

/** A fault in an earlier operation comes before one in the syntax of a later. */
function fieldOperations(db: Db, args: string[]): BitfieldOperation[] {
  const operations: BitfieldOperation[] = [];
  new Arguments(args, 1).parse(
    (rest) => readOperations(rest, operations),
    () => db.checkBitfield(operations),
  );
  return operations;
}

function readOperations(rest: Arguments, operations: BitfieldOperation[]): void {
  const operand = (): number | bigint => parseInt64(rest.next()) ?? NaN;
  let overflow: Overflow | undefined;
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
}

function overflowMode(text: string): Overflow {
  const mode = oneOf(text, ['WRAP', 'SAT', 'FAIL'], 'ERR Invalid OVERFLOW type specified');
  return mode.toLowerCase() as Overflow;
}
