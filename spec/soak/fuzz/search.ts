import assert from 'node:assert/strict';
import { KeyloftError } from 'keyloft';
import { StandIn } from 'keyloft/stand-in';
import type { Dice } from '../support/dice.js';
import { assertOurWords, fuzzer, lazily, type Verdict } from './fuzzer.js';
import { garble, toBytes } from './mutate.js';

const KEYS = 12;

const CLAUSES = [
  ['cat', 'cats dog', '"cat dog"', 'the', 'ca*', '*og', '%cot%', '@text:cat', '@text:(cat|dog)'],
  ['@tag:{a | b c}', '@tag:{b\\ *}', '@n:[(2 +inf]', '@n:[-inf 5.5]', '@at:[1 1 300 km]'],
].flat();
const LATER_CLAUSES = [
  '@n>=$n',
  '@tag:{$tag}',
  'ismissing(@n)',
  "w'c?t'",
  '@v:[VECTOR_RANGE 9 $v]',
];
const QUERY_TOKENS = [
  '( ) { } [ ] | - ~ * % " \' \\ : ; $ @ => == . inf 1e9 KNN AS'.split(' '),
  [' ', '=>[KNN 3 @v $v]', '=>{$weight:2}', '$yield_distance_as', ...CLAUSES, ...LATER_CLAUSES],
].flat();

const FUNCTIONS =
  'abs log upper strlen contains substr split format to_number day year dayofyear timefmt geodistance case exists'.split(
    ' ',
  );
const OPERANDS = [
  '@n',
  '@text',
  '@at',
  '2',
  '-0.5',
  'inf',
  '1e300',
  '8e12',
  '"%s"',
  "'%Y'",
  'NULL',
  'split(@tag)',
];
const OPERATORS = '+ - * / % ^ == != < >= && ||'.split(' ');
const EXPRESSION_TOKENS = [
  ...'( ) , ! " \' \\ @ $ .'.split(' '),
  ...FUNCTIONS,
  ...OPERANDS,
  ...OPERATORS,
];

const redis = lazily(() => {
  const standIn = new StandIn();
  const schema =
    'text TEXT tag TAG n NUMERIC INDEXMISSING at GEO v VECTOR FLAT 6 TYPE INT8 DIM 1 DISTANCE_METRIC L2';
  standIn.call('FT.CREATE', 'i', 'SCHEMA', ...schema.split(' '));
  for (let n = 0; n < KEYS; n++) {
    const text = ['cat dog', 'the cats', 'dog', ''][n % 4];
    const tag = ['a', 'b c,a', 'b'][n % 3];
    standIn.call(
      'HSET',
      n,
      'text',
      text,
      'tag',
      tag,
      'n',
      n,
      'at',
      `${n},1`,
      'v',
      Uint8Array.of(n),
    );
  }
  return standIn;
});

/** Search's errors have no common code. */
function verdictOn(attempt: () => unknown): Verdict {
  try {
    attempt();
    return 'accepted';
  } catch (error) {
    if (!(error instanceof KeyloftError)) throw error;
    assertOurWords(error.message);
    return 'refused';
  }
}

function queryOf(dice: Dice, clauses: string[], depth = 3): string {
  if (depth === 0 || dice.oneIn(3)) return dice.pick(clauses);
  const [a, b] = [queryOf(dice, clauses, depth - 1), queryOf(dice, clauses, depth - 1)];
  return dice.pick([`${a} ${b}`, `${a} | ${b}`, `(${a}) -(${b})`, `(${a}) ~(${b})`]);
}

function expressionOf(dice: Dice, depth = 3): string {
  if (depth === 0 || dice.oneIn(3)) return dice.pick(OPERANDS);
  const inner = () => expressionOf(dice, depth - 1);
  if (dice.oneIn(2)) return `(${inner()} ${dice.pick(OPERATORS)} ${inner()})`;
  return `${dice.pick(FUNCTIONS)}(${[inner(), ...dice.some(2, inner)].join()})`;
}

export const searchQuery = fuzzer(
  20_000,
  (dice) => {
    const dialect = 1 + dice.below(2);
    const valid = queryOf(dice, dialect === 1 ? CLAUSES : [...CLAUSES, ...LATER_CLAUSES]);
    return { dialect, valid, garbled: garble(dice, valid, QUERY_TOKENS) };
  },
  ({ dialect, valid, garbled }) => {
    const count = (query: string) => {
      const params = ['PARAMS', 6, 'n', 4, 'tag', 'b c', 'v', Uint8Array.of(3)];
      const args = [toBytes(query), 'NOCONTENT', 'LIMIT', 0, 99, 'DIALECT', dialect, ...params];
      const [total, ...keys] = redis().call('FT.SEARCH', 'i', ...args) as [number, ...string[]];
      assert.deepEqual([keys.length, new Set(keys).size], [total, total], 'The total is wrong');
      return total;
    };
    // A query of stop words is left out, and so is its negation.
    const both = count(valid) + count(`-(${valid})`);
    assert(both === KEYS || (both === 0 && valid.includes('the')), 'A negation is no complement');
    return verdictOn(() => count(garbled));
  },
);

export const searchExpression = fuzzer(
  20_000,
  (dice) => {
    const expression = expressionOf(dice);
    return dice.oneIn(2) ? expression : garble(dice, expression, EXPRESSION_TOKENS);
  },
  (expression) => {
    const run = (...steps: (string | Uint8Array)[]) =>
      redis().call('FT.AGGREGATE', 'i', '*', 'LOAD', '*', ...steps) as [number];
    const verdict = verdictOn(() =>
      run('APPLY', toBytes(expression), 'AS', 'x', 'SORTBY', '1', '@x', 'GROUPBY', '1', '@x'),
    );
    if (verdict === 'refused') return verdict;
    const [[kept], [dropped]] = [expression, `!(${expression})`].map((text) =>
      run('FILTER', toBytes(text)),
    );
    assert.equal(kept + dropped, KEYS, 'A negation is no complement');
    return verdict;
  },
);
