import { upToNul } from '../../../encoding/bytes.js';
import { ArgumentError, LibraryError } from '../../errors.js';
import type { Machine } from '../../machine.js';
import type { Fields, Value } from '../../values.js';
import { integerAt, MOST_VALUES, numberAt, stringAt } from '../arguments.js';
import { decodeFloat, decodeInteger, encodeFloat, encodeInteger, reverse } from './binary.js';

/** The size of each option where no digits follow it, on a 64-bit machine. */
const SIZES: Record<string, number | undefined> = {
  b: 1,
  B: 1,
  h: 2,
  H: 2,
  i: 4,
  I: 4,
  l: 8,
  L: 8,
  T: 8,
  f: 4,
  d: 8,
  x: 1,
  c: 1,
  s: 0,
  '!': 8,
};

const LARGEST_INTEGER_SIZE = 32;

/** What one option of a format costs. */
const OPTION_STEPS = 30;

/** One value of a format. */
interface Field {
  option: string;
  size: number;
  /** The zeros that go before it, when `offset` bytes do. */
  padding(offset: number): number;
  /** Turns big-endian bytes into the format's order, or back. */
  order(bytes: string): string;
}

/** The `struct` table, which packs and unpacks C structures. */
export function createStruct(): Fields {
  return { pack, unpack, size };
}

function pack(args: Value[], vm: Machine): string {
  let packed = '';
  let index = 1;
  // Lua's version sees a nil where the arguments run out.
  args.push(undefined);
  for (const field of fieldsOf(vm, stringAt(vm, args, 0))) {
    const { option, size } = field;
    let bytes = '\0';
    if (option === 'c' || option === 's') {
      const text = stringAt(vm, args, index++);
      if (text.length < size) throw new ArgumentError(index, 'string too short');
      bytes = option === 's' ? `${text}\0` : text.slice(0, size || undefined);
    } else if (option !== 'x') {
      const value = numberAt(vm, args, index++);
      bytes = field.order(
        isFloat(option) ? encodeFloat(value, size) : encodeInteger(value, size, false),
      );
    }
    packed += vm.string('\0'.repeat(field.padding(packed.length)) + bytes);
  }
  return packed;
}

function unpack(args: Value[], vm: Machine): Value[] {
  const format = stringAt(vm, args, 0);
  const data = stringAt(vm, args, 1);
  let offset = integerAt(vm, args, 2, 1) - 1;
  if (offset === -1) throw new ArgumentError(2, 'offset must be 1 or greater');
  const values: Value[] = [];
  const take = (size: number): string => {
    if (offset < 0 || offset + size > data.length) {
      throw new ArgumentError(1, 'data string too short');
    }
    return vm.string(data.slice(offset, (offset += size)));
  };

  for (const field of fieldsOf(vm, format)) {
    const { option, size } = field;
    offset += field.padding(offset);
    const bytes = take(size);
    if (values.length >= MOST_VALUES) throw new LibraryError('stack overflow (too many results)');
    if (option === 's') {
      const end = data.indexOf('\0', offset);
      vm.scan((end < 0 ? data.length : end) - offset);
      if (end < 0) throw new LibraryError('unfinished string in data');
      values.push(take(end - offset));
      offset++;
    } else if (option === 'c') {
      const length = size === 0 ? vm.toNumber(values.pop()) : 0;
      if (length === undefined) throw new LibraryError("format 'c0' needs a previous size");
      values.push(bytes + take(Math.max(Math.trunc(length) || 0, 0)));
    } else if (option !== 'x') {
      const ordered = field.order(bytes);
      values.push(isFloat(option) ? decodeFloat(ordered) : decodeInteger(ordered, option >= 'a'));
    }
  }
  return [...values, offset + 1];
}

function size(args: Value[], vm: Machine): number {
  let total = 0;
  for (const field of fieldsOf(vm, stringAt(vm, args, 0), /[ \da-z]/i)) {
    if (field.size === 0 && (field.option === 's' || field.option === 'c')) {
      throw new ArgumentError(0, `option '${field.option === 's' ? 's' : 'c0'}' has no fixed size`);
    }
    total += field.padding(total) + field.size;
  }
  return total;
}

function isFloat(option: string): boolean {
  return option === 'f' || option === 'd';
}

/** Unknown options are an error, unless they are `ignored`. */
function* fieldsOf(vm: Machine, format: string, ignored = / /): Generator<Field> {
  let bigEndian = false;
  let alignment = 1;
  vm.scan(format.length);
  for (const [token] of upToNul(format).matchAll(/[iIc!]\d+|[^]/g)) {
    vm.spend(OPTION_STEPS);
    const option = token[0];
    const size = token.length > 1 ? Number(token.slice(1)) : SIZES[option];
    if (option === '<' || option === '>') {
      bigEndian = option === '>';
    } else if (size === undefined) {
      if (!ignored.test(option)) throw new ArgumentError(0, `invalid format option '${option}'`);
    } else if (size >= 2 ** 31) {
      throw new LibraryError('integral size overflow');
    } else if (option === '!') {
      if (size === 0 || size & (size - 1)) {
        throw new LibraryError(`alignment ${size} is not a power of 2`);
      }
      alignment = size;
    } else if (option !== 'c' && size > LARGEST_INTEGER_SIZE) {
      throw new LibraryError(
        `integral size ${size} is larger than limit of ${LARGEST_INTEGER_SIZE}`,
      );
    } else {
      const boundary = option === 'c' ? 1 : Math.min(size, alignment) || 1;
      yield {
        option,
        size,
        padding: (offset) => (boundary - (offset & (boundary - 1))) & (boundary - 1),
        order: bigEndian ? String : reverse,
      };
    }
  }
}
