// A small value is written whole whenever it changes. A large one is copied once, as a series of
// steps, and after that each change is one more step.
//
// A structure reports those changes to its `trail`, and each is stored as it is reported.
//
// A copy is spread over many turns of the event loop, and the value goes on changing. Replay holds
// the changes back until the copy has ended. So a copy must either show the value as it was at the
// start, or be followed only by steps that do no harm when the copy already shows them.

import type { Structure, StructureNamed, TypeName } from '../../engine/stored.js';
import { corrupt } from '../errors.js';
import type { RdbValues } from '../rdb/values.js';
import type { Item } from './records.js';
import type { Shape } from './shapes.js';

/** A named change, with its arguments. */
export type Step = readonly [name: string, ...args: Item[]];

/** How to make each kind of step, by name. */
export type Steps<Value> = Record<string, StepMaker<Value>['make']>;

/** Being a method lets a table for one type stand where the type is known only at run time. */
interface StepMaker<Value> {
  make(value: Value, ...args: never[]): unknown;
}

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

/** How many bytes or characters one step of a copy takes. */
export const PIECE = 1 << 16;

/** How the journal handles the large values of one type. */
export interface JournalCodec<Value> {
  /** A value for a copy's steps to fill. */
  create(): Value;
  readonly steps: Steps<Value>;
  readonly shapes: Record<string, Shape<unknown[]>>;
  /** How much of a change's size a copy takes to show it, if that can be far less than all. */
  readonly density?: number;
  /** The steps that rebuild `value`. It may change after the first has been taken. */
  copy(value: Value): Iterable<Step>;
  /** Whether `value` must be followed however small it is, as it changes with no report to its store. */
  changesUnreported?(value: Value): boolean;
  /** The steps for a value that is not followed, and yet is too long to copy in one piece. */
  split?(value: Value | string): Iterable<Step> | undefined;
}

/** What a journal needs of every type. */
export interface JournalFormat {
  /** For small values, which are written whole. */
  readonly values: RdbValues;
  readonly codecs: { readonly [Name in TypeName]: JournalCodec<StructureNamed<Name>> };
}

/** The codec for `type`, which may have come from a file. */
export function codecOf({ codecs }: JournalFormat, type: TypeName): JournalCodec<Structure> {
  return Object.hasOwn(codecs, type) ? codecs[type] : corrupt('unknown type');
}

/** A walk down dense positions meets every member that stays throughout, as a scan does. */
export function* positionsOf(collection: { readonly size: number }): Generator<number> {
  for (let position = Infinity; (position = Math.min(position, collection.size) - 1) >= 0;) {
    yield position;
  }
}
