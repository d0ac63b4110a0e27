// The steps of `ftAggregate`, as its caller writes them.

import {
  check,
  checkOptions,
  fraction,
  numberRule,
  object,
  oneOf,
  type Rule,
} from '../../../core/options.js';
import { arrayRule, type OneOrMany } from '../../../engine/arguments.js';
import type { Stage } from '../aggregation/pipeline.js';
import type { FtReducer } from '../aggregation/reducers.js';
import { textOrTextsRule, textRule } from '../indexing/schema.js';

/** One step of an aggregation. An expression names a property as `@name` and a parameter as `$name`. */
export type FtStep =
  /** Reads fields into each row. `__key` is the key. A field that a later step names needs no loading. */
  | { load: OneOrMany<string> }
  /** Makes one row of each group. With `[]`, all rows are one group. */
  | { groupBy: OneOrMany<string>; reduce?: Readonly<Record<string, FtReducer>> }
  /** Gives each row these properties, from expressions. */
  | { apply: Readonly<Record<string, string>> }
  /** Keeps the rows for which an expression is true. */
  | { filter: string }
  | { sortBy: Readonly<Record<string, 'asc' | 'desc'>> }
  | { limit: number; offset?: number };

export const countRule = /* @__PURE__ */ numberRule(
  'an integer, 0 or more',
  (value) => value >= 0 && Math.floor(value) === value,
);

export const orderRule = /* @__PURE__ */ oneOf(['asc', 'desc']);

export function toStages(steps: readonly FtStep[]): Stage[] {
  check('steps', steps, arrayRule);
  return Array.from(steps).flatMap((step): Stage[] => {
    check('Each step', step, object);
    if ('load' in step) {
      demand(step, { load: textOrTextsRule });
      return [{ kind: 'load', fields: [step.load].flat().map((name) => [name, name]) }];
    }
    if ('groupBy' in step) {
      demand(step, { groupBy: textOrTextsRule, reduce: object });
      const reducers = Object.entries(step.reduce ?? {});
      for (const [name, reducer] of reducers) checkReducer(name, reducer);
      return [{ kind: 'group', by: [step.groupBy].flat(), reducers }];
    }
    if ('apply' in step) {
      demand(step, { apply: object });
      return entriesOf(step.apply, textRule).map(([as, expression]) => ({
        kind: 'apply',
        expression,
        as,
      }));
    }
    if ('filter' in step) {
      demand(step, { filter: textRule });
      return [{ kind: 'filter', expression: step.filter }];
    }
    if ('sortBy' in step) {
      demand(step, { sortBy: object });
      const by = entriesOf(step.sortBy, orderRule).map(
        ([name, order]) => [name, order === 'desc'] as const,
      );
      return [{ kind: 'sort', by }];
    }
    check('Each step', step, [
      'a load, groupBy, apply, filter, sortBy or limit',
      () => 'limit' in step,
    ]);
    demand(step, { limit: countRule, offset: countRule });
    return [{ kind: 'limit', offset: step.offset ?? 0, count: step.limit }];
  });
}

/** `checkOptions`, where the first of `rules` is for a property that must be there. */
function demand(step: Record<string, unknown>, rules: Record<string, Rule>): void {
  checkOptions(step, rules);
  const [[name, rule]] = Object.entries(rules);
  check(name, step[name], rule);
}

function entriesOf<Value>(record: Readonly<Record<string, Value>>, rule: Rule): [string, Value][] {
  const entries = Object.entries(record);
  for (const [name, value] of entries) check(name, value, rule);
  return entries;
}

function checkReducer(name: string, reducer: FtReducer): void {
  const optional = ([expected, accepts]: Rule): Rule => [
    expected,
    (value) => value === undefined || accepts(value),
  ];
  const property = [textRule];
  const rules: Record<FtReducer[0], Rule[]> = {
    count: [],
    countDistinct: property,
    sum: property,
    avg: property,
    min: property,
    max: property,
    stddev: property,
    toList: property,
    quantile: [textRule, fraction],
    randomSample: [textRule, countRule],
    firstValue: [textRule, optional(textRule), optional(orderRule)],
  };
  check(`The reducer ${name}`, reducer, arrayRule);
  const [kind, ...args] = reducer;
  check(`The function of ${name}`, kind, oneOf(Object.keys(rules)));
  if (args.length > rules[kind].length)
    throw new TypeError(
      `The reducer ${name} must be an array of at most ${rules[kind].length + 1}`,
    );
  rules[kind].forEach((rule, at) => check(`Argument ${at + 1} of ${name}`, args[at], rule));
}
