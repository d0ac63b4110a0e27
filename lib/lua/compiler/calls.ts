// Calls, and the lists of expressions whose last member may stand for any number of values.

import type { Expression } from 'luaparse';
import { fieldOf } from '../hashing.js';
import { indexField } from '../operations.js';
import { ELEMENT_BYTES } from '../table.js';
import {
  Closure,
  first,
  FIRST_LOCAL_SLOT,
  varargsOf,
  type Code,
  type Completion,
  type Execute,
  type Frame,
  type Results,
  type Value,
} from '../values.js';
import { siteOf, type Context } from './context.js';
import type { Evaluate, Operand } from './operand.js';
import { endOf, parenthesisAfter } from './parse.js';
import { argumentsOf, type Call } from './scopes.js';

/** A lone nil as a function's result, where a bare `undefined` would mean "go on". */
export const ONE_NIL: Value[] = [undefined];

/** What becomes of a call's results. */
const enum Use {
  First,
  All,
  Discard,
  Return,
}

/** Whether `node` is a call. */
export function isCall(node: Expression): node is Call {
  return node.type.endsWith('CallExpression');
}

/**
 * Whether `node`, last in a list, gives all its values: a call or `...` does, unless it is in
 * parentheses. If the list is a call's arguments, `listEnd` is where that call ends.
 */
export function isOpen(context: Context, node: Expression | undefined, listEnd = -1): boolean {
  if (!node || !(isCall(node) || node.type === 'VarargLiteral')) return false;
  const parenthesis = parenthesisAfter(node, context.text);
  return parenthesis < 0 || parenthesis === listEnd;
}

/** Compiles a call whose first result is wanted. */
export function compileCallValue(context: Context, node: Call): Evaluate {
  return compileCall(context, node, Use.First) as Evaluate;
}

/** Compiles a call that is a statement. */
export function compileCallStatement(context: Context, node: Call): Execute {
  return compileCall(context, node, Use.Discard);
}

/** Compiles `return f(x)`, which gives up the caller's frame before the call. */
export function compileTailCall(context: Context, node: Call): Execute {
  return compileCall(context, node, Use.Return);
}

/** Compiles a call or `...` to a function that appends all its values to a list. */
export function compileSpread(
  context: Context,
  node: Expression,
): (frame: Frame, list: Value[]) => void {
  const { vm } = context;
  const produce = isCall(node) ? compileCall(context, node, Use.All) : varargsOf;
  return (frame, list) => {
    const results = produce(frame) as Results;
    if (!Array.isArray(results)) return void list.push(results);
    vm.spend(results.length);
    // Short lists are charged as steps alone: they are everywhere, and never live long.
    if (results.length > 64) vm.allocate(ELEMENT_BYTES * results.length);
    for (let i = 0; i < results.length; i++) list.push(results[i]);
  };
}

/** Compiles expressions to a function that makes a new array of their values. */
export function compileList(
  context: Context,
  nodes: Expression[],
  listEnd?: number,
): (frame: Frame) => Value[] {
  if (isOpen(context, nodes.at(-1), listEnd)) {
    const head = compileFixedList(context, nodes.slice(0, -1));
    const spread = compileSpread(context, nodes.at(-1)!);
    return (frame) => {
      const list = head(frame);
      spread(frame, list);
      return list;
    };
  }
  return compileFixedList(context, nodes);
}

function compileFixedList(context: Context, nodes: Expression[]): (frame: Frame) => Value[] {
  return listOf(nodes.map((node) => context.expression(node)));
}

function listOf(operands: Operand[]): (frame: Frame) => Value[] {
  const [a, b, c, d] = operands;
  switch (operands.length) {
    case 0:
      return () => [];
    case 1:
      return (frame) => [a.read(frame)];
    case 2:
      return (frame) => [a.read(frame), b.read(frame)];
    case 3:
      return (frame) => [a.read(frame), b.read(frame), c.read(frame)];
    case 4:
      return (frame) => [a.read(frame), b.read(frame), c.read(frame), d.read(frame)];
    default:
      return (frame) => {
        const list: Value[] = new Array(operands.length);
        for (let i = 0; i < operands.length; i++) list[i] = operands[i].read(frame);
        return list;
      };
  }
}

function compileCall(context: Context, node: Call, use: Use): Execute {
  const { vm } = context;
  const { base } = node;
  const nodes = argumentsOf(node);
  const site = siteOf(context, base, [base]);

  const enter = (code: Code, callFrame: Frame): Completion =>
    use === Use.Return
      ? vm.replace(code, callFrame)
      : deliver(vm.enter(code, callFrame, site), use);
  const call = (callee: Value, args: Value[]): Completion =>
    callee instanceof Closure
      ? enter(callee.code, callee.bind(args))
      : deliver(vm.call(callee, args, site), use);

  if (base.type === 'MemberExpression' && base.indexer === ':') {
    const receiver = context.expression(base.base);
    const field = fieldOf(base.identifier.name);
    const lookup = siteOf(context, base, [base.base]);
    const list = compileList(
      context,
      [{ type: 'NilLiteral', value: null, raw: '' }, ...nodes],
      endOf(node),
    );
    return (frame) => {
      const self = receiver.read(frame);
      const method = indexField(vm, self, field, lookup);
      const args = list(frame);
      args[0] = self;
      return call(method, args);
    };
  }

  const target = context.expression(base);
  if (isOpen(context, nodes.at(-1), endOf(node))) {
    const list = compileList(context, nodes, endOf(node));
    return (frame) => call(target.read(frame), list(frame));
  }

  const operands = nodes.map((argument) => context.expression(argument));
  const list = listOf(operands);
  const known = target.value;
  if (typeof known === 'function') {
    return (frame) => deliver(vm.callNative(known, list(frame), site), use);
  }
  return (frame) => {
    const callee = target.read(frame);
    if (typeof callee === 'function') return deliver(vm.callNative(callee, list(frame), site), use);
    if (!(callee instanceof Closure) || callee.code.variadic) return call(callee, list(frame));
    // The usual call of a Lua function: arguments go straight into its frame.
    const { code } = callee;
    const callFrame = callee.createFrame();
    for (let i = 0; i < operands.length; i++) {
      const value = operands[i].read(frame);
      if (i < code.parameters) callFrame[FIRST_LOCAL_SLOT + i] = value;
    }
    if (use === Use.Return) return vm.replace(code, callFrame);
    return deliver(vm.enter(code, callFrame, site), use);
  };
}

/** @flatten */
function deliver(results: Results, use: Use): Results {
  if (use === Use.First) return first(results);
  if (use === Use.Discard) return undefined;
  return results === undefined ? ONE_NIL : results;
}
