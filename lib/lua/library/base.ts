import { upToNul } from '../../encoding/bytes.js';
import { compile } from '../compiler/compile.js';
import { ArgumentError, CompileError, LibraryError, LuaError, position } from '../errors.js';
import { Failure, type Machine } from '../machine.js';
import { LuaTable } from '../table.js';
import {
  all,
  first,
  isFunction,
  isTruthy,
  NOTHING,
  typeName,
  type Native,
  type Results,
  type Value,
} from '../values.js';
import {
  anyAt,
  functionAt,
  int32At,
  MOST_VALUES,
  optionAt,
  stringAt,
  tableAt,
} from './arguments.js';
import { next, nextElement } from './iteration.js';
import type { Settings } from './settings.js';

/** What compiling costs, for each byte of source. */
const COMPILE_STEPS = 100;
const COMPILE_BYTES = 512;

const COLLECTOR_OPTIONS = ['stop', 'restart', 'collect', 'count', 'step', 'setpause', 'setstepmul'];

/** The global functions. */
export function createBase(settings: Settings): Record<string, Native> {
  return {
    assert(args, vm) {
      if (isTruthy(anyAt(args, 0))) return args;
      throw new LibraryError(upToNul(stringAt(vm, args, 1, 'assertion failed!')));
    },
    error(args, vm) {
      const level = int32At(vm, args, 1, 1);
      const text = level > 0 ? vm.toText(args[0]) : undefined;
      throw new LuaError(
        text === undefined ? args[0] : vm.string(position(vm.caller(level)) + text),
      );
    },
    pcall(args, vm) {
      const callee = anyAt(args, 0);
      const outcome = vm.protect(() => vm.call(callee, args.slice(1)));
      if (!(outcome instanceof Failure)) return [true, ...all(outcome)];
      // Redis hands `pcall` the text of an error reply, as it did before errors were tables.
      const { value } = outcome;
      if (!(value instanceof LuaTable)) return [false, value];
      const reply = value.get('err');
      return vm.toText(reply) === undefined ? [false, value, reply] : [false, reply];
    },
    xpcall(args, vm) {
      const handler = anyAt(args, 1);
      const outcome = vm.protect(() => vm.call(args[0], []));
      if (!(outcome instanceof Failure)) return [true, ...all(outcome)];
      // A handler that fails is called again with its own error, until Lua gives up.
      let handled: Results | Failure = outcome;
      for (let tries = 0; handled instanceof Failure; tries++) {
        if (tries === 200 || !isFunction(handler)) return [false, 'error in error handling'];
        const { value }: Failure = handled;
        handled = vm.protect(() => vm.call(handler, [value]));
      }
      return [false, first(handled)];
    },

    type: (args) => typeName(anyAt(args, 0)),
    tostring(args, vm) {
      const value = anyAt(args, 0);
      const handler = vm.metamethod(value, '__tostring');
      if (handler !== undefined) return first(vm.call(handler, [value]));
      if (typeof value === 'string') return value;
      if (typeof value === 'number') return vm.string(vm.toText(value)!);
      if (value instanceof LuaTable || isFunction(value)) vm.spend(50);
      return vm.string(vm.describe(value));
    },
    tonumber(args, vm) {
      const base = int32At(vm, args, 1, 10);
      if (base === 10) return vm.toNumber(anyAt(args, 0));
      const text = stringAt(vm, args, 0);
      if (base < 2 || base > 36) throw new ArgumentError(1, 'base out of range');
      vm.spend(10 * text.length);
      return parseUnsigned(upToNul(text), base);
    },

    next,
    pairs: (args) => [next, tableAt(args, 0), undefined],
    ipairs: (args) => [nextElement, tableAt(args, 0), 0],
    select(args, vm) {
      if (typeof args[0] === 'string' && args[0][0] === '#') return args.length - 1;
      const index = int32At(vm, args, 0);
      const start = index < 0 ? args.length + index : index;
      if (start < 1) throw new ArgumentError(0, 'index out of range');
      return args.slice(start);
    },
    unpack(args, vm) {
      const table = tableAt(args, 0);
      const start = int32At(vm, args, 1, 1);
      const end = int32At(vm, args, 2, table.length);
      if (start > end) return NOTHING;
      if (end - start + args.length >= MOST_VALUES) {
        throw new LibraryError('too many results to unpack');
      }
      vm.spend(end - start);
      const values: Value[] = [];
      for (let key = start; key <= end; key++) values.push(table.get(key));
      return values;
    },

    rawequal(args, vm) {
      const value = anyAt(args, 0);
      if (typeof value === 'string') vm.scan(value.length);
      return value === anyAt(args, 1);
    },
    rawget: (args) => tableAt(args, 0).get(anyAt(args, 1)),
    rawset(args) {
      tableAt(args, 0).set(anyAt(args, 1), anyAt(args, 2));
      return args[0];
    },
    getmetatable(args, vm) {
      const metatable = vm.metatableOf(anyAt(args, 0));
      return metatable?.get('__metatable') ?? metatable;
    },
    setmetatable(args, vm) {
      const table = tableAt(args, 0);
      const metatable = args[1];
      if (args.length < 2 || !(metatable === undefined || metatable instanceof LuaTable)) {
        throw new ArgumentError(1, 'nil or table expected');
      }
      if (vm.metamethod(table, '__metatable') !== undefined) {
        throw new LibraryError('cannot change a protected metatable');
      }
      table.checkWritable();
      table.metatable = metatable;
      return table;
    },

    loadstring: (args, vm) =>
      load(vm, stringAt(vm, args, 0), stringAt(vm, args, 1, stringAt(vm, args, 0))),
    load(args, vm) {
      const name = stringAt(vm, args, 1, '=(load)');
      const reader = functionAt(args, 0);
      const source = vm.protect(() => readPieces(vm, reader));
      return source instanceof Failure ? [undefined, source.value] : load(vm, source, name);
    },

    gcinfo: (_, vm) => Math.floor(vm.allocated / 1024),
    collectgarbage(args, vm) {
      const option = optionAt(vm, args, 0, COLLECTOR_OPTIONS, 'collect');
      const setting = int32At(vm, args, 1, 0);
      if (option === 'count') return vm.allocated / 1024;
      if (option === 'step') return true;
      if (option !== 'setpause' && option !== 'setstepmul') return 0;
      const previous = settings[option];
      settings[option] = setting;
      return previous;
    },
  };
}

function load(vm: Machine, source: string, name: string): Results {
  vm.spend(COMPILE_STEPS * (source.length + 10));
  vm.allocate(COMPILE_BYTES * source.length);
  try {
    return compile(vm, source, name, true).main;
  } catch (error) {
    if (error instanceof CompileError) return [undefined, error.message];
    throw error;
  }
}

function readPieces(vm: Machine, reader: Value): string {
  for (let source = ''; ;) {
    const result = first(vm.call(reader, []));
    if (result === undefined || result === '') return source;
    const piece = vm.toText(result);
    if (piece === undefined) {
      throw new LuaError(`${position(vm.caller(1))}reader function must return a string`);
    }
    source += vm.string(piece);
  }
}

/** C's `strtoul`, which saturates, and wraps a negative number around. */
function parseUnsigned(text: string, base: number): number | undefined {
  const match = /^[ \t-\r]*([+-]?)([\da-z]+)[ \t-\r]*$/i.exec(text);
  if (!match) return undefined;
  let value = 0n;
  for (const character of base === 16 ? match[2].replace(/^0x(?=.)/i, '') : match[2]) {
    const digit = parseInt(character, base);
    if (Number.isNaN(digit)) return undefined;
    if (value < 2n ** 64n) value = value * BigInt(base) + BigInt(digit);
  }
  if (value >= 2n ** 64n) return 2 ** 64;
  return Number(BigInt.asUintN(64, match[1] === '-' ? -value : value));
}
