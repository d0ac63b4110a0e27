// Each pass of a loop is charged by the size of the loop, so no statement need count itself.

import type {
  ForGenericStatement,
  ForNumericStatement,
  RepeatStatement,
  Statement,
  WhileStatement,
} from 'luaparse';
import { LuaError, type Site } from '../errors.js';
import { next, nextElement } from '../library/iteration.js';
import { LuaTable } from '../table.js';
import {
  all,
  BREAK,
  isFunction,
  type Completion,
  type Execute,
  type Frame,
  type Value,
} from '../values.js';
import { operandError } from '../machine.js';
import { compileList } from './calls.js';
import { costOf, siteOf, type Context } from './context.js';
import { constant } from './operand.js';
import { placeOf } from './variables.js';

/** Compiles `while`. */
export function compileWhile(context: Context, node: WhileStatement, body: Execute): Execute {
  const { vm } = context;
  const condition = context.expression(node.condition);
  const cost = costOfPass(context, node);
  return (frame) => {
    while (condition.holds(frame)) {
      vm.spend(cost);
      const completion = body(frame);
      if (completion !== undefined) return leave(completion);
    }
    return undefined;
  };
}

/** Compiles `repeat`. */
export function compileRepeat(context: Context, node: RepeatStatement, body: Execute): Execute {
  const { vm } = context;
  const condition = context.expression(node.condition);
  const cost = costOfPass(context, node);
  return (frame) => {
    do {
      vm.spend(cost);
      const completion = body(frame);
      if (completion !== undefined) return leave(completion);
    } while (!condition.holds(frame));
    return undefined;
  };
}

/** Compiles `for i = a, b, c`. */
export function compileCount(context: Context, node: ForNumericStatement, body: Execute): Execute {
  const { vm } = context;
  const variable = placeOf(context, node.variable);
  const [start, end] = [context.expression(node.start), context.expression(node.end)];
  const stride = node.step ? context.expression(node.step) : constant(1);
  const cost = costOfPass(context, node);
  const site = siteOf(context, node.step ?? node.end, []);
  const numeric = (value: Value, role: string): number => {
    const number = vm.toNumber(value);
    if (number === undefined) throw new LuaError(`'for' ${role} must be a number`, site);
    return number;
  };
  return (frame) => {
    const a = start.read(frame);
    const b = end.read(frame);
    const c = stride.read(frame);
    const initial = numeric(a, 'initial value');
    const limit = numeric(b, 'limit');
    const step = numeric(c, 'step');
    // Lua steps back once and then forward, which can round a fractional start.
    for (let i = initial - step + step; step > 0 ? i <= limit : i >= limit; i += step) {
      vm.spend(cost);
      variable.declare(frame, i);
      const completion = body(frame);
      if (completion !== undefined) return leave(completion);
    }
    return undefined;
  };
}

/** Compiles `for k, v in iterator`. `pairs` and `ipairs` run without a call for each pass. */
export function compileForIn(context: Context, node: ForGenericStatement, body: Execute): Execute {
  const { vm } = context;
  const variables = node.variables.map((name) => placeOf(context, name));
  const iterators = compileList(context, node.iterators);
  const cost = costOfPass(context, node);
  const anonymous = siteOf(context, node.iterators[0], []);
  const site: Site = { ...anonymous, operands: [{ kind: 'local', name: '(for generator)' }] };

  const pass = (frame: Frame, key: Value, value: Value): Completion => {
    variables[0].declare(frame, key);
    if (variables.length > 1) variables[1].declare(frame, value);
    return body(frame);
  };

  return (frame) => {
    const [iterator, state, initial] = iterators(frame);
    const direct = state instanceof LuaTable && variables.length <= 2;
    let completion: Completion;
    if (direct && iterator === next && initial === undefined) {
      for (let place = 0; completion === undefined && place < state.extent; place++) {
        vm.spend(cost);
        const value = state.valueAt(place);
        if (value !== undefined) completion = pass(frame, state.keyAt(place), value);
      }
    } else if (direct && iterator === nextElement && initial === 0) {
      for (let key = 1; completion === undefined; key++) {
        vm.spend(cost);
        const value = state.get(key);
        completion = value === undefined ? BREAK : pass(frame, key, value);
      }
    } else {
      if (!isFunction(iterator) && !isFunction(vm.metamethod(iterator, '__call'))) {
        throw operandError('call', iterator, anonymous, 0);
      }
      for (let control = initial; completion === undefined;) {
        vm.spend(cost);
        const values = all(vm.call(iterator, [state, control], site));
        control = values[0];
        for (let i = 2; i < variables.length; i++) variables[i].declare(frame, values[i]);
        completion = control === undefined ? BREAK : pass(frame, control, values[1]);
      }
    }
    return leave(completion);
  };
}

function costOfPass(context: Context, loop: Statement): number {
  return costOf(context.scopes.sizes.get(loop)!);
}

/** How a loop ends, given how its body did. */
function leave(completion: Completion): Completion {
  return typeof completion === 'symbol' && completion === BREAK ? undefined : completion;
}
