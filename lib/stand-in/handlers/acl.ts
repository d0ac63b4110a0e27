import { wordsInHex } from '../../encoding/sha256.js';
import { fail, wrongArity } from '../../engine/errors.js';
import { integer, keyword, tooManyFor } from '../../protocol/arguments.js';
import { command, group } from '../../protocol/descriptor.js';
import { NO_KEYS } from '../../protocol/keys.js';
import { ON_ALL_NODES } from '../../protocol/notes.js';
import { OK, record, set, type Reply } from '../../protocol/reply.js';
import { REDIS_7_0, REDIS_7_2, since, type Version } from '../../protocol/versions.js';
import { categoriesOf } from '../acl/categories.js';
import { applyUsers, explain } from '../acl/checks.js';
import { AccessLog } from '../acl/log.js';
import { DATABASE_RULES, type Selector } from '../acl/selector.js';
import type { User } from '../acl/user.js';
import type { ServerGroup, ServerHandler } from '../session.js';
import { ADMIN, DIRECT } from './flags.js';

const MOST_PASSWORD_BITS = 4096;

const needsFile: ServerHandler = () =>
  fail(
    'ERR This Redis instance is not configured to use an ACL file. You may want to specify users ' +
      'via the ACL SETUSER command and then issue a CONFIG REWRITE (assuming you have a Redis ' +
      'configuration file set) in order to store users in the Redis configuration.',
  );

export const aclHandlers: ServerGroup = group('server', [], {
  'acl|setuser': command(-3, ADMIN, NO_KEYS, ON_ALL_NODES, (_, [name, ...rules], session) => {
    session.server.users.set(name, rules);
    applyUsers(session);
    return OK;
  }),

  'acl|deluser': command(-3, ADMIN, NO_KEYS, ON_ALL_NODES, (_, names, session) => {
    const deleted = session.server.users.delete(names);
    session.disconnect((client) => deleted.includes(client.user!));
    return deleted.length;
  }),

  'acl|getuser': command(3, ADMIN, NO_KEYS, (_, [name], { server, version }) => {
    const user = server.users.find(name);
    if (user === undefined) return null;
    if (!version.has(REDIS_7_0)) return describeFormerly(user, version);
    const [root, ...others] = user.selectors.map((selector) => fieldsOf(selector, version));
    return record({
      flags: set(flagsOf(user, version)),
      passwords: user.hashes,
      ...root,
      selectors: others.map(record),
    });
  }),

  'acl|list': command(2, ADMIN, NO_KEYS, (_, _args, { server, version }) =>
    server.users.list().map((user) => {
      const hashes = user.hashes.map((hash) => `#${hash}`);
      const selectors = user.selectors
        .map(String)
        .map((rules, i) => (i > 0 ? `(${rules})` : rules));
      return ['user', user.name, ...flagsOf(user, version), ...hashes, ...selectors].join(' ');
    }),
  ),

  'acl|users': command(2, ADMIN, NO_KEYS, (_, _args, { server }) =>
    server.users.list().map(({ name }) => name),
  ),

  'acl|whoami': command(2, DIRECT, NO_KEYS, (_, _args, { username }) => username),

  'acl|cat': command(-2, DIRECT, NO_KEYS, (_, args, session) => {
    const { commands } = session.server;
    if (args.length > 1) tooManyFor('ACL', session);
    if (args.length === 0) return categoriesOf(commands);
    const category = args[0].toLowerCase();
    if (!categoriesOf(commands).includes(category)) fail(`ERR Unknown category '${args[0]}'`);
    return commands
      .supported()
      .filter(({ categories }) => categories.includes(category))
      .map(({ name }) => name);
  }),

  'acl|dryrun': command(
    -4,
    ADMIN,
    NO_KEYS,
    REDIS_7_0,
    (_, [username, name, ...args], { server, index }) => {
      const user = server.users.find(username) ?? fail(`ERR User '${username}' not found`);
      const called = server.commands.find(name, args) ?? fail(`ERR Command '${name}' not found`);
      if (!called.accepts(args.length)) fail(wrongArity(called.name));
      const denial = user.denial(called, args, index);
      return denial ? explain(user, denial) : OK;
    },
  ),

  'acl|log': command(-2, ADMIN, NO_KEYS, (_, [option = '10', ...extra], session) => {
    if (extra.length > 0) tooManyFor('ACL', session);
    const log = session.server.state(AccessLog);
    if (keyword(option) !== 'RESET') return log.show(integer(option));
    log.reset();
    return OK;
  }),

  'acl|genpass': command(-2, DIRECT, NO_KEYS, (_, [size = '256', ...extra], session) => {
    if (extra.length > 0) tooManyFor('ACL', session);
    const bits = integer(size);
    if (bits <= 0 || bits > MOST_PASSWORD_BITS) {
      fail(
        `ERR ACL GENPASS argument must be the number of bits for the output password, a positive number up to ${MOST_PASSWORD_BITS}`,
      );
    }
    const words = crypto.getRandomValues(new Int32Array(Math.ceil(bits / 32)));
    return wordsInHex(words).slice(0, Math.ceil(bits / 4));
  }),

  'acl|load': command(2, ADMIN, NO_KEYS, needsFile),
  'acl|save': command(2, ADMIN, NO_KEYS, ON_ALL_NODES, needsFile),
});

function flagsOf(user: User, version: Version): string[] {
  const flags = [user.isEnabled ? 'on' : 'off', ...(user.noPassword ? ['nopass'] : [])];
  // Valkey 9 has dropped the flag, and before Redis 7.2 a user began without it.
  if (version.has(since('valkey@9.0'))) return flags;
  if (user.sanitizesPayloads === false) return [...flags, 'skip-sanitize-payload'];
  return user.sanitizesPayloads || version.has(REDIS_7_2) ? [...flags, 'sanitize-payload'] : flags;
}

function fieldsOf(selector: Selector, version: Version): Record<string, Reply> {
  const { databases, ...fields } = selector.describe();
  return version.has(DATABASE_RULES) ? { ...fields, databases } : fields;
}

/** ACL GETUSER's reply from before there were selectors. */
function describeFormerly(user: User, version: Version): Reply {
  const [root] = user.selectors;
  const [state, ...others] = flagsOf(user, version);
  const allCommands = root.allCommands && root.commandRules.length === 0;
  const wholes = Object.entries({
    allkeys: root.allKeys,
    allchannels: root.allChannels,
    allcommands: allCommands,
  });
  return record({
    flags: set([state, ...wholes.flatMap(([flag, isSet]) => (isSet ? flag : [])), ...others]),
    passwords: user.hashes,
    commands: root.describe().commands,
    keys: root.allKeys ? ['*'] : root.keys.map(({ text }) => text),
    channels: root.allChannels ? ['*'] : root.channels.map(({ text }) => text),
  });
}
