import { outOfMemory } from '../../core/error.js';
import { fromByteString, toByteString, upToNul } from '../../encoding/bytes.js';
import { fail } from '../../engine/errors.js';
import { compile, type Compiled } from '../../lua/compiler/compile.js';
import { CompileError } from '../../lua/errors.js';
import { installGlobals } from '../../lua/library/globals.js';
import { Failure, Machine } from '../../lua/machine.js';
import { LuaTable } from '../../lua/table.js';
import { first, type Fields, type LuaFunction, type Value } from '../../lua/values.js';
import type { Reply } from '../../protocol/reply.js';
import { since } from '../../protocol/versions.js';
import type { Server } from '../server/server.js';
import type { Session } from '../session.js';
import { errorReply, toReply } from './conversions.js';
import { Invocation } from './invocation.js';
import { asGlobals, raise, runTimeFields } from './redis-table.js';
import type { ScriptFlag } from './shebang.js';
import { Transcoder } from './transcoder.js';

const LUA_OS = since('redis@7.4', 'valkey@8.0');

/** A script or a library's function, ready to run. */
export interface Program {
  /** What errors call it: a script's digest, or a function's name. */
  readonly name: string;
  readonly main: LuaFunction;
  /** `undefined` for a script with no `#!` line, whose commands are judged one by one. */
  readonly flags: readonly ScriptFlag[] | undefined;
}

/** A caller's arguments begin with the program's name and the number of keys. */
const FIRST_INPUT = 2;

/** A Lua state with Redis's libraries. As in Redis, scripts share one and functions another. */
export class Interpreter {
  readonly vm: Machine;
  /** Makes `cjson`'s settings, `math.random` and `os.clock` start over. */
  readonly resetLibraries: () => void;
  private readonly strings: Transcoder;
  private invocation: Invocation | undefined;

  /** `extras` join the `redis` table. */
  constructor(server: Server<Session>, extras: Fields = {}) {
    const { version } = server;
    const { clock } = server.engine;
    const current = (): Invocation =>
      this.invocation ??
      raise('ERR redis.call/pcall can only be called inside a script invocation');
    const redis = { ...runTimeFields(version, current), ...extras };
    const globals = {
      ...asGlobals(version, redis),
      ...(!version.has(LUA_OS) && { os: undefined }),
    };
    this.vm = new Machine(server.scriptLimits);
    this.strings = new Transcoder(this.vm);
    this.resetLibraries = installGlobals(this.vm, globals, () => clock.now());
  }

  /** Compiles `code`, or fails with a message that begins with `complaint`. */
  compile(code: string, chunkName: string, complaint: string): Compiled {
    try {
      return compile(this.vm, toByteString(code), chunkName, false);
    } catch (error) {
      if (error instanceof CompileError) fail(`${complaint}: ${fromByteString(error.message)}`);
      throw error;
    }
  }

  /** The table of the keys among a caller's `args`. @inline */
  keysIn(args: readonly string[], keyCount: number): LuaTable {
    return this.tableOf(args, FIRST_INPUT, FIRST_INPUT + keyCount);
  }

  /** The table of what follows the keys. @inline */
  othersIn(args: readonly string[], keyCount: number): LuaTable {
    return this.tableOf(args, FIRST_INPUT + keyCount, args.length);
  }

  /** @flatten */
  private tableOf(args: readonly string[], start: number, end: number): LuaTable {
    const values: Value[] = args.slice(start, end);
    for (let i = start; i < end; i++) values[i - start] = this.strings.toLua(args[i]);
    return this.vm.list(values);
  }

  /** Runs `program` for `session`, whose command has already frozen time. */
  run(session: Session, program: Program, args: Value[], readOnlyCommand: boolean): Reply {
    const { vm } = this;
    const strings = this.strings;
    const { engine } = session.server;
    const { outOfMemory: full, changes } = engine;
    const { flags } = program;
    session.server.member?.beginScript(flags);
    const noWrites = flags?.includes('no-writes') ?? false;
    if (flags && !noWrites) {
      if (readOnlyCommand) fail('ERR Can not execute a script with write flag using *_ro command.');
      if (full && !flags.includes('allow-oom')) throw outOfMemory();
      engine.outOfMemory = false;
    }

    const inner = session.openScript();
    this.invocation = new Invocation(strings, inner, readOnlyCommand || noWrites);
    try {
      const outcome = vm.run(() =>
        toReply(strings, first(vm.call(program.main, args)), inner.protocol),
      );
      if (!(outcome instanceof Failure)) return outcome;
      const { site } = outcome;
      const place =
        site && ` script: ${program.name}, on ${fromByteString(site.chunk.name)}:${site.line}.`;
      return errorReply(messageOf(vm, outcome) + (place ?? ''), outcome.value);
    } finally {
      this.invocation = undefined;
      strings.clear();
      if (engine.changes === changes) engine.outOfMemory = full;
    }
  }
}

/** The error reply for what a script raised. */
export function messageOf(vm: Machine, { value }: Failure): string {
  const isReply = value instanceof LuaTable;
  const raised = isReply ? (value.get('err') ?? 'ERR unknown error') : value;
  return (isReply ? '' : 'ERR ') + fromByteString(upToNul(vm.describe(raised)));
}

/** Fails unless a caller's `args` can have `keyCount` keys. */
export function checkKeyCount(args: readonly string[], keyCount: number): number {
  if (keyCount > args.length - FIRST_INPUT)
    fail("ERR Number of keys can't be greater than number of args");
  if (keyCount < 0) fail("ERR Number of keys can't be negative");
  return keyCount;
}
