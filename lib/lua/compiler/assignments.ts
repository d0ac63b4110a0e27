import type {
  AssignmentStatement,
  BinaryExpression,
  Expression,
  FunctionDeclaration,
  Identifier,
} from 'luaparse';
import type { Site } from '../errors.js';
import { assign, concatenate } from '../operations.js';
import { cellAt, Closure, type Execute, type Frame, type Value } from '../values.js';
import { compileList } from './calls.js';
import { compileOperands, siteOf, variableOf, type Context } from './context.js';
import { keyOf } from './expressions.js';
import { computed, constant, type Operand } from './operand.js';
import { isAppending, type Variable } from './scopes.js';
import { addressOf, fixedOperand, Place, placeOf } from './variables.js';

type Target = AssignmentStatement['variables'][number];

/** Stores a value. A local has no use for `base` and `key`. */
type Assign = (frame: Frame, base: Value, key: Value, value: Value) => undefined;

/** Compiles `local a, b = x, y`, which may leave nothing to execute. */
export function compileLocal(
  context: Context,
  names: Identifier[],
  init: Expression[],
): Execute | undefined {
  const places = names.map((name) => placeOf(context, name));
  if (names.length === 1 && init.length <= 1) {
    const [place] = places;
    const operand = init[0] ? context.expression(init[0]) : constant(undefined);
    const fixed = fixedOperand(context, names[0]);
    if (fixed && operand.value !== undefined) return void (fixed.value = operand.value);
    return (frame) => place.declare(frame, operand.read(frame));
  }
  const list = compileList(context, init);
  return (frame) => {
    const values = list(frame);
    for (let i = 0; i < places.length; i++) places[i].declare(frame, values[i]);
    return undefined;
  };
}

/**
 * Compiles `local function name`, whose body can see the name. One that is the same on every run is
 * made now, and leaves nothing to execute.
 */
export function compileLocalFunction(
  context: Context,
  node: FunctionDeclaration,
): Execute | undefined {
  const name = node.identifier as Identifier;
  const fixed = fixedOperand(context, name);
  if (fixed && context.scopes.functions.get(node)!.captured.length === 0) {
    return void (fixed.value = new Closure(context.function(node), []));
  }
  const place = placeOf(context, name);
  const closure = context.expression(node);
  return (frame) => {
    place.declare(frame, undefined);
    return place.assign(frame, closure.read(frame));
  };
}

/** Compiles `a, t[k] = x, y`. Everything is evaluated first, then stored from right to left. */
export function compileAssignment(
  context: Context,
  targets: Target[],
  init: Expression[],
): Execute {
  if (targets.length === 1 && init.length === 1) return compileSingle(context, targets[0], init);
  const places = targets.map((target) => {
    const [base, key] = compileLocation(context, target);
    return { base, key, store: compileAssign(context, target, init.at(-1)!) };
  });
  const list = compileList(context, init);
  return (frame) => {
    const located: Value[] = [];
    for (const { base, key } of places) located.push(base.read(frame), key.read(frame));
    const values = list(frame);
    for (let i = places.length - 1; i >= 0; i--) {
      places[i].store(frame, located[2 * i], located[2 * i + 1], values[i]);
    }
    return undefined;
  };
}

function compileSingle(context: Context, target: Target, init: Expression[]): Execute {
  const variable = variableOf(context, target as Identifier);
  if (variable && isAppending([target], init)) return compileAppend(context, variable, init[0]);
  if (variable) {
    const operand = context.expression(init[0]);
    const place = new Place(context, variable);
    return (frame) => place.assign(frame, operand.read(frame));
  }
  const { vm } = context;
  const [base, key, operand] = compileLocation(context, target, init);
  const site = siteOfStore(context, target, init[0]);
  return (frame) => assign(vm, base.read(frame), key.read(frame), operand.read(frame), site);
}

/**
 * Compiles `s = s .. more`. Engines join strings without copying them until the result is so
 * only `more` is charged now. Charging each whole string would make a long loop of these quadratic.
 */
function compileAppend(context: Context, variable: Variable, node: BinaryExpression): Execute {
  const { vm } = context;
  const address = addressOf(context, variable);
  const tail = context.expression(node.right);
  const site = siteOf(context, node, [node.left, node.right]);
  return (frame) => {
    const cell = cellAt(address, frame);
    const head = cell.value;
    const more = tail.read(frame);
    const text = typeof head === 'string' ? vm.toText(more) : undefined;
    if (text === undefined) {
      // A metamethod may read it.
      if (typeof head === 'string') vm.allocate(head.length);
      cell.value = concatenate(vm, head, more, site, 0);
    } else {
      cell.value = (head as string) + vm.string(text);
    }
    cell.unpaid = true;
    return undefined;
  };
}

/** The table and the key that `target` stands for, followed by any `values`. */
function compileLocation(context: Context, target: Target, values: Expression[] = []): Operand[] {
  if (target.type !== 'Identifier') {
    return compileOperands(context, [target.base, keyOf(target), ...values]);
  }
  const { vm } = context;
  const base = variableOf(context, target) ? constant(undefined) : computed(() => vm.globals);
  return [base, constant(target.name), ...compileOperands(context, values)];
}

function compileAssign(context: Context, target: Target, last: Expression): Assign {
  const { vm } = context;
  const variable = variableOf(context, target as Identifier);
  if (variable) {
    const place = new Place(context, variable);
    return (frame, _base, _key, value) => place.assign(frame, value);
  }
  const site = siteOfStore(context, target, last);
  return (_frame, base, key, value) => assign(vm, base, key, value, site);
}

/** `function name() … end` is blamed on its first line, and other assignments on their last. */
function siteOfStore(context: Context, target: Target, last: Expression): Site {
  const blamed = last.type === 'FunctionDeclaration' && last.identifier ? target : last;
  return siteOf(context, blamed, target.type === 'Identifier' ? [] : [target.base]);
}
