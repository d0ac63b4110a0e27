import type { Machine } from './machine.js';
import type { LuaTable } from './table.js';

/**
 * A Lua value. `undefined` is nil, and `null` is the one userdata, `cjson.null`. A string holds one
 * byte in each character, so that JS's lengths, offsets and ordering are Lua's.
 */
export type Value = undefined | null | boolean | number | string | LuaTable | LuaFunction;

/** What a call returns: one value bare, or any number in an array that nobody may change. */
export type Results = Value | Value[];

/** A function written in Lua or in TypeScript. */
export type LuaFunction = Closure | Native;

/** A library function. It owns `args`. */
export type Native = (args: Value[], vm: Machine) => Results;

/** The contents of a table whose keys are names. */
export type Fields = Readonly<Record<string, Value>>;

/** A local variable that an inner function can see, or that is appended to. */
export interface Cell {
  value: Value;
  /** Whether it has been appended to since it was last read, and so has yet to be charged for. */
  unpaid: boolean;
}

/** One call's storage: the closure's upvalues, its extra arguments, then a slot for each local. */
export type Frame = (Value | Value[] | Cell | readonly Cell[])[];

// Not exported, because V8 loads an exported constant afresh at each use.
const UPVALUES_SLOT = 0;
const VARARGS_SLOT = 1;

/** Where a frame's parameters, and after them its other locals, begin. */
export const FIRST_LOCAL_SLOT = VARARGS_SLOT + 1;

/** Leaves the innermost loop. */
export const BREAK = /* @__PURE__ */ Symbol('break');

/** Leaves the function, to be replaced by the call that it left with `Machine.replace`. */
export const TAIL_CALL = /* @__PURE__ */ Symbol('tail call');

/** How a statement ended: `undefined` to go on, a jump, or what the function returns. */
export type Completion = Results | typeof BREAK | typeof TAIL_CALL;

/** A compiled statement. */
export type Execute = (frame: Frame) => Completion;

/** No values at all. */
export const NOTHING: Value[] = [];

/** A compiled function body, shared by all closures made from it. */
export interface Code {
  readonly parameters: number;
  readonly variadic: boolean;
  readonly frameSize: number;
  /** The steps charged for each call. */
  readonly cost: number;
  readonly body: Execute;
}

/** A function written in Lua, with the variables that it captured. */
export class Closure {
  declare readonly code: Code;
  declare readonly upvalues: readonly Cell[];

  constructor(code: Code, upvalues: readonly Cell[]) {
    this.code = code;
    this.upvalues = upvalues;
  }

  /** A frame for one call, with every parameter nil. @inline */
  createFrame(): Frame {
    const frame: Frame = new Array(this.code.frameSize);
    frame[UPVALUES_SLOT] = this.upvalues;
    return frame;
  }

  /** A frame for a call with `args`, which it takes over. @flatten */
  bind(args: Value[]): Frame {
    const { parameters, variadic } = this.code;
    const frame = this.createFrame();
    const named = Math.min(parameters, args.length);
    for (let i = 0; i < named; i++) frame[FIRST_LOCAL_SLOT + i] = args[i];
    if (variadic) frame[VARARGS_SLOT] = named === 0 ? args : args.slice(named);
    return frame;
  }
}

/** The values of `...`. */
export function varargsOf(frame: Frame): Value[] {
  return frame[VARARGS_SLOT] as Value[];
}

/** The cell in slot `address`, or if that is negative, upvalue number `~address`. */
export function cellAt(address: number, frame: Frame): Cell {
  return address > 0 ? (frame[address] as Cell) : (frame[UPVALUES_SLOT] as Cell[])[~address];
}

/** Whether a condition accepts `value`. @inline */
export function isTruthy(value: Value): boolean {
  return value !== undefined && value !== false;
}

/** Whether `value` is a function of either kind. */
export function isFunction(value: Value): value is LuaFunction {
  return typeof value === 'function' || value instanceof Closure;
}

/** The first of `results`, or nil. @inline */
export function first(results: Results): Value {
  return Array.isArray(results) ? results[0] : results;
}

/** `results` as an array. */
export function all(results: Results): Value[] {
  return Array.isArray(results) ? results : [results];
}

/** `values`, with nils added until there are `length`. */
export function padded(values: Value[], length: number): Value[] {
  while (values.length < length) values.push(undefined);
  return values;
}

/** What Lua's `type` returns. */
export function typeName(value: Value): string {
  if (value === undefined) return 'nil';
  if (typeof value !== 'object') return typeof value;
  if (value === null) return 'userdata';
  return value instanceof Closure ? 'function' : 'table';
}
