// What an index is told to hold. Its definition is plain data, which is all that a snapshot saves.

import {
  check,
  checkOptions,
  flag,
  fraction,
  nonNegativeNumber,
  numberRule,
  object,
  oneOf,
  type Rule,
  type Rules,
} from '../../../core/options.js';
import { type OneOrMany, toText } from '../../../engine/arguments.js';
import { fail } from '../../../engine/errors.js';

/** The options that every field of an index has. */
export interface FtFieldOptions {
  /** The hash's field or the JSONPath to read. By default it is the field's own name. */
  path?: string;
  /** Any field can be sorted by. This makes a hash's text sort, and group, in lower case. */
  sortable?: boolean;
  /** Keeps the case of a sortable field. */
  unnormalized?: boolean;
  /** Makes a field that is only sorted by or returned. No condition matches it. */
  noIndex?: boolean;
  /** Allows the condition `{ missing: true }`. */
  indexMissing?: boolean;
}

/** A field of words. */
export interface FtTextField extends FtFieldOptions {
  type: 'text';
  /** How much a match here counts toward a document's score. The default is 1. */
  weight?: number;
  /** Matches words only as they are written, so that "run" does not find "running". */
  noStem?: boolean;
  /** Lets the empty string be found. */
  indexEmpty?: boolean;
}

/** A field of labels, each of which matches only as a whole. */
export interface FtTagField extends FtFieldOptions {
  type: 'tag';
  /** The character between tags, or `''` for none. The default is a comma in hashes, and none in JSON. */
  separator?: string;
  caseSensitive?: boolean;
  /** Lets the empty string be found. */
  indexEmpty?: boolean;
}

/** A field of numbers, or of places written as `'longitude,latitude'`. */
export interface FtNumberField extends FtFieldOptions {
  type: 'numeric' | 'geo';
}

/** A field of vectors: an array of numbers in JSON, and little-endian bytes in a hash. */
export interface FtVectorField extends FtFieldOptions {
  type: 'vector';
  dimensions: number;
  /** The distance is 1 less the cosine, 1 less the inner product, or the Euclidean distance squared. */
  metric: 'cosine' | 'ip' | 'l2';
  /** The default is `'float32'`. */
  element?: 'float32' | 'float64' | 'float16' | 'bfloat16' | 'int8' | 'uint8';
  /** It is only reported. Every search is exact. */
  algorithm?: 'flat' | 'hnsw' | 'svs-vamana';
}

/** One field of an index. */
export type FtField = FtTextField | FtTagField | FtNumberField | FtVectorField;

type Shorthand = FtField | 'text' | 'tag' | 'numeric' | 'geo';

/** The fields of an index by name, each as its options or just its type. */
export type FtSchema = Readonly<Record<string, Shorthand>> | Iterable<readonly [string, Shorthand]>;

/** Which keys an index holds, and how. */
export interface FtCreateOptions {
  /** The default is `'hash'`. */
  on?: 'hash' | 'json';
  /** Holds only the keys that begin with one of these. By default it holds all. */
  prefix?: OneOrMany<string>;
  /** Words that are neither indexed nor searched for. The default is Redis's 33 English ones. */
  stopWords?: readonly string[];
  /** Multiplies every score. The default is 1. */
  score?: number;
}

/** A field, with its name and where it is read from. */
export type FieldDefinition<Field = FtField> = Field & { name: string; path: string };

/** An index, as it was created and altered. */
export interface FtDefinition {
  name: string;
  on: 'hash' | 'json';
  prefixes: string[];
  /** Only if they are not the default ones. */
  stopWords?: string[];
  score: number;
  fields: FieldDefinition[];
}

const MOST_FIELDS = 1024;
const MOST_DIMENSIONS = 32_768;

export const textRule: Rule = ['a string', (value) => typeof value === 'string'];

export const textsRule: Rule = [
  'an array of strings',
  (value) => Array.isArray(value) && Array.from(value).every(textRule[1]),
];

export const textOrTextsRule: Rule = [
  'a string or an array of strings',
  (value) => textRule[1](value) || textsRule[1](value),
];

function rulesOf(type: FtField['type']): Rules<FtFieldOptions> {
  const common: Rules<FtNumberField> = {
    type: oneOf(['text', 'tag', 'numeric', 'geo', 'vector']),
    path: textRule,
    sortable: flag,
    unnormalized: flag,
    noIndex: flag,
    indexMissing: flag,
  };
  check('type', type, common.type);
  const text: Rules<FtTextField> = {
    ...common,
    weight: nonNegativeNumber,
    noStem: flag,
    indexEmpty: flag,
  };
  const tag: Rules<FtTagField> = {
    ...common,
    separator: ["one character or ''", (value) => typeof value === 'string' && value.length < 2],
    caseSensitive: flag,
    indexEmpty: flag,
  };
  const vector: Rules<FtVectorField> = {
    ...common,
    dimensions: numberRule('an integer', Number.isInteger),
    metric: oneOf(['cosine', 'ip', 'l2']),
    element: oneOf(['float32', 'float64', 'float16', 'bfloat16', 'int8', 'uint8']),
    algorithm: oneOf(['flat', 'hnsw', 'svs-vamana']),
  };
  return { text, tag, numeric: common, geo: common, vector }[type];
}

/** Checks the arguments of `ftCreate`. The result shares nothing with them. */
export function define(name: string, schema: FtSchema, options: FtCreateOptions): FtDefinition {
  checkOptions(options, {
    on: oneOf(['hash', 'json']),
    prefix: textOrTextsRule,
    stopWords: textsRule,
    score: fraction,
  });
  const { on = 'hash', prefix = [], stopWords, score = 1 } = options;
  const prefixes = [prefix].flat().map(toText);
  const definition: FtDefinition = { name, on, prefixes, score, fields: [] };
  if (prefixes.length === 0) prefixes.push('');
  if (stopWords) definition.stopWords = stopWords.map((word) => toText(word).toLowerCase());
  return extend(definition, schema);
}

/** `definition` with the fields of `schema` too. */
export function extend(definition: FtDefinition, schema: FtSchema): FtDefinition {
  check('schema', schema, object);
  const fields = [...definition.fields];
  for (const pair of Symbol.iterator in schema ? schema : Object.entries(schema)) {
    check('Each field', pair, ['a [name, type] pair', Array.isArray]);
    const [name, given] = pair;
    const field = defineField(toText(name), given, definition.on);
    if (fields.some((other) => other.name === field.name)) {
      fail(`Duplicate field in schema - ${name}`);
    }
    if (fields.push(field) > MOST_FIELDS) fail(`Schema is limited to ${MOST_FIELDS} fields`);
  }
  if (fields.length === definition.fields.length) fail('Fields arguments are missing');
  return { ...definition, fields };
}

function defineField(name: string, given: Shorthand, on: FtDefinition['on']): FieldDefinition {
  if (typeof given !== 'string') check(`The field ${name}`, given, object);
  const field: FtField = typeof given === 'string' ? { type: given } : { ...given };
  const rules = rulesOf(field.type);
  checkOptions<FtFieldOptions>(field, rules);
  if (field.noIndex && field.indexMissing) {
    fail(`Field cannot be defined with both \`NOINDEX\` and \`INDEXMISSING\` \`${name}\``);
  }
  if (field.type === 'tag') field.separator ??= on === 'hash' ? ',' : '';
  if (field.type === 'vector') {
    check('metric', field.metric, (rules as Rules<FtVectorField>).metric);
    if (!(field.dimensions > 0 && field.dimensions <= MOST_DIMENSIONS)) {
      fail(`ERR the dimensions of ${name} must be from 1 to ${MOST_DIMENSIONS}`);
    }
  }
  return { ...field, name, path: toText(field.path ?? (on === 'hash' ? name : pathTo(name))) };
}

/** The JSONPath of a top-level property. */
export function pathTo(name: string): string {
  if (name.startsWith('$')) return name;
  return /^[a-z_]\w*$/i.test(name) ? `$.${name}` : `$[${JSON.stringify(name)}]`;
}

/** Whether a field sorts and groups in lower case. */
export function isNormalized(field: FieldDefinition, on: FtDefinition['on']): boolean {
  const folds = field.type === 'text' || (field.type === 'tag' && !field.caseSensitive);
  return folds && on === 'hash' && field.sortable === true && !field.unnormalized;
}
