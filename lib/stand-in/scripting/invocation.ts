import { KeyloftError } from '../../core/error.js';
import type { Machine } from '../../lua/machine.js';
import type { LuaTable } from '../../lua/table.js';
import type { Value } from '../../lua/values.js';
import type { Command } from '../../protocol/command.js';
import { sum } from '../../protocol/costs.js';
import type { Reply } from '../../protocol/reply.js';
import { findDenial, report } from '../acl/checks.js';
import { execute } from '../dispatcher.js';
import type { ServerCommand, Session } from '../session.js';
import { errorTable, toLua } from './conversions.js';
import { readRequest } from './requests.js';
import type { Transcoder } from './transcoder.js';

/** What a command costs, apart from the size of its arguments and its reply. */
const COMMAND_STEPS = 40;

/** What each argument costs, and the bytes that storing it may take, apart from its length. */
const ARGUMENT_STEPS = 4;
const ARGUMENT_BYTES = 48;

/** The most that a new key takes, apart from the arguments that it stores. */
const NEW_KEY_BYTES = 2048;

/** So few writes cannot make enough keys to be worth the time that weighing them takes. */
const UNWEIGHED_WRITES = 100;

/** What an error reply costs besides. */
const ERROR_STEPS = 500;

/** This many nested Lua calls leave any engine's stack with room for a command. */
const SHALLOW = 8;

/** More stack than any command needs, in small frames. */
const COMMAND_FRAMES = 1000;

/** One run of a script, as the commands that it calls see it. */
export class Invocation {
  /** The error table of the last command, if that failed. */
  declare failure: LuaTable | undefined;
  declare readonly strings: Transcoder;
  /** The script's own session: SELECT and `redis.setresp` don't affect the caller's. */
  declare readonly session: Session;
  declare private readonly vm: Machine;
  declare private readonly readOnly: boolean;
  declare private writes: number;

  constructor(strings: Transcoder, session: Session, readOnly: boolean) {
    this.failure = undefined;
    this.strings = strings;
    this.session = session;
    this.vm = strings.vm;
    this.readOnly = readOnly;
    this.writes = 0;
  }

  /** Runs a command, and returns its reply or its error as a Lua value. @flatten */
  call(values: Value[]): Value {
    const { vm, strings, session } = this;
    this.failure = undefined;
    vm.spend(COMMAND_STEPS + ARGUMENT_STEPS * values.length);
    const request = readRequest(strings, session.server, values);
    if (typeof request === 'string') return (this.failure = vm.record({ err: request }));
    const { name, args, command } = request;
    if (!command) return this.refuse('ERR Unknown Redis command called from script');
    if (!command.accepts(args.length)) {
      return this.refuse('ERR Wrong number of args calling Redis command from script');
    }
    if (!command.isScriptable)
      return this.refuse('ERR This Redis command is not allowed from script');
    const denial = findDenial(session, command, args);
    if (denial) return this.refuse(`ERR ACL failure in script: ${report(session, denial, 'lua')}`);
    if (command.mayReplicate && this.readOnly) {
      return this.refuse('ERR Write commands are not allowed from read-only scripts.');
    }
    const misplaced = session.server.member?.refusalInScript(session, command, args);
    if (misplaced !== undefined) return this.refuse(misplaced);

    // After any write, even one that changes nothing, a script must be allowed to finish.
    if (command.writes && !command.needsMemory) session.server.engine.outOfMemory = false;
    if (vm.depth > SHALLOW) demandStack(COMMAND_FRAMES);
    const { estimate, stepsPerCount } = command.cost;
    if (estimate) {
      // Malformed arguments may name no key, and make the estimate NaN.
      vm.spend(Math.floor(estimate(this.sizesOfKeys(command, args), args, this.#keyCount)) || 0);
    }
    const reply = command.mayReplicate
      ? this.executeAndWeigh(command, args, name)
      : (execute(session, command, name, args) ?? null);
    if (stepsPerCount && typeof reply === 'number') vm.spend(stepsPerCount * reply);
    return reply instanceof Error
      ? this.fail(reply.message)
      : toLua(strings, reply, session.protocol);
  }

  /** Charges for the arguments, and for the growth of keys that may take much more than those. @flatten */
  private executeAndWeigh(command: ServerCommand, args: string[], name: string): Reply {
    const { vm, session } = this;
    const { amplifies } = command.cost;
    for (let i = 0; i < args.length; i++) vm.allocate(ARGUMENT_BYTES + args[i].length);
    if (!amplifies && ++this.writes <= UNWEIGHED_WRITES)
      return execute(session, command, name, args) ?? null;
    const keyCount = this.#keyCount;
    const before = amplifies ? sum(this.sizesOfKeys(command, args)) : 0;
    const reply = execute(session, command, name, args) ?? null;
    if (amplifies || this.#keyCount > keyCount) {
      const sizes = this.sizesOfKeys(command, args);
      // LMOVE and its kin name an old key too, which is no part of the growth.
      const growth = amplifies ? sum(sizes) - before : Math.min(sum(sizes), NEW_KEY_BYTES);
      vm.allocate(Math.max(growth, 0));
    }
    return reply;
  }

  /** The bytes under each key that a call names. Looking leaves no trace. */
  private sizesOfKeys(command: Command, args: readonly string[]): number[] {
    return (command.keysIn(args) ?? []).map((key) => this.session.db.peek(key)?.bytes ?? 0);
  }

  /** Unlike DBSIZE, this does not wait for expired keys to be removed. */
  get #keyCount(): number {
    return this.session.server.engine.store(this.session.index).keyspace.size;
  }

  private refuse(message: string): LuaTable {
    this.session.server.stats.countError(new KeyloftError(message));
    return this.fail(message);
  }

  private fail(message: string): LuaTable {
    this.vm.spend(ERROR_STEPS);
    return (this.failure = errorTable(this.vm, message));
  }
}

/** Overflows the stack now if it is nearly full, and not halfway through changing a key. */
function demandStack(frames: number): number {
  return frames === 0 ? 0 : 1 + demandStack(frames - 1);
}
