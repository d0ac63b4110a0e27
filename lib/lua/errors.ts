import type { Machine } from './machine.js';
import type { Value } from './values.js';

/** A piece of source, by the name it was loaded under and the name that messages give it. */
export interface Chunk {
  readonly name: string;
  readonly label: string;
}

/**
 * How messages refer to the chunk called `name`: as it is if it begins with `@` or `=`, and
 * otherwise as a quotation of at most `length` characters.
 */
export function labelOf(name: string, length: number): string {
  if (name[0] === '@' || name[0] === '=') return name.slice(1);
  const [shown] = name.slice(0, length).split(/[\r\n]/);
  return `[string "${shown}${shown === name ? '' : '...'}"]`;
}

/** How the source refers to a value: `local 'x'`, `field 'y'`. */
export interface Naming {
  readonly kind: 'local' | 'upvalue' | 'global' | 'field' | 'method';
  readonly name: string;
}

/** The place of an operation that can fail, and the names of its operands. */
export interface Site {
  readonly chunk: Chunk;
  readonly line: number;
  readonly operands: readonly (Naming | undefined)[];
  /** What the host chooses to remember about the calls that are made here. */
  note: unknown;
}

/** The `user_script:1: ` that begins a message, or nothing if there is no site to blame. */
export function position(site: Site | undefined): string {
  return site ? `${site.chunk.label}:${site.line}: ` : '';
}

/**
 * An error that `pcall` can catch. Scripts use these for control flow, so they are not `Error`s,
 * which would capture a JS stack trace.
 */
export class LuaError {
  constructor(
    protected readonly value: Value,
    /** Where it happened, unless that was inside a library function. */
    readonly site?: Site,
  ) {}

  /** The error as a script sees it, given the site of the call that was running. */
  valueAt(_caller: Site | undefined, _vm: Machine): Value {
    return this.site ? position(this.site) + (this.value as string) : this.value;
  }
}

/** A library function's complaint, which is blamed on its caller. */
export class LibraryError extends LuaError {
  override valueAt(caller: Site | undefined): string {
    return position(caller) + (this.value as string);
  }
}

/** A library function's complaint about the argument at `index`, counted from 0. */
export class ArgumentError extends LuaError {
  constructor(
    private readonly index: number,
    problem: string,
  ) {
    super(problem);
  }

  override valueAt(caller: Site | undefined): string {
    const { kind, name = '?' } = caller?.operands[0] ?? {};
    const ordinal = kind === 'method' ? this.index : this.index + 1;
    const culprit =
      kind === 'method' && ordinal === 0
        ? `calling '${name}' on bad self`
        : `bad argument #${ordinal} to '${name}'`;
    return `${position(caller)}${culprit} (${this.value as string})`;
  }
}

/** Source that is not Lua 5.1. */
export class CompileError extends Error {
  constructor(chunk: Chunk, line: number, problem: string) {
    super(`${labelOf(chunk.name, 63)}:${line}: ${problem}`);
  }
}

/** A script has used up one of its budgets. No script can catch this. */
export class BudgetError extends Error {}
