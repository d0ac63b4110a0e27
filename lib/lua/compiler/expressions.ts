import type { Expression, FunctionDeclaration, IndexExpression, MemberExpression } from 'luaparse';
import { fieldOf } from '../hashing.js';
import type { Site } from '../errors.js';
import type { Machine } from '../machine.js';
import { index, indexField } from '../operations.js';
import { LuaTable } from '../table.js';
import { cellAt, Closure, varargsOf, type Cell, type Value } from '../values.js';
import { compileCallValue } from './calls.js';
import { compileTable } from './constructors.js';
import { compileOperands, siteOf, type Context } from './context.js';
import { computed, constant, type Evaluate, type Operand } from './operand.js';
import { compileBinary, compileLogical, compileUnary } from './operators.js';
import { decodeString } from './parse.js';
import { addressOf, compileName, finalField } from './variables.js';

const CLOSURE_BYTES = 96;
const UPVALUE_BYTES = 40;

/** Compiles an expression of which one value is wanted. */
export function compileExpression(context: Context, node: Expression): Operand {
  switch (node.type) {
    case 'NilLiteral':
      return constant(undefined);
    case 'BooleanLiteral':
    case 'NumericLiteral':
      return constant(node.value);
    case 'StringLiteral':
      return constant(decodeString(node.raw));
    case 'VarargLiteral':
      return computed((frame) => varargsOf(frame)[0]);
    case 'Identifier':
      return compileName(context, node);
    case 'MemberExpression':
    case 'IndexExpression':
      return compileIndex(context, node);
    case 'UnaryExpression':
      return computed(compileUnary(context, node));
    case 'BinaryExpression':
      return computed(compileBinary(context, node));
    case 'LogicalExpression':
      return computed(compileLogical(context, node));
    case 'FunctionDeclaration':
      return computed(compileClosure(context, node));
    case 'TableConstructorExpression':
      return computed(compileTable(context, node));
    default:
      return computed(compileCallValue(context, node));
  }
}

/** The key of `t.name` or `t[key]`. */
export function keyOf(node: MemberExpression | IndexExpression): Expression {
  if (node.type === 'IndexExpression') return node.index;
  const { name } = node.identifier;
  return { type: 'StringLiteral', value: name, raw: `"${name}"` };
}

function compileIndex(context: Context, node: MemberExpression | IndexExpression): Operand {
  const { vm } = context;
  const [base, key] = compileOperands(context, [node.base, keyOf(node)]);
  const site = siteOf(context, node, [node.base]);
  const name = key.value;
  if (typeof name === 'string') {
    const field = fieldOf(name);
    const known = finalField(base.value, field);
    return known ?? computed((frame) => indexField(vm, base.read(frame), field, site));
  }
  const { evaluate } = base;
  // As in `KEYS[1]`, which is most of what a small script reads.
  if (name !== undefined && evaluate !== undefined) {
    return computed((frame) => elementOf(vm, evaluate(frame), name, site));
  }
  return computed((frame) => elementOf(vm, base.read(frame), key.read(frame), site));
}

function elementOf(vm: Machine, target: Value, at: Value, site: Site): Value {
  const plain = target instanceof LuaTable && target.metatable === undefined;
  return plain ? target.get(at) : index(vm, target, at, site);
}

function compileClosure(context: Context, node: FunctionDeclaration): Evaluate {
  const { vm } = context;
  const code = context.function(node);
  const { captured } = context.scopes.functions.get(node)!;
  const addresses = captured.map((variable) => addressOf(context, variable));
  return (frame) => {
    vm.allocate(CLOSURE_BYTES + UPVALUE_BYTES * addresses.length);
    const cells: Cell[] = new Array(addresses.length);
    for (let i = 0; i < cells.length; i++) cells[i] = cellAt(addresses[i], frame);
    return new Closure(code, cells);
  };
}
