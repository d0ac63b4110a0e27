import type { Expression, FunctionDeclaration, Identifier, Node } from 'luaparse';
import type { Chunk, Naming, Site } from '../errors.js';
import type { Machine } from '../machine.js';
import type { Code, Value } from '../values.js';
import { computed, type Operand } from './operand.js';
import { decodeString } from './parse.js';
import type { FunctionScope, Scopes, Variable } from './scopes.js';

/** The steps charged for running code of `size` syntax nodes once. */
export function costOf(size: number): number {
  return 1 + (size >> 2);
}

/** What the parts of the compiler share while they compile one function. */
export interface Context {
  readonly vm: Machine;
  readonly chunk: Chunk;
  readonly text: string;
  readonly scopes: Scopes;
  /** Where each static local keeps its value. */
  readonly statics: Map<Variable, Operand>;
  readonly scope: FunctionScope;
  expression(node: Expression): Operand;
  function(node: FunctionDeclaration): Code;
}

/** The local that `node` declares or uses, if it is not a global. */
export function variableOf(context: Context, node: Identifier): Variable | undefined {
  return context.scopes.variables.get(node);
}

/**
 * Compiles the operands of one operation, which must be read in order with nothing in between. Lua
 * reads a local only as the operation runs, so in `a + f()` it sees what `f` has assigned to `a`.
 */
export function compileOperands(context: Context, nodes: Expression[]): Operand[] {
  const operands = nodes.map((node) => context.expression(node));
  const late = nodes.map((node) => {
    const variable = variableOf(context, node as Identifier);
    return variable?.owner === context.scope && variable.volatile;
  });
  if (!late.slice(0, -1).includes(true)) return operands;
  let values: Value[];
  return operands.map((operand, at) =>
    computed((frame) => {
      if (at === 0) values = operands.map((other, i) => (late[i] ? undefined : other.read(frame)));
      return late[at] ? operand.read(frame) : values[at];
    }),
  );
}

/** The site of an operation on `operands` that ends where `node` does. */
export function siteOf(context: Context, node: Node, operands: readonly Expression[]): Site {
  return {
    chunk: context.chunk,
    line: node.loc!.end.line,
    operands: operands.map((operand) => namingOf(context, operand)),
    note: undefined,
  };
}

function namingOf(context: Context, node: Expression): Naming | undefined {
  switch (node.type) {
    case 'Identifier': {
      const owner = variableOf(context, node)?.owner;
      const kind = !owner ? 'global' : owner === context.scope ? 'local' : 'upvalue';
      return { kind, name: node.name };
    }
    case 'MemberExpression':
      return { kind: node.indexer === ':' ? 'method' : 'field', name: node.identifier.name };
    case 'IndexExpression': {
      const { index } = node;
      return {
        kind: 'field',
        name: index.type === 'StringLiteral' ? decodeString(index.raw) : '?',
      };
    }
    case 'LogicalExpression': {
      // Lua names a value by following the first jump, which in `c and x or y` leads to `y`.
      const { left, operator, right } = node;
      const chooses =
        operator === 'or' && left.type === 'LogicalExpression' && left.operator === 'and';
      return chooses ? namingOf(context, right) : undefined;
    }
    default:
      return undefined;
  }
}
