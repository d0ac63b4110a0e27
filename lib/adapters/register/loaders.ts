import { readFileSync } from 'node:fs';
import Module from 'node:module';
import vm from 'node:vm';
import { setHidden, wrapMethod } from '../clients/hook.js';
import type { ClientCopies, LoadedModule } from './copies.js';

/*
 * Three kinds of loader run a client's files, and each is watched where `import` and `require` meet.
 * Nothing is loaded ahead of the application, and nothing is mocked, so a runner's own mocks and
 * module resets work as they always do.
 */

/** On a global object, the copies that are loaded in it. */
const COPIES = /* @__PURE__ */ Symbol.for('keyloft.copies');

/** On `vm`, which all the sandboxes of a process share, once it is watched. */
const WATCHED = /* @__PURE__ */ Symbol.for('keyloft.watched');

/** How vitest begins the function that it makes of a file that it runs itself. */
const INLINED_HEAD = /^'use strict';async \([^)]*\)=>/;

interface Bun {
  plugin(plugin: { name: string; setup(builder: BunBuilder): void }): void;
}

interface BunBuilder {
  onLoad(options: { filter: RegExp }, load: (file: { path: string }) => object | undefined): void;
}

interface Scope {
  [COPIES]?: ClientCopies;
  Bun?: Bun;
}

type ModuleWrapper = (...args: unknown[]) => unknown;

/** Has `copies` redirect the clients that this global scope has loaded, and those that it will. */
export function watchLoaders(copies: ClientCopies): void {
  const scope = globalThis as Scope;
  scope[COPIES] = copies;
  const isSandbox = vm.runInThisContext('globalThis') !== globalThis;
  if (scope.Bun) watchBun(scope.Bun, copies);
  else if (!isSandbox) watchNode(copies);
  watchSandboxes(copies, isSandbox ? undefined : copies);

  for (const [filename, module] of Object.entries(Module.createRequire(process.execPath).cache)) {
    // `import` lists a file here well before it runs it. One that has yet to run is seen when it does.
    if (module?.loaded) copies.load(filename, module);
  }
}

function watchNode(copies: ClientCopies): void {
  wrapMethod(Module.prototype, 'load', (load, module: LoadedModule, args: [string]) =>
    copies.load(args[0], module, () => load.apply(module, args)),
  );

  // Node runs a file without `load` if a loader hook has supplied its text. Then the only sign of
  // an entry is that it resolves its own imports.
  wrapMethod(Module, '_resolveFilename', (resolve, self, args: [string, Module | undefined]) => {
    const [, parent] = args;
    if (parent?.filename && !parent.loaded) {
      const copy = copies.find(parent.filename);
      if (copy?.main === parent.filename && !copy.isLoading) {
        beforeHandover(parent, () => copies.load(copy.main, parent));
      }
    }
    return resolve.apply(self, args);
  });
}

/** Calls back once `module` has run, as Node reads its exports for the importer. */
function beforeHandover(module: Module, callback: () => void): void {
  let { exports } = module;
  Object.defineProperty(module, 'exports', {
    get() {
      if (module.loaded) callback();
      return exports;
    },
    set(value) {
      exports = value;
    },
  });
}

/** Bun imports CommonJS without `Module`, so the text of a client's files is wrapped in the call. */
function watchBun(bun: Bun, copies: ClientCopies): void {
  const load = ({ path }: { path: string }): object | undefined => {
    if (!copies.find(path)) return undefined;
    const call = `globalThis[Symbol.for('${COPIES.description}')].load`;
    const run = `() => {${readFileSync(path, 'utf8')}\n}`;
    return { loader: 'js', contents: `${call}(${JSON.stringify(path)}, module, ${run});` };
  };
  bun.plugin({ name: 'keyloft', setup: (builder) => builder.onLoad({ filter: /\.js$/ }, load) });
}

/**
 * Jest, and vitest's `vm` pools, have loaders of their own with no hooks. They compile each file to a
 * function with `vm`, and call it with its `module`. A sandbox that has not loaded keyloft/register
 * itself follows the process, whose copies are `outer`.
 */
function watchSandboxes(copies: ClientCopies, outer: ClientCopies | undefined): void {
  if (WATCHED in vm) return;
  setHidden(vm, WATCHED, true);
  const isClient = (filename: unknown): filename is string =>
    typeof filename === 'string' && copies.find(filename) !== undefined;

  const watch = (wrapper: ModuleWrapper, filename: string, context?: vm.Context): ModuleWrapper => {
    // On Node 20, the context itself does not show the symbols of its global object.
    const scope: Scope | undefined = context && vm.runInContext('globalThis', context);
    const owner = scope?.[COPIES] ?? outer;
    if (!owner) return wrapper;
    return function (this: unknown, ...args) {
      const module = args.find((arg) => (arg as LoadedModule | undefined)?.filename === filename);
      const run = (): unknown => wrapper.apply(this, args);
      return module ? owner.load(filename, module as LoadedModule, run) : run();
    };
  };

  wrapMethod(
    vm,
    'compileFunction',
    (compile, self, args: Parameters<typeof vm.compileFunction>) => {
      const wrapper = compile.apply(self, args) as ModuleWrapper;
      const { filename, parsingContext } = args[2] ?? {};
      return isClient(filename) ? watch(wrapper, filename, parsingContext) : wrapper;
    },
  );

  // vitest inlines a linked package, and any that it is told to. A client's files go to `require`.
  for (const method of ['runInThisContext', 'runInContext']) {
    wrapMethod(vm, method, (run, self, [code, ...rest]: [string, ...unknown[]]) => {
      const head = isClient(Object(rest.at(-1)).filename) && INLINED_HEAD.exec(code)?.[0];
      return run.call(self, head ? `${head}{module.exports=require(__filename)}` : code, ...rest);
    });
  }

  vm.Script = new Proxy(vm.Script, {
    construct(Script, args, newTarget) {
      const script: vm.Script = Reflect.construct(Script, args, newTarget);
      const filename: unknown = args[1]?.filename;
      if (!isClient(filename)) return script;
      wrapMethod(script, 'runInContext', (run, self, runArgs: [vm.Context]) => {
        const result = run.apply(self, runArgs) as ModuleWrapper | Record<string, ModuleWrapper>;
        if (typeof result === 'function') return watch(result, filename, runArgs[0]);
        // Before version 30, Jest names the function by making it an object's only member.
        for (const name in result) result[name] = watch(result[name], filename, runArgs[0]);
        return result;
      });
      return script;
    },
  });
}
