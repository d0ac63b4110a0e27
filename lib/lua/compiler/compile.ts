// Lua is compiled to a tree of JS closures, one for each statement and operator, each of which
// takes the running function's frame. No JS source is generated, so this runs wherever `eval` is
// forbidden, and a script can touch nothing but the values that it is handed.

import type { Statement } from 'luaparse';
import { labelOf } from '../errors.js';
import type { Machine } from '../machine.js';
import { Closure, varargsOf, type Code, type Execute, type Value } from '../values.js';
import { costOf, type Context } from './context.js';
import { compileExpression } from './expressions.js';
import type { Operand } from './operand.js';
import { parse } from './parse.js';
import { Scopes, tooDeep, type FunctionScope, type Variable } from './scopes.js';
import { compileBlock, sequence } from './statements.js';
import { Place } from './variables.js';

/** The most characters of a source that a run-time error quotes. */
const LABEL_LENGTH = 43;

/** Compiled source. */
export interface Compiled {
  readonly main: Closure;
  /** Lets go of the values that a run has left in static locals. */
  release(): void;
}

/**
 * Compiles a byte string for `vm` to run, or throws a `CompileError`. Unless it is `reentrant`, a
 * run must not begin while another, or any function that another has made, is still in use.
 */
export function compile(vm: Machine, source: string, name: string, reentrant: boolean): Compiled {
  const chunk = { name, label: labelOf(name, LABEL_LENGTH) };
  try {
    const { body, text } = parse(source, chunk);
    const scopes = new Scopes(body, chunk, reentrant);
    const statics = new Map<Variable, Operand>();
    const code = compileFunction({ vm, chunk, text, scopes, statics }, scopes.main, body);
    return { main: new Closure(code, []), release: releasing([...statics.values()]) };
  } catch (error) {
    throw error instanceof RangeError ? tooDeep(chunk, 1) : error;
  }
}

function releasing(statics: Operand[]): () => void {
  const variables = statics.filter(({ value }) => value === undefined);
  return () => {
    for (let i = 0; i < variables.length; i++) variables[i].value = undefined;
  };
}

function compileFunction(
  unit: Pick<Context, 'vm' | 'chunk' | 'text' | 'scopes' | 'statics'>,
  scope: FunctionScope,
  body: Statement[],
): Code {
  const context: Context = {
    ...unit,
    scope,
    expression: (node) => compileExpression(context, node),
    function: (node) => compileFunction(unit, unit.scopes.functions.get(node)!, node.body),
  };
  return {
    parameters: scope.parameters.length,
    variadic: scope.variadic,
    frameSize: scope.frameSize,
    cost: 1 + costOf(scope.size),
    body: sequence([...compilePrologue(context), compileBlock(context, body)]),
  };
}

/** Moves captured parameters into cells, and fills in `arg`. */
function compilePrologue(context: Context): Execute[] {
  const { vm, scope } = context;
  const prologue = scope.parameters
    .filter(({ home }) => home === 'cell')
    .map((variable): Execute => {
      const place = new Place(context, variable);
      return (frame) => place.declare(frame, frame[variable.slot] as Value);
    });
  const { arg, saysDots } = scope;
  if (arg?.used) {
    const place = new Place(context, arg);
    prologue.push((frame) => {
      const extra = varargsOf(frame);
      const table = saysDots ? undefined : vm.table([...extra], 1);
      table?.set('n', extra.length);
      return place.declare(frame, table);
    });
  }
  return prologue;
}
