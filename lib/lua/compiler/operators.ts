// Each operator has a closure of its own, so that the engine compiles its numeric case inline.

import type { BinaryExpression, Expression, LogicalExpression, UnaryExpression } from 'luaparse';
import { modulo } from '../numbers.js';
import { arithmetic, concatenate, equals, lengthOf, lessOrEqual, lessThan } from '../operations.js';
import { isTruthy } from '../values.js';
import { compileOperands, siteOf, type Context } from './context.js';
import { computed, type Evaluate } from './operand.js';

/** Compiles `not`, `-` or `#`. */
export function compileUnary(context: Context, node: UnaryExpression): Evaluate {
  const { vm } = context;
  const operand = context.expression(node.argument);
  const site = siteOf(context, node, [node.argument]);
  if (node.operator === 'not') return (frame) => !operand.holds(frame);
  if (node.operator === '#') return (frame) => lengthOf(operand.read(frame), site);
  return (frame) => {
    const a = operand.read(frame);
    return typeof a === 'number' ? -a : arithmetic(vm, '__unm', a, a, site);
  };
}

/** Compiles `and` or `or`. */
export function compileLogical(context: Context, node: LogicalExpression): Evaluate {
  const left = context.expression(node.left);
  const right = context.expression(node.right);
  const decisive = node.operator === 'or';
  return (frame) => {
    const a = left.read(frame);
    return isTruthy(a) === decisive ? a : right.read(frame);
  };
}

/** Compiles arithmetic, a comparison or a concatenation. */
export function compileBinary(context: Context, node: BinaryExpression): Evaluate {
  if (node.operator === '..') return compileConcatenation(context, node);
  const { vm } = context;
  const [left, right] = compileOperands(context, [node.left, node.right]);
  const site = siteOf(context, node, [node.left, node.right]);
  switch (node.operator) {
    case '+':
      return (frame) => {
        const a = left.read(frame);
        const b = right.read(frame);
        if (typeof a === 'number' && typeof b === 'number') return a + b;
        return arithmetic(vm, '__add', a, b, site);
      };
    case '-':
      return (frame) => {
        const a = left.read(frame);
        const b = right.read(frame);
        if (typeof a === 'number' && typeof b === 'number') return a - b;
        return arithmetic(vm, '__sub', a, b, site);
      };
    case '*':
      return (frame) => {
        const a = left.read(frame);
        const b = right.read(frame);
        if (typeof a === 'number' && typeof b === 'number') return a * b;
        return arithmetic(vm, '__mul', a, b, site);
      };
    case '/':
      return (frame) => {
        const a = left.read(frame);
        const b = right.read(frame);
        if (typeof a === 'number' && typeof b === 'number') return a / b;
        return arithmetic(vm, '__div', a, b, site);
      };
    case '%':
      return (frame) => {
        const a = left.read(frame);
        const b = right.read(frame);
        if (typeof a === 'number' && typeof b === 'number') return modulo(a, b);
        return arithmetic(vm, '__mod', a, b, site);
      };
    case '^':
      return (frame) => arithmetic(vm, '__pow', left.read(frame), right.read(frame), site);
    case '<':
      return (frame) => lessThan(vm, left.read(frame), right.read(frame), site);
    case '<=':
      return (frame) => lessOrEqual(vm, left.read(frame), right.read(frame), site);
    case '>':
      return (frame) => {
        const a = left.read(frame);
        return lessThan(vm, right.read(frame), a, site);
      };
    case '>=':
      return (frame) => {
        const a = left.read(frame);
        return lessOrEqual(vm, right.read(frame), a, site);
      };
    default: {
      const wanted = node.operator === '==';
      if (node.right.type === 'NilLiteral') {
        return (frame) => (left.read(frame) === undefined) === wanted;
      }
      return (frame) => equals(vm, left.read(frame), right.read(frame), site) === wanted;
    }
  }
}

/** A chain such as `a .. b .. c` is evaluated left to right, then joined right to left. */
function compileConcatenation(context: Context, node: BinaryExpression): Evaluate {
  const { vm } = context;
  const nodes: Expression[] = [];
  let rest: Expression = node;
  for (; rest.type === 'BinaryExpression' && rest.operator === '..'; rest = rest.right) {
    nodes.push(rest.left);
  }
  nodes.push(rest);
  const operands = nodes.map((operand) => context.expression(operand));
  const site = siteOf(context, node, nodes);
  const joined = operands.reduceRight((right, left, at) =>
    computed((frame) => concatenate(vm, left.read(frame), right.read(frame), site, at)),
  );
  return joined.evaluate!;
}
