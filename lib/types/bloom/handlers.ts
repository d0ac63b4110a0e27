import { KeyloftError } from '../../core/error.js';
import { toBytes } from '../../encoding/bytes.js';
import { fail, wrongArity } from '../../engine/errors.js';
import { Arguments, float, integer, keyword } from '../../protocol/arguments.js';
import { AMPLIFIES, LINEAR } from '../../protocol/costs.js';
import { command, group, type Exact } from '../../protocol/descriptor.js';
import { READS, UPDATES } from '../../protocol/keys.js';
import { boolean, map, OK, status, type Reply } from '../../protocol/reply.js';
import { since } from '../../protocol/versions.js';
import {
  FILTER_FULL,
  type BfInsertOptions,
  type BfReserveOptions,
  type BloomCommands,
  type BloomInfo,
} from './commands.js';

type Db = BloomCommands<Exact>;

const INFO_LABELS: Record<keyof BloomInfo, string> = {
  capacity: 'Capacity',
  size: 'Size',
  filters: 'Number of filters',
  items: 'Number of items inserted',
  expansion: 'Expansion rate',
};

export const bloomHandlers = group<Db>(
  'bloom',
  ['bloom'],
  {
    'bf.add': command(3, 'write', UPDATES, AMPLIFIES, (db, [key, item]) =>
      boolean(db.bfAdd(key, item)),
    ),
    'bf.madd': command(-3, 'write', UPDATES, AMPLIFIES, (db, args) =>
      additions(db.bfMadd(args[0], args.slice(1))),
    ),
    'bf.exists': command(3, 'readonly', READS, LINEAR, (db, [key, item]) =>
      boolean(db.bfExists(key, item)),
    ),
    'bf.mexists': command(-3, 'readonly', READS, LINEAR, (db, args) =>
      db.bfMexists(args[0], args.slice(1)).map(boolean),
    ),
    'bf.card': command(2, 'readonly fast', READS, (db, [key]) => db.bfCard(key)),

    'bf.reserve': command(-4, 'write fast', UPDATES, AMPLIFIES, (db, args) => {
      if (args.length > 6) fail(wrongArity('bf.reserve'));
      const errorRate = float(args[1], 'ERR bad error rate');
      const capacity = integer(args[2], 'ERR bad capacity');
      const options: BfReserveOptions = {};
      for (const rest = new Arguments(args, 3); rest.remaining > 0;) {
        if (rest.accept('NONSCALING')) options.nonScaling = true;
        else if (rest.accept('EXPANSION', 1))
          options.expansion = integer(rest.next(), 'ERR bad expansion');
        else fail(rest.accept('EXPANSION') ? 'ERR no expansion' : 'ERR syntax error');
      }
      db.bfReserve(args[0], errorRate, capacity, options);
      return OK;
    }),

    'bf.insert': command(-4, 'write', UPDATES, AMPLIFIES, (db, args) => {
      const rest = new Arguments(args, 1);
      const options: BfInsertOptions = {};
      const next = (): string => (rest.remaining > 0 ? rest.next() : fail(wrongArity('bf.insert')));
      for (let word; (word = keyword(next())) !== 'ITEMS';) {
        if (word === 'CAPACITY') options.capacity = integer(next(), 'Bad capacity');
        else if (word === 'ERROR') options.errorRate = float(next(), 'Bad error rate');
        else if (word === 'EXPANSION') options.expansion = integer(next(), 'Bad expansion');
        else if (word === 'NOCREATE') options.noCreate = true;
        else if (word === 'NONSCALING') options.nonScaling = true;
        else fail('Unknown argument received');
      }
      return additions(db.bfInsert(args[0], rest.take(), options));
    }),

    'bf.info': command(-2, 'readonly fast', READS, (db, args, { protocol }) => {
      if (args.length > 2) fail(wrongArity('bf.info'));
      const info = db.bfInfo(args[0]);
      const names = (Object.keys(INFO_LABELS) as (keyof BloomInfo)[]).filter(
        (name) => args.length === 1 || keyword(name) === keyword(args[1]),
      );
      if (names.length === 0) fail('Invalid information value');
      if (args.length === 2 && protocol === 2) return [info[names[0]]];
      return map(names.flatMap((name) => [status(INFO_LABELS[name]), info[name]]));
    }),

    'bf.scandump': command(3, 'readonly', READS, LINEAR, (db, [key, from]) => {
      const { iterator, data } = db.bfScandump(
        key,
        integer(from, 'Second argument must be numeric'),
      );
      return [iterator, data];
    }),

    'bf.loadchunk': command(4, 'write', UPDATES, AMPLIFIES, (db, [key, iterator, data]) => {
      db.bfLoadchunk(key, integer(iterator, 'ERR Second argument must be numeric'), toBytes(data));
      return OK;
    }),
  },
  since('redis@8.0'),
);

/** Redis's reply ends with an error at the first item that a full filter cannot take. */
function additions(results: (boolean | null)[]): Reply {
  const shown = results.slice(0, results.indexOf(null) + 1 || results.length);
  return shown.map((added) => (added === null ? new KeyloftError(FILTER_FULL) : boolean(added)));
}
