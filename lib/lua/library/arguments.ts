// Checks of a library function's arguments, with Lua's coercions and messages. Indexes start at 0.

import { ArgumentError, LibraryError } from '../errors.js';
import type { Machine } from '../machine.js';
import { castToInt64 } from '../numbers.js';
import { LuaTable } from '../table.js';
import { isFunction, typeName, type LuaFunction, type Native, type Value } from '../values.js';

/** The most values that one library call can take and return together. */
export const MOST_VALUES = 8000;

/** The error for an argument that is not of the `expected` type. */
function typeError(args: Value[], index: number, expected: string): ArgumentError {
  const actual = index < args.length ? typeName(args[index]) : 'no value';
  return new ArgumentError(index, `${expected} expected, got ${actual}`);
}

/** An argument of any type, even nil, which must have been passed. */
export function anyAt(args: Value[], index: number): Value {
  if (index >= args.length) throw new ArgumentError(index, 'value expected');
  return args[index];
}

/** A table argument. */
export function tableAt(args: Value[], index: number): LuaTable {
  const value = args[index];
  if (value instanceof LuaTable) return value;
  throw typeError(args, index, 'table');
}

/** A function argument. */
export function functionAt(args: Value[], index: number): LuaFunction {
  const value = args[index];
  if (isFunction(value)) return value;
  throw typeError(args, index, 'function');
}

/** A string argument, or a number as a string. It is optional if there is a `fallback`. */
export function stringAt(vm: Machine, args: Value[], index: number, fallback?: string): string {
  const value = args[index] === undefined ? fallback : vm.toText(args[index]);
  if (value === undefined) throw typeError(args, index, 'string');
  return value;
}

/** A number argument, or a numeral. It is optional if there is a `fallback`. */
export function numberAt(vm: Machine, args: Value[], index: number, fallback?: number): number {
  const value = args[index] === undefined ? fallback : vm.toNumber(args[index]);
  if (value === undefined) throw typeError(args, index, 'number');
  return value;
}

/** A number argument without its fraction. */
export function integerAt(vm: Machine, args: Value[], index: number, fallback?: number): number {
  return Math.trunc(numberAt(vm, args, index, fallback)) || 0;
}

/** A number argument as C's 32-bit `int` holds it. */
export function int32At(vm: Machine, args: Value[], index: number, fallback?: number): number {
  const value = numberAt(vm, args, index, fallback);
  return Math.abs(value) < 2 ** 53 ? value | 0 : Number(BigInt.asIntN(32, castToInt64(value)));
}

/** A string argument that must be one of `options`. */
export function optionAt(
  vm: Machine,
  args: Value[],
  index: number,
  options: readonly string[],
  fallback?: string,
): string {
  const option = stringAt(vm, args, index, fallback);
  if (!options.includes(option)) throw new ArgumentError(index, `invalid option '${option}'`);
  return option;
}

/** Stands for a function that Redis has and keyloft leaves out. */
export function unsupported(name: string): Native {
  return () => {
    throw new LibraryError(`${name} is not supported by keyloft`);
  };
}
