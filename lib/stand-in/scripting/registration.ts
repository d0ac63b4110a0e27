// The arguments of `redis.register_function`.

import { fromByteString } from '../../encoding/bytes.js';
import { pairsOf } from '../../lua/library/iteration.js';
import type { Machine } from '../../lua/machine.js';
import { LuaTable } from '../../lua/table.js';
import { isFunction, type LuaFunction, type Value } from '../../lua/values.js';
import type { Program } from './interpreter.js';
import { raise } from './redis-table.js';
import { SCRIPT_FLAGS, isFlag, type ScriptFlag } from './shebang.js';

const CALLEE = 'redis.register_function';

/** A function that a library has registered. */
export interface LibraryFunction extends Program {
  readonly flags: readonly ScriptFlag[];
  readonly description: string | null;
}

/** Reads a name and a callback, or one table of named arguments. */
export function readRegistration(vm: Machine, args: Value[]): LibraryFunction {
  if (args.length === 1) return readNamed(vm, args[0]);
  if (args.length !== 2) raise(`ERR wrong number of arguments to ${CALLEE}`);
  const name = vm.toText(args[0]) ?? raise(`ERR first argument to ${CALLEE} must be a string`);
  const main = args[1];
  if (!isFunction(main)) raise(`ERR second argument to ${CALLEE} must be a function`);
  return { name, main, flags: [], description: null };
}

function readNamed(vm: Machine, named: Value): LibraryFunction {
  if (!(named instanceof LuaTable)) {
    raise(
      `ERR calling ${CALLEE} with a single argument is only applicable to Lua table (representing named arguments).`,
    );
  }
  let name: string | undefined;
  let main: LuaFunction | undefined;
  let description: string | null = null;
  let flags: ScriptFlag[] = [];
  for (const [key, value] of pairsOf(vm, named)) {
    const label =
      vm.toText(key)?.toLowerCase() ??
      raise(`ERR named argument key given to ${CALLEE} is not a string`);
    const refuse = (type: string): never =>
      raise(`ERR ${label} argument given to ${CALLEE} must be a ${type}`);
    if (label === 'function_name') name = vm.toText(value) ?? refuse('string');
    else if (label === 'callback') main = isFunction(value) ? value : refuse('function');
    else if (label === 'description')
      description = fromByteString(vm.toText(value) ?? refuse('string'));
    else if (label === 'flags') flags = readFlags(vm, value);
    else raise(`ERR unknown argument given to ${CALLEE}`);
  }
  if (name === undefined) raise(`ERR ${CALLEE} must get a function name argument`);
  if (main === undefined) raise(`ERR ${CALLEE} must get a callback argument`);
  return { name, main, flags, description };
}

function readFlags(vm: Machine, table: Value): ScriptFlag[] {
  if (!(table instanceof LuaTable)) {
    raise(`ERR flags argument to ${CALLEE} must be a table representing function flags`);
  }
  vm.spend(table.length);
  const names = Array.from({ length: table.length }, (_, i) =>
    vm.toText(table.get(i + 1))?.toLowerCase(),
  );
  if (!names.every(isFlag)) raise('ERR unknown flag given');
  return SCRIPT_FLAGS.filter((flag) => names.includes(flag));
}
