import { BudgetError, LuaError, type Site } from './errors.js';
import { ceilLog2 } from './hashing.js';
import { numberToString, parseNumber } from './numbers.js';
import { ELEMENT_BYTES, LuaTable, TABLE_BYTES, type Meter } from './table.js';
import {
  Closure,
  isFunction,
  NOTHING,
  padded,
  TAIL_CALL,
  typeName,
  type Code,
  type Fields,
  type Frame,
  type Native,
  type Results,
  type Value,
} from './values.js';

/** What one run of a script may use. Time is not among these, because it may be frozen. */
export interface Limits {
  /** Units of work, each about one simple statement. */
  steps: number;
  /** Bytes allocated in all, whether or not they are still in use. */
  bytes: number;
  /** Calls in progress at once. Tail calls don't count. */
  depth: number;
}

/** An error that a script raised, and the last place in its source that was running. */
export class Failure {
  constructor(
    readonly value: Value,
    readonly site: Site | undefined,
  ) {}
}

/** Throwing and catching takes as long as this many steps, and more for each call that it ends. */
const CATCH_STEPS = 200;
const UNWIND_STEPS = 20;

const STRING_BYTES = 24;

/** Runs compiled Lua: it makes calls, knows where each came from, and enforces the budgets. */
export class Machine implements Meter {
  /** The table in which global names are looked up. */
  globals: LuaTable = new LuaTable(this);
  /** The metatable that all strings share. */
  stringMetatable: LuaTable | undefined;
  /** Whether `globals` will stay the same table, so that code may look its libraries up once. */
  globalsAreFinal = false;

  /** Where each call in progress was made; `undefined` if not by Lua code. */
  private readonly callers: (Site | undefined)[] = [];
  /** How many calls are in progress. Only the machine changes it. */
  depth = 0;
  // The call that a function ending in `TAIL_CALL` wants made.
  private tailCode: Code | undefined;
  private tailFrame: Frame | undefined;
  // The steps left and the bytes used. Between runs, neither can run out. They are not `#private`, so
  // that the build can inline the charges into other classes.
  private steps = Infinity;
  private bytes = -Infinity;
  readonly #addresses = new WeakMap<object, number>();
  #lastAddress = 0x10000;

  constructor(readonly limits: Readonly<Limits>) {}

  /** The bytes that this run has allocated. */
  get allocated(): number {
    return this.bytes;
  }

  /** Does `work` on fresh budgets. Running out of one is a failure like any other. */
  run<Result>(work: () => Result): Result | Failure {
    this.depth = this.bytes = 0;
    this.steps = this.limits.steps;
    try {
      return this.protect(work);
    } catch (error) {
      if (error instanceof BudgetError) return new Failure(error.message, this.#innermostSite());
      // The engine's own stack or string limit came before ours.
      if (!(error instanceof RangeError) && (error as Error).name !== 'InternalError') throw error;
      const message = `Script exceeded a limit of the JavaScript engine (${(error as Error).message})`;
      return new Failure(message, this.#innermostSite());
    } finally {
      this.tailCode = this.tailFrame = undefined;
      this.steps = Infinity;
      this.bytes = -Infinity;
    }
  }

  /** Does `work`, catching the errors that a script may catch. */
  protect<Result>(work: () => Result): Result | Failure {
    const depth = this.depth;
    try {
      return work();
    } catch (error) {
      if (!(error instanceof LuaError)) throw error;
      // Nothing pops `callers` while an error unwinds, so it still shows where that began.
      const caller = this.depth > depth ? this.caller(1) : undefined;
      const failure = new Failure(error.valueAt(caller, this), error.site ?? this.#innermostSite());
      this.spend(CATCH_STEPS + UNWIND_STEPS * (this.depth - depth));
      if (typeof failure.value === 'string') this.scan(failure.value.length);
      this.depth = depth;
      return failure;
    }
  }

  /** Charges for work. @inline */
  spend(steps: number): void {
    if ((this.steps -= steps) < 0) this.exceed('steps', 'steps');
  }

  /** Charges for passing over `bytes` bytes at the engine's speed. @inline @flatten */
  scan(bytes: number): void {
    this.spend(bytes >>> 5);
  }

  /** Charges for memory. Call it before allocating, wherever the size is not already bounded. @inline */
  allocate(bytes: number): void {
    if ((this.bytes += bytes) > this.limits.bytes) this.exceed('bytes', 'bytes');
  }

  /** Charges for a string that has been made, and returns it. @inline @flatten */
  string(text: string): string {
    this.allocate(STRING_BYTES + text.length);
    return text;
  }

  /** Makes a table that takes over `list`, with room for `keyCount` other keys. @inline @flatten */
  table(list: Value[] = [], keyCount = 0): LuaTable {
    this.allocate(TABLE_BYTES + ELEMENT_BYTES * list.length);
    return new LuaTable(this, list, keyCount);
  }

  /** Makes the table that assigning `values` one by one would, and may take them over. */
  sequence(values: Value[]): LuaTable {
    return values.includes(undefined) ? this.#withHoles(values) : this.list(values);
  }

  /** {@link sequence} for `values` of which none is nil. @inline @flatten */
  list(values: Value[]): LuaTable {
    if (values.length > 2) padded(values, 1 << ceilLog2(values.length));
    return this.table(values);
  }

  #withHoles(values: Value[]): LuaTable {
    const table = this.table();
    values.forEach((value, offset) => table.set(offset + 1, value));
    return table;
  }

  /** Makes a table by assigning `fields` one by one. */
  record(fields: Fields): LuaTable {
    const table = this.table();
    for (const name in fields) table.set(name, fields[name]);
    return table;
  }

  /** A made-up address for a table or function, which is the same on every run of a program. */
  addressOf(value: object): number {
    const address = this.#addresses.get(value);
    this.spend(address === undefined ? 50 : 4);
    return address ?? this.#newAddress(value);
  }

  /** What `tostring` gives without a metamethod. It is free, and so safe once a run has ended. */
  describe(value: Value): string {
    if (value === undefined) return 'nil';
    if (value === null) return 'userdata: (nil)';
    if (typeof value === 'number') return numberToString(value);
    if (typeof value === 'string' || typeof value === 'boolean') return String(value);
    const address = this.#addresses.get(value) ?? this.#newAddress(value);
    return `${typeName(value)}: 0x${address.toString(16).padStart(12, '0')}`;
  }

  #newAddress(value: object): number {
    this.#addresses.set(value, (this.#lastAddress += 0x40));
    return this.#lastAddress;
  }

  /** `value` if it is a number, or the number that it spells. */
  toNumber(value: Value): number | undefined {
    if (typeof value === 'number') return value;
    if (typeof value !== 'string') return undefined;
    this.spend(value.length);
    return parseNumber(value);
  }

  /** `value` if it is a string, or its digits if it is a number. */
  toText(value: Value): string | undefined {
    if (typeof value === 'string') return value;
    if (typeof value !== 'number') return undefined;
    // Rounding a large number to 14 digits takes exact arithmetic.
    this.spend(Math.abs(value) >= 1e14 ? 400 : Number.isInteger(value) ? 2 : 40);
    return numberToString(value);
  }

  metatableOf(value: Value): LuaTable | undefined {
    if (value instanceof LuaTable) return value.metatable;
    return typeof value === 'string' ? this.stringMetatable : undefined;
  }

  /** The handler that `value` has for an event such as `__add`. */
  metamethod(value: Value, event: string): Value {
    return this.metatableOf(value)?.get(event);
  }

  /** Where the running function was called (level 1), where its caller was (2), and so on. */
  caller(level: number): Site | undefined {
    return level > 0 && level <= this.depth ? this.callers[this.depth - level] : undefined;
  }

  /** Calls any value with `args`, which it takes over. */
  call(callee: Value, args: Value[], site?: Site): Results {
    if (typeof callee === 'function') return this.callNative(callee, args, site);
    if (callee instanceof Closure) return this.enter(callee.code, callee.bind(args), site);
    const handler = this.metamethod(callee, '__call');
    if (!isFunction(handler)) throw operandError('call', callee, site, 0);
    return this.call(handler, [callee, ...args], site);
  }

  /** Calls a library function. @flatten */
  callNative(callee: Native, args: Value[], site: Site | undefined): Results {
    this.#push(site);
    this.spend(2 + args.length);
    const results = callee(args, this);
    this.depth--;
    return results;
  }

  /** Runs `code` in `frame`, and any tail calls that replace it. @flatten */
  enter(code: Code, frame: Frame, site: Site | undefined): Results {
    this.#push(site);
    for (;;) {
      this.spend(code.cost);
      const completion = code.body(frame);
      if (typeof completion !== 'symbol') {
        this.depth--;
        return completion === undefined ? NOTHING : completion;
      }
      code = this.tailCode!;
      frame = this.tailFrame!;
      this.callers[this.depth - 1] = undefined;
    }
  }

  /** What the running function completes with, to be replaced by `code` in `frame`. */
  replace(code: Code, frame: Frame): typeof TAIL_CALL {
    this.tailCode = code;
    this.tailFrame = frame;
    return TAIL_CALL;
  }

  /** @inline */
  #push(site: Site | undefined): void {
    if (this.depth >= this.limits.depth) this.exceed('depth', 'nested calls');
    this.callers[this.depth++] = site;
  }

  #innermostSite(): Site | undefined {
    let level = 1;
    while (level < this.depth && !this.caller(level)) level++;
    return this.caller(level);
  }

  private exceed(limit: keyof Limits, unit: string): never {
    throw new BudgetError(
      `Script exceeded its budget of ${this.limits[limit]} ${unit} (scriptLimits.${limit})`,
    );
  }
}

/** The error for an operand of the wrong type, named if `site` knows operand number `index`. */
export function operandError(
  action: string,
  operand: Value,
  site: Site | undefined,
  index: number,
): LuaError {
  const naming = site?.operands[index];
  const type = `a ${typeName(operand)} value`;
  const culprit = naming ? `${naming.kind} '${naming.name}' (${type})` : type;
  return new LuaError(`attempt to ${action} ${culprit}`, site);
}
