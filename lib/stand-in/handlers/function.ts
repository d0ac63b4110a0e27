import { fail } from '../../engine/errors.js';
import { compileGlob } from '../../encoding/glob.js';
import { Arguments, integer, oneOf, tooManyFor } from '../arguments.js';
import type { Handler, Handlers } from '../handler.js';
import { OK, record, set, status, type Reply } from '../reply.js';
import { splitArguments } from '../scripting/interpreter.js';
import { Libraries, type Library } from '../scripting/libraries.js';
import { killScript } from './scripting.js';

/** FCALL and FUNCTION. */
export const functionHandlers: Handlers = {
  fcall: /* @__PURE__ */ callFunction(false),
  fcall_ro: /* @__PURE__ */ callFunction(true),

  'function|load'(_, args, { server }) {
    const options = args.slice(0, -1);
    for (const option of options) oneOf(option, ['REPLACE'], `ERR Unknown option given: ${option}`);
    return server.state(Libraries).load(args.at(-1)!, options.length > 0);
  },
  'function|delete': (_, [name], { server }) =>
    server.state(Libraries).delete(name) ? OK : fail('ERR Library not found'),
  'function|flush'(_, args, session) {
    if (args.length > 1) tooManyFor('FUNCTION', session);
    oneOf(
      args[0] ?? 'SYNC',
      ['SYNC', 'ASYNC'],
      'ERR FUNCTION FLUSH only supports SYNC|ASYNC option',
    );
    session.server.state(Libraries).flush();
    return OK;
  },
  'function|list'(_, args, { server }) {
    let withCode = false;
    let pattern: string | undefined;
    for (const options = new Arguments(args); options.remaining > 0;) {
      if (!withCode && options.accept('WITHCODE')) {
        withCode = true;
      } else if (pattern === undefined && options.accept('LIBRARYNAME')) {
        if (options.remaining === 0) fail('ERR library name argument was not given');
        pattern = options.next();
      } else {
        fail(`ERR Unknown argument ${options.next()}`);
      }
    }
    const matches = compileGlob((pattern ?? '*').replace(/[A-Z]+/g, (run) => run.toLowerCase()));
    return server
      .state(Libraries)
      .list()
      .filter(({ name }) => matches(name.toLowerCase()))
      .map((library) => describe(library, withCode));
  },
  'function|stats'(_db, _args, { server }) {
    const libraries = server.state(Libraries).list();
    const counts = record({
      libraries_count: libraries.length,
      functions_count: libraries.reduce((count, { functions }) => count + functions.length, 0),
    });
    return record({ running_script: null, engines: record({ LUA: counts }) });
  },
  'function|kill': killScript,
};

function callFunction(readOnly: boolean): Handler {
  return (_, args, session) => {
    const libraries = session.server.state(Libraries);
    const callee = libraries.find(args[0]) ?? fail('ERR Function not found');
    const keyCount = integer(args[1], 'ERR Bad number of keys provided');
    return libraries.run(session, callee, splitArguments(args, keyCount), readOnly);
  };
}

function describe(library: Library, withCode: boolean): Reply {
  return record({
    library_name: library.name,
    engine: 'LUA',
    functions: library.functions.map(({ name, description, flags }) =>
      record({ name, description, flags: set(flags.map(status)) }),
    ),
    ...(withCode && { library_code: library.source }),
  });
}
