import type { Expression, IfStatement, Statement } from 'luaparse';
import { BREAK, NOTHING, type Execute } from '../values.js';
import { compileAssignment, compileLocal, compileLocalFunction } from './assignments.js';
import {
  compileCallStatement,
  compileList,
  compileTailCall,
  isCall,
  isOpen,
  ONE_NIL,
} from './calls.js';
import type { Context } from './context.js';
import { compileCount, compileForIn, compileRepeat, compileWhile } from './loops.js';
import { constant } from './operand.js';

/** Compiles statements that run in order until one jumps. */
export function compileBlock(context: Context, nodes: Statement[]): Execute {
  return sequence(nodes.flatMap((node) => compileStatement(context, node) ?? []));
}

/** Joins compiled statements. */
export function sequence(statements: Execute[]): Execute {
  const [a, b] = statements;
  if (statements.length === 1) return a;
  if (statements.length === 2) {
    return (frame) => {
      const completion = a(frame);
      return completion === undefined ? b(frame) : completion;
    };
  }
  return (frame) => {
    for (let i = 0; i < statements.length; i++) {
      const completion = statements[i](frame);
      if (completion !== undefined) return completion;
    }
    return undefined;
  };
}

function compileStatement(context: Context, node: Statement): Execute | undefined {
  switch (node.type) {
    case 'LocalStatement':
      return compileLocal(context, node.variables, node.init);
    case 'AssignmentStatement':
      return compileAssignment(context, node.variables, node.init);
    case 'FunctionDeclaration':
      return node.isLocal
        ? compileLocalFunction(context, node)
        : compileAssignment(context, [node.identifier!], [node]);
    case 'CallStatement':
      return compileCallStatement(context, node.expression);
    case 'ReturnStatement':
      return compileReturn(context, node.arguments);
    case 'IfStatement':
      return compileIf(context, node);
    case 'DoStatement':
      return compileBlock(context, node.body);
    case 'WhileStatement':
      return compileWhile(context, node, compileBlock(context, node.body));
    case 'RepeatStatement':
      return compileRepeat(context, node, compileBlock(context, node.body));
    case 'ForNumericStatement':
      return compileCount(context, node, compileBlock(context, node.body));
    case 'ForGenericStatement':
      return compileForIn(context, node, compileBlock(context, node.body));
    case 'BreakStatement':
      return () => BREAK;
    default:
      throw new Error(`Lua 5.1 has no ${node.type}`);
  }
}

function compileReturn(context: Context, nodes: Expression[]): Execute {
  if (nodes.length === 0) return () => NOTHING;
  if (nodes.length > 1) return compileList(context, nodes);
  const [node] = nodes;
  if (isOpen(context, node)) {
    return isCall(node) ? compileTailCall(context, node) : compileList(context, nodes);
  }
  const operand = context.expression(node);
  return (frame) => {
    const value = operand.read(frame);
    return value === undefined ? ONE_NIL : value;
  };
}

function compileIf(context: Context, node: IfStatement): Execute {
  const conditions = node.clauses.map((clause) =>
    clause.type === 'ElseClause' ? constant(true) : context.expression(clause.condition),
  );
  const bodies = node.clauses.map((clause) => compileBlock(context, clause.body));
  if (bodies.length === 1) {
    const [[condition], [body]] = [conditions, bodies];
    return (frame) => (condition.holds(frame) ? body(frame) : undefined);
  }
  return (frame) => {
    for (let i = 0; i < bodies.length; i++) {
      if (conditions[i].holds(frame)) return bodies[i](frame);
    }
    return undefined;
  };
}
