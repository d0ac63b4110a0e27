import type { Rules } from '../../core/options.js';
import { type Key, type Value, valueRule } from '../../engine/arguments.js';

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

/** What `set` asks of `conditionals`, which a database may lack so that its bundle has no XXH3. */
export interface Comparer {
  compareValue?(key: Key, condition: ValueCondition, rival?: boolean): boolean;
}
