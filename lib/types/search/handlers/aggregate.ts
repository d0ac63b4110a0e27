import { fail } from '../../../engine/errors.js';
import { Arguments, float, keyword, nonNegative } from '../../../protocol/arguments.js';
import type { Exact, Handler } from '../../../protocol/descriptor.js';
import type { Stage } from '../aggregation/pipeline.js';
import type { FtReducer } from '../aggregation/reducers.js';
import { unsupported } from '../errors.js';
import type { Search } from '../index.js';
import { openCursor, type Reading, readReading } from './cursors.js';
import {
  countFor,
  listFor,
  projectionsFor,
  QueryOptions,
  readLimit,
  refuseOption,
  SORTED_TWICE,
} from './options.js';
import { resultsReply } from './replies.js';

const UNSUPPORTED = 'ADDSCORES WITHSORTKEYS WITHOUTCOUNT WITHSCHEMA SLOP INORDER FORMAT';

/** How many rows a SORTBY keeps when no MAX or LIMIT says. */
const DEFAULT_SORTED = 10;

type Limit = Extract<Stage, { kind: 'limit' }>;

export const ftAggregate: Handler<Search<Exact>> = (db, all, caller) => {
  const options = new QueryOptions(caller);
  let reading: Reading | undefined;
  let onlyCounts = false;
  const stages: Stage[] = [];
  // Between two GROUPBYs, Redis makes one step of a SORTBY and a LIMIT, wherever the first of them is.
  let limit: Limit | undefined;
  const addLimit = (count: number): Limit => {
    const added: Limit = { kind: 'limit', offset: 0, count };
    stages.push(added);
    return added;
  };
  for (const args = new Arguments(all, 2); args.remaining > 0;) {
    if (args.accept('LOAD')) {
      stages.push({
        kind: 'load',
        fields: args.accept('*') ? 'all' : projectionsFor('LOAD', args, bare),
      });
    } else if (args.accept('GROUPBY')) {
      stages.push(readGroup(args));
      limit = undefined;
    } else if (args.accept('APPLY', 1)) {
      const expression = args.next();
      stages.push({
        kind: 'apply',
        expression,
        as: args.accept('AS', 1) ? args.next() : expression,
      });
    } else if (args.accept('FILTER', 1)) {
      stages.push({ kind: 'filter', expression: args.next() });
    } else if (args.accept('SORTBY')) {
      if (limit && stages[stages.indexOf(limit) - 1]?.kind === 'sort') {
        fail(`${SORTED_TWICE}. Sort multiple fields in a single step`);
      }
      limit ??= addLimit(DEFAULT_SORTED);
      stages.splice(stages.indexOf(limit), 0, readSort(args));
      if (args.accept('MAX')) limit.count = countFor('MAX', args) || DEFAULT_SORTED;
    } else if (args.accept('LIMIT')) {
      limit ??= addLimit(0);
      [limit.offset, limit.count] = readLimit(args);
      onlyCounts ||= limit.count === 0;
    } else if (args.accept('WITHCURSOR')) {
      reading = readReading(args);
    } else if (args.accept('SCORER', 1)) {
      // redis-py always names one. Without ADDSCORES, it has no effect.
      args.next();
    } else if (!options.accept(args)) refuseOption(args.next(), 'FT.AGGREGATE', UNSUPPORTED);
  }
  const { total, rows, isGone } = db.aggregateAsRedis(all[0], options.selecting(all[1]), {
    stages,
    parameter: (name) => unsupported(`$${name} in an expression`),
    loadsForExpressions: false,
  });
  if (onlyCounts) rows.length = 0;
  if (!reading)
    return resultsReply(
      caller.protocol,
      total,
      rows.map((cells) => ({ cells })),
    );
  const index = db.definitionOf(all[0])!.name;
  const isGathered = stages.some(({ kind }) => kind === 'sort' || kind === 'group');
  return openCursor(
    db,
    { ...reading, index, rows, isGone, at: 0, bytes: 0, total: isGathered ? total : undefined },
    caller,
  );
};

function bare(property: string): string {
  return property.replace(/^@/, '');
}

function readSort(args: Arguments): Stage {
  const by: [string, boolean][] = [];
  for (const list = new Arguments(listFor('SORTBY', args)); list.remaining > 0;) {
    const property = list.next();
    if (property[0] !== '@') fail(`MISSING ASC or DESC after sort field (${property})`);
    by.push([bare(property), !list.accept('ASC') && list.accept('DESC')]);
  }
  return { kind: 'sort', by };
}

function readGroup(args: Arguments): Stage {
  const by = listFor('GROUPBY', args).map((property) =>
    property[0] === '@'
      ? bare(property)
      : fail(
          `Bad arguments for GROUPBY: Unknown property \`${property}\`. Did you mean \`@${property}\`?`,
        ),
  );
  const reducers: [string, FtReducer][] = [];
  while (args.accept('REDUCE', 1)) {
    const name = args.keyword();
    const given = listFor(name, args).map(bare);
    const as = args.accept('AS', 1)
      ? args.next()
      : `__generated_alias${name}${given.join(',')}`.toLowerCase();
    reducers.push([as, toReducer(name, given)]);
  }
  return { kind: 'group', by, reducers };
}

function toReducer(name: string, given: string[]): FtReducer {
  const bad = `Bad arguments for ${name}`;
  const taking = (count: number, reducer: () => FtReducer): FtReducer =>
    given.length === count ? reducer() : fail(bad);
  const [property, argument] = given;
  switch (name) {
    case 'COUNT':
      return taking(0, () => ['count']);
    case 'COUNT_DISTINCT':
    case 'COUNT_DISTINCTISH':
      return taking(1, () => ['countDistinct', property]);
    case 'TOLIST':
      return taking(1, () => ['toList', property]);
    case 'SUM':
    case 'AVG':
    case 'MIN':
    case 'MAX':
    case 'STDDEV':
      return taking(1, () => [name.toLowerCase() as Lowercase<typeof name>, property]);
    case 'QUANTILE':
      return taking(2, () => {
        const quantile = float(argument, bad);
        if (quantile < 0 || quantile > 1) fail('Percentage must be between 0.0 and 1.0');
        return ['quantile', property, quantile];
      });
    case 'RANDOM_SAMPLE':
      return taking(2, () => ['randomSample', property, nonNegative(argument, bad)]);
    case 'FIRST_VALUE': {
      if (given.length === 1) return ['firstValue', property];
      const order = keyword(given[3] ?? 'ASC');
      const isSound = given.length > 2 && given.length < 5 && keyword(argument) === 'BY';
      if (!isSound || (order !== 'ASC' && order !== 'DESC')) fail(bad);
      return ['firstValue', property, given[2], order === 'ASC' ? 'asc' : 'desc'];
    }
    default:
      unsupported(`the reducer ${name}`);
  }
}
