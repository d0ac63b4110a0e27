import fc from 'fast-check';
import { Database } from 'keyloft';
import { describe, expect, it } from 'vitest';
import { compilePattern } from '../../../lib/types/json/path/pattern.js';

const db = new Database();
db.jsonSet('k', '$', {
  limit: 2,
  "it's.odd": 0,
  $: 'dollar',
  list: [10, 11, 12, 13],
  items: [
    { id: 1, name: 'Lamp', tags: ['a'], sale: true },
    { id: 2, name: 'desk', tags: ['a', 'b'], sale: null },
    { id: 2.5, name: 'Élan' },
  ],
});

it.each<[string, unknown]>([
  ['limit', 2],
  ['.["items"][0].id', 1],
  ['$.$', ['dollar']],
  [String.raw`$['it\'s.odd']`, [0]],
  ['$.list[ -1, 0, 9 ]', [13, 10]],
  ['$.list[-9]', [10]],
  ['$.list[1:]', [11, 12, 13]],
  ['$.list[:-1:2]', [10, 12]],
  ['$.list[3:1]', []],
  ['$.list.0', []],
  ['$..tags[*]', ['a', 'a', 'b']],
  ['$.items[1]..*', [2, 'desk', ['a', 'b'], null, 'a', 'b']],
  ['$.list[?(@ >= 12)]', [12, 13]],
  ['$.limit[?(@ == 2.0)]', [2]],
  ['$.items[?@.id > $.limit].id', [2.5]],
  ['$.items[?(@.sale)].id', [1, 2]],
  ['$.items[?(@.sale == null)].id', [2]],
  ['$.items[?(@.sale != true)].id', [2, 2.5]],
  ['$.items[?(@.name < "a")].id', [1]],
  ['$.items[?(@.name > 0)].id', []],
  ['$.items[?(@.tags[*] == "a")].id', [1]],
  ['$.items[?(@.tags == $.items[1].tags)].id', [2]],
  ['$.items[?(@.tags[?(@ == "b")])].id', [2]],
  ['$.items[?(@.id == 1 || @.id == 2 && @.sale == true)].id', [1]],
  ['$.items[?((@.id == 1 || @.id == 2) && @.name == "desk")].id', [2]],
  [String.raw`$.items[?(@.name =~ "(?i)^é\\w+$")].id`, [2.5]],
  ['$.items[?(@.name =~ "(")].id', []],
])('%s matches %j', (path, expected) => {
  expect(db.jsonGet('k', path)).toEqual(expected);
});

it.each(['', '$.', '$..', '$...a', '$.é', '$[01]', '$[::-1]', '$[0,"a"]', '$["a]', '$[?(!@.a)]'])(
  '%j is malformed',
  (path) => {
    expect(() => db.jsonGet('k', path)).toThrow(/^Error occurred on position \d+/);
  },
);

it('refuses filters that nest too deep, and paths whose matches multiply', () => {
  expect(() => db.jsonGet('k', `$[?${'('.repeat(10_000)}`)).toThrow('at most 64 deep');
  db.jsonSet('deep', '$', JSON.parse(`${'['.repeat(100)}${']'.repeat(100)}`));
  expect(() => db.jsonType('deep', `$${'[0,0]'.repeat(90)}`)).toThrow('too many times');
});

describe('a regular expression', () => {
  const { pattern } = fc.letrec<{ pattern: string }>((tie) => ({
    pattern: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(
        'a',
        'b',
        '.',
        '[ab]',
        '[^a]',
        '[0-9-]',
        '^',
        '$',
        '\\d',
        '\\W',
        '\\b',
        '\\.',
      ),
      fc.tuple(tie('pattern'), tie('pattern')).map((parts) => parts.join('')),
      fc.tuple(tie('pattern'), tie('pattern')).map((parts) => `(?:${parts.join('|')})`),
      fc
        .tuple(tie('pattern'), fc.constantFrom('*', '+?', '?', '{2}', '{1,}', '{0,2}'))
        .map(([part, times]) => `(${part})${times}`),
    ),
  }));
  const text = fc.string({
    unit: fc.constantFrom('a', 'b', 'A', '1', '-', '.', '\n'),
    maxLength: 6,
  });

  it('agrees with a RegExp', () => {
    const flags = fc.constantFrom('', 'i', 'm', 's');
    const property = fc.property(pattern, flags, text, (source, flag, input) => {
      const ours = compilePattern(flag ? `(?${flag})${source}` : source)!;
      expect(ours.test(input)).toBe(new RegExp(source, flag).test(input));
    });
    fc.assert(property, { numRuns: 1000 });
  });

  it('does not backtrack', () => {
    expect(compilePattern('^(a+)+$')!.test(`${'a'.repeat(5000)}!`)).toBe(false);
  });

  it.each([
    ['\\p{Greek}', '\\p'],
    ['[[:alpha:]]', '[ in a class'],
    ['(?x)a b', 'the flag x'],
    ['(a{200}){200}', 'a size above 10000 states'],
  ])('%s is refused by name', (source, name) => {
    expect(() => compilePattern(source)).toThrow(`${name} is not supported`);
  });
});
