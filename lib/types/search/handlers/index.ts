import { fail, wrongArity } from '../../../engine/errors.js';
import { Arguments, keyword, nonNegative, oneOf } from '../../../protocol/arguments.js';
import { type Cost, LINEAR } from '../../../protocol/costs.js';
import { command, type Exact, group, type Handler, refused } from '../../../protocol/descriptor.js';
import { NO_KEYS } from '../../../protocol/keys.js';
import { map, OK, set } from '../../../protocol/reply.js';
import { since } from '../../../protocol/versions.js';
import { unsupported } from '../errors.js';
import type { Search } from '../index.js';
import { ftAggregate } from './aggregate.js';
import { readCreateOptions, readSchema } from './create.js';
import { closeCursor, readCursor } from './cursors.js';
import { infoReply } from './info.js';
import { OpenCursors } from './open-cursors.js';
import { countFor } from './options.js';
import { ftSearch } from './search.js';

/** It may visit every key, once for each part of its query. */
const VISITS_KEYS: Cost = {
  estimate: (_, args, keys) => keys * (1 + (args.length >> 3) + ((args[1]?.length ?? 0) >> 5)),
};

const VAMANA = since('redis@8.2');

/** The settings that FT.CONFIG has, with CONFIG's names for them. */
const SETTINGS: Record<string, string | undefined> = {
  DEFAULT_DIALECT: 'search-default-dialect',
  TIMEOUT: 'search-timeout',
};

export const searchHandlers = group<Search<Exact>>(
  'search',
  ['search'],
  {
    'ft.create': command(-5, 'write', NO_KEYS, VISITS_KEYS, (db, all, caller) => {
      if (caller.index !== 0) fail('Cannot create index on db != 0');
      const args = new Arguments(all, 1);
      const { skipsScan, ...options } = readCreateOptions(args);
      db.ftCreate(all[0], readSchema(args, caller.version.has(VAMANA)), options);
      if (skipsScan && db.ftInfo(all[0]).documents > 0) {
        db.ftDropindex(all[0]);
        unsupported('SKIPINITIALSCAN when there are keys to skip');
      }
      return OK;
    }),

    'ft.alter': command(
      -5,
      'write',
      NO_KEYS,
      VISITS_KEYS,
      onIndex((db, all, { version }) => {
        const args = new Arguments(all, 1);
        if (args.accept('SKIPINITIALSCAN')) unsupported('SKIPINITIALSCAN in FT.ALTER');
        if (!args.accept('SCHEMA')) fail('ALTER must be followed by SCHEMA');
        if (!args.accept('ADD')) fail('Unknown action passed to ALTER SCHEMA');
        db.ftAlter(all[0], readSchema(args, version.has(VAMANA)));
        return OK;
      }),
    ),

    'ft.dropindex': command(
      -2,
      'write',
      NO_KEYS,
      VISITS_KEYS,
      onIndex((db, all) => {
        if (all.length > 2) fail(wrongArity('ft.dropindex'));
        const args = new Arguments(all, 1);
        const deleteDocuments = args.accept('DD');
        if (args.remaining > 0) fail('Unknown argument');
        db.ftDropindex(all[0], { deleteDocuments });
        return OK;
      }),
    ),

    'ft._list': command(1, 'readonly', NO_KEYS, LINEAR, (db) => set(db.ftList())),
    'ft.info': command(
      2,
      'readonly',
      NO_KEYS,
      VISITS_KEYS,
      onIndex((db, [index], caller) =>
        infoReply(db.ftInfo(index), db.cursors(OpenCursors), caller),
      ),
    ),
    'ft.tagvals': command(
      3,
      'readonly',
      NO_KEYS,
      LINEAR,
      onIndex((db, [index, field]) => set(db.ftTagvals(index, field))),
    ),

    'ft.aliasadd': command(
      3,
      'write',
      NO_KEYS,
      LINEAR,
      onIndex((db, [alias, index]) => (db.ftAliasadd(alias, index), OK), 1),
    ),
    'ft.aliasupdate': command(
      3,
      'write',
      NO_KEYS,
      LINEAR,
      onIndex((db, [alias, index]) => (db.ftAliasupdate(alias, index), OK), 1),
    ),
    'ft.aliasdel': command(
      2,
      'write',
      NO_KEYS,
      LINEAR,
      (db, [alias]) => (db.ftAliasdel(alias), OK),
    ),

    'ft.search': command(-3, 'readonly', NO_KEYS, VISITS_KEYS, onIndex(ftSearch)),
    'ft.aggregate': command(-3, 'readonly', NO_KEYS, VISITS_KEYS, onIndex(ftAggregate)),

    'ft.cursor': command(
      -4,
      'readonly',
      NO_KEYS,
      VISITS_KEYS,
      onIndex((db, all, caller) => {
        const action = oneOf(all[0], ['READ', 'DEL'], 'Unknown subcommand');
        const { name } = db.definitionOf(all[1]) ?? fail(`${all[1]}: no such index`);
        const id = nonNegative(all[2], 'Bad cursor ID');
        const args = new Arguments(all, 3);
        const count = args.accept('COUNT') ? countFor('COUNT', args) : 0;
        if (args.remaining > 0) fail(`Unknown argument \`${args.next()}\``);
        return action === 'READ'
          ? readCursor(db, name, id, count, caller)
          : (closeCursor(db, name, id), OK);
      }, 1),
    ),

    'ft.config': command(-3, 'admin', NO_KEYS, LINEAR, (_, all, { config, protocol }) => {
      const [action, name] = all.map(keyword);
      const setting = SETTINGS[name] ?? unsupported(`${all[1]} in FT.CONFIG`);
      if (action !== 'GET' && action !== 'SET') unsupported(`FT.CONFIG ${action}`);
      if (all.length !== (action === 'GET' ? 2 : 3)) fail(wrongArity('ft.config'));
      if (action === 'SET') return (config.set([[setting, all[2]]]), OK);
      const pair = [name, config.lookUp(setting)];
      return protocol === 3 ? map(pair) : [pair];
    }),

    'ft.add': refused(-1, 'write'),
    'ft.del': refused(-1, 'write'),
    'ft.dictadd': refused(-3, 'write'),
    'ft.dictdel': refused(-3, 'write'),
    'ft.dictdump': refused(2, 'readonly'),
    'ft.drop': refused(-2, 'write'),
    'ft.explain': refused(-3, 'readonly'),
    'ft.explaincli': refused(-3, 'readonly'),
    'ft.get': refused(-1, 'readonly'),
    'ft.hybrid': refused(-2, 'readonly', since('redis@8.4')),
    'ft.mget': refused(-1, 'readonly'),
    'ft.profile': refused(-5, 'readonly'),
    'ft.spellcheck': refused(-3, 'readonly'),
    'ft.sugadd': refused(-4, 'write'),
    'ft.sugdel': refused(3, 'write'),
    'ft.sugget': refused(-3, 'readonly'),
    'ft.suglen': refused(2, 'readonly'),
    'ft.syndump': refused(2, 'readonly'),
    'ft.synupdate': refused(-4, 'write'),
  },
  since('redis@8.0'),
);

/** Keeps a command from a user who may not read all the keys of the index that is argument `at`. */
function onIndex(handler: Handler<Search<Exact>>, at = 0): Handler<Search<Exact>> {
  return (db, args, caller) =>
    (db.definitionOf(args[at])?.prefixes ?? []).every((prefix) => caller.mayReadPrefix(prefix))
      ? handler(db, args, caller)
      : fail('NOPERM User does not have the required permissions to query the index');
}
