// Compare-and-set and compare-and-delete.

import type { Rules } from '../../core/options.js';
import { byteLength, toBytes } from '../../encoding/bytes.js';
import { xxh3 } from '../../encoding/xxh3.js';
import { toText, type Value, valueRule } from '../../engine/arguments.js';
import { fail, SYNTAX } from '../../engine/errors.js';
import type { StringBuffer } from './string-buffer.js';

/** A condition on the string that a key holds. Give one at most. A missing key equals nothing. */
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

/** Whether `value` meets the one condition that there is. */
export function meets(
  value: string | StringBuffer | undefined,
  { ifEq, ifNe, ifDeq, ifDne }: ValueCondition,
): boolean {
  const wantsMatch = (ifEq ?? ifDeq) !== undefined;
  if (value === undefined) return !wantsMatch;
  const operand = toText((ifEq ?? ifNe ?? ifDeq ?? ifDne)!);
  if ((ifEq ?? ifNe) !== undefined) return equals(value, operand) === wantsMatch;
  if (byteLength(operand) !== 16) fail('ERR must be exactly 16 hexadecimal characters');
  return (digestOf(value) === operand.toLowerCase()) === wantsMatch;
}

/** What DIGEST says of a string. */
export function digestOf(value: string | StringBuffer): string {
  return xxh3(typeof value === 'string' ? toBytes(value) : value.view());
}

function equals(value: string | StringBuffer, text: string): boolean {
  return typeof value === 'string'
    ? value === text
    : value.size === byteLength(text) && value.toString() === text;
}
