import { Inspectable, SUMMARY } from '../core/inspectable.js';
import { fromBytes, toBytes } from '../encoding/bytes.js';
import type { StringBuffer } from '../types/string/string-buffer.js';
import { fail } from './errors.js';
import type { Store } from './store.js';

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
 * Each method of a family is a command, and `mergeFamilies` puts it on `Database` inside the
 * command boundary. Families are never instantiated, so they have no fields or private members:
 * their helpers are functions that take the store.
 */
export abstract class Commands<M extends Mode = DefaultMode> extends Inspectable {
  /** @internal The commands that can use more memory, and so fail with OOM while there is none. */
  static readonly growing: readonly string[] = [];

  protected readonly store: Store;
  protected readonly returnsBytes: boolean;
  protected readonly returnsBigints: boolean;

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
  protected asStringOrNull(value: string | StringBuffer | null | undefined): StringOf<M> | null {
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

interface Family {
  readonly prototype: object;
  readonly growing: readonly string[];
}

type Command = (this: { store: Store }, ...args: unknown[]) => unknown;

/** A subclass of `Commands` that has every command of `families`, each inside the boundary. */
export function mergeFamilies(families: readonly Family[]): typeof Commands {
  abstract class Merged<M extends Mode> extends Commands<M> {
    static override readonly growing = families.flatMap((family) => family.growing);
  }
  for (const { prototype, growing } of families) {
    const { constructor: _, ...methods } = Object.getOwnPropertyDescriptors(prototype);
    for (const name of growing) {
      if (!(name in methods)) throw new Error(`${name} is listed as growing, but is no command`);
    }
    for (const [name, descriptor] of Object.entries(methods)) {
      if (name in Merged.prototype) throw new Error(`The command ${name} is defined twice`);
      const value = withinBoundary(descriptor.value as Command, growing.includes(name));
      Object.defineProperty(Merged.prototype, name, { ...descriptor, value });
    }
  }
  return Merged as typeof Commands;
}

function withinBoundary(command: Command, grows: boolean): Command {
  return function (...args) {
    const { engine } = this.store;
    try {
      engine.enter();
      if (grows && engine.outOfMemory) throw engine.refusal();
      return command.apply(this, args);
    } finally {
      engine.leave();
    }
  };
}
