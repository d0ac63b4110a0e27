// The arguments that several commands share.

import { fail } from '../../../engine/errors.js';
import { Arguments, nonNegative } from '../../../protocol/arguments.js';
import type { Caller } from '../../../protocol/descriptor.js';
import type { Projection } from '../aggregation/pipeline.js';
import type { Selecting } from '../commands/queries.js';
import { unsupported } from '../errors.js';
import { parseQuery } from './syntax/parser.js';
import { type Dialect, Tokens } from './syntax/tokens.js';

export const SORTED_TWICE = 'Multiple SORTBY steps are not allowed';

/** Takes the value of `option`, which is a count. */
export function countFor(option: string, args: Arguments): number {
  const bad = `Bad arguments for ${option}: `;
  if (args.remaining === 0) fail(`${bad}Expected an argument, but none provided`);
  return nonNegative(args.next(), `${bad}Could not convert argument to expected type`);
}

/** Takes the two values of LIMIT. */
export function readLimit(args: Arguments): [offset: number, count: number] {
  const offset = countFor('LIMIT', args);
  const count = countFor('LIMIT', args);
  if (count === 0 && offset > 0) fail('The `offset` of the LIMIT must be 0 when `num` is 0');
  return [offset, count];
}

/** Takes a count, and then so many arguments. */
export function listFor(option: string, args: Arguments): string[] {
  const count = countFor(option, args);
  if (count > args.remaining)
    fail(`Bad arguments for ${option}: Expected an argument, but none provided`);
  return args.take(count);
}

/** Takes a list of fields or paths, each of which may have an `AS`. */
export function projectionsFor(
  option: string,
  args: Arguments,
  nameOf = (text: string) => text,
): Projection[] {
  const projections: Projection[] = [];
  for (const list = new Arguments(listFor(option, args)); list.remaining > 0;) {
    const source = nameOf(list.next());
    const isRenamed = list.accept('AS');
    if (isRenamed && list.remaining === 0)
      fail(`${option} path AS name - must be accompanied with NAME`);
    projections.push([source, isRenamed ? list.next() : source]);
  }
  return projections;
}

/** Refuses `option` as one that we lack if it is among `known`, and otherwise as Redis would. */
export function refuseOption(option: string, command: string, known: string): never {
  if (known.split(' ').includes(option.toUpperCase()))
    unsupported(`${option.toUpperCase()} in ${command}`);
  fail(`Unknown argument \`${option}\``);
}

/** The options that say how to read the query of FT.SEARCH or FT.AGGREGATE. */
export class QueryOptions {
  readonly parameters = new Map<string, string>();
  #dialect: number;
  #verbatim = false;

  constructor({ config }: Caller) {
    this.#dialect = Number(config.lookUp('search-default-dialect'));
  }

  /** Takes the next option if it is one of these. */
  accept(args: Arguments): boolean {
    if (args.accept('VERBATIM')) this.#verbatim = true;
    else if (args.accept('PARAMS')) this.#readParameters(listFor('PARAMS', args));
    else if (args.accept('DIALECT')) this.#dialect = countFor('DIALECT', args);
    // A query is never cut short, and its count is always exact.
    else if (args.accept('TIMEOUT')) countFor('TIMEOUT', args);
    else if (args.accept('LANGUAGE', 1)) checkLanguage(args.next());
    else return args.accept('WITHCOUNT');
    return true;
  }

  selecting(query: string): Selecting {
    const dialect = toDialect(this.#dialect);
    return (vocabulary) => ({
      ...parseQuery(new Tokens(query, dialect, this.parameters), vocabulary),
      verbatim: this.#verbatim,
    });
  }

  #readParameters(list: string[]): void {
    if (this.parameters.size > 0)
      fail('Multiple PARAMS are not allowed. Parameters can be defined only once');
    if (list.length === 0 || list.length % 2)
      fail('Parameters must be specified in PARAM VALUE pairs');
    for (let at = 0; at < list.length; at += 2) {
      if (this.parameters.has(list[at])) fail(`Duplicate parameter \`${list[at]}\``);
      this.parameters.set(list[at], list[at + 1]);
    }
  }
}

export function checkLanguage(language: string): void {
  if (language.toLowerCase() !== 'english') unsupported(`LANGUAGE ${language}`);
}

function toDialect(dialect: number): Dialect {
  if (dialect === 1 || dialect === 2) return dialect;
  if (dialect === 3 || dialect === 4) unsupported(`DIALECT ${dialect}`);
  fail('DIALECT requires a non negative integer >=1 and <= 4');
}
