import assert from 'node:assert/strict';
import { Database } from 'keyloft';
import { fuzzer } from './fuzzer.js';
import { garble, toBytes } from './mutate.js';

/** Pieces of a glob, each with the regular expression that means the same. */
const PIECES = Object.entries({
  a: 'a',
  b: 'b',
  '\xe9': '\xe9',
  '*': '.*',
  '?': '.',
  '\\*': '\\*',
  '[ab]': '[ab]',
  '[^a]': '[^a]',
  '[c-a]': '[a-c]',
  '[\\]]': '\\]',
});
const TOKENS = ['*', '?', '[', ']', '[^', '-', '\\', 'a', '*a'];

/** No glob is an error, so here a refusal is a key that does not match. */
export const glob = fuzzer(
  60_000,
  (dice) => {
    const pieces = dice.some(6, () => dice.pick(PIECES));
    const pattern = pieces.map(([piece]) => piece).join('');
    return {
      key: ['a', ...dice.some(5, () => dice.pick('aab*]\xe9'))].join(''),
      pattern,
      meaning: pieces.map(([, meaning]) => meaning).join(''),
      garbled: garble(dice, pattern, TOKENS),
    };
  },
  ({ key, pattern, meaning, garbled }) => {
    const db = new Database();
    db.set(toBytes(key), 1);
    const matches = (text: string) => db.keys(toBytes(text)).length === 1;
    assert.equal(matches(pattern), new RegExp(`^${meaning}$`).test(key), 'A glob is misread');
    if (matches(garbled)) assert(matches(`*${garbled}`), 'A leading * lost a match');
    return matches(pattern) ? 'accepted' : 'refused';
  },
);
