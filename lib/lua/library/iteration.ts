import { LuaError } from '../errors.js';
import type { Machine } from '../machine.js';
import type { LuaTable } from '../table.js';
import { NOTHING, type Results, type Value } from '../values.js';
import { int32At, tableAt } from './arguments.js';

/** Lua's `next`, which `pairs` returns. A `for` loop recognises it and walks the table itself. */
export function next(args: Value[], vm: Machine): Results {
  const table = tableAt(args, 0);
  let place = args[1] === undefined ? 0 : table.placeOf(args[1]) + 1;
  if (place === 0 && args[1] !== undefined) throw new LuaError("invalid key to 'next'");
  for (; place < table.extent; place++) {
    const value = table.valueAt(place);
    if (value !== undefined) return [table.keyAt(place), value];
    vm.spend(1);
  }
  return undefined;
}

/** The iterator that `ipairs` returns, which a `for` loop also recognises. */
export function nextElement(args: Value[], vm: Machine): Results {
  const key = int32At(vm, args, 1) + 1;
  const value = tableAt(args, 0).get(key);
  return value === undefined ? NOTHING : [key, value];
}

/** Every key of `table` with its value. */
export function pairsOf(vm: Machine, table: LuaTable): [key: Value, value: Value][] {
  const pairs: [Value, Value][] = [];
  vm.spend(1 + 2 * table.extent);
  for (let place = 0; place < table.extent; place++) {
    const value = table.valueAt(place);
    if (value !== undefined) pairs.push([table.keyAt(place), value]);
  }
  return pairs;
}

/** How many keys a table has, and the greatest if all are positive integers, or else -1. */
export function surveyKeys(vm: Machine, table: LuaTable): { count: number; greatest: number } {
  const { extent } = table;
  let count = 0;
  let greatest = 0;
  vm.spend(1 + 2 * extent);
  for (let place = 0; place < extent; place++) {
    if (table.valueAt(place) === undefined) continue;
    const key = table.keyAt(place);
    const isIndex = greatest >= 0 && typeof key === 'number' && key >= 1 && Number.isInteger(key);
    greatest = isIndex ? Math.max(greatest, key) : -1;
    count++;
  }
  return { count, greatest };
}
