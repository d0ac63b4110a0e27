// A small value is written whole whenever it changes. A large one is copied once, as a series of
// steps, and after that each change is one more step.
//
// A structure reports those changes to its `trail`, and each is stored as it is reported.
//
// A copy is spread over many turns of the event loop, and the value goes on changing. Replay holds
// the changes back until the copy has ended. So a copy must either show the value as it was at the
// start, or be followed only by steps that do no harm when the copy already shows them.

import type { Item } from './records.js';
import type { Shape } from './shapes.js';

/** A named change, with its arguments. */
export type Step = readonly [name: string, ...args: Item[]];

/** How to make each kind of step, by name. */
export type Steps<Value> = Record<string, (value: Value, ...args: never[]) => unknown>;

/** A table that can make each `Change`, so that the compiler names any that could not be replayed. */
export type StepsFor<Value, Change extends Step> = Steps<Value> & {
  [One in Change as One[0]]: One extends readonly [string, ...infer Args]
    ? (value: Value, ...args: Args) => unknown
    : never;
};

/** The shape of the arguments of each step in a table. */
export type ShapesOf<Table> = {
  [Name in keyof Table]: Table[Name] extends (value: never, ...args: infer Args) => unknown
    ? Shape<Args>
    : never;
};

/** How the journal handles the large values of one type. */
export interface Kind<Value> {
  /** A value for a copy's steps to fill. */
  create(): Value;
  readonly steps: Steps<Value>;
  readonly shapes: Record<string, Shape<unknown[]>>;
  /** How much of a change's size a copy takes to show it, if that can be far less than all. */
  readonly density?: number;
  /** The steps that rebuild `value`. It may change after the first has been taken. */
  copy(value: Value): Iterable<Step>;
}

/** A walk down dense positions meets every member that stays throughout, as a scan does. */
export function* positionsOf(collection: { readonly size: number }): Generator<number> {
  for (let position = Infinity; (position = Math.min(position, collection.size) - 1) >= 0;) {
    yield position;
  }
}
