// Decides, before anything is compiled, which variable each name means and where it lives. A local
// gets a slot in its function's frame. If an inner function uses it, the slot holds a cell that
// both share.
//
// A script's main function never runs twice at once, so outside its loops each local exists only
// once. Inner functions need not capture such a local: it is static, a part of the compiled code.
// That matters because scripts have no modules, and begin with dozens of helper functions.

import type {
  AssignmentStatement,
  BinaryExpression,
  Expression,
  FunctionDeclaration,
  Identifier,
  Node,
  Statement,
} from 'luaparse';
import { CompileError, type Chunk } from '../errors.js';
import { FIRST_LOCAL_SLOT } from '../values.js';

const MOST_LOCALS = 200;
const MOST_UPVALUES = 60;
const DEEPEST_NESTING = 200;

/** A local variable or parameter. */
export interface Variable {
  readonly name: string;
  readonly owner: FunctionScope;
  readonly slot: number;
  /** Whether it exists only once, and so may be static. */
  readonly unique: boolean;
  home: 'slot' | 'cell' | 'static';
  used: boolean;
  /** Whether any statement but its declaration gives it a value. */
  assigned: boolean;
  /** Whether a statement says `s = s .. more`. */
  appendedTo: boolean;
  /** Whether an inner function assigns it, so that any call may change it. */
  volatile: boolean;
}

/** What a function declares and captures. */
export class FunctionScope {
  readonly parameters: Variable[] = [];
  readonly upvalues: Variable[] = [];
  /** The locals in scope at the point being resolved, innermost last. */
  readonly visible: Variable[] = [];
  frameSize = FIRST_LOCAL_SLOT;
  variadic = false;
  /** Lua 5.0's table of extra arguments, which is nil in a function that says `...`. */
  arg: Variable | undefined;
  saysDots = false;
  /** How many syntax nodes it has, not counting those of inner functions. */
  size = 0;

  constructor(
    readonly parent?: FunctionScope,
    readonly line = 0,
  ) {}

  /** The upvalues that its closures must carry. */
  get captured(): Variable[] {
    return this.upvalues.filter(({ home }) => home === 'cell');
  }
}

/** The scopes of one chunk. */
export class Scopes {
  readonly main = new FunctionScope();
  /** The variable that each identifier declares or uses. Globals are absent. */
  readonly variables = new Map<Identifier, Variable>();
  readonly functions = new Map<FunctionDeclaration, FunctionScope>();
  /** How many syntax nodes each statement has. */
  readonly sizes = new Map<Statement, number>();

  readonly #chunk: Chunk;
  #scope = this.main;
  #nesting = 0;
  /** Whether a local that is declared at this point exists only once. */
  #once: boolean;
  #line = 1;

  constructor(body: Statement[], chunk: Chunk, reentrant: boolean) {
    this.#chunk = chunk;
    this.#once = !reentrant;
    this.main.variadic = true;
    this.#block(body);
  }

  /** Resolves `body` with `names` declared; `until` can see the body's locals. */
  #block(body: Statement[], names: Identifier[] = [], until?: Expression): void {
    const { visible } = this.#scope;
    const outer = visible.length;
    this.#nest(1);
    for (const name of names) this.#declare(name);
    for (const statement of body) {
      const before = this.#scope.size++;
      this.#line = statement.loc!.start.line;
      this.#statement(statement);
      this.sizes.set(statement, this.#scope.size - before);
    }
    if (until) this.#expressions([until]);
    this.#nest(-1);
    visible.length = outer;
  }

  /** Resolves the body of a loop or of a function. */
  #repeated(body: Statement[], names?: Identifier[], until?: Expression): void {
    const once = this.#once;
    this.#once = false;
    this.#block(body, names, until);
    this.#once = once;
  }

  #statement(node: Statement): void {
    switch (node.type) {
      case 'LocalStatement':
        this.#expressions(node.init);
        return node.variables.forEach((name) => this.#declare(name));
      case 'AssignmentStatement':
        return this.#assignment(node);
      case 'CallStatement':
        return this.#expression(node.expression);
      case 'ReturnStatement':
        return this.#expressions(node.arguments);
      case 'DoStatement':
        return this.#block(node.body);
      case 'WhileStatement':
        this.#expressions([node.condition]);
        return this.#repeated(node.body);
      case 'RepeatStatement':
        return this.#repeated(node.body, [], node.condition);
      case 'IfStatement':
        for (const clause of node.clauses) {
          if (clause.type !== 'ElseClause') this.#expressions([clause.condition]);
          this.#block(clause.body);
        }
        return;
      case 'ForNumericStatement':
        this.#expressions(node.step ? [node.start, node.end, node.step] : [node.start, node.end]);
        return this.#repeated(node.body, [node.variable]);
      case 'ForGenericStatement':
        this.#expressions(node.iterators);
        return this.#repeated(node.body, node.variables);
      case 'FunctionDeclaration':
        if (node.isLocal) this.#declareFunction(node.identifier as Identifier);
        else this.#target(node.identifier!);
        return this.#function(node);
    }
  }

  #assignment(node: AssignmentStatement): void {
    this.#nest(1);
    for (const target of node.variables) this.#target(target);
    this.#nest(-1);
    this.#expressions(node.init);
    const variable = this.variables.get(node.variables[0] as Identifier);
    if (variable && isAppending(node.variables, node.init)) {
      variable.appendedTo = true;
      variable.home = 'cell';
    }
  }

  #target(node: Node): void {
    this.#expression(node);
    const variable = this.variables.get(node as Identifier);
    if (!variable) return;
    variable.assigned = true;
    variable.volatile ||= variable.owner !== this.#scope;
  }

  #expressions(nodes: readonly Node[]): void {
    this.#nest(1);
    for (const node of nodes) this.#expression(node);
    this.#nest(-1);
  }

  /** What stands to the left of an operator or a call is not nested in it, as Lua counts. */
  #expression(node: Node): void {
    this.#scope.size++;
    switch (node.type) {
      case 'Identifier':
        return this.#use(node);
      case 'VarargLiteral':
        this.#scope.saysDots = true;
        return;
      case 'FunctionDeclaration':
        return this.#function(node);
      case 'UnaryExpression':
        return this.#expressions([node.argument]);
      case 'BinaryExpression':
      case 'LogicalExpression':
        this.#expression(node.left);
        return this.#expressions([node.right]);
      case 'MemberExpression':
        return this.#expression(node.base);
      case 'IndexExpression':
        this.#expression(node.base);
        return this.#expressions([node.index]);
      case 'CallExpression':
      case 'TableCallExpression':
      case 'StringCallExpression':
        this.#expression(node.base);
        return this.#expressions(argumentsOf(node));
      case 'TableConstructorExpression':
        return this.#expressions(
          node.fields.flatMap((field) =>
            field.type === 'TableKey' ? [field.key, field.value] : [field.value],
          ),
        );
    }
  }

  #function(node: FunctionDeclaration): void {
    const outer = this.#scope;
    const scope = (this.#scope = new FunctionScope(outer, node.loc!.start.line));
    this.functions.set(node, scope);
    if (node.identifier?.type === 'MemberExpression' && node.identifier.indexer === ':') {
      scope.parameters.push(this.#declare({ type: 'Identifier', name: 'self' }));
    }
    for (const parameter of node.parameters) {
      if (parameter.type === 'Identifier') {
        scope.parameters.push(this.#declare(parameter));
      } else {
        scope.variadic = true;
        scope.arg = this.#declare({ type: 'Identifier', name: 'arg' });
      }
    }
    this.#repeated(node.body);
    this.#scope = outer;
  }

  #declare(node: Identifier): Variable {
    const owner = this.#scope;
    const slot = FIRST_LOCAL_SLOT + owner.visible.length;
    const unique = this.#once && owner === this.main;
    const uses = { used: false, assigned: false, appendedTo: false, volatile: false };
    const variable: Variable = { name: node.name, owner, slot, unique, home: 'slot', ...uses };
    if (owner.visible.push(variable) > MOST_LOCALS) {
      this.#refuse(owner, `${MOST_LOCALS} local variables`);
    }
    owner.frameSize = Math.max(owner.frameSize, slot + 1);
    this.variables.set(node, variable);
    return variable;
  }

  /** A static function may be made just once, so it is static even if nothing captures it. */
  #declareFunction(node: Identifier): void {
    const variable = this.#declare(node);
    if (variable.unique) variable.home = 'static';
  }

  #use(node: Identifier): void {
    let variable: Variable | undefined;
    for (let scope: FunctionScope | undefined = this.#scope; scope; scope = scope.parent) {
      variable ??= scope.visible.findLast(({ name }) => name === node.name);
    }
    if (!variable) return;
    variable.used = true;
    this.variables.set(node, variable);
    for (let scope = this.#scope; scope !== variable.owner; scope = scope.parent!) {
      if (variable.home === 'slot') variable.home = variable.unique ? 'static' : 'cell';
      if (!scope.upvalues.includes(variable) && scope.upvalues.push(variable) > MOST_UPVALUES) {
        this.#refuse(scope, `${MOST_UPVALUES} upvalues`);
      }
    }
  }

  #nest(levels: number): void {
    if ((this.#nesting += levels) >= DEEPEST_NESTING) throw tooDeep(this.#chunk, this.#line);
  }

  #refuse(scope: FunctionScope, limit: string): never {
    const subject = scope.parent ? `function at line ${scope.line}` : 'main function';
    throw new CompileError(this.#chunk, this.#line, `${subject} has more than ${limit}`);
  }
}

/** A call in any of its three spellings. */
export type Call = Extract<Expression, { type: `${string}CallExpression` }>;

/** The arguments of a call. */
export function argumentsOf(call: Call): Expression[] {
  if (call.type === 'CallExpression') return call.arguments;
  return [call.type === 'TableCallExpression' ? call.arguments : call.argument];
}

/** Whether an assignment has the form `s = s .. more`. */
export function isAppending(targets: Node[], values: Node[]): values is [BinaryExpression] {
  const [[target], [value]] = [targets, values];
  if (targets.length + values.length > 2 || target.type !== 'Identifier') return false;
  if (value.type !== 'BinaryExpression' || value.operator !== '..') return false;
  return value.left.type === 'Identifier' && value.left.name === target.name;
}

/** The error for source that nests too deeply. */
export function tooDeep(chunk: Chunk, line: number): CompileError {
  return new CompileError(chunk, line, 'chunk has too many syntax levels');
}
