// The `redis` table.

import { upToNul } from '../../encoding/bytes.js';
import { LuaError } from '../../lua/errors.js';
import type { Machine } from '../../lua/machine.js';
import type { LuaTable } from '../../lua/table.js';
import { NOTHING, type Fields, type Native, type Value } from '../../lua/values.js';
import { rankOf, REDIS_7_0, type Version } from '../../protocol/versions.js';
import { findDenial } from '../acl/checks.js';
import type { Invocation } from './invocation.js';
import { readRequest } from './requests.js';
import { sha1 } from './sha1.js';

const BAD_REPLY_ARGUMENTS = 'ERR wrong number or type of arguments';

/** An error that scripts see as a table with an `err` field. */
class ReplyError extends LuaError {
  override valueAt(_caller: unknown, vm: Machine): LuaTable {
    return vm.record({ err: this.value });
  }
}

/** Raises an error reply, as `redis.call` does. */
export function raise(message: string): never {
  throw new ReplyError(message);
}

/** The globals that hold the table. Valkey has a name of its own for it too. */
export function asGlobals<Table>({ product }: Version, redis: Table): Record<string, Table> {
  return product === 'valkey' ? { redis, server: redis } : { redis };
}

/** What even a library that is loading may use. */
export function loadTimeFields(version: Version): Fields {
  const { product, release, redisRelease } = version;
  return {
    ...logFields,
    ...(version.has(REDIS_7_0) && {
      REDIS_VERSION: redisRelease,
      REDIS_VERSION_NUM: rankOf(redisRelease),
    }),
    ...(product === 'valkey' && {
      SERVER_NAME: product,
      VALKEY_VERSION: release,
      VALKEY_VERSION_NUM: rankOf(release),
    }),
  };
}

/** The stand-in has no log to write to. */
const logFields: Fields = {
  LOG_DEBUG: 0,
  LOG_VERBOSE: 1,
  LOG_NOTICE: 2,
  LOG_WARNING: 3,
  log(args, vm) {
    if (args.length < 2) raise('ERR redis.log() requires two arguments or more.');
    const level = vm.toNumber(args[0]) ?? raise('ERR First argument must be a number (log level).');
    if (level <= -1 || level >= 4) raise('ERR Invalid log level.');
    return NOTHING;
  },
};

/** What scripts have and functions lack: relics of script replication, and the debugger's hooks. */
export const evalFields: Record<string, Native> = {
  replicate_commands: () => true,
  breakpoint: () => false,
  debug: () => NOTHING,
};

/** What any running script or function may use. */
export function runTimeFields(version: Version, current: () => Invocation): Fields {
  const fields: Fields = {
    ...loadTimeFields(version),
    REPL_NONE: 0,
    REPL_AOF: 1,
    REPL_SLAVE: 2,
    REPL_REPLICA: 2,
    REPL_ALL: 3,
    call(args) {
      const invocation = current();
      const result = invocation.call(args);
      if (invocation.failure) throw new LuaError(result);
      return result;
    },
    pcall: (args) => current().call(args),
    status_reply: (args, vm) => replyTable(vm, args, (text) => ({ ok: text })),
    error_reply: (args, vm) => replyTable(vm, args, (text) => ({ err: withCode(vm, text) })),
    sha1hex(args, vm) {
      if (args.length !== 1) raise('ERR wrong number of arguments');
      const bytes = vm.toText(args[0]) ?? '';
      vm.spend(200 + bytes.length);
      return vm.string(sha1(bytes));
    },
    setresp(args, vm) {
      if (args.length !== 1) raise('ERR redis.setresp() requires one argument.');
      const version = Math.trunc(vm.toNumber(args[0]) ?? 0);
      if (version !== 2 && version !== 3) raise('ERR RESP version must be 2 or 3.');
      current().session.protocol = version;
      return NOTHING;
    },
    set_repl(args, vm) {
      if (args.length !== 1) raise('ERR redis.set_repl() requires one argument.');
      if ((vm.toNumber(args[0]) ?? 0) & ~3) {
        raise('ERR Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.');
      }
      return NOTHING;
    },
  };
  if (!version.has(REDIS_7_0)) return fields;
  return {
    ...fields,
    acl_check_cmd(values) {
      const { strings, session } = current();
      const request = readRequest(strings, session.server, values);
      if (typeof request === 'string') raise(request);
      const { command, args } = request;
      if (!command) raise('ERR Invalid command passed to redis.acl_check_cmd()');
      if (!command.accepts(args.length))
        raise('ERR Wrong number of args for redis.acl_check_cmd()');
      return findDenial(session, command, args) === undefined;
    },
  };
}

function replyTable(vm: Machine, args: Value[], entry: (text: string) => Fields): LuaTable {
  const [text] = args;
  const valid = args.length === 1 && typeof text === 'string';
  return vm.record(valid ? entry(text) : { err: BAD_REPLY_ARGUMENTS });
}

/** The first word of a message is its code, unless it is the only word. */
function withCode(vm: Machine, text: string): string {
  vm.spend(text.length >> 2);
  const message = upToNul(vm.string(text)).replace(/^-/, '');
  const space = message.indexOf(' ');
  const code = space < 0 ? 'ERR' : message.slice(0, space);
  return `${code} ${message.slice(space + 1).replace(/^[\r\n]+|(?<![\r\n])[\r\n]+$/g, '')}`;
}
