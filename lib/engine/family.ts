import type { PolicyTable } from '../core/eviction/policies.js';
import { Inspectable, SUMMARY } from '../core/inspectable.js';
import { fromBytes, toBytes } from '../encoding/bytes.js';
import { fail } from './errors.js';
import type { Store } from './store.js';
import type { Attachment } from './stored.js';

/** How a view of a `Database` returns values. */
export interface Mode {
  /** `'bigint'` returns every 64-bit integer exactly. Counts and lengths are always numbers. */
  integers?: 'number' | 'bigint';
  /** `'bytes'` returns keys, fields and values as `Uint8Array`s. */
  strings?: 'text' | 'bytes';
}

/** The mode of a new `Database`. */
export interface DefaultMode {
  integers: 'number';
  strings: 'text';
}

/** A string result in mode `M`. */
export type StringOf<M extends Mode> = M['strings'] extends 'bytes' ? Uint8Array : string;

/** A 64-bit integer result in mode `M`. */
export type IntegerOf<M extends Mode> = M['integers'] extends 'bigint' ? bigint : number;

/**
 * The base of every family of commands.
 *
 * Each method of a family is a command, and `addCommands` puts it on a database's class inside the
 * command boundary. Families are never instantiated, so they have no fields or private members:
 * their helpers are functions that take the store.
 */
export abstract class Commands<M extends Mode = DefaultMode> extends Inspectable {
  /** The commands that fail with OOM while there is no room. A server's commands follow these. */
  static readonly needsMemory: readonly string[] = [];

  protected readonly store: Store;
  protected readonly returnsBytes: boolean;
  protected readonly returnsBigints: boolean;

  /** @internal */
  protected constructor(store: Store, mode: Mode) {
    super();
    this.store = store;
    this.returnsBytes = mode.strings === 'bytes';
    this.returnsBigints = mode.integers === 'bigint';
  }

  /** Stored text as this view returns it. */
  protected asString(text: string): StringOf<M> {
    return (this.returnsBytes ? toBytes(text) : text) as StringOf<M>;
  }

  /** `asString`, with `null` for a missing value. */
  protected asStringOrNull(
    value: string | { view(): Uint8Array } | null | undefined,
  ): StringOf<M> | null {
    if (typeof value === 'string') return this.asString(value);
    return value ? this.asBytes(value.view()) : null;
  }

  /** A copy of stored bytes, as this view returns strings. */
  protected asBytes(bytes: Uint8Array): StringOf<M> {
    return (this.returnsBytes ? bytes.slice() : fromBytes(bytes)) as StringOf<M>;
  }

  /** `asString` on each item. The result may be `texts` itself. */
  protected asStrings(texts: string[]): StringOf<M>[] {
    return (this.returnsBytes ? texts.map((text) => toBytes(text)) : texts) as StringOf<M>[];
  }

  /** A 64-bit integer as this view returns it. It may throw, so call it before changing data. */
  protected asInteger(integer: number | bigint): IntegerOf<M> {
    if (this.returnsBigints) return BigInt(integer) as IntegerOf<M>;
    const number = Number(integer);
    if (!Number.isSafeInteger(number)) {
      fail(`ERR ${integer} is not a safe integer; use db.with({ integers: 'bigint' })`);
    }
    return number as IntegerOf<M>;
  }

  /** @internal */
  [SUMMARY](): object {
    return this.store.keyspace.summary();
  }
}

/** The names of a family's commands. */
export type Names<Family> = readonly Extract<keyof Family, string>[];

/** A subclass of `Commands`. */
interface Family {
  readonly prototype: object;
  readonly needsMemory: readonly string[];
}

/** The intersection of the members of a union. */
export type AllOf<Union> = (Union extends unknown ? (all: Union) => void : never) extends (
  all: infer All,
) => void
  ? All
  : never;

/** Commands that `defineDatabase` can add to a class, such as `strings`. */
export interface CommandSet<Name extends string = string, Method extends PropertyKey = never> {
  readonly name: Name;
  /** @internal */
  readonly families: readonly Family[];
  /** @internal The static methods that it gives to `Class`. */
  statics?(Class: unknown, sets: readonly CommandSet[]): object;
  /** @internal Makes the attachment that has its name again, from what that saved. */
  revive?(saved: string): Attachment;
  /** @internal The eviction policies that it brings. */
  readonly policies?: PolicyTable;
  /** @internal Never set. It lets the compiler check that the families have the methods promised. */
  readonly methods?: Record<Method, unknown>;
}

export function commandSet<Name extends string, Families extends Family[]>(
  name: Name,
  ...families: Families
): CommandSet<Name, keyof AllOf<Families[number]['prototype']>> {
  return { name, families };
}

type Command = (this: { store: Store }, ...args: unknown[]) => unknown;

/** Has the class `target` inherit every command of `sets`, each inside the boundary. */
export function addCommands(target: { prototype: object }, sets: readonly CommandSet[]): void {
  // V8 fills an object six times as fast while it is no prototype, and has none.
  const commands: object = Object.create(null);
  for (const { prototype, needsMemory } of sets.flatMap(({ families }) => families)) {
    for (const name of Object.getOwnPropertyNames(prototype)) {
      if (name === 'constructor') continue;
      if (name in commands) throw new Error(`The command ${name} is defined twice`);
      const value = withinBoundary(Reflect.get(prototype, name), needsMemory.includes(name));
      Object.defineProperty(commands, name, { value, writable: true, configurable: true });
    }
  }
  Object.setPrototypeOf(commands, Object.getPrototypeOf(target.prototype));
  Object.setPrototypeOf(target.prototype, commands);
}

function withinBoundary(command: Command, needsMemory: boolean): Command {
  return function (...args) {
    const { engine } = this.store;
    try {
      engine.enter();
      if (needsMemory && engine.outOfMemory) throw engine.refusal();
      return command.apply(this, args);
    } finally {
      engine.leave();
    }
  };
}
