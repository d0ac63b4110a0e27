// The expressions of APPLY and FILTER, compiled to closures.

import { fail } from '../../../engine/errors.js';
import { checkDepth, checkLength } from '../errors.js';
import { unescaped } from '../format.js';
import { type Cell, compareValues, type FtValue, numberIn } from '../query/cells.js';
import { builtinNamed } from './functions.js';

export type Expression = (row: readonly Cell[]) => FtValue;

/** What the names in an expression stand for. */
export interface Names {
  /** The place in a row of `@name`. It throws if there is none. */
  column(name: string): number;
  /** The value of `$name`. It throws if there is none. */
  parameter(name: string): FtValue;
}

/** Evaluation recurses once for each operator in a chain. */
const MOST_TOKENS = 4096;

const TOKEN =
  /\s*(\d+\.?\d*(?:e[+-]?\d+)?|\.\d+|[@$]?(?:[\w\u0080-\uffff]|\\.)+|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[=!<>]=|&&|\|\||\S)/isy;

/** From the loosest to the tightest. */
const LEVELS = [
  ['||'],
  ['&&'],
  ['==', '!='],
  ['<', '<=', '>', '>='],
  ['+', '-'],
  ['*', '/', '%'],
  ['^'],
];

export function compileExpression(text: string, names: Names): Expression {
  checkLength(text, 'expression');
  return new ExpressionParser(text, names).whole();
}

/** Whether FILTER keeps a row for which its expression has this value. */
export function isTrue(value: FtValue): boolean {
  return Array.isArray(value) ? value.length > 0 : value !== null && value !== 0 && value !== '';
}

class ExpressionParser {
  readonly #text: string;
  readonly #names: Names;
  /** The next token, which is empty at the end. */
  #token = '';
  #end = 0;
  #count = 0;

  constructor(text: string, names: Names) {
    this.#text = text;
    this.#names = names;
    this.#take();
  }

  whole(): Expression {
    const expression = this.#binary(0, 0);
    this.#expect('');
    return expression;
  }

  #binary(loosest: number, depth: number): Expression {
    let left = this.#operand(depth);
    for (;;) {
      const level = LEVELS.findIndex((operators) => operators.includes(this.#token));
      if (level < loosest) return left;
      const operator = this.#take();
      left = operate(operator, left, this.#binary(operator === '^' ? level : level + 1, depth + 1));
    }
  }

  #operand(depth: number): Expression {
    checkDepth(depth, 'expression');
    const token = this.#token;
    if (!/^(?:[-+!(]$|[@$"'.].|\w)/s.test(token)) this.#refuse();
    this.#take();
    if (token === '(') {
      const inner = this.#binary(0, depth + 1);
      this.#expect(')');
      return inner;
    }
    if (token === '-' || token === '+') return operate(token, () => 0, this.#operand(depth + 1));
    if (token === '!') {
      const operand = this.#operand(depth + 1);
      return (row) => Number(!isTrue(operand(row)));
    }
    if (token[0] === '@') return this.#property(unescaped(token.slice(1)));
    if (this.#token === '(' && /^[a-z]/i.test(token))
      return this.#call(token.toLowerCase(), depth + 1);
    const value = this.#constant(token);
    return () => value;
  }

  #constant(token: string): FtValue {
    if (token[0] === '$') return this.#names.parameter(token.slice(1));
    if (token[0] === '"' || token[0] === "'") return unescaped(token.slice(1, -1));
    if (token === 'NULL') return null;
    return numberIn(token) ?? fail(`Unknown symbol '${token}'`);
  }

  #property(name: string): Expression {
    const column = this.#names.column(name);
    return (row) => {
      const cell = row[column];
      if (cell !== undefined) return cell;
      fail(
        `Could not find the value for a parameter name, consider using EXISTS if applicable for ${name}`,
      );
    };
  }

  #call(name: string, depth: number): Expression {
    this.#expect('(');
    if (name === 'exists') {
      if (!/^@./s.test(this.#token)) this.#refuse();
      const column = this.#names.column(unescaped(this.#take().slice(1)));
      this.#expect(')');
      return (row) => Number(row[column] !== undefined && row[column] !== null);
    }
    const [fewest, most, call] =
      name === 'case' ? [3, 3] : (builtinNamed(name) ?? fail(`Unknown function name '${name}'`));
    const args: Expression[] = [];
    while (this.#token !== ')') {
      if (args.length > 0) this.#expect(',');
      args.push(this.#binary(0, depth));
    }
    this.#take();
    if (args.length < fewest || args.length > most) {
      fail(`Invalid number of arguments for function '${name}'`);
    }
    // Only the branch that is chosen is evaluated, so the other may use a missing property.
    if (!call) return (row) => args[isTrue(args[0](row)) ? 1 : 2](row);
    return (row) => call(args.map((argument) => argument(row)));
  }

  #take(): string {
    if (++this.#count > MOST_TOKENS) fail(`ERR the expression has more than ${MOST_TOKENS} tokens`);
    const taken = this.#token;
    TOKEN.lastIndex = this.#end;
    const match = TOKEN.exec(this.#text);
    this.#token = match?.[1] ?? '';
    this.#end += match?.[0].length ?? 0;
    return taken;
  }

  #expect(token: string): void {
    if (this.#token !== token) this.#refuse();
    this.#take();
  }

  #refuse(): never {
    fail(`Syntax error at offset ${this.#end - this.#token.length} near '${this.#token}'`);
  }
}

function operate(operator: string, left: Expression, right: Expression): Expression {
  if (operator === '&&') return (row) => Number(isTrue(left(row)) && isTrue(right(row)));
  if (operator === '||') return (row) => Number(isTrue(left(row)) || isTrue(right(row)));
  const holds = COMPARISONS[operator];
  if (holds) return (row) => Number(holds(compareValues(left(row), right(row))));
  const calculate = ARITHMETIC[operator];
  return (row) => {
    const a = numberIn(left(row));
    const b = numberIn(right(row));
    return a === undefined || b === undefined ? null : calculate(a, b);
  };
}

const COMPARISONS: Record<string, ((order: number) => boolean) | undefined> = {
  '==': (order) => order === 0,
  '!=': (order) => order !== 0,
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};

const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '^': (a, b) => a ** b,
};
