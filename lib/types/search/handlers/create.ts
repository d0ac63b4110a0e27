// The arguments of FT.CREATE and FT.ALTER.

import { fail } from '../../../engine/errors.js';
import { Arguments, float, keyword, oneOf } from '../../../protocol/arguments.js';
import { unsupported } from '../errors.js';
import type { FtCreateOptions, FtField, FtVectorField } from '../indexing/schema.js';
import { checkLanguage, countFor, listFor, refuseOption } from './options.js';

const UNSUPPORTED = 'FILTER LANGUAGE_FIELD SCORE_FIELD PAYLOAD_FIELD NOOFFSETS NOFIELDS TEMPORARY';

/** They shape an approximate index, and every search here is exact. */
const VECTOR_TUNING =
  /^(?:INITIAL_CAP|BLOCK_SIZE|M|EF_CONSTRUCTION|EF_RUNTIME|EPSILON|COMPRESSION|CONSTRUCTION_WINDOW_SIZE|GRAPH_MAX_DEGREE|SEARCH_WINDOW_SIZE|TRAINING_THRESHOLD|REDUCE)$/;

/** Takes the options of FT.CREATE, and the word SCHEMA. */
export function readCreateOptions(args: Arguments): FtCreateOptions & { skipsScan?: boolean } {
  const options: ReturnType<typeof readCreateOptions> = {};
  while (!args.accept('SCHEMA')) {
    if (args.remaining === 0) fail('No schema found');
    if (args.accept('ON', 1))
      options.on = lowerCase(args.next(), ['HASH', 'JSON'], 'Invalid rule type');
    else if (args.accept('PREFIX')) options.prefix = listFor('PREFIX', args);
    else if (args.accept('STOPWORDS')) options.stopWords = listFor('STOPWORDS', args);
    else if (args.accept('LANGUAGE', 1)) checkLanguage(args.next());
    else if (args.accept('SCORE', 1)) options.score = upTo(1, args.next(), 'Invalid score');
    else if (args.accept('SKIPINITIALSCAN')) options.skipsScan = true;
    // The next four change how Redis stores an index, and not what it finds.
    else if (args.accept('INDEXALL', 1)) oneOf(args.next(), ['ENABLE', 'DISABLE']);
    else if (!['MAXTEXTFIELDS', 'NOHL', 'NOFREQS'].some((flag) => args.accept(flag))) {
      refuseOption(args.next(), 'FT.CREATE', UNSUPPORTED);
    }
  }
  return options;
}

/** Takes all that is left, as fields. */
export function readSchema(args: Arguments, hasVamana: boolean): [string, FtField][] {
  const fields: [string, FtField][] = [];
  while (args.remaining > 0) {
    const path = args.next();
    const name = args.accept('AS', 1) ? args.next() : path;
    if (args.remaining === 0) fail(`Field \`${name}\` does not have a type`);
    if (args.accept('GEOSHAPE')) unsupported('GEOSHAPE fields');
    const types = ['TEXT', 'TAG', 'NUMERIC', 'GEO', 'VECTOR'] as const;
    const type = lowerCase(args.next(), types, `Invalid field type for field \`${name}\``);
    const field: FtField = type === 'vector' ? readVector(args, hasVamana) : { type };
    field.path = path;
    while (acceptFieldOption(args, field));
    fields.push([name, field]);
  }
  return fields;
}

/** An option that a field's type lacks is taken for the name of the next field, as in Redis. */
function acceptFieldOption(args: Arguments, field: FtField): boolean {
  if (args.accept('INDEXMISSING')) return (field.indexMissing = true);
  if (field.type === 'vector') return false;
  if (args.accept('NOINDEX')) return (field.noIndex = true);
  if (args.accept('SORTABLE')) return (field.sortable = true);
  if (field.sortable && args.accept('UNF')) return (field.unnormalized = true);
  if (field.type === 'text') {
    if (args.accept('PHONETIC')) unsupported('PHONETIC');
    if (args.accept('NOSTEM')) return (field.noStem = true);
    if (args.accept('WEIGHT', 1)) {
      field.weight = upTo(Number.MAX_VALUE, args.next(), 'Bad arguments for weight');
      return true;
    }
  } else if (field.type === 'tag') {
    if (args.accept('CASESENSITIVE')) return (field.caseSensitive = true);
    if (args.accept('SEPARATOR', 1)) {
      field.separator = args.next();
      if (field.separator.length === 1) return true;
      fail(`Tag separator must be a single character. Got \`${field.separator}\``);
    }
  } else return false;
  if (args.accept('INDEXEMPTY')) return (field.indexEmpty = true);
  return args.accept('WITHSUFFIXTRIE');
}

function readVector(args: Arguments, hasVamana: boolean): FtVectorField {
  const bad = (what: string): string =>
    `Bad arguments for vector similarity ${what}: Unknown argument`;
  const algorithms = ['FLAT', 'HNSW', 'SVS-VAMANA'] as const;
  const algorithm = lowerCase(
    args.next(),
    algorithms.slice(0, hasVamana ? 3 : 2),
    bad('algorithm'),
  );
  const found: Partial<FtVectorField> = {};
  for (
    const list = new Arguments(listFor('vector similarity number of parameters', args));
    list.remaining > 0;
  ) {
    const name = keyword(list.next());
    if (name === 'DIM') found.dimensions = countFor('vector similarity DIM', list);
    else if (name === 'DISTANCE_METRIC')
      found.metric = lowerCase(list.next(), ['L2', 'IP', 'COSINE'], bad(name));
    else if (name === 'TYPE') {
      const elements = ['FLOAT32', 'FLOAT64', 'FLOAT16', 'BFLOAT16', 'INT8', 'UINT8'] as const;
      found.element = lowerCase(list.next(), elements, bad(name));
    } else if (VECTOR_TUNING.test(name)) list.next();
    else unsupported(`${name} in a VECTOR field`);
  }
  const lacks = (name: string): never =>
    fail(
      `Missing mandatory parameter: cannot create ${algorithm.toUpperCase()} index without specifying ${name} argument`,
    );
  return {
    type: 'vector',
    algorithm,
    element: found.element ?? lacks('TYPE'),
    dimensions: found.dimensions ?? lacks('DIM'),
    metric: found.metric ?? lacks('DISTANCE_METRIC'),
  };
}

function lowerCase<Word extends string>(
  text: string,
  words: readonly Word[],
  message: string,
): Lowercase<Word> {
  return oneOf(text, words, message).toLowerCase() as Lowercase<Word>;
}

function upTo(most: number, text: string, message: string): number {
  const value = float(text, message);
  return value >= 0 && value <= most ? value : fail(message);
}
