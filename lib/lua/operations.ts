// Lua's operators in full, with coercions and metamethods. Compiled code handles the common cases
// itself and comes here for the rest.

import { LuaError, type Site } from './errors.js';
import { fieldOf, type Field } from './hashing.js';
import { operandError, type Machine } from './machine.js';
import { modulo, power } from './numbers.js';
import { LuaTable } from './table.js';
import { first, isFunction, isTruthy, typeName, type Value } from './values.js';

/** How many `__index` or `__newindex` tables one access may pass through. */
const LONGEST_CHAIN = 100;

const INDEX = /* @__PURE__ */ fieldOf('__index');

/** The arithmetic operators, by the name of their metamethod. */
const ARITHMETIC = {
  __add: (a: number, b: number): number => a + b,
  __sub: (a: number, b: number): number => a - b,
  __mul: (a: number, b: number): number => a * b,
  __div: (a: number, b: number): number => a / b,
  __mod: modulo,
  __pow: power,
  __unm: (a: number): number => -a,
};

/** `target[key]`. */
export function index(vm: Machine, target: Value, key: Value, site?: Site): Value {
  for (let hops = 0; hops < LONGEST_CHAIN; hops++) {
    const value = target instanceof LuaTable ? target.get(key) : undefined;
    if (value !== undefined) return value;
    const handler = vm.metamethod(target, '__index');
    if (handler === undefined) {
      if (target instanceof LuaTable) return undefined;
      throw operandError('index', target, site, hops === 0 ? 0 : -1);
    }
    if (isFunction(handler)) return first(vm.call(handler, [target, key], site));
    vm.spend(1);
    target = handler;
  }
  throw new LuaError('loop in gettable', site);
}

/** `target.name`, which is quick for a table's own fields and for the methods of strings. */
export function indexField(vm: Machine, target: Value, field: Field, site: Site): Value {
  if (target instanceof LuaTable) {
    const value = target.getField(field);
    if (value !== undefined || target.metatable === undefined) return value;
  } else if (typeof target === 'string') {
    return (vm.stringMetatable!.getField(INDEX) as LuaTable).getField(field);
  }
  return index(vm, target, field.name, site);
}

/** `target[key] = value`. */
export function assign(
  vm: Machine,
  target: Value,
  key: Value,
  value: Value,
  site: Site,
): undefined {
  if (target instanceof LuaTable && target.metatable === undefined) {
    target.set(key, value, site);
    return;
  }
  for (let hops = 0; hops < LONGEST_CHAIN; hops++) {
    const handler = vm.metamethod(target, '__newindex');
    if (target instanceof LuaTable && (handler === undefined || target.get(key) !== undefined)) {
      target.set(key, value, site);
      return;
    }
    if (handler === undefined) throw operandError('index', target, site, hops === 0 ? 0 : -1);
    if (isFunction(handler)) return void vm.call(handler, [target, key, value], site);
    vm.spend(1);
    target = handler;
  }
  throw new LuaError('loop in settable', site);
}

/** `a + b` and its kin. Negation passes its operand twice. */
export function arithmetic(
  vm: Machine,
  event: keyof typeof ARITHMETIC,
  a: Value,
  b: Value,
  site: Site,
): Value {
  const x = vm.toNumber(a);
  const y = vm.toNumber(b);
  if (x !== undefined && y !== undefined) return ARITHMETIC[event](x, y);
  const handler = vm.metamethod(a, event) ?? vm.metamethod(b, event);
  if (handler !== undefined) return first(vm.call(handler, [a, b], site));
  const culprit = x === undefined ? 0 : 1;
  throw operandError('perform arithmetic on', [a, b][culprit], site, culprit);
}

/** `a .. b`, where `a` is operand number `at` of a chain. */
export function concatenate(vm: Machine, a: Value, b: Value, site: Site, at: number): Value {
  const left = vm.toText(a);
  const right = vm.toText(b);
  if (left !== undefined && right !== undefined) return vm.string(left + right);
  const handler = vm.metamethod(a, '__concat') ?? vm.metamethod(b, '__concat');
  if (handler !== undefined) return first(vm.call(handler, [a, b], site));
  const culprit = left === undefined ? 0 : 1;
  throw operandError('concatenate', [a, b][culprit], site, at + culprit);
}

/** `#value`. */
export function lengthOf(value: Value, site: Site): number {
  if (typeof value === 'string' || value instanceof LuaTable) return value.length;
  throw operandError('get length of', value, site, 0);
}

/** `a == b`. */
export function equals(vm: Machine, a: Value, b: Value, site: Site): boolean {
  if (typeof a === 'number') return typeof b === 'number' && a === b;
  if (typeof a === 'string' && typeof b === 'string' && a.length === b.length) vm.scan(a.length);
  if (a === b) return true;
  if (!(a instanceof LuaTable && b instanceof LuaTable)) return false;
  return askBoth(vm, '__eq', a, b, site) ?? false;
}

/** `a < b`. */
export function lessThan(vm: Machine, a: Value, b: Value, site?: Site): boolean {
  if (typeof a === 'number' && typeof b === 'number') return a < b;
  if (typeof a === 'string' && typeof b === 'string') {
    vm.scan(Math.min(a.length, b.length));
    return a < b;
  }
  return askBoth(vm, '__lt', a, b, site) ?? refuseToCompare(a, b, site);
}

/** `a <= b`. */
export function lessOrEqual(vm: Machine, a: Value, b: Value, site: Site): boolean {
  if (typeof a === 'number' && typeof b === 'number') return a <= b;
  if (typeof a === 'string' && typeof b === 'string') return !lessThan(vm, b, a);
  return (
    askBoth(vm, '__le', a, b, site) ??
    !(askBoth(vm, '__lt', b, a, site) ?? refuseToCompare(a, b, site))
  );
}

/** The verdict of a comparison's metamethod, if both operands have the same one. */
function askBoth(vm: Machine, event: string, a: Value, b: Value, site?: Site): boolean | undefined {
  const handler = vm.metamethod(a, event);
  if (handler === undefined || handler !== vm.metamethod(b, event)) return undefined;
  return isTruthy(first(vm.call(handler, [a, b], site)));
}

function refuseToCompare(a: Value, b: Value, site: Site | undefined): never {
  const [left, right] = [typeName(a), typeName(b)];
  const operands = left === right ? `two ${left} values` : `${left} with ${right}`;
  throw new LuaError(`attempt to compare ${operands}`, site);
}
