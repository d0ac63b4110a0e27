import { upToNul } from '../../encoding/bytes.js';
import { LibraryError } from '../errors.js';
import { fieldOf } from '../hashing.js';
import type { Machine } from '../machine.js';
import type { LuaTable } from '../table.js';
import type { Fields, Native } from '../values.js';
import { unsupported } from './arguments.js';
import { createBase } from './base.js';
import { createBit } from './bit.js';
import { createCjson } from './codecs/cjson.js';
import { createCmsgpack } from './codecs/cmsgpack.js';
import { createMath } from './math.js';
import { initialSettings } from './settings.js';
import { createString } from './string.js';
import { createStruct } from './codecs/struct.js';
import { createTable } from './table.js';

const COROUTINE_FUNCTIONS = ['create', 'resume', 'running', 'status', 'wrap', 'yield'];

/**
 * Gives `vm` the libraries that Redis exposes and the host's `extras`, all read-only. An extra that is
 * `undefined` takes a library away, and two names for the same fields get one table. `os.clock`,
 * which is all there is of `os`, asks `now` for milliseconds. Returns a function that undoes
 * whatever scripts have changed in the libraries, and restarts that clock.
 */
export function installGlobals(
  vm: Machine,
  extras: Record<string, Fields | undefined>,
  now: () => number,
): () => void {
  const settings = initialSettings();
  let started = now();
  const libraries: typeof extras = {
    string: createString(),
    table: createTable(),
    math: createMath(settings),
    os: { clock: () => (now() - started) / 1000 },
    coroutine: Object.fromEntries(
      COROUTINE_FUNCTIONS.map((name) => [name, unsupported(`coroutine.${name}`)]),
    ),
    cjson: createCjson(settings),
    cmsgpack: createCmsgpack(),
    bit: createBit(),
    struct: createStruct(),
    ...extras,
  };
  const globals = (vm.globals = strict(vm, { _VERSION: 'Lua 5.1', ...createBase(settings) }));
  const tables = new Map<Fields, LuaTable>();
  for (const [name, fields] of Object.entries(libraries)) {
    if (fields === undefined) continue;
    if (!tables.has(fields)) tables.set(fields, sealed(vm, fields));
    globals.setField(fieldOf(name), tables.get(fields));
  }
  globals.setField(fieldOf('_G'), globals);
  vm.stringMetatable = sealed(vm, { __index: globals.get('string') });
  return () => {
    Object.assign(settings, initialSettings());
    started = now();
  };
}

/** A read-only table, in which it is an error to read a name that it lacks. */
export function strict(vm: Machine, fields: Fields): LuaTable {
  const table = sealed(vm, fields);
  table.metatable = sealed(vm, { __index: refuseName });
  return table;
}

function sealed(vm: Machine, fields: Fields): LuaTable {
  const names = Object.keys(fields);
  const table = vm.table([], names.length);
  for (const name of names) table.set(name, fields[name]);
  table.readOnly = true;
  return table;
}

const refuseName: Native = (args, vm) => {
  const name = vm.toText(args[1]);
  throw new LibraryError(
    name === undefined
      ? 'Second argument to luaProtectedTableError must be a string or number'
      : `Script attempted to access nonexistent global variable '${upToNul(name)}'`,
  );
};
