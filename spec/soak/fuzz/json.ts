import assert from 'node:assert/strict';
import { KeyloftError } from 'keyloft';
import { JsonDocument } from '../../../lib/types/json/document.js';
import { parseJson } from '../../../lib/types/json/parse.js';
import { compilePath, placeAt } from '../../../lib/types/json/path/path.js';
import { compilePattern } from '../../../lib/types/json/path/pattern.js';
import { stringify } from '../../../lib/types/json/stringify.js';
import { assertOurWords, fuzzer, refusal } from './fuzzer.js';
import { garble } from './mutate.js';

const TEXTS = [
  '{"a":[1,-2.5e3,{"b":null,"a":"x"}],"b":{"a":true,"7":[[],{}]},"__proto__":9007199254740993}',
  String.raw` [ "\u00e9\ud83d\ude00\n\\", 0.1, -0, false ] `,
];
const TEXT_TOKENS = String.raw`{ } [ ] , : " "a" \ \u \ud800 - . e E+ 0 1 true null`.split(' ');

const PATHS = [
  '$..a[0:2:1].*',
  '.b["a",\'7\'][-1,0]',
  '$.a[?(@.a =~ "(?i)^[w-z]+$" || (@ > -2.5 && $.b.a == true))]',
  '$..[?(@..*[?(@ != null)])]',
];
const PATH_TOKENS = String.raw`$ @ . .. * [ ] ( ) ? , : ' " \ a -1 0 == =~ <= && ||`.split(' ');

const PATTERN = String.raw`(?i)^(?<name>a|\w{1,3}?)*[^b-d\s]\b(?-i:\.|é)+$`;
const PATTERN_TOKENS = String.raw`( ) (?: (?s) [ ] [^ - | * + ? {2} {9,} \ \d \x41 ^ $ .`.split(
  ' ',
);

/** The parsers' errors are worded as Redis's, and so have no common code. */
function parserRefusal(error: unknown): 'refused' {
  if (!(error instanceof KeyloftError)) throw error;
  assertOurWords(error.message);
  return 'refused';
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

export const jsonText = fuzzer(
  40_000,
  (dice) => garble(dice, dice.pick(TEXTS), TEXT_TOKENS),
  (text) => {
    let node;
    try {
      node = parseJson(text);
    } catch (error) {
      const isStricter = /recursion limit|out of range|lone surrogate/.test(String(error));
      assert(isStricter || !isJson(text), 'It refused good JSON');
      return parserRefusal(error);
    }
    const written = stringify(node);
    assert.deepEqual(JSON.parse(written), JSON.parse(text), 'It read another value');
    assert.equal(stringify(parseJson(written)), written, 'It reloads differently');
    return 'accepted';
  },
);

export const jsonPath = fuzzer(
  40_000,
  (dice) => garble(dice, dice.pick(PATHS), PATH_TOKENS),
  (text) => {
    const document = new JsonDocument(parseJson(TEXTS[0]));
    let places, nodes;
    try {
      places = compilePath(text).locate(document);
      nodes = compilePath(text).select(document);
    } catch (error) {
      return parserRefusal(error);
    }
    const found = places.map(({ route }) => placeAt(document, route)?.node);
    assert.deepEqual(found, nodes, 'A match is not where it was said to be');
    return 'accepted';
  },
);

export const jsonPattern = fuzzer(
  5000,
  (dice) => garble(dice, PATTERN, PATTERN_TOKENS),
  (source) => {
    try {
      const pattern = compilePattern(source);
      assert.equal(pattern?.test('aaaaaz.é'), pattern?.test('aaaaaz.é'), 'It kept some state');
      return pattern ? 'accepted' : 'refused';
    } catch (error) {
      return refusal(error, 'ERR');
    }
  },
);
