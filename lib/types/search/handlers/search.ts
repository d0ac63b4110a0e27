import { fail } from '../../../engine/errors.js';
import { Arguments, float } from '../../../protocol/arguments.js';
import type { Exact, Handler } from '../../../protocol/descriptor.js';
import { metresIn } from '../../geo/units.js';
import type { Projection } from '../aggregation/pipeline.js';
import type { QueryCommands, Selecting } from '../commands/queries.js';
import { unsupported } from '../errors.js';
import type { Paging } from '../query/page.js';
import type { Query } from '../query/tree.js';
import {
  listFor,
  projectionsFor,
  QueryOptions,
  readLimit,
  refuseOption,
  SORTED_TWICE,
} from './options.js';
import { resultsReply } from './replies.js';

const UNSUPPORTED =
  'NOSTOPWORDS WITHPAYLOADS WITHSORTKEYS SUMMARIZE HIGHLIGHT SLOP INORDER EXPANDER EXPLAINSCORE PAYLOAD WITHOUTCOUNT FORMAT';

/** The default of Redis's `search-max-search-results`. */
const MOST_RESULTS = 1_000_000;

export const ftSearch: Handler<QueryCommands<Exact>> = (db, all, caller) => {
  const options = new QueryOptions(caller);
  const paging: Paging = { offset: 0, limit: 10 };
  const filters: Query[] = [];
  let fields: string[] = [];
  let projections: Projection[] | undefined;
  let hasContent = true;
  let hasScores = false;
  for (const args = new Arguments(all, 2); args.remaining > 0;) {
    if (args.accept('NOCONTENT')) hasContent = false;
    else if (args.accept('WITHSCORES')) hasScores = true;
    else if (args.accept('RETURN')) projections = projectionsFor('RETURN', args);
    else if (args.accept('INFIELDS')) fields = listFor('INFIELDS', args);
    else if (args.accept('INKEYS')) filters.push({ kind: 'keys', keys: listFor('INKEYS', args) });
    else if (args.accept('FILTER', 3)) filters.push(readRange(args));
    else if (args.accept('GEOFILTER', 5)) filters.push(readCircle(args));
    else if (args.accept('SCORER', 1)) checkScorer(args.next());
    else if (args.accept('LIMIT')) readPage(args, paging);
    else if (args.accept('SORTBY', 1)) {
      if (paging.sortBy !== undefined) fail(SORTED_TWICE);
      paging.sortBy = args.next().replace(/^@/, '');
      paging.isDescending = !args.accept('ASC') && args.accept('DESC');
    } else if (!options.accept(args)) refuseOption(args.next(), 'FT.SEARCH', UNSUPPORTED);
  }
  if (projections?.length === 0) hasContent = false;

  const selecting: Selecting = (vocabulary) => {
    const selection = options.selecting(all[1])(vocabulary);
    const part = selection.query;
    const query: Query = fields.length > 0 ? { kind: 'within', fields, part } : part;
    return { ...selection, query: { kind: 'and', parts: [query, ...filters] } };
  };
  const { total, hits } = db.searchAsRedis(
    all[0],
    selecting,
    paging,
    hasContent ? projections : [],
  );
  const results = hits.map(({ key, score, cells }) => ({
    key,
    score: hasScores ? score : undefined,
    cells: hasContent ? cells : undefined,
  }));
  return resultsReply(caller.protocol, total, results);
};

function checkScorer(scorer: string): void {
  if (scorer !== 'BM25STD' && scorer !== 'BM25') unsupported(`SCORER ${scorer}`);
}

function readPage(args: Arguments, paging: Paging): void {
  [paging.offset, paging.limit] = readLimit(args);
  if (paging.limit > MOST_RESULTS) fail(`LIMIT exceeds maximum of ${MOST_RESULTS}`);
  if (paging.offset > MOST_RESULTS) fail(`OFFSET exceeds maximum of ${MOST_RESULTS}`);
}

function readRange(args: Arguments): Query {
  const [field, from, to] = args.take(3);
  const range = {
    min: float(from.replace(/^\(/, ''), `Bad lower range: ${from}`),
    max: float(to.replace(/^\(/, ''), `Bad upper range: ${to}`),
    excludesMin: from.startsWith('('),
    excludesMax: to.startsWith('('),
  };
  return { kind: 'range', field, range };
}

function readCircle(args: Arguments): Query {
  const field = args.next();
  const [longitude, latitude, radius] = args
    .take(3)
    .map((text) => float(text, 'Bad arguments for GEOFILTER'));
  const metres = radius * metresIn(args.next().toLowerCase());
  return { kind: 'circle', field, centre: { longitude, latitude }, metres };
}
