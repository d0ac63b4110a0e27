import { intern } from '../hashing.js';
import { isTruthy, type Frame, type Value } from '../values.js';

/** Computes an expression's value. */
export type Evaluate = (frame: Frame) => Value;

/**
 * A compiled expression. Most operands are plain locals or constants, and `read` gets those without
 * a call, which is the main cost of running closures.
 */
export class Operand {
  /** The frame slot that holds the value, or 0. */
  declare readonly slot: number;
  declare readonly evaluate: Evaluate | undefined;
  /** The value of a constant or a static local. While code is compiled, only a constant has one. */
  declare value: Value;

  constructor(slot: number, evaluate: Evaluate | undefined, value: Value) {
    this.slot = slot;
    this.evaluate = evaluate;
    this.value = value;
  }

  /** Its value. @inline */
  read(frame: Frame): Value {
    const { evaluate } = this;
    if (evaluate !== undefined) return evaluate(frame);
    return this.slot === 0 ? this.value : (frame[this.slot] as Value);
  }

  /** Whether a condition accepts its value. @flatten */
  holds(frame: Frame): boolean {
    return isTruthy(this.read(frame));
  }
}

/** An operand that is in a frame slot. */
export function inSlot(slot: number): Operand {
  return new Operand(slot, undefined, undefined);
}

/** An operand that never changes. */
export function constant(value: Value): Operand {
  return new Operand(0, undefined, typeof value === 'string' ? intern(value) : value);
}

/** An operand that must be worked out. */
export function computed(evaluate: Evaluate): Operand {
  return new Operand(0, evaluate, undefined);
}
