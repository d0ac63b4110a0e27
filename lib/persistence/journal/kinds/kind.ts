// A small value is written whole whenever it changes. A large one is copied once, as a series of
// steps, and after that each change is one more step.
//
// To hear of those changes, the value is given a subclass that records them. The structures thus
// know nothing of the journal, and a database without one pays nothing for it.
//
// A copy is spread over many turns of the event loop, and the value goes on changing. Replay holds
// the changes back until the copy has ended. So a copy must either show the value as it was at the
// start, or be followed only by steps that do no harm when the copy already shows them.

import type { Item } from '../records.js';
import type { Shape } from '../shapes.js';

/** A named change, with its arguments. */
export type Step = readonly [name: string, ...args: Item[]];

/** How to make each kind of step, by name. */
export type Steps<Value> = Record<string, (value: Value, ...args: never[]) => unknown>;

/** The steps that a table of them can make. */
export type StepOf<Table> = {
  [Name in keyof Table]: Table[Name] extends (value: never, ...args: infer Args) => unknown
    ? [Name, ...Args]
    : never;
}[keyof Table];

/** The shape of the arguments of each step in a table. */
export type ShapesOf<Table> = {
  [Name in keyof Table]: Table[Name] extends (value: never, ...args: infer Args) => unknown
    ? Shape<Args>
    : never;
};

/** Takes the changes to one value. */
export interface Trail<Change = Step> {
  add(step: Change): void;
}

/** How the journal handles the large values of one type. */
export interface Kind<Value> {
  /** A value for a copy's steps to fill. */
  create(): Value;
  readonly steps: Steps<Value>;
  readonly shapes: Record<string, Shape<unknown[]>>;
  /** How much of a change's size a copy takes to show it, if that can be far less than all. */
  readonly density?: number;
  /** Makes `value` report each change from now on. */
  track(value: Value, trail: Trail): void;
  /** The steps that rebuild `value`. It may change after the first has been taken. */
  copy(value: Value): Iterable<Step>;
}

/** Makes `value` an instance of a `Recorded` subclass, which has `fields` in place of its own. */
export function adopt<Instance extends object>(
  value: object,
  Recorded: { prototype: Instance },
  fields: Partial<Instance>,
): void {
  Object.assign(Object.setPrototypeOf(value, Recorded.prototype), fields);
}

/** Calls `changed` after any of these fields of `target` has been given another value. */
export function watchFields<Target extends object>(
  target: Target,
  names: (keyof Target)[],
  changed: () => void,
): void {
  for (const name of names) {
    let value = target[name];
    Object.defineProperty(target, name, {
      get: () => value,
      set(next: typeof value) {
        if (next === value) return;
        value = next;
        changed();
      },
    });
  }
}

/** A walk down dense positions meets every member that stays throughout, as a scan does. */
export function* positionsOf(collection: { readonly size: number }): Generator<number> {
  for (let position = Infinity; (position = Math.min(position, collection.size) - 1) >= 0;) {
    yield position;
  }
}
