import { fail } from '../../engine/errors.js';
import { strict } from '../../lua/library/globals.js';
import { Failure } from '../../lua/machine.js';
import { NOTHING, type LuaFunction, type Native } from '../../lua/values.js';
import { keyword } from '../../protocol/arguments.js';
import type { Reply } from '../../protocol/reply.js';
import type { Version } from '../../protocol/versions.js';
import type { Server } from '../server/server.js';
import type { Session } from '../session.js';
import { Interpreter, messageOf } from './interpreter.js';
import { asGlobals, loadTimeFields, raise } from './redis-table.js';
import { readRegistration, type LibraryFunction } from './registration.js';
import { BAD_NAME, isName, readLibrary } from './shebang.js';

/** What one FUNCTION LOAD made. */
export interface Library {
  readonly name: string;
  readonly source: string;
  readonly functions: readonly LibraryFunction[];
}

/** The function libraries. A library's name is case-sensitive, and a function's is not. */
export class Libraries {
  readonly #server: Server<Session>;
  #interpreter: Interpreter | undefined;
  #libraries = new Map<string, Library>();
  #functions = new Map<string, LibraryFunction>();

  constructor(server: Server<Session>) {
    this.#server = server;
  }

  /** Every library. */
  list(): Library[] {
    return [...this.#libraries.values()];
  }

  /** The source of every library. */
  sources(): string[] {
    return this.list().map(({ source }) => source);
  }

  /** The function called `name`, in whichever library. */
  find(name: string): LibraryFunction | undefined {
    return this.#functions.get(keyword(name));
  }

  /** Adds a library and returns its name, or fails and changes nothing. */
  load(source: string, replace: boolean): string {
    const { code, name } = readLibrary(source);
    const previous = this.#libraries.get(name);
    if (previous && !replace) fail(`ERR Library '${name}' already exists`);
    this.#interpreter ??= new Interpreter(this.#server);
    const { main } = this.#interpreter.compile(
      code,
      '@user_function',
      'ERR Error compiling function',
    );
    const functions = register(this.#interpreter, main, this.#server.version);
    if (functions.length === 0) fail('ERR No functions registered');
    const replaced = new Set(previous?.functions);
    for (const added of functions) {
      const rival = this.find(added.name);
      if (rival && !replaced.has(rival)) fail(`ERR Function ${added.name} already exists`);
    }

    this.delete(name);
    this.#libraries.set(name, { name, source, functions });
    for (const added of functions) this.#functions.set(keyword(added.name), added);
    return name;
  }

  /** Adds several libraries as FUNCTION RESTORE does, or fails and changes nothing. */
  restore(sources: string[], policy: 'APPEND' | 'REPLACE' | 'FLUSH'): void {
    const libraries = this.#libraries;
    const functions = this.#functions;
    this.#libraries = new Map(policy === 'FLUSH' ? [] : libraries);
    this.#functions = new Map(policy === 'FLUSH' ? [] : functions);
    try {
      for (const { name } of sources.map(readLibrary)) {
        if (this.delete(name) && policy === 'APPEND') fail(`ERR Library ${name} already exists`);
      }
      for (const source of sources) this.load(source, false);
    } catch (error) {
      this.#libraries = libraries;
      this.#functions = functions;
      throw error;
    }
  }

  /** Calls one of these libraries' functions with its keys and arguments. */
  run(
    session: Session,
    callee: LibraryFunction,
    args: string[],
    keyCount: number,
    readOnly: boolean,
  ): Reply {
    const interpreter = this.#interpreter!;
    const tables = [interpreter.keysIn(args, keyCount), interpreter.othersIn(args, keyCount)];
    return interpreter.run(session, callee, tables, readOnly);
  }

  /** Removes a library, and says whether there was one. */
  delete(name: string): boolean {
    for (const removed of this.#libraries.get(name)?.functions ?? []) {
      this.#functions.delete(keyword(removed.name));
    }
    return this.#libraries.delete(name);
  }

  /** Libraries are data, so resetting the stand-in removes them. */
  reset(): void {
    this.flush();
  }

  /** Removes every library. */
  flush(): void {
    this.#interpreter = undefined;
    this.#libraries.clear();
    this.#functions.clear();
  }
}

/** Runs a library's body, whose only global is a `redis` that can register and log. */
function register({ vm }: Interpreter, main: LuaFunction, version: Version): LibraryFunction[] {
  const functions = new Map<string, LibraryFunction>();
  let loading = true;
  const registerFunction: Native = (args) => {
    if (!loading) raise('ERR redis.register_function can only be called on FUNCTION LOAD command');
    const added = readRegistration(vm, args);
    if (!isName(vm.string(added.name))) raise(BAD_NAME);
    if (functions.has(added.name)) raise('ERR Function already exists in the library');
    vm.allocate(256);
    functions.set(added.name, added);
    return NOTHING;
  };

  const { globals } = vm;
  const redis = strict(vm, { ...loadTimeFields(version), register_function: registerFunction });
  vm.globals = strict(vm, asGlobals(version, redis));
  try {
    const outcome = vm.run(() => vm.call(main, []));
    if (outcome instanceof Failure)
      fail(`ERR Error registering functions: ${messageOf(vm, outcome)}`);
    return [...functions.values()];
  } finally {
    vm.globals = globals;
    loading = false;
  }
}
