import { toBytes } from '../../encoding/bytes.js';
import { compileGlob } from '../../encoding/glob.js';
import { fail } from '../../engine/errors.js';
import { writeLibraries } from '../../persistence/rdb/file.js';
import { readPayload, writePayload } from '../../persistence/rdb/payload.js';
import { FUNCTION } from '../../persistence/rdb/types.js';
import { Arguments, integer, oneOf, tooManyFor } from '../../protocol/arguments.js';
import { command, group } from '../../protocol/descriptor.js';
import { NO_KEYS, READS, READS_AND_UPDATES } from '../../protocol/keys.js';
import { ON_ALL_SHARDS, ORDER_VARIES, route, VARIES } from '../../protocol/notes.js';
import { OK, record, set, status, type Reply } from '../../protocol/reply.js';
import { REDIS_7_0 } from '../../protocol/versions.js';
import { checkKeyCount } from '../scripting/interpreter.js';
import { Libraries, type Library } from '../scripting/libraries.js';
import type { ServerGroup, ServerHandler } from '../session.js';
import { RUNS_SCRIPT } from './flags.js';
import { killScript } from './scripting.js';

const BAD_POLICY =
  'ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.';

/** FCALL and FUNCTION. */
export const functionHandlers: ServerGroup = group(
  'scripting',
  ['scripting'],
  {
    fcall: command(-3, RUNS_SCRIPT, READS_AND_UPDATES.countedAt(2), callFunction(false)),
    fcall_ro: command(-3, `readonly ${RUNS_SCRIPT}`, READS.countedAt(2), callFunction(true)),

    'function|load': command(
      -3,
      'write denyoom noscript',
      NO_KEYS,
      ON_ALL_SHARDS,
      (_, args, { server }) => {
        const options = args.slice(0, -1);
        for (const option of options)
          oneOf(option, ['REPLACE'], `ERR Unknown option given: ${option}`);
        return server.state(Libraries).load(args.at(-1)!, options.length > 0);
      },
    ),
    'function|delete': command(
      3,
      'write noscript',
      NO_KEYS,
      ON_ALL_SHARDS,
      (_, [name], { server }) =>
        server.state(Libraries).delete(name) ? OK : fail('ERR Library not found'),
    ),
    'function|flush': command(-2, 'write noscript', NO_KEYS, ON_ALL_SHARDS, (_, args, session) => {
      if (args.length > 1) tooManyFor('FUNCTION', session);
      oneOf(
        args[0] ?? 'SYNC',
        ['SYNC', 'ASYNC'],
        'ERR FUNCTION FLUSH only supports SYNC|ASYNC option',
      );
      session.server.state(Libraries).flush();
      return OK;
    }),
    'function|list': command(-2, 'noscript', NO_KEYS, ORDER_VARIES, (_, args, { server }) => {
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
    }),
    'function|stats': command(
      2,
      'noscript allow_busy',
      NO_KEYS,
      VARIES,
      route('all_shards', 'special'),
      (_db, _args, { server }) => {
        const libraries = server.state(Libraries).list();
        const counts = record({
          libraries_count: libraries.length,
          functions_count: libraries.reduce((count, { functions }) => count + functions.length, 0),
        });
        return record({ running_script: null, engines: record({ LUA: counts }) });
      },
    ),
    'function|dump': command(2, 'noscript', NO_KEYS, (_, _args, { server }) =>
      writePayload(
        (out) => writeLibraries(out, server.state(Libraries).sources()),
        server.version.rdbVersion,
      ),
    ),

    'function|restore': command(
      -3,
      'write denyoom noscript',
      NO_KEYS,
      ON_ALL_SHARDS,
      (_, [payload, given = 'APPEND', ...extra], session) => {
        if (extra.length > 0) tooManyFor('FUNCTION', session);
        const policy = oneOf(given, ['APPEND', 'REPLACE', 'FLUSH'], BAD_POLICY);
        const sources: string[] = [];
        readPayload(
          toBytes(payload),
          (input) => {
            while (input.remaining > 0) {
              if (input.byte() !== FUNCTION) fail('ERR given type is not a function');
              sources.push(input.text());
            }
          },
          session.version.loadsRdb,
        );
        session.server.state(Libraries).restore(sources, policy);
        return OK;
      },
    ),

    'function|kill': command(
      2,
      'noscript allow_busy',
      NO_KEYS,
      route('all_shards', 'one_succeeded'),
      killScript,
    ),
  },
  REDIS_7_0,
);

function callFunction(readOnly: boolean): ServerHandler {
  return (_, args, session) => {
    const libraries = session.server.state(Libraries);
    const callee = libraries.find(args[0]) ?? fail('ERR Function not found');
    const keyCount = integer(args[1], 'ERR Bad number of keys provided');
    return libraries.run(session, callee, args, checkKeyCount(args, keyCount), readOnly);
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
