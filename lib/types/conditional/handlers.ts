import { fail, wrongArity } from '../../engine/errors.js';
import { Arguments, fieldPairs, integerIn, keyword } from '../../protocol/arguments.js';
import { LINEAR, REWORKS } from '../../protocol/costs.js';
import { command, group, type Exact } from '../../protocol/descriptor.js';
import { DELETES, KeySpec, OVERWRITES, READS } from '../../protocol/keys.js';
import { route } from '../../protocol/notes.js';
import { REDIS_8_4, since } from '../../protocol/versions.js';
import { byKeyword, CONDITIONS, MAY_HASH, parseOptions } from '../string/handlers.js';
import type { ConditionalCommands } from './commands.js';

const MSETEX_FLAGS = byKeyword('nx', 'xx', 'keepTtl');

export const conditionalHandlers = group<ConditionalCommands<Exact>>('string', ['string'], {
  msetex: command(
    -4,
    'write',
    OVERWRITES.countedAt(1, 2),
    LINEAR,
    route('multi_shard', 'all_succeeded'),
    since('redis@8.4', 'valkey@9.1'),
    (db, args) => {
      const rest = new Arguments(args);
      const count = integerIn(rest.next(), 1, 2 ** 31 - 1, 'ERR invalid numkeys value');
      return db.msetex(fieldPairs(rest.take(2 * count), 0), parseOptions(rest, MSETEX_FLAGS));
    },
  ),

  digest: command(2, 'readonly fast', READS, REWORKS, REDIS_8_4, (db, [key]) => db.digest(key)),
  delex: command(-2, 'write fast', DELETES, MAY_HASH, REDIS_8_4, (db, args) => {
    const [key, word, operand] = args;
    if (args.length === 1) return db.delex(key);
    if (args.length !== 3) fail(wrongArity('delex'));
    const [name] =
      CONDITIONS.get(keyword(word)) ??
      fail('ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE');
    return db.delex(key, { [name]: operand });
  }),
  delifeq: command(
    3,
    'write fast',
    new KeySpec(['RM', 'delete']),
    since('valkey@9.0'),
    (db, [key, value]) => db.delifeq(key, value),
  ),
});
