import type { Rules } from '../../core/options.js';
import { type Key, type Value, valueRule } from '../../engine/arguments.js';
import { fail, SYNTAX } from '../../engine/errors.js';

/**
 * A condition on the string that a key holds. Give one at most. A missing key equals nothing. A
 * database from `defineDatabase` needs `conditionals` for it.
 */
export interface ValueCondition {
  /** Only if it is this value. */
  ifEq?: Value;
  /** Only if it is not this value. */
  ifNe?: Value;
  /** Only if it has this `digest`. */
  ifDeq?: string;
  /** Only if it does not have this `digest`. */
  ifDne?: string;
}

export const conditionRules: Rules<ValueCondition> = {
  ifEq: valueRule,
  ifNe: valueRule,
  ifDeq: valueRule,
  ifDne: valueRule,
};

/** Whether there is a condition. It fails if there are two, or one beside a `rival` such as NX. */
export function hasCondition(
  { ifEq, ifNe, ifDeq, ifDne }: ValueCondition,
  rival?: boolean,
): boolean {
  if ((ifEq ?? ifNe ?? ifDeq ?? ifDne) === undefined) return false;
  const given = [ifEq, ifNe, ifDeq, ifDne].filter((operand) => operand !== undefined);
  return (given.length === 1 && !rival) || fail(SYNTAX);
}

/** Asks `conditionals`, which a database may lack so that its bundle has no XXH3. */
export function meetsCondition(db: object, key: Key, condition: ValueCondition): boolean {
  const comparer = db as { compareValue?(key: Key, condition: ValueCondition): boolean };
  if (comparer.compareValue) return comparer.compareValue(key, condition);
  throw new TypeError('A condition on a value needs conditionals to be given to defineDatabase');
}
