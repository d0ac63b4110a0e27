import { fail, SYNTAX } from '../../engine/errors.js';
import {
  Arguments,
  int32,
  integer,
  integerIn,
  nonNegative,
  oneOf,
  timeoutInMilliseconds,
  tooManyFor,
} from '../arguments.js';
import type { Handlers } from '../handler.js';
import { map, OK } from '../reply.js';
import { CATEGORIES, categoriesOf } from '../table/categories.js';
import { supportedCommands } from '../table/commands.js';

export const serverHandlers: Handlers = {
  dbsize: (db) => db.dbsize(),

  flushdb(db, args) {
    checkFlushMode(args);
    db.flushdb();
    return OK;
  },

  flushall(_, args, { server }) {
    checkFlushMode(args);
    server.flushAll();
    return OK;
  },

  swapdb(_, args, { server: { engine } }) {
    const first = int32(args[0], 'ERR invalid first DB index');
    const second = int32(args[1], 'ERR invalid second DB index');
    engine.store(first).swap(engine.store(second));
    return OK;
  },

  time: (_, _args, { now }) => [String(Math.floor(now / 1000)), String((now % 1000) * 1000)],

  role: () => ['master', 0, []],

  wait(_, args, session) {
    const replicas = integer(args[0]);
    const timeout = timeoutInMilliseconds(args[1], session.now);
    return replicas > 0 ? session.stall(timeout, 0) : 0;
  },

  waitaof(_, args, session) {
    const local = integerIn(args[0], 0, 1);
    const replicas = nonNegative(args[1]);
    const timeout = timeoutInMilliseconds(args[2], session.now);
    if (local) fail('ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.');
    return replicas > 0 ? session.stall(timeout, [0, 0]) : [0, 0];
  },

  'config|get': (_, patterns, { server }) => map([...server.config.get(patterns)].flat()),

  'config|set'(_, args, { server }) {
    const changes: [string, string][] = [];
    for (const rest = new Arguments(args); rest.remaining > 0;) {
      changes.push([rest.next(), rest.next()]);
    }
    server.config.set(changes);
    return OK;
  },

  'config|resetstat'(_, _args, { server }) {
    server.resetStats();
    return OK;
  },

  'config|rewrite': () => fail('ERR The server is running without a config file'),

  'acl|cat'(_, args, session) {
    if (args.length > 1) tooManyFor('ACL', session);
    if (args.length === 0) return CATEGORIES;
    const category = args[0].toLowerCase();
    const names = supportedCommands()
      .filter((command) => categoriesOf(command).includes(category))
      .map(({ name }) => name);
    return names.length > 0 ? names : fail(`ERR Unknown category '${args[0]}'`);
  },

  'acl|whoami': () => 'default',
  'acl|users': () => ['default'],
  'module|list': () => [],
};

function checkFlushMode([mode = 'SYNC', ...extra]: readonly string[]): void {
  if (extra.length > 0) fail(SYNTAX);
  oneOf(mode, ['SYNC', 'ASYNC']);
}
