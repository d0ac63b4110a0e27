// What follows the name of a field that is not text: tags, ranges, circles and vectors.

import { fail } from '../../../../engine/errors.js';
import { integerIn } from '../../../../protocol/arguments.js';
import { metresIn } from '../../../geo/units.js';
import { unsupported } from '../../errors.js';
import type { Pattern, Query, Range, Selection } from '../../query/tree.js';
import type { Token, Tokens } from './tokens.js';

/** Redis finds nothing for a shorter prefix, suffix or infix. */
const SHORTEST_AFFIX = 2;

/** They trade a vector search's accuracy for speed, and ours is always exact. */
const TUNING =
  /^(?:ef_runtime|epsilon|batch_size|hybrid_policy|search_window_size|shard_k_ratio)$/i;

/** The pattern for a wildcard or a starred word, unless it is too short to match anything. */
export function affixOf(token: Token, tokens: Tokens): Pattern | undefined {
  if (token.kind === 'wildcard') return { match: 'wildcard', text: token.text };
  const text = tokens.termOf(token);
  return text.length < SHORTEST_AFFIX ? undefined : { match: token.affix!, text };
}

/** The tags after `{`. */
export function readTags(tokens: Tokens, field: string, stopWords: ReadonlySet<string>): Query {
  // Redis would drop stray punctuation and quietly look for another tag, which no one means.
  const take = (...kinds: string[]): Token =>
    tokens.peek().followsPunctuation ? tokens.refuse() : tokens.take(...kinds);
  const patterns: Pattern[] = [];
  do {
    const first = take('word', 'parameter', 'quoted', 'wildcard');
    if (first.affix || first.kind === 'wildcard') {
      const pattern = affixOf(first, tokens);
      if (pattern) patterns.push(pattern);
    } else if (first.kind === 'quoted') {
      patterns.push({ match: 'exact', text: tokens.termOf(first) });
    } else {
      const words = [first];
      while (continuesTag(tokens.peek())) words.push(take('word', 'parameter'));
      const stop = words.find(({ text }) => stopWords.has(text.toLowerCase()));
      if (stop && words.length > 1 && tokens.dialect === 1) tokens.refuse(stop);
      patterns.push({ match: 'exact', text: words.map((word) => tokens.termOf(word)).join(' ') });
    }
  } while (take('|', '}').kind === '|');
  return { kind: 'tags', field, patterns };
}

function continuesTag({ kind, affix, text }: Token): boolean {
  return (kind === 'word' || kind === 'parameter') && !affix && !/^[+-]/.test(text);
}

/** What comes after `[`: a range, a circle or a ball, by its first word and its length. */
export function readBracketed(tokens: Tokens, field: string): Query {
  if (tokens.dialect === 2 && tokens.acceptWord('VECTOR_RANGE')) {
    const radius = tokens.number();
    const vector = tokens.valueOf(tokens.take('parameter'));
    tokens.take(']');
    const as = readVectorAttributes(tokens);
    return { kind: 'ball', target: { field, vector, as }, radius };
  }
  for (const relation of ['WITHIN', 'CONTAINS', 'INTERSECTS', 'DISJOINT']) {
    if (tokens.acceptWord(relation)) unsupported(`${relation} in a query`);
  }
  const excludesMin = tokens.accept('(');
  const min = tokens.number();
  if (tokens.dialect === 2 && !excludesMin && tokens.accept(']')) {
    return { kind: 'range', field, range: { min, max: min } };
  }
  const excludesMax = tokens.accept('(');
  const max = tokens.number();
  if (tokens.accept(']'))
    return { kind: 'range', field, range: { min, max, excludesMin, excludesMax } };
  const metres = tokens.number() * metresIn(tokens.value().toLowerCase());
  tokens.take(']');
  return { kind: 'circle', field, centre: { longitude: min, latitude: max }, metres };
}

/** A comparison such as `>= 5`. */
export function readComparison(tokens: Tokens, field: string): Query {
  const { kind: operator } = tokens.take('==', '!=', '<', '<=', '>', '>=');
  const value = tokens.number();
  const range: Range = {
    min: operator[0] === '<' ? -Infinity : value,
    max: operator[0] === '>' ? Infinity : value,
    excludesMin: operator === '>',
    excludesMax: operator === '<',
  };
  const part: Query = { kind: 'range', field, range };
  return operator === '!=' ? { kind: 'not', part } : part;
}

/** `KNN count @field $vector`, with any options, after `=>[`. */
export function readNearest(tokens: Tokens, check: (field: Token) => void): Selection['nearest'] {
  if (!tokens.acceptWord('KNN')) tokens.refuse();
  const count = integerIn(tokens.value(), 0, Infinity, 'Syntax error: Invalid K value');
  const field = tokens.take('field');
  check(field);
  const vector = tokens.valueOf(tokens.take('parameter'));
  let as: string | undefined;
  while (!tokens.accept(']')) {
    const { text: option } = tokens.take('word');
    const value = tokens.value();
    if (option.toUpperCase() === 'AS') as = value;
    else if (!TUNING.test(option)) unsupported(`${option} in KNN`);
  }
  as = readVectorAttributes(tokens) ?? as ?? `__${field.text}_score`;
  return { field: field.text, vector, count, as };
}

/** Any `=>{ $name: value; … }` that comes next, with the names in lower case. */
export function readAttributes(tokens: Tokens): [name: string, value: string][] {
  if (!tokens.accept('=>', '{')) return [];
  const attributes: [string, string][] = [];
  while (!tokens.accept('}')) {
    const name = tokens.take('parameter').text.toLowerCase();
    tokens.take(':');
    attributes.push([name, tokens.value()]);
    if (!tokens.sees('}')) tokens.take(';');
  }
  return attributes;
}

export function refuseAttribute(name: string): never {
  if (/^(?:slop|inorder|phonetic|weight)$/.test(name)) unsupported(`the attribute $${name} here`);
  fail(`Invalid attribute ${name}`);
}

/** The name that the attributes give to a distance, if they do. */
function readVectorAttributes(tokens: Tokens): string | undefined {
  let as: string | undefined;
  for (const [name, value] of readAttributes(tokens)) {
    if (name === 'yield_distance_as') as = value;
    else if (!TUNING.test(name)) refuseAttribute(name);
  }
  return as;
}
